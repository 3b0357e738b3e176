"""Builds the GPU engine, checks it against the CPU, profiles it and times sweeps beside PyTorch.

usage: python3 bench/gpu/run.py [--device cuda|cpu] [--runs-per-gpu N] [--build DIRECTORY]
                                [--report FILE]

It needs nvcc, CMake, a C++20 compiler and PyTorch, whose LibTorch it links. What it prints is also
left in the report, by default report.md in the build directory. It fails if the report lists any
problem. `--device cpu` needs no nvcc: it goes through the same steps at tiny sizes, and its figures
mean nothing.
"""

import argparse
import math
import sys
import time
from dataclasses import replace
from pathlib import Path

import torch
from building import CORES, HERE, BuildError, build, find_nvcc, run_tool, timer_environment
from report import Report
from stages import Stages
from sweep import Sweep
from timer import Timer
from torch_sweep import time_sweeps

SEGMENTS = Sweep(64, layers=1, steps=336, segment=24, outputs=48, batch=128, dropout=0)
SWEEPS = [
    replace(SEGMENTS, training_windows=12_000, validation_windows=2400),
    *(Sweep(neurons) for neurons in (16, 64, 192)),
]
TINY = Sweep(4, steps=6, runs=4, epochs=2, training_windows=70, validation_windows=40)
TINY_SWEEPS = [replace(TINY, layers=1, segment=3, dropout=0), TINY]
# On a card, Trawl's stages end this long after the start at the latest, which leaves PyTorch the
# rest of ten minutes. One of their commands counts as hung after COMMAND_SECONDS.
DEADLINE_SECONDS = 450
COMMAND_SECONDS = 60
PEER_SECONDS = 5


def describe_machine(cuda: bool) -> str:
    common = f"{CORES} cores, PyTorch {torch.__version__}"
    if not cuda or not torch.cuda.is_available():
        return common
    libraries = f"CUDA {torch.version.cuda}, cuDNN {torch.backends.cudnn.version()}"
    return f"{torch.cuda.get_device_name()}, {common}, {libraries}"


def compare_with_pytorch(
    speeds: list[tuple[Sweep, str, float]], device: str, report: Report
) -> None:
    sweeps = [sweep for sweep, _, _ in speeds]
    for processes, aim in [(1, 8), (8 if device == "cuda" else 2, 2)]:
        how = "one trial at a time" if processes == 1 else f"{processes} processes"
        report.table(
            f"Training windows a second beside PyTorch, {how}",
            *("Sweep", "Trawl", "PyTorch", f"Times (aim: {aim})"),
        )
        peers = time_sweeps(sweeps, device, processes, PEER_SECONDS)
        try:
            for (_, label, ours), peer in zip(speeds, peers, strict=True):
                report.row(
                    [label, f"{ours:,.0f}", f"{peer.speed:,.0f}", f"{ours / peer.speed:.1f}"]
                )
        except RuntimeError as error:
            report.problems.append(f"PyTorch, {how}: {error}")


def benchmark(options: argparse.Namespace, report: Report) -> None:
    start = time.monotonic()
    cuda = options.device == "cuda"
    try:
        program = build(options.build, cuda)
        compiler = f" with nvcc {run_tool(find_nvcc(), '--version').split()[-1]}" if cuda else ""
    except BuildError as error:
        report.line(f"\n```text\n{error}\n```")
        report.problems.append("The build failed.")
        return
    report.line(f"\nThe build{compiler} took {time.monotonic() - start:.0f} s.")
    if cuda and not torch.cuda.is_available():
        report.problems.append("PyTorch sees no GPU; '--device cpu' tries the stages without one.")
        return

    deadline = start + DEADLINE_SECONDS if cuda else math.inf
    timer = Timer(program, options.device, timer_environment(), COMMAND_SECONDS, deadline)
    stages = Stages(timer, report, options.runs_per_gpu)
    stages.check_alone(SWEEPS if cuda else TINY_SWEEPS)
    stages.check_as_a_worker()
    stages.profile()
    stages.check_together()
    if speeds := stages.time():
        compare_with_pytorch(speeds, options.device, report)
    report.line(f"\nThe benchmark took {time.monotonic() - start:.0f} s.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--runs-per-gpu", type=int, default=32, choices=range(1, 33), metavar="N")
    parser.add_argument("--build", type=Path, default=HERE.parent.parent / "build" / "gpu-bench")
    parser.add_argument("--report", type=Path)
    options = parser.parse_args()
    title = describe_machine(options.device == "cuda")
    report = Report(options.report or options.build / "report.md", title)
    benchmark(options, report)
    report.conclude()
    print(f"\nThe report is in {report.path}", file=sys.stderr)
    sys.exit(1 if report.problems else 0)


if __name__ == "__main__":
    main()
