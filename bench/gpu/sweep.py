"""The sweep that both sides train, and what timing it gives."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sweep:
    """Runs of one model under Adam, each with its own seed and rate, validated after every epoch.

    Without a `segment`, the model is an LSTM with a squared loss. With one, it is a GRU that reads
    so many rows in a step. That model scales each window, adds a linear map of it to five
    quantiles, clips its gradient and averages its weights.
    """

    neurons: int
    layers: int = 2
    steps: int = 60
    outputs: int = 20
    batch: int = 32
    dropout: float = 0.2
    runs: int = 64
    epochs: int = 10
    training_windows: int = 3000
    validation_windows: int = 600
    lowest_rate: float = 0.0003  # The highest is nearly ten times this.
    segment: int = 0
    # These apply only with a segment.
    clip_norm: float = 1
    averaging: float = 0.995

    @property
    def name(self) -> str:
        return f"{'segment_gru' if self.segment else 'lstm'}{self.neurons}"

    def rate(self, run: int) -> float:
        return float(self.lowest_rate * 10 ** (run / self.runs))


@dataclass(frozen=True)
class Timing:
    """A sweep that outlasts its time limit stops at the end of an epoch."""

    windows: int
    seconds: float

    @property
    def speed(self) -> float:
        return self.windows / self.seconds
