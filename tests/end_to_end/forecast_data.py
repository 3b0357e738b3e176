"""Made-up daily series, and ways to read what Trawl forecasts for them."""

import datetime
import math
import random
from collections.abc import Iterable

from harness import Json, Sandbox, table

FIRST_DAY = datetime.date(2022, 1, 3)
# A small model with every part that the default sweep uses.
MODERN = {
    "cell": "gru",
    "neurons": 8,
    "window": 28,
    "segment": 7,
    "linear": True,
    "scaling": "window",
    "loss": "quantile",
    "averaging": 0.9,
    "learning_rate": 0.003,
    "epochs": 6,
}


def weekly(level: float, days: int, seed: int = 0, noise: float = 0.03) -> list[float]:
    """A week's swing of a fifth of the level, with noise in proportion."""
    draws = random.Random(seed)
    return [
        level * (1 + 0.2 * math.sin(day * math.tau / 7) + draws.gauss(0, noise))
        for day in range(days)
    ]


def write_shops(
    box: Sandbox, shops: dict[str, list[float]], starts: dict[str, int] | None = None
) -> Json:
    """Returns a spec's `data`. Unless `starts` has a shop's first day, it ends with the longest."""
    days = max(map(len, shops.values()))
    lines = [
        f"{name},{FIRST_DAY + datetime.timedelta(day)},{value}\n"
        for name, values in shops.items()
        for day, value in enumerate(values, (starts or {}).get(name, days - len(values)))
    ]
    (box.folder / "shops.csv").write_text("shop,date,sales\n" + "".join(lines))
    return {"path": "shops.csv", "target": "sales", "group": "shop", "horizon": 7}


def by_group(text: str, column: str = "sales") -> dict[str, list[float]]:
    found: dict[str, list[float]] = {}
    for row in table(text):
        found.setdefault(row["group"], []).append(float(row[column]))
    return found


def mean(values: Iterable[float]) -> float:
    listed = list(values)
    return sum(listed) / len(listed)
