"""Measures what a trial of `trawl.tune` costs beyond the function's own work.

usage: tune.py [--imports MODULE...] [--trials N]

The function does nothing, and its trials run one at a time. So the time from the start of one call
to the start of the next is all overhead, from the worker's folder to the coordinator's commit.
"""

import argparse
import importlib
import itertools
import resource
import statistics
import tempfile
import time
from contextlib import chdir
from typing import Any

import trawl


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(imports: str, method: Any, trials: int, preload: bool) -> None:
    module = importlib.import_module(imports)

    def objective(parameters: dict[str, Any]) -> dict[str, float]:
        assert module
        return {"loss": parameters["x"], "called_at": time.monotonic()}

    space = {"x": {"min": 0.0, "max": 1.0}}
    cpu_before = children_cpu_seconds()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        options: Any = {"cores": 1, "quiet": True, "state": ".trawl", "spec": {"preload": preload}}
        sweep = trawl.tune(objective, space, "loss", method=method, run_cap=trials, **options)
        cpu = (children_cpu_seconds() - cpu_before) / trials
        starts = sorted(sweep.trials()["called_at"])
    gaps = [1000 * (later - earlier) for earlier, later in itertools.pairwise(starts)]
    print(
        f"{imports:<10}{method:<8}{preload!s:<9}{statistics.median(gaps):>9.1f}"
        f"{statistics.mean(gaps):>9.1f}{1000 * cpu:>9.1f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--imports", nargs="+", default=["math", "pandas"])
    parser.add_argument("--trials", type=int, default=200)
    options = parser.parse_args()
    print("Milliseconds for each trial. The CPU time includes a share of starting and importing.")
    print(f"{'imports':<10}{'method':<8}{'preload':<9}{'median':>9}{'mean':>9}{'CPU':>9}")
    for imports in options.imports:
        measure(imports, "random", options.trials, preload=True)
        measure(imports, "bayes", options.trials, preload=True)
        measure(imports, "random", 5, preload=False)


if __name__ == "__main__":
    main()
