"""Compares models with the CPU, and goes on past those that fail."""

import math
from dataclasses import dataclass

from timer import Output, Timer

# After so many hangs the fault is not one model's, and more waiting would use up the time.
MOST_HANGS = 2


@dataclass(frozen=True)
class Agreement:
    passed: bool
    difference: float  # Relative. It is infinite if the model did not train, or gave no number.
    where: str  # The tensor that differs most, or the error.

    @property
    def trained(self) -> bool:
        return math.isfinite(self.difference)


def failed(output: Output) -> Agreement:
    return Agreement(False, math.inf, output.failure)


def agreement_in(row: list[str]) -> Agreement:
    _, passed, difference, where = row
    return Agreement(passed == "1", float(difference), where)


def check_alone(timer: Timer, command: str, models: int, **settings: float) -> list[Agreement]:
    """Trains one model at a time. If one ends the process, a new process takes up the next."""
    agreements: list[Agreement] = []
    hangs = 0
    while len(agreements) < models and hangs < MOST_HANGS:
        output = timer.run(command, **settings, first=len(agreements), seeds=1, slots=1)
        agreements += map(agreement_in, output.rows)
        hangs += output.hung
        if len(agreements) < models:
            agreements.append(failed(output))
    untried = Agreement(False, math.inf, "it was not tried, since the models before it hung")
    return agreements + [untried] * (models - len(agreements))


def check_together(
    timer: Timer, command: str, models: int, slots: int, **settings: float
) -> list[Agreement]:
    """Fills the slots with runs from several seeds, and returns each model's worst."""
    seeds = math.ceil(slots / models)
    output = timer.run(command, **settings, first=0, seeds=seeds, slots=slots)
    runs: list[list[Agreement]] = [[] for _ in range(models)]
    for row in output.rows:
        runs[int(row[0])].append(agreement_in(row))
    for own in runs:
        if len(own) < seeds:
            own.append(failed(output))
    return [max(own, key=lambda run: run.difference) for own in runs]


def blames_graphs(without: Agreement, replayed: Agreement) -> bool:
    return (without.passed and not replayed.passed) or (without.trained and not replayed.trained)
