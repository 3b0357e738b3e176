"""Reads the forecasting competitions' files, and scores forecasts of their held-out futures."""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path
from statistics import fmean


@dataclass(frozen=True)
class Series:
    name: str
    times: list[datetime]
    history: list[float]
    future: list[float]

    def latest(self, rows: int) -> "Series":
        return replace(self, times=self.times[-rows:], history=self.history[-rows:])


@dataclass(frozen=True)
class Forecast:
    """A series' coming values, and the ends of their 80% intervals."""

    values: list[float]
    lows: list[float]
    highs: list[float]


@dataclass(frozen=True)
class Competition:
    series: list[Series]
    season: int

    @property
    def horizon(self) -> int:
        return len(self.series[0].future)

    def write_history(self, path: Path) -> None:
        """Writes a table with the columns `series`, `time` and `value`."""
        with path.open("w", newline="") as file:
            table = csv.writer(file)
            table.writerow(["series", "time", "value"])
            for series in self.series:
                for time, value in zip(series.times, series.history, strict=True):
                    table.writerow([series.name, time, value])

    def mase(self, forecasts: Sequence[Forecast]) -> float:
        """Each series' absolute error over that of repeating a season in its history, averaged."""
        return fmean(
            mean_distance(forecast.values, series.future)
            / mean_distance(series.history[: -self.season], series.history[self.season :])
            for series, forecast in zip(self.series, forecasts, strict=True)
        )

    def coverage(self, forecasts: Sequence[Forecast]) -> float:
        """The share of all future values that lie within their intervals."""
        return fmean(
            low <= value <= high
            for series, forecast in zip(self.series, forecasts, strict=True)
            for value, low, high in zip(series.future, forecast.lows, forecast.highs, strict=True)
        )


def mean_distance(first: Iterable[float], second: Iterable[float]) -> float:
    return fmean(abs(a - b) for a, b in zip(first, second, strict=True))


def read_cells(path: Path) -> list[list[str]]:
    with path.open(newline="") as file:
        return list(csv.reader(file))


def m4_hourly(folder: Path) -> Competition:
    """The files have a header, and then a row for each series: its name and its values.

    They give no times, so every series is made to end at the same hour.
    """

    def read(part: str) -> dict[str, list[float]]:
        rows = read_cells(folder / f"m4_hourly_{part}.csv")[1:]
        return {name: [float(cell) for cell in cells if cell] for name, *cells in rows}

    histories, futures = read("history"), read("future")
    longest = max(map(len, histories.values()))
    hours = [datetime(2015, 1, 1) + timedelta(hours=hour) for hour in range(longest)]
    return Competition(
        [
            Series(name, hours[-len(past) :], past, futures[name])
            for name, past in histories.items()
        ],
        season=24,
    )


def tourism_monthly(folder: Path) -> Competition:
    """The files have a column for each series: name, length, first year, first month, values."""

    def read(part: str) -> dict[str, tuple[list[datetime], list[float]]]:
        names, lengths, years, months, *rows = read_cells(folder / f"tourism_monthly_{part}.csv")
        found = {}
        for column, name in enumerate(names):
            values = [float(row[column]) for row in rows[: int(lengths[column])]]
            start = 12 * int(years[column]) + int(months[column]) - 1
            dates = (divmod(start + row, 12) for row in range(len(values)))
            found[name] = [datetime(year, month + 1, 1) for year, month in dates], values
        return found

    futures = read("future")
    return Competition(
        [Series(name, *history, futures[name][1]) for name, history in read("history").items()],
        season=12,
    )


READERS = {"m4": m4_hourly, "tourism": tourism_monthly}


def shortened(competition: Competition, count: int, seasons: range) -> Competition:
    """Evenly spaced series among those that are long enough, cut to each of `seasons` in turn."""
    season = competition.season
    long = [series for series in competition.series if len(series.history) >= season * seasons[-1]]
    return Competition(
        [
            long[i * len(long) // count].latest(season * seasons[i % len(seasons)])
            for i in range(count)
        ],
        season,
    )
