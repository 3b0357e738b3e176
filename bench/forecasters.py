"""Gets forecasts from Trawl's default sweep and from StatsForecast, in one form."""

import csv
import json
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from competitions import Competition, Forecast


@dataclass(frozen=True)
class Sweep:
    """The outcome of `trawl run`."""

    state: str
    metrics: dict[str, float]
    verdict: str | None
    # The command's wall time, from reading the file to the final forecast.
    seconds: float


@dataclass(frozen=True)
class Trawl:
    program: Path
    folder: Path
    # Further flags for every `trawl run`.
    flags: list[str]

    def call(self, state: str, *arguments: str) -> str:
        """Returns what a command prints. Its progress and notes are shown only if it fails."""
        command = [str(self.program), *arguments, "--device=cpu", f"--state={state}"]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            sys.exit(f"{' '.join(command)} failed:\n{result.stderr}")
        return result.stdout

    def run(self, file: Path, target: str, horizon: int, *flags: str) -> Sweep:
        """Runs the default sweep in a new state directory."""
        state = tempfile.mkdtemp(dir=self.folder)
        arguments = [str(file), f"--target={target}", f"--horizon={horizon}", "--format=json"]
        start = time.perf_counter()
        document = json.loads(self.call(state, "run", *arguments, *flags, *self.flags))
        seconds = time.perf_counter() - start
        verdict = document["sweep"].get("verdict") or {}
        return Sweep(state, document["trials"][0]["metrics"], verdict.get("outcome"), seconds)

    def time_trial(self, data: Mapping[str, object], parameters: Mapping[str, object]) -> float:
        """The seconds that one trial trains for on one core."""
        state = Path(tempfile.mkdtemp(dir=self.folder))
        spec = state / "sweep.yaml"
        spec.write_text(json.dumps({"data": data, "parameters": parameters}))
        document = json.loads(self.call(str(state), "run", str(spec), "--cores=1", "--format=json"))
        return float(document["trials"][0]["seconds"])

    def forecast(self, competition: Competition) -> tuple[list[Forecast], Sweep]:
        """Returns each series' forecast from one sweep on them all, and that sweep."""
        file = self.folder / "history.csv"
        competition.write_history(file)
        group = ["--group=series"] if len(competition.series) > 1 else []
        sweep = self.run(file, "value", competition.horizon, *group)
        rows = defaultdict(list)
        for row in csv.DictReader(self.call(sweep.state, "predict", "--level=80").splitlines()):
            rows[row["group"] if group else competition.series[0].name].append(row)
        columns = ["value", "value-lo-80", "value-hi-80"]
        forecasts = [
            Forecast(*([float(row[column]) for row in rows[series.name]] for column in columns))
            for series in competition.series
        ]
        return forecasts, sweep


class StatsForecast:
    """StatsForecast's usual model for hourly or monthly series, on one core."""

    def __init__(self, season: int) -> None:
        # The import is here so that a run without peers needs only the standard library.
        from statsforecast.models import MSTL, AutoETS  # type: ignore[import-not-found]

        self.name = "MSTL" if season == 24 else "AutoETS"
        self.model: Any = MSTL([24, 168]) if season == 24 else AutoETS(season_length=season)
        # The first call compiles code, which should not be timed.
        self.forecast([10.0 + row % season + row % 5 for row in range(16 * season)], 1)

    def forecast(self, history: list[float], horizon: int) -> Forecast:
        import numpy

        found = self.model.forecast(numpy.array(history), horizon, level=[80])
        return Forecast(*(found[key].tolist() for key in ["mean", "lo-80", "hi-80"]))

    def squared_error(self, values: list[float], first: int, horizon: int) -> float:
        """The mean squared error of forecasts from evenly spaced rows, from row `first` on.

        The model is fitted afresh to the latest rows before each, which is too slow for every row.
        """
        count, rows = 100, 1000
        origins = [first + i * (len(values) - horizon - first) // (count - 1) for i in range(count)]
        return fmean(
            (forecast - actual) ** 2
            for origin in origins
            for forecast, actual in zip(
                self.forecast(values[origin - rows : origin], horizon).values,
                values[origin : origin + horizon],
                strict=True,
            )
        )
