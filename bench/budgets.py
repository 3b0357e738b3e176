"""Measures the default sweep's MASE against its time, beside StatsForecast's and PyTorch's.

Each result is saved as it comes, and a point that is already saved is not measured again. The
table and the plot show all the saved results.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean

import budget_plot
import budget_results
from budget_results import TITLES, TRAWL, Point, Results, Score
from competitions import READERS, Competition, Forecast
from forecasters import StatsForecast, Trawl
from tables import print_header, print_row

ROOT = Path(__file__).resolve().parent.parent
PYTORCH = "PyTorch GRUs"
STATSFORECAST = {"m4": "MSTL", "tourism": "AutoETS"}
# How many seeds each budget has, by its seconds.
SEEDS = {10: 3, 30: 1, 100: 1, 600: 1}

# Each forecaster returns its forecasts and its seconds.
Outcome = tuple[list[Forecast], float]


def run_trawl(point: Point, competition: Competition, build: Path) -> Outcome:
    flags = [f"--budget={point.budget}s", f"--seed={point.seed}", "--cores=2"]
    with tempfile.TemporaryDirectory() as folder:
        trawl = Trawl(build.resolve() / "bin" / "trawl", Path(folder), flags)
        forecasts, sweep = trawl.forecast(competition)
    return forecasts, sweep.seconds


def run_statsforecast(competition: Competition) -> Outcome:
    peer = StatsForecast(competition.season)
    # The thread's own time leaves out the idle spinning of a library's thread pool.
    start = time.thread_time()
    forecasts = [peer.forecast(s.history, competition.horizon) for s in competition.series]
    return forecasts, time.thread_time() - start


def run_pytorch(point: Point, folder: Path) -> Outcome:
    """PyTorch is in another environment than StatsForecast, so it has a process of its own."""
    python = [str(ROOT / "scripts" / "within.sh"), "test", "--", "python", "-B"]
    script = [str(ROOT / "bench" / "torch_forecaster.py"), point.competition, str(folder)]
    document = json.loads(subprocess.check_output(python + script))
    return [Forecast(*fields) for fields in document["forecasts"]], document["seconds"]


def measure(point: Point, options: argparse.Namespace) -> Score:
    folder = options.data / "competitions"
    competition = READERS[point.competition](folder)
    if point.forecaster == TRAWL:
        forecasts, seconds = run_trawl(point, competition, options.build)
    elif point.forecaster == PYTORCH:
        forecasts, seconds = run_pytorch(point, folder)
    else:
        forecasts, seconds = run_statsforecast(competition)
    return Score(seconds, competition.mase(forecasts), competition.coverage(forecasts))


def chosen_points(options: argparse.Namespace) -> list[Point]:
    """The shortest budgets come first, and the peers last."""
    names = options.competition or list(TITLES)
    points = [
        Point(name, TRAWL, budget, seed)
        for budget in sorted(options.budget or SEEDS)
        for seed in range(options.seeds or SEEDS.get(budget, 1))
        for name in names
    ]
    points += [Point(name, peer) for name in names for peer in (PYTORCH, STATSFORECAST[name])]
    wanted = {"all": (True, False), "trawl": (True,), "peers": (False,), "none": ()}[options.run]
    return [point for point in points if (point.forecaster == TRAWL) in wanted]


def print_scores(title: str, forecaster: str, scores: list[Score]) -> None:
    errors = [score.mase for score in scores]
    spread = f" ({min(errors):.3f} to {max(errors):.3f})" if len(errors) > 1 else ""
    print_row(
        title,
        forecaster,
        f"{fmean(score.seconds for score in scores):.1f}",
        f"{fmean(errors):.3f}{spread}",
        f"{fmean(score.coverage for score in scores):.1%}",
    )


def print_table(results: Results) -> None:
    print_header("Data", "Forecaster", "Seconds", "MASE", "The 80% interval's coverage")
    for name, title in TITLES.items():
        for budget, scores in budget_results.by_budget(results, name).items():
            print_scores(title, f"Trawl, `--budget {budget}s`", scores)
        for peer, score in budget_results.peers(results, name).items():
            print_scores(title, peer, [score])


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared" / "data")
    parser.add_argument("--results", type=Path, default=ROOT / "docs" / "budgets.csv")
    parser.add_argument("--plot", type=Path, default=ROOT / "docs" / "budgets.svg")
    parser.add_argument("--run", choices=["all", "trawl", "peers", "none"], default="all")
    parser.add_argument("--competition", action="append", choices=list(TITLES))
    parser.add_argument("--budget", action="append", type=int, metavar="SECONDS")
    parser.add_argument("--seeds", type=int, help="how many seeds each budget has")
    parser.add_argument("--again", action="store_true", help="measure saved points again")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    for point in chosen_points(options):
        if options.again or point not in budget_results.load(options.results):
            score = measure(point, options)
            budget_results.save(options.results, point, score)
            print(point, score, file=sys.stderr)
    results = budget_results.load(options.results)
    print_table(results)
    budget_plot.draw(results, options.plot)


if __name__ == "__main__":
    main()
