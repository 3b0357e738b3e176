"""Times whole sweeps through the real programs: scaling, start-up, `plan`, memory and trials."""

import argparse
import json
import math
import random
import resource
import shutil
import sqlite3
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tables import print_header, print_row

Parameters = dict[str, object]

THREE_LOOPS = Path(__file__).resolve().parent.parent / "examples" / "three_loops.yaml"
LSTM16: Parameters = {"layers": 2, "neurons": 16, "window": 60, "dropout": 0.2, "epochs": 2}
TINY: Parameters = {"neurons": 4, "window": 4, "batch_size": 256, "epochs": 1}
PLANNED: dict[str, Parameters] = {
    "widths 16 to 128": LSTM16 | {"neurons": [16, 32, 64, 128], "learning_rate": [0.001, 0.003]},
    "cells and windows": LSTM16
    | {"cell": ["lstm", "gru", "rnn"], "neurons": [24, 50], "window": [30, 120], "epochs": [2, 4]},
    "batches of 1 to 256": LSTM16 | {"batch_size": [1, 4, 32, 256], "neurons": [8, 32, 48]},
    "a lone lstm192": LSTM16 | {"neurons": 192, "epochs": 1},
}


def rates(count: int) -> Parameters:
    return {"learning_rate": [(1000 + i) / 1e6 for i in range(count)]}


@dataclass
class Outcome:
    seconds: float
    cpu_seconds: float  # Of the command, its coordinator and its worker.
    document: Any


def measure(command: list[str | Path]) -> Outcome:
    def cpu_seconds() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    cpu_before, start = cpu_seconds(), time.perf_counter()
    result = subprocess.run(command, capture_output=True, check=True)
    seconds = time.perf_counter() - start
    return Outcome(seconds, cpu_seconds() - cpu_before, json.loads(result.stdout))


class Workspace:
    """A folder with a noisy wave for data, in which every command gets a new state directory."""

    def __init__(self, trawl: Path, folder: Path, rows: int = 10_000) -> None:
        self.trawl, self.folder = trawl, Path(tempfile.mkdtemp(dir=folder))
        noise = random.Random(0)
        values = (f"{math.sin(row / 9) + noise.gauss(0, 0.1):.4f}\n" for row in range(rows))
        (self.folder / "data.csv").write_text("y\n" + "".join(values))

    def command(self, verb: str, parameters: Parameters, cores: int) -> list[str | Path]:
        spec = self.folder / "sweep.yaml"
        data = {"path": "data.csv", "target": "y", "horizon": 20}
        spec.write_text(json.dumps({"data": data, "method": "grid", "parameters": parameters}))
        state = tempfile.mkdtemp(dir=self.folder)
        return [self.trawl, verb, spec, f"--cores={cores}", f"--state={state}", "--format=json"]

    def time(self, verb: str, parameters: Parameters, cores: int = 2) -> Outcome:
        return measure(self.command(verb, parameters, cores))


def worker_megabytes(pid: int) -> float:
    """The resident memory of every trawl-worker among a process and its descendants."""
    process = Path(f"/proc/{pid}")
    try:
        children = [int(c) for f in process.glob("task/*/children") for c in f.read_text().split()]
        is_worker = (process / "exe").readlink().name == "trawl-worker"
        pages = int((process / "statm").read_text().split()[1]) if is_worker else 0
    except OSError:  # It has just ended.
        return 0
    return pages * 4096 / 1e6 + sum(map(worker_megabytes, children))


def report_scaling(workspace: Workspace, rounds: int) -> None:
    short_runs = LSTM16 | rates(60)
    pairs = [[workspace.time("run", short_runs, cores) for cores in (1, 2)] for _ in range(rounds)]
    speed_up = statistics.median(one.seconds / two.seconds for one, two in pairs)
    busy = statistics.median(
        sum(trial["seconds"] for trial in two.document["trials"]) / (2 * two.seconds)
        for _, two in pairs
    )
    print_row("60 runs of lstm16, 2 epochs: speed on two cores against one", f"{speed_up:.2f}")
    print_row("The same: share of both cores' time spent in runs, start-up included", f"{busy:.1%}")

    lone = PLANNED["a lone lstm192"]
    pairs = [[workspace.time("run", lone, cores) for cores in (1, 2)] for _ in range(rounds)]
    speed_up = statistics.median(one.seconds / two.seconds for one, two in pairs)
    print_row("A lone lstm192, 1 epoch: speed on two cores against one", f"{speed_up:.2f}")


def report_start_up(workspace: Workspace) -> None:
    seconds = statistics.median(workspace.time("run", TINY | rates(2)).seconds for _ in range(9))
    print_row("`trawl run` on a tiny sweep", f"{seconds:.2f} s")


