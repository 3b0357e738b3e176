"""Times the way from a file to a report: reading, the default sweep, and opening the page."""

import argparse
import datetime
import json
import math
import os
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from browser import DRAWN, PAINTED, Browser
from harness import eventually
from tables import print_header, print_row

REPEATS = 5
# A row, a curve, a line of the parallel coordinates, a cell and a point.
CLICKED = [
    "#trials tbody tr:nth-child(3) td",
    "#curves .surface",
    ".parallel .surface",
    "#heat-map tbody button",
    "#by-parameter .surface",
]
START = datetime.datetime(2000, 1, 1)


def plain(when: datetime.datetime, value: float, columns: int = 5) -> str:
    return f"{when}" + f",{value:.4f}" * columns


def european(when: datetime.datetime, value: float) -> str:
    cell = f"{1000 * value:_.2f} €".replace(".", ",").replace("_", ".")
    return f"{when:%d.%m.%Y;%H:%M}" + f';"{cell}"' * 5


def write(
    path: Path, rows: int, row: Callable[[datetime.datetime, float], str], encoding: str = "utf-8"
) -> None:
    noise = random.Random(0)
    with path.open("w", encoding=encoding) as file:
        for i in range(rows):
            value = 10 + math.sin(i / 9) + noise.gauss(0, 0.1)
            print(row(START + datetime.timedelta(minutes=i), value), file=file)


def measure(folder: Path, *command: str | Path) -> tuple[float, float]:
    """Seconds, and the most megabytes that were resident."""
    start = time.perf_counter()
    process = subprocess.Popen(
        command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, command
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def time_reading(trawl: Path, folder: Path) -> None:
    print_header("One target from a million rows", "File, MB", "Seconds", "Memory, MB")
    forms: list[tuple[str, Callable[[datetime.datetime, float], str], str]] = [
        ("ISO times and 5 columns", plain, "utf-8"),
        ("ISO times and 40 columns", lambda when, value: plain(when, value, 40), "utf-8"),
        ("UTF-16, day first, 5 columns like `1.234,56 €`", european, "utf-16"),
    ]

    def time_file(title: str, path: Path) -> None:
        runs = [measure(folder, trawl, "inspect", path, "--target=4") for _ in range(REPEATS)]
        seconds, memory = statistics.median_low(runs)
        print_row(title, f"{path.stat().st_size / 1e6:.0f}", f"{seconds:.2f}", f"{memory:.0f}")

    text, parquet = folder / "data.csv", folder / "data.parquet"
    for title, row, encoding in forms:
        write(text, 1_000_000, row, encoding)
        time_file(title, text)
        if row is plain:
            measure(folder, trawl.parents[1] / "bench" / "to_parquet", text, parquet)
            time_file("The same as Parquet", parquet)


def layouts_of(series: int, steps: int) -> dict[str, tuple[str, list[str], list[str]]]:
    """For each layout, its file's name, its lines and the flags that it needs."""
    noise = random.Random(0)
    days = [f"{START + datetime.timedelta(days=step):%Y-%m-%d}" for step in range(steps)]
    values = {f"s{s}": [f"{noise.gauss(100, 10):.2f}" for _ in days] for s in range(series)}
    rows = [
        f"{day},{s // 50},{s % 50},{own[step]}"
        for step, day in enumerate(days)
        for s, own in enumerate(values.values())
    ]
    columns = [",".join(row) for row in zip(days, *values.values(), strict=True)]
    across = [",".join([name, *own]) for name, own in values.items()]
    tsf = ["@attribute name string", "@attribute start date", "@frequency daily", "@data"]
    tsf += [f"{name}:{days[0]} 00-00-00:{','.join(own)}" for name, own in values.items()]
    groups = ["--target=units", "--group=shop", "--group=product"]
    return {
        "Two group columns": ("a.csv", ["date,shop,product,units", *rows], groups),
        "A column for each": ("a.csv", [",".join(["date", *values]), *columns], ["--target=*"]),
        "Times across the header": ("a.csv", [",".join(["name", *days]), *across], []),
        "`.tsf`": ("a.tsf", tsf, []),
    }


def time_many_series(trawl: Path, folder: Path) -> None:
    print_header("Series of 100 days", "1,000, seconds", "10,000, seconds", "Ratio")
    seconds: dict[str, list[float]] = {}
    for series in [1_000, 10_000]:
        for title, (name, lines, flags) in layouts_of(series, 100).items():
            (folder / name).write_text("\n".join(lines) + "\n")
            runs = [measure(folder, trawl, "inspect", name, *flags)[0] for _ in range(REPEATS)]
            seconds.setdefault(title, []).append(statistics.median(runs))
    for title, (few, many) in seconds.items():
        print_row(title, f"{few:.2f}", f"{many:.2f}", f"{many / few:.1f}")


def time_default_sweeps(trawl: Path, folder: Path) -> None:
    print_header("Default sweep, horizon 20", "Seconds")
    for rows in [500, 10_000, 500_000]:
        write(folder / "data.csv", rows, plain)
        seconds, _ = measure(folder, trawl, "run", "data.csv", "--target=2", "--horizon=20")
        print_row(f"{rows:,} rows", f"{seconds:.0f}")


def time_answer(browser: Browser, act: Callable[[], None]) -> float:
    """The milliseconds from letting the button go until the page has been painted again."""
    browser.evaluate(f"""addEventListener("pointerup", (event) => {{
      window.answered = {PAINTED}.then(() => performance.now() - event.timeStamp);
    }}, {{once: true}})""")
    act()
    milliseconds: float = browser.evaluate("window.answered")
    return milliseconds


def time_filter(browser: Browser) -> float:
    """The same for a drag along an axis of the parallel coordinates."""
    axis = '[aria-label="Filter by neurons"]'
    start, end = browser.locate(axis, down=0.2), browser.locate(axis, down=0.6)
    return time_answer(browser, partial(browser.drag, start, end))


def time_following(trawl: Path, folder: Path, spec: dict[str, Any]) -> None:
    """Extends the latest sweep by 500 runs, and times the live page from the last one's end."""
    print_header("The live page", "Seconds behind")
    spec["parameters"]["neurons"]["max"] += 2
    (folder / "sweep.yaml").write_text(json.dumps(spec))
    command: list[str | Path] = [trawl, "ui", "--no-browser"]
    ui = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True)
    try:
        assert ui.stdout
        browser = Browser(Path(tempfile.mkdtemp(dir=folder)))
        browser.visit(ui.stdout.readline().strip())
        browser.evaluate(DRAWN)
        browser.press('#trials th [title="rank"]', "Enter", "Enter")
        measure(folder, trawl, "extend", spec["name"], "sweep.yaml")
        start = time.perf_counter()
        eventually(lambda: browser.texts("#trials tbody td")[0] == "6500")
        browser.evaluate(PAINTED)
        print_row("6,500 runs of 10 epochs", f"{time.perf_counter() - start:.2f}")
        browser.close()
    finally:
        ui.terminate()
        ui.wait()


