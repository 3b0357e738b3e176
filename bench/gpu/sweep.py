"""The sweep that both sides train, and what timing it gives."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sweep:
    """Runs of one LSTM under Adam, each with its own seed and rate, validated after every epoch."""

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

    @property
    def name(self) -> str:
        return f"lstm{self.neurons}"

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
