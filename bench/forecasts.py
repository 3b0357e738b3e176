"""Scores the default sweep's forecasts on public data, beside StatsForecast's."""

import csv
import itertools
import math
import random
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from importlib import metadata
from pathlib import Path
from statistics import median, pvariance
from typing import TypeVar

import competitions
from competitions import Competition
from forecasters import StatsForecast, Trawl
from quality_options import parse_options
from tables import print_header, print_row

T = TypeVar("T")


@dataclass(frozen=True)
class Bench:
    trawl: Trawl
    data: Path
    peers: bool


@dataclass(frozen=True)
class Goal:
    """The figures from `least` to `most`."""

    most: float
    least: float = 0

    def __contains__(self, figure: float) -> bool:
        return self.least <= figure <= self.most

    def describe(self, style: str) -> str:
        return (
            f"{self.least:{style}} to {self.most:{style}}" if self.least else f"{self.most:{style}}"
        )


@dataclass(frozen=True)
class Result:
    figure: float
    seconds: float
    # Trawl's verdict, or the name of the peer's model.
    label: str


def timed(work: Callable[[], T]) -> tuple[T, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def tally(verdicts: Iterable[str | None]) -> str:
    counts = Counter((verdict or "none").replace("_", " ") for verdict in verdicts)
    if counts.total() == 1:
        return next(iter(counts))
    return ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())


def report(title: str, style: str, bar: Goal, aim: Goal, ours: Result, peer: Result | None) -> None:
    print_row(
        title,
        f"{ours.figure:{style}}",
        bar.describe(style),
        aim.describe(style),
        "aim" if ours.figure in aim else "bar" if ours.figure in bar else "neither",
        f"{ours.seconds:.1f}",
        ours.label,
        f"{peer.label} {peer.figure:{style}}" if peer else "",
        f"{peer.seconds:.1f}" if peer else "",
    )


def run_peer(competition: Competition) -> tuple[Result, Result]:
    """Returns StatsForecast's MASE and its coverage."""
    peer = StatsForecast(competition.season)
    forecasts, seconds = timed(
        lambda: [peer.forecast(s.history, competition.horizon) for s in competition.series]
    )
    return (
        Result(competition.mase(forecasts), seconds, peer.name),
        Result(competition.coverage(forecasts), seconds, peer.name),
    )


def compete(bench: Bench, title: str, competition: Competition, bar: float, aim: float) -> None:
    (forecasts, sweep), seconds = timed(lambda: bench.trawl.forecast(competition))
    mase = Result(competition.mase(forecasts), seconds, tally([sweep.verdict]))
    coverage = replace(mase, figure=competition.coverage(forecasts))
    peer_mase, peer_coverage = run_peer(competition) if bench.peers else (None, None)
    report(f"{title}, MASE", ".3f", Goal(bar), Goal(aim), mase, peer_mase)
    goals = Goal(least=0.74, most=0.86), Goal(least=0.78, most=0.82)
    report(f"{title}, the 80% interval's coverage", ".1%", *goals, coverage, peer_coverage)


def m4(bench: Bench) -> None:
    compete(bench, "M4 Hourly", competitions.m4_hourly(bench.data / "competitions"), 0.86, 0.80)


def tourism(bench: Bench) -> None:
    competition = competitions.tourism_monthly(bench.data / "competitions")
    compete(bench, "Tourism monthly", competition, 1.41, 1.37)


def read_column(file: Path, name: str) -> list[float]:
    with file.open(newline="") as lines:
        return [float(row[name]) for row in csv.DictReader(lines)]


def back_test(
    bench: Bench, file: Path, target: str, horizon: int, split: str, metric: str
) -> Result:
    sweep, seconds = timed(lambda: bench.trawl.run(file, target, horizon, f"--split={split}"))
    return Result(sweep.metrics[metric], seconds, tally([sweep.verdict]))


def back_test_peer(
    bench: Bench, values: list[float], first: int, horizon: int, measure: Callable[[float], float]
) -> Result | None:
    """Scores StatsForecast on hourly values from row `first` on. `measure` converts its MSE."""
    if not bench.peers:
        return None
    peer = StatsForecast(season=24)
    error, seconds = timed(lambda: peer.squared_error(values, first, horizon))
    return Result(measure(error), seconds, f"{peer.name}, sampled,")


