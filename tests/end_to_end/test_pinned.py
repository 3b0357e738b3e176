"""Small sweeps of every task train to the metrics in pinned.json.

A failure here means that results have changed. If that is intended, say so in CHANGELOG.md, and
rewrite the file by running these tests with TRAWL_REPIN=1.
"""

import json
import math
import os
from pathlib import Path

import pytest
from harness import Json, Sandbox, metrics_by_point

PINNED = Path(__file__).with_name("pinned.json")
SMALL = {"neurons": 6, "learning_rate": 0.01, "batch_size": 8, "epochs": 2}
SHOPS = {"path": "shops.csv", "target": "sales", "horizon": 3}

# The task, its data and its parameters.
SWEEPS = {
    "cells": (
        "forecast",
        {"path": "series.csv", "target": "level", "horizon": 3},
        SMALL | {"window": 12, "cell": ["lstm", "gru", "rnn", "peephole_lstm"]},
    ),
    "deep": (
        "forecast",
        {"path": "series.csv", "target": "level", "features": ["step"], "horizon": 2},
        SMALL
        | {"window": 9, "layers": 2, "bidirectional": True, "dense": 4, "dropout": 0.2}
        | {"anchor": ["last", "none"], "l2": 0.001, "clip_norm": 0.5},
    ),
    "groups": (
        "forecast",
        SHOPS | {"group": "shop", "pooled": True},
        SMALL | {"window": 14, "optimizer": ["adam", "rmsprop"], "patience": 1},
    ),
    "segments": (
        "forecast",
        SHOPS | {"group": "shop"},
        SMALL
        | {"cell": "gru", "layers": [0, 1], "window": 24, "segment": 7, "linear": True}
        | {"scaling": ["series", "window"], "loss": ["mae", "quantile"], "averaging": 0.9}
        | {"min_history": 10, "windows_per_epoch": 100},
    ),
    "classify": ("classify", {"path": "waves.ts"}, SMALL | {"pooling": ["last", "mean"]}),
    "label": ("label", {"path": "switches", "target": "on"}, SMALL | {"window": [0, 10]}),
    "language": (
        "language",
        {"path": "lines.txt", "unit": "word"},
        SMALL | {"embedding": 5, "window": 12, "softmax_samples": [0, 4]},
    ),
    "image": (
        "image",
        {"path": "bars", "size": 16},
        SMALL | {"filters": 4, "layers": 2, "flip": True},
    ),
}


def write_shops(box: Sandbox) -> None:
    rows = [
        f"{shop},{'' if day % 31 == 30 else round(size * (5 + math.sin(day * math.tau / 7)) + day)}"
        for shop, size in [("north", 20), ("south", 50)]
        for day in range(150)
    ]
    (box.folder / "shops.csv").write_text("\n".join(["shop,sales", *rows, ""]))


@pytest.mark.parametrize("name", SWEEPS)
def test_a_sweep_trains_to_its_pinned_metrics(box: Sandbox, samples: Path, name: str) -> None:
    task, data, parameters = SWEEPS[name]
    write_shops(box)
    if task != "forecast":
        data = data | {"path": str(samples / data["path"])}
    trained = metrics_by_point(box.json("run", box.task_spec(task, data, parameters)))

    pinned: Json = json.loads(PINNED.read_text())
    if "TRAWL_REPIN" in os.environ:
        pinned[name] = trained
        PINNED.write_text(json.dumps(pinned, indent=2, sort_keys=True) + "\n")
    # LibTorch's rounding depends on the processor. The native engine's does only without FMA.
    tolerance = 1e-3 if task == "image" else 1e-5
    assert trained.keys() == pinned[name].keys()
    for point, metrics in pinned[name].items():
        assert {key: trained[point][key] for key in metrics} == pytest.approx(metrics, tolerance)
