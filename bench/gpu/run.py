"""Builds the GPU engine, checks it against the CPU, times sweeps beside PyTorch and profiles them.

usage: python3 bench/gpu/run.py [--device cuda|cpu] [--runs-per-gpu N] [--build DIRECTORY]
                                [--report FILE]

It needs nvcc, CMake, a C++20 compiler and PyTorch, whose LibTorch it links. What it prints is also
left in the report, by default report.md in the build directory. `--device cpu` needs no nvcc: it
goes through the same steps at tiny sizes, and its figures mean nothing.
"""

import argparse
import os
import subprocess
import sys
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import torch
from report import Report
from sweep import Sweep, Timing
from timer import HERE, build, rows_of
from torch_sweep import time_sweeps

SWEEPS = [Sweep(16), Sweep(64), Sweep(192)]
TINY = Sweep(4, steps=5, runs=4, epochs=2, training_windows=70, validation_windows=40)
# Time limits for each sweep, which keep the whole command within six minutes.
TRAWL_SECONDS = 25
LONE_RUN_SECONDS = 2
PEER_SECONDS = 8
# A profile names this many kernels, and adds up the rest.
PROFILE_ROWS = 12


@dataclass(frozen=True)
class Benchmark:
    timer: Path
    device: str
    sweeps: list[Sweep]
    slots: int
    processes: int  # PyTorch's, when it trains several trials at once.
    report: Report

    def check(self) -> None:
        self.report.table(
            f"Largest relative difference from the CPU, with {self.slots} runs at once",
            *("Model", "Without graphs", "Where", "With graphs", "Where"),
        )
        commands = [("check", {}), *(("compare", asdict(sweep)) for sweep in self.sweeps)]
        for command, settings in commands:
            rows = rows_of(self.timer, command, self.device, **settings, slots=self.slots)
            for name, eager, eager_place, replayed, replayed_place in rows:
                differences = [f"{float(eager):.1e}", eager_place, f"{float(replayed):.1e}"]
                self.report.row([name, *differences, replayed_place])

    def speed(self, sweep: Sweep, slots: int, seconds: float) -> float:
        settings = asdict(sweep) | {"slots": slots, "seconds": seconds}
        [(windows, taken)] = rows_of(self.timer, "time", self.device, **settings)
        return Timing(int(windows), float(taken)).speed

    def time(self) -> None:
        alone = time_sweeps(self.sweeps, self.device, 1, PEER_SECONDS)
        together = time_sweeps(self.sweeps, self.device, self.processes, PEER_SECONDS)
        self.report.table(
            "Training windows a second",
            *("Sweep", "Trawl, one run at a time", f"Trawl, {self.slots} runs"),
            *("PyTorch, one trial at a time", "Times (aim: 8)"),
            *(f"PyTorch, {self.processes} processes", "Times (aim: 2)"),
        )
        for sweep, *peers in zip(self.sweeps, alone, together, strict=True):
            lone = self.speed(sweep, 1, LONE_RUN_SECONDS)
            ours = self.speed(sweep, self.slots, TRAWL_SECONDS)
            cells = [sweep.name, f"{lone:,.0f}", f"{ours:,.0f}"]
            for peer in peers:
                cells += [f"{peer.speed:,.0f}", f"{ours / peer.speed:.1f}"]
            self.report.row(cells)

    def profile(self, sweep: Sweep) -> None:
        rows = rows_of(self.timer, "profile", self.device, **asdict(sweep))
        kernels = [(f"`{name[:100]}`", float(calls), float(time)) for name, calls, time in rows]
        groups = [(kernel[0], [kernel]) for kernel in kernels[:PROFILE_ROWS]]
        groups += [("The rest", kernels[PROFILE_ROWS:]), ("All", kernels)]
        self.report.table(f"A training step of {sweep.name}, alone", "Kernel", "Calls", "µs")
        for name, group in groups:
            totals = sum(calls for _, calls, _ in group), sum(time for _, _, time in group)
            self.report.row([name, *(f"{total:,.1f}" for total in totals)])


def describe_machine(cuda: bool) -> str:
    common = f"{len(os.sched_getaffinity(0))} cores, PyTorch {torch.__version__}"
    if not cuda:
        return common
    return f"{torch.cuda.get_device_name()}, {common}, cuDNN {torch.backends.cudnn.version()}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--runs-per-gpu", type=int, default=32, choices=range(1, 33), metavar="N")
    parser.add_argument("--build", type=Path, default=HERE.parent.parent / "build" / "gpu-bench")
    parser.add_argument("--report", type=Path)
    options = parser.parse_args()
    cuda = options.device == "cuda"
    if cuda and not torch.cuda.is_available():
        sys.exit("error: PyTorch sees no GPU; '--device cpu' tries the benchmark without one")
    benchmark = Benchmark(
        timer=build(options.build, cuda),
        device=options.device,
        sweeps=SWEEPS if cuda else [TINY, replace(TINY, neurons=9)],
        slots=options.runs_per_gpu,
        processes=8 if cuda else 2,
        report=Report(options.report or options.build / "report.md", describe_machine(cuda)),
    )
    benchmark.check()
    benchmark.time()
    for sweep in benchmark.sweeps:
        benchmark.profile(sweep)
    print(f"\nThe report is in {benchmark.report.path}", file=sys.stderr)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(f"error: {Path(error.cmd[0]).name} ended with status {error.returncode}")