def seattle(bench: Bench) -> None:
    package = metadata.distribution("vega_datasets")
    file = Path(str(package.locate_file("vega_datasets/_data/seattle-temps.csv")))
    values = read_column(file, "temp")
    ours = back_test(bench, file, "temp", 24, "0.7,0.15,0.15", "test_rmse")
    peer = back_test_peer(bench, values, int(0.85 * len(values)), 24, math.sqrt)
    report("Seattle, 24 ahead, test RMSE", ".3f", Goal(0.10), Goal(0.08), ours, peer)


def ett(bench: Bench) -> None:
    file = bench.data / "series" / "ETTh1.csv"
    train, validation, test = 8640, 2880, 2880
    values = read_column(file, "OT")[: train + validation + test]
    variance = pvariance(values[:train])
    for horizon, bar, aim in [(24, 0.027, 0.026), (96, 0.056, 0.052)]:
        ours = back_test(bench, file, "OT", horizon, f"{train},{validation},{test}", "test_loss")
        peer = back_test_peer(bench, values, train + validation, horizon, lambda e: e / variance)
        report(f"ETTh1 `OT`, {horizon} ahead, test MSE", ".4f", Goal(bar), Goal(aim), ours, peer)


def short(bench: Bench) -> None:
    whole = competitions.tourism_monthly(bench.data / "competitions")
    cut = competitions.shortened(whole, count=20, seasons=range(8, 13))
    runs, seconds = timed(
        lambda: [bench.trawl.forecast(replace(cut, series=[series])) for series in cut.series]
    )
    peer, _ = run_peer(cut)
    ratio = cut.mase([forecasts[0] for forecasts, _ in runs]) / peer.figure
    ours = Result(ratio, seconds, tally(sweep.verdict for _, sweep in runs))
    title = "20 Tourism series of 8 to 12 years, one at a time, MASE over AutoETS's"
    report(title, ".3f", Goal(1.0), Goal(0.9), ours, replace(peer, figure=1))


def walks(bench: Bench) -> None:
    def verdict(seed: int) -> str | None:
        noise = random.Random(seed)
        rows, horizon = [(200, 1), (500, 12), (1000, 5), (2000, 24)][seed % 4]
        values = itertools.accumulate(noise.gauss(0, 1) for _ in range(rows))
        file = bench.trawl.folder / "walk.csv"
        file.write_text("value\n" + "".join(f"{value:.4f}\n" for value in values))
        return bench.trawl.run(file, "value", horizon).verdict

    verdicts, seconds = timed(lambda: [verdict(seed) for seed in range(40)])
    ours = Result(verdicts.count("better") / len(verdicts), seconds, tally(verdicts))
    report('40 random walks, share called "better"', ".1%", Goal(0.1), Goal(0.05), ours, None)


def segments(bench: Bench) -> None:
    file = bench.data / "series" / "ETTh1.csv"

    def seconds(window: int, segment: int) -> float:
        data = {"path": str(file), "target": "OT", "horizon": 24}
        model = {"cell": "gru", "neurons": 64, "batch_size": 128, "epochs": 5}
        return bench.trawl.time_trial(data, model | {"window": window, "segment": segment})

    pairs = [(seconds(336, 24), seconds(14, 1)) for _ in range(5)]
    ratio = median(long / short for long, short in pairs)
    ours = Result(ratio, median(long for long, _ in pairs), "")
    title = "A GRU's time on 336 rows in segments of 24, over its time on 14 rows"
    report(title, ".2f", Goal(1.5), Goal(1.2), ours, None)


def main() -> None:
    parts: list[Callable[[Bench], None]] = [m4, tourism, seattle, ett, short, walks, segments]
    options = parse_options(__doc__)
    parts = [part for part in parts if part.__name__ in options.only]
    if not parts:
        return
    flags = [f"--budget={options.budget}"] if options.budget else []
    print_header(
        "The default sweep",
        *["Trawl", "Bar", "Aim", "Meets", "Seconds", "Verdict", "StatsForecast", "Its seconds"],
    )
    with tempfile.TemporaryDirectory() as folder:
        trawl = Trawl(options.build.resolve() / "bin" / "trawl", Path(folder), flags)
        for part in parts:
            part(Bench(trawl, options.data.resolve(), peers=not options.no_peers))


if __name__ == "__main__":
    main()
