"""The measurements of the budget benchmark, as they are saved in a CSV file."""

import csv
from dataclasses import asdict, dataclass, fields
from pathlib import Path

TITLES = {"m4": "M4 Hourly", "tourism": "Tourism monthly"}
TRAWL = "Trawl"


@dataclass(frozen=True, order=True)
class Point:
    """What is measured. A peer's budget and seed are 0."""

    competition: str
    forecaster: str
    budget: int = 0
    seed: int = 0


@dataclass(frozen=True)
class Score:
    # Trawl's seconds are wall time, and a peer's are processor time on one core.
    seconds: float
    mase: float
    coverage: float


Results = dict[Point, Score]


def load(file: Path) -> Results:
    if not file.exists():
        return {}
    with file.open(newline="") as lines:
        return {
            Point(competition, forecaster, int(budget), int(seed)): Score(*map(float, score))
            for competition, forecaster, budget, seed, *score in list(csv.reader(lines))[1:]
        }


def save(file: Path, point: Point, score: Score) -> None:
    """Adds a result to the file, in place of any earlier one for the same point."""
    results = load(file) | {point: score}
    with file.open("w", newline="") as lines:
        table = csv.writer(lines, lineterminator="\n")
        table.writerow(field.name for field in fields(Point) + fields(Score))
        for saved in sorted(results):
            figures = (round(figure, 4) for figure in asdict(results[saved]).values())
            table.writerow([*asdict(saved).values(), *figures])


def by_budget(results: Results, competition: str) -> dict[int, list[Score]]:
    """Trawl's scores with each seed, from the shortest budget to the longest."""
    scores: dict[int, list[Score]] = {}
    for point in sorted(results):
        if (point.competition, point.forecaster) == (competition, TRAWL):
            scores.setdefault(point.budget, []).append(results[point])
    return scores


def peers(results: Results, competition: str) -> dict[str, Score]:
    return {
        point.forecaster: score
        for point, score in results.items()
        if point.competition == competition and point.forecaster != TRAWL
    }
