"""Times training beside the peers, and the corners where other trainers slow down.

Whatever is compared takes turns on one pinned core, round after round, so that a change in the
machine's speed affects all alike. Figures are medians over the rounds.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from dataclasses import asdict, replace
from pathlib import Path

from tables import print_header, print_row
from workloads import WORKLOADS, Workload

PEERS = {"pytorch": "PyTorch", "jax": "JAX", "keras": "Keras"}


class Timer:
    """A program that speaks the protocol of workloads.py. It ends when this process does."""

    def __init__(self, command: list[str | Path], cores: list[int]) -> None:
        self.command = command
        self.process = subprocess.Popen(
            ["taskset", "--cpu-list", ",".join(map(str, cores)), *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | {"TF_CPP_MIN_LOG_LEVEL": "3", "KERAS_BACKEND": "tensorflow"},
        )

    def rate(self, workload: Workload, seconds: float) -> float:
        assert self.process.stdin and self.process.stdout
        request = json.dumps({"workload": asdict(workload), "seconds": seconds})
        print(request, file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        if not answer:
            sys.exit(f"error: {' '.join(map(str, self.command))} failed on {workload}")
        return float(answer)


def medians(turns: list[tuple[Timer, Workload]], options: argparse.Namespace) -> list[float]:
    rounds = [[t.rate(w, options.seconds) for t, w in turns] for _ in range(options.rounds)]
    return [statistics.median(rates) for rates in zip(*rounds, strict=True)]


def own_timer(options: argparse.Namespace, name: str, cores: list[int]) -> Timer:
    return Timer([options.build / "bench" / "engine_timer", name], cores)


def rate_cell(rate: float) -> str:
    return f"{rate:,.{1 if rate < 100 else 0}f}"


def compare_with_peers(options: argparse.Namespace, core: list[int]) -> None:
    peer_program = Path(__file__).with_name("peer_timer.py")
    timers = {name: own_timer(options, name, core) for name in ("peak", "native", "libtorch")}
    timers |= {name: Timer([sys.executable, peer_program, name], core) for name in options.peers}
    print_header(
        "Workload",
        "Native engine",
        "LibTorch engine",
        *(PEERS[name] for name in options.peers),
        "Speed-up over the fastest peer",
        "GFLOP/s",
        "Peak",
        "Share of peak",
    )
    for name in options.workloads or WORKLOADS:
        workload = WORKLOADS[name]
        able = [timer for timer in timers if timer != "keras" or not workload.segments]
        turns = [(timers[timer], workload) for timer in able]
        rates = dict(zip(able, medians(turns, options), strict=True))
        peak, native = rates["peak"], rates["native"]
        print_row(
            name,
            *(rate_cell(rates[timer]) if timer in rates else "" for timer in list(timers)[1:]),
            f"{native / max(rates[peer] for peer in able if peer in PEERS):.2f}",
            f"{native * workload.flop / 1e9:.0f}",
            f"{peak / 1e9:.0f}",
            f"{native * workload.flop / peak:.0%}",
        )


def compare_corners(options: argparse.Namespace, cores: list[int]) -> None:
    audio = WORKLOADS["audio"]
    corners: list[tuple[str, str, dict[str, object]]] = [
        ("with peepholes", "lstm16", {"cell": "peephole_lstm"}),
        ("with peepholes", "lstm64", {"cell": "peephole_lstm"}),
        ("with peepholes", "long8", {"cell": "peephole_lstm"}),
        ("with relu", "lstm16", {"activation": "relu"}),
        ("with relu", "rnn64", {"activation": "relu"}),
        ("at 9 units", "lstm16", {"neurons": 9}),
        ("at 50 units", "lstm64", {"neurons": 50}),
        ("at 63 units", "lstm64", {"neurons": 63}),
        ("with unequal lengths, 51% of the steps", "lstm64", {"ragged": True}),
        ("at ten times the steps", "audio", {"steps": 10 * audio.steps}),
    ]
    if len(cores) > 1:
        corners += [("on two cores", name, {"cores": 2}) for name in ("lstm64", "lstm192")]
    timers = {n: own_timer(options, "native", cores[-n:]) for n in (1, 2)}
    print_header("Native engine", "Time against the plain workload")
    for label, name, changes in corners:
        variant = replace(WORKLOADS[name], **changes)  # type: ignore[arg-type]
        turns = [(timers[w.cores], w) for w in (WORKLOADS[name], variant)]
        plain_rate, variant_rate = medians(turns, options)
        print_row(f"{name} {label}", f"{plain_rate / variant_rate:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help="time only these, and no corners")
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=0.4, help="of each turn")
    parser.add_argument("--avx2", action="store_true", help="hide AVX-512 from every timer")
    parser.add_argument("--keras", action="store_true", help="also time Keras, which is slow")
    options = parser.parse_args()
    options.peers = [name for name in PEERS if name != "keras" or options.keras]
    if unknown := set(options.workloads) - set(WORKLOADS):
        parser.error(f"no workload {min(unknown)}; choose from {', '.join(WORKLOADS)}")

    if options.avx2:
        os.environ["LD_PRELOAD"] = str(options.build.resolve() / "lib" / "libhide_avx512.so")
    cores = sorted(os.sched_getaffinity(0))
    compare_with_peers(options, cores[-1:])
    if not options.workloads:
        compare_corners(options, cores)


if __name__ == "__main__":
    main()
