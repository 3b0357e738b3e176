"""The functions that bench/search.py has each tuner minimise, with their spaces in a spec's form.

The searcher's constants were chosen on the problems that are not marked as held out.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Point = dict[str, Any]


@dataclass
class Problem:
    name: str
    parameters: dict[str, dict[str, Any]]
    loss: Callable[[Point], float]
    optimum: float
    held_out: bool = False


def box(dimensions: int, low: float, high: float) -> dict[str, dict[str, Any]]:
    return {f"x{d}": {"min": float(low), "max": float(high)} for d in range(dimensions)}


def logarithmic(low: float, high: float) -> dict[str, Any]:
    return {"min": low, "max": high, "distribution": "log_uniform_values"}


def branin(point: Point) -> float:
    x, y = 15 * point["x0"] - 5, 15 * point["x1"]
    valley = y - 5.1 * x**2 / (4 * math.pi**2) + 5 * x / math.pi - 6
    return float(valley**2 + 10 * (1 - 1 / (8 * math.pi)) * math.cos(x) + 10)


HARTMANN = [
    (1.0, [10, 3, 17, 3.5, 1.7, 8], [1312, 1696, 5569, 124, 8283, 5886]),
    (1.2, [0.05, 10, 17, 0.1, 8, 14], [2329, 4135, 8307, 3736, 1004, 9991]),
    (3.0, [3, 3.5, 1.7, 10, 17, 8], [2348, 1451, 3522, 2883, 3047, 6650]),
    (3.2, [17, 8, 0.05, 10, 0.1, 14], [4047, 8828, 8732, 5743, 1091, 381]),
]


def hartmann(point: Point) -> float:
    return -sum(
        depth
        * math.exp(-sum(scales[d] * (point[f"x{d}"] - centre[d] / 1e4) ** 2 for d in range(6)))
        for depth, scales, centre in HARTMANN
    )


def levy(point: Point) -> float:
    w = [1 + (point[f"x{d}"] - 1) / 4 for d in range(5)]
    inner = sum((v - 1) ** 2 * (1 + 10 * math.sin(math.pi * v + 1) ** 2) for v in w[:-1])
    last = (w[-1] - 1) ** 2 * (1 + math.sin(math.tau * w[-1]) ** 2)
    return float(math.sin(math.pi * w[0]) ** 2 + inner + last)


NETWORK = {
    "optimizer": {"values": ["adam", "sgd", "rmsprop"]},
    "rate": logarithmic(1e-5, 1.0),
    "momentum": {"min": 0.0, "max": 0.99, "when": {"optimizer": ["sgd"]}},
    "beta2": {"values": [0.9, 0.99, 0.999], "when": {"optimizer": ["adam"]}},
    "batch": {"values": [16, 32, 64, 128, 256]},
    "layers": {"min": 1, "max": 6},
    "dropout": {"min": 0.0, "max": 0.7},
    "activation": {"values": ["relu", "gelu", "tanh", "sigmoid"]},
}


def network(point: Point) -> float:
    """A made-up error of a network, in percent. Its best rate depends on the optimiser, momentum
    and batch, too high a rate diverges, and deeper networks want more dropout."""
    optimizer, momentum, layers = point["optimizer"], point.get("momentum", 0), point["layers"]
    best_rate = {"adam": 1e-3, "sgd": 0.2, "rmsprop": 4e-4}[optimizer] * (1 - momentum)
    excess = math.log10(point["rate"] / best_rate / math.sqrt(point["batch"] / 64))
    if excess > 1.5:
        return 90
    floor = {"adam": 5.6, "sgd": 5 + 3 * (momentum - 0.9) ** 2, "rmsprop": 6.2}[optimizer]
    return float(
        floor
        + (6 if excess > 0 else 2.5) * excess**2
        + {0.9: 0.6, 0.99: 0, 0.999: 0.2}[point.get("beta2", 0.99)]
        + 0.15 * math.log2(point["batch"] / 32) ** 2
        + 2 * math.log(layers / 4) ** 2
        + 12 * (point["dropout"] - 0.07 * layers) ** 2
        + {"relu": 0.3, "gelu": 0, "tanh": 1, "sigmoid": layers}[point["activation"]]
    )


BOOSTING = {
    "booster": {"values": ["tree", "dart", "linear"]},
    "rate": logarithmic(1e-3, 1.0),
    "rounds": {"values": [50, 100, 200, 400, 800]},
    "l2": logarithmic(1e-3, 100.0),
    "depth": {"min": 2, "max": 12, "when": {"booster": ["tree", "dart"]}},
    "sampling": {"values": ["none", "rows"], "when": {"booster": ["tree", "dart"]}},
    "share": {"min": 0.2, "max": 1.0, "when": {"sampling": ["rows"]}},
    "drop": {"min": 0.0, "max": 0.5, "when": {"booster": ["dart"]}},
}


def boosting(point: Point) -> float:
    """A made-up error of boosted trees, in percent: a bias that training removes, and a variance
    that training and depth add."""
    drop, share = point.get("drop", 0), point.get("share", 1)
    training = point["rate"] * point["rounds"] * (1 - drop)
    penalty = 0.2 * math.log10(point["l2"] / 3) ** 2
    if point["booster"] == "linear":
        return float(16 + 20 / (1 + training) + penalty)
    depth = point["depth"]
    bias = 30 / (1 + training * depth / 6) + 12 / depth + 5 * (1 - share) ** 2
    variance = 0.12 * depth * math.log1p(training) * (0.3 + 0.7 * share) * (1 - drop) ** 0.5
    return float(5 + bias + variance + 4 * point["rate"] + 6 * drop**2 + penalty)


PROBLEMS = [
    Problem("Branin", box(2, 0, 1), branin, 0.40),
    Problem("Hartmann-6", box(6, 0, 1), hartmann, -3.32),
    Problem("Network", NETWORK, network, 5),
    Problem("Levy-5", box(5, -10, 10), levy, 0, held_out=True),
    Problem("Boosting", BOOSTING, boosting, 10.32, held_out=True),
]
