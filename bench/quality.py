"""Runs each task's example on its public data, and times what makes those tasks slow elsewhere."""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import wave
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from quality_options import parse_options
from tables import print_header, print_row
from training import Timer
from workloads import Workload

ROOT = Path(__file__).resolve().parent.parent
DATA = ["sequences/*", "text/*", "spoken-digits", "images/sign_digits"]


@dataclass
class Bench:
    build: Path
    folder: Path

    def trawl(self, *arguments: str) -> str:
        command = [str(self.build / "bin" / "trawl"), *arguments]
        return subprocess.check_output(command, cwd=self.folder, text=True)

    def run(self, spec: str, *flags: str) -> dict[str, float]:
        """The winner's metrics, and the mean seconds of its epochs, validation included."""
        (self.folder / "sweep.yaml").write_text(spec)
        results = self.trawl("run", "sweep.yaml", "--format=json", "--device=cpu", *flags)
        winner = json.loads(results)["trials"][0]
        metrics: dict[str, float] = winner["metrics"]
        return metrics | {"epoch": winner["seconds"] / winner["parameters"]["epochs"]}


def example(name: str, *change: str) -> str:
    """Its text, with `change[0]` replaced by `change[1]`."""
    text = (ROOT / "examples" / f"{name}.yaml").read_text()
    assert not change or change[0] in text
    return text.replace(change[0], change[1]) if change else text


def accuracy(bench: Bench) -> None:
    sensors = "Temperature, Humidity, Light, CO2, HumidityRatio"
    print_header("The winner's test accuracy", "Seed 0", "Seed 1", "Seed 2", "Target")
    for title, spec, target in [
        ("JapaneseVowels", example("vowels"), 0.95),
        ("Spoken digits", example("spoken_digits"), 0.95),
        ("Occupancy, five sensors", example("occupancy"), 0.9),
        ("Occupancy, `Light` alone", example("occupancy", sensors, "Light"), 0.97),
        ("Sign digits", example("sign_digits"), 0.9),
    ]:
        scores = [bench.run(f"{spec}seed: {seed}\n")["test_accuracy"] for seed in range(3)]
        print_row(title, *(f"{score:.1%}" for score in scores), f"{target:.0%}")


def characters(bench: Bench) -> None:
    print_header("Tiny Shakespeare", "Measured", "Target")
    print_row("Validation loss", f"{bench.run(example('shakespeare'))['val_loss']:.3f}", "1.55")


def words(bench: Bench) -> None:
    print_header("Penn Treebank", "Validation perplexity", "Test perplexity")
    for title, spec in [
        ("512 samples", example("penn_treebank")),
        ("Full softmax", example("penn_treebank", "softmax_samples: 512", "softmax_samples: 0")),
    ]:
        found = bench.run(spec)
        print_row(title, *(f"{found[key]:.1f}" for key in ["val_perplexity", "test_perplexity"]))


def softmax(bench: Bench) -> None:
    full = Workload("lstm", 200, inputs=200, steps=35, outputs=10_000, language=True)
    core = sorted(os.sched_getaffinity(0))[-1:]
    native = Timer([bench.build / "bench" / "engine_timer", "native"], core)
    pytorch = Timer([sys.executable, ROOT / "bench" / "peer_timer.py", "pytorch"], core)
    turns = [(pytorch, full), (native, full), (native, replace(full, samples=512))]
    rounds = [[timer.rate(workload, 3) for timer, workload in turns] for _ in range(5)]
    print_header("On one core", "PyTorch, full", "Trawl, full", "Trawl, 512 samples")
    print_row(
        "Tokens a second",
        *(f"{statistics.median(rates) * full.steps:,.0f}" for rates in zip(*rounds, strict=True)),
    )


def audio(bench: Bench) -> None:
    for clip in range(1410):
        path = bench.folder / "clips" / str(clip % 10) / f"{clip}.wav"
        path.parent.mkdir(parents=True, exist_ok=True)
        with wave.open(str(path), "wb") as sound:
            sound.setparams((1, 2, 44_100, 0, "NONE", ""))
            sound.writeframes(random.Random(clip).randbytes(2 * 17_640))
    spec = {
        "task": "classify",
        "data": {"path": "clips", "audio": "raw", "split": [1400, 10, 0]},
        "parameters": {"neurons": 32, "batch_size": 4, "epochs": 2},
    }
    print_header("1,400 raw clips of 17,640 steps, on one core", "Measured", "Target")
    print_row("Seconds an epoch", f"{bench.run(json.dumps(spec), '--cores=1')['epoch']:.1f}", "30")


def main() -> None:
    parts: list[Callable[[Bench], None]] = [softmax, audio, accuracy, characters, words]
    options = parse_options(__doc__)
    with tempfile.TemporaryDirectory() as name:
        for pattern in DATA:
            for path in options.data.resolve().glob(pattern):
                (Path(name) / path.name).symlink_to(path)
        for part in parts:
            if part.__name__ in options.only:
                part(Bench(options.build.resolve(), Path(name)))


if __name__ == "__main__":
    main()