def report_plans(workspace: Workspace) -> None:
    for name, parameters in PLANNED.items():
        planned = workspace.time("plan", parameters).document["seconds"]
        actual = workspace.time("run", parameters).seconds
        print_row(
            f"`trawl plan` against the real time: {name}",
            f"{planned:.1f} s, {actual:.1f} s ({planned / actual - 1:+.0%})",
        )


def report_memory(workspace: Workspace) -> None:
    command = workspace.command("run", TINY | rates(10_000), cores=2)
    samples = []
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        while run.poll() is None:
            samples.append(worker_megabytes(run.pid))
            time.sleep(0.1)
    if run.returncode != 0:
        raise subprocess.CalledProcessError(run.returncode, command)
    samples = [megabytes for megabytes in samples if megabytes > 0]
    fifth = len(samples) // 5
    early, late = statistics.median(samples[:fifth]), statistics.median(samples[-fifth:])
    print_row("A worker's memory, early and late in 10,000 runs", f"{early:.1f}, {late:.1f} MB")


def report_trials(workspace: Workspace, rounds: int) -> None:
    trials = 10_000
    outcomes = [workspace.time("run", TINY | rates(trials)) for _ in range(rounds)]
    if any(one.document["sweep"]["trial_counts"]["completed"] != trials for one in outcomes):
        raise RuntimeError("some of the near-empty trials did not complete")
    seconds = statistics.median(one.seconds for one in outcomes)
    cpu_seconds = statistics.median(one.cpu_seconds for one in outcomes)
    print_row("10,000 near-empty trials: trials a second", f"{trials / seconds:,.0f}")
    print_row("The same: processor time for a trial", f"{1000 * cpu_seconds / trials:.2f} ms")


def report_three_loops(trawl: Path, folder: Path, data: Path) -> None:
    shutil.copy(data, folder / "silver.csv")
    spec, state = shutil.copy(THREE_LOOPS, folder), folder / "three-loops"
    run = measure([trawl, "run", spec, "--cores=2", f"--state={state}", "--format=json"])
    # An epoch's `seconds` count from the start of its run.
    with closing(sqlite3.connect(state / "trawl.db")) as database:
        first, pruned, others = database.execute(
            """WITH times AS (
                 SELECT min(seconds) AS first, max(seconds) - min(seconds) AS later,
                        run IN (SELECT run FROM trial_results WHERE state = 'pruned') AS pruned
                 FROM epoch_history GROUP BY run)
               SELECT total(first), total(later * pruned), total(later * NOT pruned) FROM times"""
        ).fetchone()
    sweep, winner = run.document["sweep"], run.document["trials"][0]
    print_row("`examples/three_loops.yaml`: duration", f"{run.seconds:.0f} s")
    print_row("The same: epochs trained", str(sweep["epochs_trained"]))
    print_row("The same: processor time", f"{run.cpu_seconds:.0f} s")
    for name, seconds in {
        "every run's first epoch": first,
        "later epochs of pruned runs": pruned,
        "later epochs of the other runs": others,
        "no recorded epoch": 2 * run.seconds - first - pruned - others,
    }.items():
        print_row(f"The same: both cores' time in {name}", f"{seconds:.0f} s")
    print_row(
        "The same: the winner's `val_loss`, and the baseline's",
        f"{winner['metrics']['val_loss']:.5f}, {sweep['baseline']['val_loss']:.5f}",
    )


def main() -> None:
    parts: dict[str, Callable[[], None]] = {
        "scaling": lambda: report_scaling(Workspace(trawl, folder), options.rounds),
        "start-up": lambda: report_start_up(Workspace(trawl, folder)),
        "plans": lambda: report_plans(Workspace(trawl, folder)),
        "memory": lambda: report_memory(Workspace(trawl, folder)),
        "trials": lambda: report_trials(Workspace(trawl, folder, rows=200), options.rounds),
        "three-loops": lambda: report_three_loops(trawl, folder, options.data),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--trawl", type=Path, help="the program to time (default: the build's)")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", choices=parts)
    parser.add_argument(
        "--data", type=Path, help="a CSV file with a column 'close', for three-loops to run on"
    )
    options = parser.parse_args()
    if options.data is None:
        if options.only == "three-loops":
            parser.error("three-loops needs --data")
        del parts["three-loops"]
    trawl: Path = options.trawl or options.build / "bin" / "trawl"
    # In the build directory, because /tmp may be in memory, where commits cost nothing.
    with tempfile.TemporaryDirectory(dir=options.build) as temporary:
        folder: Path = Path(temporary)
        print_header("Whole sweeps", "Measured")
        for name, part in parts.items():
            if options.only in (None, name):
                part()


if __name__ == "__main__":
    main()
