"""Measures the search: bayes beside Optuna, hyperband beside a full grid, and the classic sweep."""

import argparse
import json
import shutil
import statistics
import subprocess
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

import optuna
import torch
from search_problems import PROBLEMS, Point, Problem
from tables import print_header, print_row

ROOT = Path(__file__).resolve().parent.parent
TRIALS = 50


def with_trawl(
    build: Path, method: str, problem: Problem, seed: int, trials: int = TRIALS, workers: int = 1
) -> tuple[float, list[float]]:
    """The best loss, and the processor seconds that each suggestion took."""
    spec = {"command": ["true"], "metric": "loss", "method": method, "seed": seed}
    text = json.dumps(spec | {"parameters": problem.parameters})
    losses: list[float] = []
    seconds = []
    with subprocess.Popen(
        [build / "bench" / "suggester", text],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as search:
        assert search.stdin and search.stdout
        for number in range(trials):
            if number >= workers:
                print("tell", number - workers, losses[number - workers], file=search.stdin)
            print("ask", file=search.stdin, flush=True)
            answer = json.loads(search.stdout.readline())
            losses.append(problem.loss(answer["point"]))
            seconds.append(answer["seconds"])
        search.communicate()
    return min(losses), seconds


def suggest(trial: optuna.Trial, name: str, entry: dict[str, Any]) -> Any:
    """Optuna is told that a list of numbers has an order, as Trawl assumes."""
    if "values" in entry and isinstance(entry["values"][0], str):
        return trial.suggest_categorical(name, entry["values"])
    if "values" in entry:
        return entry["values"][trial.suggest_int(name, 0, len(entry["values"]) - 1)]
    if isinstance(entry["min"], int):
        return trial.suggest_int(name, entry["min"], entry["max"])
    return trial.suggest_float(name, entry["min"], entry["max"], log="distribution" in entry)


def with_optuna(method: str, problem: Problem, seed: int) -> float:
    """GPSampler models only what every trial has, so it is asked for the unused parameters too."""

    def objective(trial: optuna.Trial) -> float:
        point: Point = {}
        for name, entry in problem.parameters.items():
            if all(point.get(key) in values for key, values in entry.get("when", {}).items()):
                point[name] = suggest(trial, name, entry)
            elif method == "gp":
                suggest(trial, name, entry)
        return problem.loss(point)

    conditional = any("when" in entry for entry in problem.parameters.values())
    study = optuna.create_study(
        sampler=optuna.samplers.GPSampler(seed=seed)
        if method == "gp"
        else optuna.samplers.TPESampler(seed=seed, multivariate=True, group=conditional)
    )
    study.optimize(objective, n_trials=TRIALS)
    return float(study.best_value)


def quartiles(scores: list[float]) -> str:
    low, median, high = statistics.quantiles(scores)
    return f"{median:.2f} ({low:.2f} to {high:.2f})"


def bayes(build: Path, _: Path) -> None:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
    torch.set_num_threads(1)
    rivals = [f"Optuna {optuna.__version__}'s {name}" for name in ["TPE", "GP"]]
    print_header("Function", "Optimum", "`random`", "`bayes`", "`bayes`, 8 at once", *rivals)
    for problem in PROBLEMS:
        losses = [
            [with_trawl(build, method, problem, seed, workers=workers)[0] for seed in range(30)]
            for method, workers in [("random", 1), ("bayes", 1), ("bayes", 8)]
        ]
        for method, seeds in [("tpe", 30), ("gp", 10)]:
            losses.append([with_optuna(method, problem, seed) for seed in range(seeds)])
        name = problem.name + (", held out" if problem.held_out else "")
        print_row(name, f"{problem.optimum:.2f}", *map(quartiles, losses))


def speed(build: Path, _: Path) -> None:
    seconds = with_trawl(build, "bayes", PROBLEMS[1], 0, trials=10_000)[1]
    print_header(f"Trials so far on {PROBLEMS[1].name}", "A suggestion, ms")
    for trials in [20, 50, 100, 150, 1000, 10_000]:
        print_row(f"{trials:,}", f"{1000 * statistics.median(seconds[trials - 9 : trials]):.2f}")


def trawl(build: Path, verb: str, spec: Path) -> tuple[Any, float]:
    """The command's JSON, and its seconds."""
    state = tempfile.mkdtemp(dir=spec.parent)
    command = [str(build / "bin" / "trawl"), verb, str(spec), "--format=json", f"--state={state}"]
    start = time.perf_counter()
    output = subprocess.run(command, check=True, capture_output=True).stdout
    return json.loads(output), time.perf_counter() - start


def hyperband(build: Path, series: Path) -> None:
    print_header(
        "Seed", "Full grid: val_loss, seconds", "Hyperband: val_loss, seconds", "Loss", "Epochs"
    )
    grid = {
        "data": {
            "path": str(series / "ETTh1.csv"),
            "target": "OT",
            "horizon": 24,
            "split": [8640, 2880, 2880],
        },
        "parameters": {
            "neurons": [8, 16, 32, 64],
            "learning_rate": [0.0001, 0.0002, 0.0005, 0.001, 0.003, 0.006, 0.015, 0.03],
            "window": [24, 96],
            "epochs": 27,
        },
    }
    ratios, epochs = [], []
    with tempfile.TemporaryDirectory() as folder:
        spec = Path(folder) / "sweep.yaml"
        for seed in range(5):
            cells, losses = [], []
            for stopping in [{}, {"early_terminate": {"type": "hyperband", "min_iter": 1}}]:
                spec.write_text(json.dumps({"seed": seed, **grid, **stopping}))
                results, seconds = trawl(build, "run", spec)
                losses.append(results["trials"][0]["metrics"]["val_loss"])
                cells.append(f"{losses[-1]:.4f}, {seconds:.0f}")
            ratios.append(losses[1] / losses[0] - 1)
            epochs.append(results["sweep"]["epochs_trained"])
            print_row(str(seed), *cells, f"{ratios[-1]:+.0%}", str(epochs[-1]))
    print_row("Median", "", "", f"{statistics.median(ratios):+.0%}", str(statistics.median(epochs)))


def classic(build: Path, series: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(series / "silver_xagusd_1h.csv", Path(folder) / "silver.csv")
        spec = Path(shutil.copy(ROOT / "examples" / "three_loops.yaml", folder))
        plan = trawl(build, "plan", spec)[0]
        results, seconds = trawl(build, "run", spec)
    loss, baseline = (
        results["trials"][0]["metrics"]["val_loss"],
        results["sweep"]["baseline"]["val_loss"],
    )
    print_header("`examples/three_loops.yaml`", "Measured")
    print_row(
        "Planned",
        "{trials:,} trials, {runs} runs, {epochs:,} epochs in place of {epochs_unshared:,}".format(
            **plan
        ),
    )
    print_row("Trained", f"{results['sweep']['epochs_trained']:,} epochs in {seconds:.0f} s")
    print_row(
        "The winner's val_loss",
        f"{loss:.5f} against the baseline's {baseline:.5f} ({loss / baseline - 1:+.1%})",
    )


def main() -> None:
    parts = {"bayes": bayes, "speed": speed, "hyperband": hyperband, "classic": classic}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument(
        "--series",
        type=Path,
        default=ROOT.parent / "shared" / "data" / "series",
        help="the folder with ETTh1.csv and silver_xagusd_1h.csv",
    )
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    for name, part in parts.items():
        if arguments.only in (None, name):
            part(arguments.build.resolve(), arguments.series.resolve())


if __name__ == "__main__":
    main()
