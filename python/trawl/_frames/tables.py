"""Reads the command's CSV and JSON into typed columns."""

import csv
import io
import re
from collections.abc import Collection
from datetime import datetime
from typing import Any

from trawl._command import Json
from trawl._frames.library import Column, Table

COUNTS = frozenset({"run", "epoch", "step", "row", "fold", "series"})
TEXTS = frozenset({"group", "part", "parameter"})
TIMES = frozenset({"time", "start", "end"})
CLASS_LABELS = frozenset({"example", "step", "time", "actual", "class"})


def _unguarded(cell: str) -> str:
    """Removes the mark with which the command keeps a spreadsheet from running a cell."""
    return re.sub(r"^'(?=\s*[=+\-@])", "", cell)


def _time(cell: str) -> datetime:
    """Python 3.10 reads neither a Z nor a fraction of other than three or six digits."""
    padded = re.sub(r"\.(\d+)", lambda found: "." + found[1].ljust(6, "0")[:6], cell)
    return datetime.fromisoformat(padded.replace("Z", "+00:00"))


def _typed(title: str, cells: list[str], is_label: bool) -> tuple[Column, list[Any]]:
    if is_label and title in TIMES and not any(map(str.isdigit, cells)):
        return Column(title, "time"), [_time(cell) if cell else None for cell in cells]
    if is_label and title in COUNTS | TIMES:
        return Column(title), [int(cell) for cell in cells]
    if is_label:
        return Column(title), [_unguarded(cell) or None for cell in cells]
    return Column(title, "number"), [float(cell) if cell else None for cell in cells]


def from_csv(text: str, labels: Collection[str] = COUNTS | TEXTS | TIMES) -> Table:
    """All columns hold real numbers but the first of each name in `labels`."""
    titles, *rows = csv.reader(io.StringIO(text))
    return [
        _typed(
            _unguarded(title),
            [row[at] for row in rows],
            is_label=title in labels and titles.index(title) == at,
        )
        for at, title in enumerate(titles)
    ]


def from_forecast(text: str) -> Table:
    """Only the columns up to the time are labels, since a target may have any name."""
    first, second, *_ = text.partition("\n")[0].split(",")
    return from_csv(text, {first, second} if first == "group" else {first})


def from_trials(trials: list[Json]) -> Table:
    """Has the columns of the command's CSV, but the values keep their types."""
    first, last = ["id", "run", "state"], ["engine", "worker", "seconds", "error"]
    taken = {*first, *last}

    def own(names: list[str]) -> Table:
        return [(Column(name), [trial.get(name) for trial in trials]) for name in names]

    def nested(key: str, prefix: str, suffix: str = "") -> Table:
        table = []
        for name in dict.fromkeys(name for trial in trials for name in trial.get(key, ())):
            title = name + suffix
            while title in taken:
                title = prefix + title
            taken.add(title)
            column = Column(title, "other" if key == "parameters" else "number")
            table.append((column, [trial.get(key, {}).get(name) for trial in trials]))
        return table

    return [
        *own(first),
        *nested("parameters", "parameter."),
        *nested("metrics", "metric."),
        *own(last),
        *nested("spread", "metric.", "_spread"),
    ]
