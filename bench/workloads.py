"""The model shapes that are timed, and the protocol of the programs that time them.

A timer reads one JSON request a line, {"workload": {...}, "seconds": 0.5}. It warms up, trains for
at least that long, and prints the windows a second on a line.
"""

from collections.abc import Callable
from dataclasses import dataclass

# Trains a little, and returns the windows that it visited.
Piece = Callable[[], int]

QUANTILES = (0.5, 0.1, 0.9, 0.025, 0.975)
AVERAGING = 0.995


@dataclass(frozen=True)
class Workload:
    cell: str
    neurons: int
    layers: int = 2
    inputs: int = 1
    steps: int = 60
    outputs: int = 20
    batch: int = 32
    dropout: float = 0.2
    language: bool = False  # It embeds `outputs` tokens in `inputs`. Of the peers, only PyTorch.
    # The default sweep's model, which reads `inputs` rows of one series in a step. It scales each
    # window, adds a linear map, predicts QUANTILES, clips its gradient and averages its weights.
    segments: bool = False
    # Only Trawl's timers honour these.
    samples: int = 0  # Of a language model's softmax.
    activation: str = "tanh"
    cores: int = 1
    ragged: bool = False  # A batch's lengths are spread evenly up to `steps`.

    @property
    def gates(self) -> int:
        return {"rnn": 1, "gru": 3}.get(self.cell, 4)

    @property
    def flop(self) -> int:
        """Of the recurrent layers' products on one window: once forward and twice backward."""
        fan_in = self.inputs + (2 * self.layers - 1) * self.neurons
        return 3 * 2 * self.steps * fan_in * self.gates * self.neurons


WORKLOADS = {
    f"{cell}{neurons}": Workload(cell, neurons)
    for neurons in (16, 64, 192)
    for cell in ("lstm", "gru", "rnn")
} | {
    "lstm50b1": Workload("lstm", 50, outputs=1, batch=1, dropout=0),
    "audio": Workload("lstm", 32, layers=1, steps=17_640, outputs=10, batch=4, dropout=0),
    "long8": Workload("lstm", 8, layers=1, inputs=5, steps=25_000, outputs=3, batch=1, dropout=0),
    "segment_gru": Workload(
        "gru", 64, layers=1, inputs=24, steps=14, outputs=48, batch=128, dropout=0, segments=True
    ),
}
