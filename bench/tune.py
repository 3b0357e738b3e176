"""Measures what a trial of `trawl.tune` costs beyond the function's own work.

usage: tune.py [--imports MODULE...] [--trials N] [--megabytes N]

The function does nothing, and its trials run one at a time. So the time from the start of one call
to the start of the next is all overhead, from the worker's folder to the coordinator's commit.
"""

import argparse
import contextlib
import ctypes
import importlib
import itertools
import os
import resource
import statistics
import tempfile
import time
from typing import Any

import trawl

PR_SET_CHILD_SUBREAPER = 36


def descendants_cpu_seconds() -> float:
    """Waits for the processes that outlive the command, whose time would otherwise not count."""
    with contextlib.suppress(ChildProcessError):
        while os.wait():
            pass
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(imports: str, method: Any, trials: int, megabytes: int, preload: bool) -> None:
    module = importlib.import_module(imports)
    data = bytes(megabytes * 1_000_000)

    def objective(parameters: dict[str, Any]) -> dict[str, float]:
        assert module and len(data) >= 0
        return {"loss": parameters["x"], "called_at": time.monotonic()}

    def run(count: int) -> tuple[float, list[float]]:
        """Returns the CPU time of a sweep, and the times of its calls."""
        space = {"x": {"min": 0.0, "max": 1.0}}
        options: Any = {"cores": 1, "quiet": True, "state": ".trawl", "spec": {"preload": preload}}
        before = descendants_cpu_seconds()
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            sweep = trawl.tune(objective, space, "loss", method=method, run_cap=count, **options)
            cpu = descendants_cpu_seconds() - before
            return cpu, sorted(sweep.trials()["called_at"])

    (first, _), (total, starts) = run(1), run(trials)
    gaps = [1000 * (later - earlier) for earlier, later in itertools.pairwise(starts)]
    print(
        f"{imports:<10}{method:<8}{preload!s:<9}{statistics.median(gaps):>9.1f}"
        f"{statistics.mean(gaps):>9.1f}{1000 * (total - first) / len(gaps):>9.1f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--imports", nargs="+", default=["math", "pandas"])
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--megabytes", type=int, default=0, help="of data in the function")
    options = parser.parse_args()
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))
    print("Milliseconds for each trial after the first. The CPU time is that of all the processes.")
    print(f"{'imports':<10}{'method':<8}{'preload':<9}{'median':>9}{'mean':>9}{'CPU':>9}")
    for imports in options.imports:
        measure(imports, "random", options.trials, options.megabytes, preload=True)
        measure(imports, "bayes", options.trials, options.megabytes, preload=True)
        measure(imports, "random", 5, options.megabytes, preload=False)


if __name__ == "__main__":
    main()