def time_reports(trawl: Path, folder: Path) -> None:
    print_header("A report of 6,000 trials", "Seconds to draw", "Slowest click, ms", "MB")
    write(folder / "data.csv", 200, plain)
    rates = {"min": 0.0005, "max": 0.005, "step": 0.0005}
    model = {"window": 4, "neurons": {"min": 2, "max": 24, "step": 2}, "learning_rate": rates}
    sweeps = {
        "120 runs of 50": model | {"epochs": {"min": 1, "max": 50, "step": 1}},
        "6,000 runs of 10 epochs": model
        | {"epochs": 10, "clip_norm": {"min": 1, "max": 50, "step": 1}},
    }
    for title, parameters in sweeps.items():
        data = {"path": "data.csv", "target": 2, "horizon": 20}
        spec = {"name": title, "data": data, "parameters": parameters}
        (folder / "sweep.yaml").write_text(json.dumps(spec))
        measure(folder, trawl, "run", "sweep.yaml")
        measure(folder, trawl, "report")
        page = folder / "report.html"
        openings, clicks = [], []
        for _ in range(REPEATS):
            browser = Browser(Path(tempfile.mkdtemp(dir=folder)))
            time.sleep(2)  # Its own start-up would share the cores.
            openings.append(browser.open(page))
            answers = [time_answer(browser, partial(browser.click, each)) for each in CLICKED]
            clicks.append(max(*answers, time_filter(browser)))
            browser.close()
        figures = [
            statistics.median(openings),
            statistics.median(clicks),
            page.stat().st_size / 1e6,
        ]
        print_row(
            title,
            *(f"{figure:.{digits}f}" for figure, digits in zip(figures, [2, 0, 1], strict=True)),
        )
    time_following(trawl, folder, spec)


def main() -> None:
    parts = {
        "reading": time_reading,
        "series": time_many_series,
        "sweeps": time_default_sweeps,
        "reports": time_reports,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name, part in parts.items():
            if arguments.only in (None, name):
                part((arguments.build / "bin" / "trawl").resolve(), Path(folder))


if __name__ == "__main__":
    main()
