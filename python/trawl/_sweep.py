"""A sweep that a coordinator holds. Each method is one run of the `trawl` command."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Literal, TypeVar

from trawl._command import Call, Connection, FilePath, Json, absolute
from trawl._display import Display, choose_display
from trawl._errors import Error, Interrupted, SweepFailed
from trawl._frames import tables
from trawl._frames.export import Export
from trawl._frames.layout import Layout
from trawl._frames.library import Frame, LibraryName, Table, load


@dataclass(frozen=True)
class Trial:
    """One point of a sweep, and its result."""

    id: str
    run: int
    state: str
    parameters: dict[str, Any]
    metrics: dict[str, float]
    seconds: float
    error: str | None


@dataclass(frozen=True)
class Verdict:
    """How the best model compares with the best simple forecast, by `metric`."""

    outcome: Literal["better", "no_better", "worse"]
    metric: str
    model: float
    baseline: float
    p_value: float


Record = TypeVar("Record", Trial, Verdict)
# A trial, its id, or the number after the dash in its id.
TrialChoice = Trial | str | int | None


def _record(kind: type[Record], document: Any) -> Record:
    return kind(**{field.name: document.get(field.name) for field in fields(kind)})


def _trial_flag(trial: TrialChoice) -> dict[str, object]:
    return {"trial": trial.id if isinstance(trial, Trial) else trial}


def layout_path(connection: Connection, sweep: str) -> Path:
    """Returns where this machine remembers the frame that a sweep was made from."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "trawl"
    return (
        (cache if connection.server else connection.state) / "frames" / f"{Path(sweep).name}.json"
    )


class Sweep:
    """A handle on a sweep. It holds no results, so each call shows the sweep as it is now."""

    def __init__(self, id: str, connection: Connection, frames: LibraryName | None = None) -> None:
        self.id = id
        self._connection = connection
        self._layout = Layout.load(layout_path(connection, id))
        self._frames = frames or (self._layout.library if self._layout else None)
        if self._layout and self._layout.library != self._frames:
            self._layout = self._layout.without_types()

    def __repr__(self) -> str:
        return f"<trawl.Sweep {self.id} at {self._connection.server or self._connection.state}>"

    def status(self) -> Json:
        """Returns the sweep's fields from `trawl status --format json`."""
        status: Json = self._connection.json("status", self.id)["sweep"]
        return status

    @property
    def state(self) -> Literal["running", "paused", "completed", "failed", "cancelled"]:
        return self.status()["state"]  # type: ignore[no-any-return]

    @property
    def best(self) -> Trial:
        """The best trial so far, or the first if all are tied. It raises Error if there is none."""
        status = self.status()
        if status["best"]:
            return _record(Trial, status["best"])
        if not status["tied"]:
            raise Error(f"sweep {self.id} is {status['state']}, and has no completed trial")
        return _record(Trial, json.loads(self._run("results", format="json"))["trials"][0])

    @property
    def verdict(self) -> Verdict | None:
        """None if there is nothing to judge by, as for a program."""
        verdict = self.status()["verdict"]
        return _record(Verdict, verdict) if verdict["outcome"] else None

    def summary(self) -> str:
        """Returns the table of trials and the verdict, as `trawl results` prints them."""
        return self._run("results")

    def trials(self) -> Frame:
        """Returns a row for each trial, best first."""
        return self._frame(tables.from_trials(self._connection.json("results", self.id)["trials"]))

    def history(self, trial: TrialChoice = None) -> Frame:
        """Returns a row for each epoch of each run, or of one trial's run."""
        text = self._run("results", history=True, **_trial_flag(trial))
        return self._frame(tables.from_csv(text, labels={"run", "epoch"}))

    def importance(self) -> Frame:
        """Returns how much each parameter matters to the metric, the most important first."""
        return self._frame(tables.from_csv(self._run("results", importance=True, format="csv")))

    def predict(
        self,
        data: Frame | FilePath | None = None,
        *,
        level: float | Iterable[float] = (),
        part: Literal["validation", "test"] | None = None,
        trial: TrialChoice = None,
    ) -> Frame:
        """Returns the forecast or the classes, for the sweep's own data or for newer `data`.

        Each `level` adds an interval of that percentage. `part` gives the back-test instead.
        """
        levels = list(level) if isinstance(level, Iterable) else [level]
        flags = {"level": levels, "part": part, **_trial_flag(trial)}
        flags |= self._connection.worker_flags
        layout, frames = self._layout, self._frames
        if data is None:
            text = self._connection.run("predict", [self.id], flags)
        elif isinstance(data, str | os.PathLike):
            text = self._connection.run("predict", [self.id, absolute(data)], flags)
            layout = None  # The file may have series that the frame had not.
        else:
            export = Export(data)
            frames, groups = export.library, layout.groups if layout else []
            call = Call(choose_display(self._connection.quiet), export.reword, export.text(groups))
            flags |= dict(Export.DIALECT)
            text = self._connection.run("predict", [self.id, Export.PATH], flags, call=call)
            layout = layout and Layout.of(export, groups, layout.time)
        if text.startswith("example,"):
            return load(frames).build(tables.from_csv(text, tables.CLASS_LABELS))
        if part:
            table = tables.from_csv(text)
            return load(frames).build(layout.restore(table) if layout else table)
        table = tables.from_forecast(text)
        return load(frames).build(layout.restore_forecast(table) if layout else table)

    def generate(
        self,
        prompt: str = "",
        *,
        length: int | None = None,
        temperature: float | None = None,
        seed: int | None = None,
    ) -> str:
        """Continues the prompt with a language model."""
        return self._run(
            "predict", prompt=prompt, length=length, temperature=temperature, seed=seed
        )

    def errors_by_group(self, trial: TrialChoice = None) -> Frame:
        """Returns each series' errors, beside the baseline's."""
        table = tables.from_csv(self._run("results", by_group=True, **_trial_flag(trial)))
        return self._frame(self._layout.restore(table) if self._layout else table)

    def backtest(self, folds: int | None = None) -> Frame:
        """Retrains a forecast before each of its last periods, and returns the errors in each."""
        table = tables.from_csv(self._run("backtest", folds=folds, **self._connection.worker_flags))
        return self._frame(self._layout.restore(table) if self._layout else table)

    def logs(self, trial: TrialChoice = None) -> str:
        """Returns the end of what a trial printed. The default is the best trial, or the first."""
        return self._connection.run("logs", [self.id], _trial_flag(trial), call=Call(Display()))

    def fetch(self, folder: FilePath | None = None, trial: TrialChoice = None) -> list[Path]:
        """Writes a trial's outputs into the folder, and returns their paths."""
        printed = self._run("fetch", output=absolute(folder), **_trial_flag(trial))
        return [Path(line) for line in printed.splitlines()]

    def report(self, path: FilePath = "report.html", trial: TrialChoice = None) -> Path:
        """Writes a page of plots, and returns its path."""
        return self._write("report", path, trial)

    def export(self, path: FilePath, trial: TrialChoice = None) -> Path:
        """Writes the model as ONNX or safetensors, by the path's extension."""
        return self._write("export", path, trial)

    def wait(self) -> "Sweep":
        """Shows the sweep's progress until it ends. It raises Error if nothing is training it."""
        return self._attend("watch")

    def pause(self) -> None:
        """Checkpoints the sweep's runs, and frees their slots."""
        self._run("pause")

    def resume(self) -> "Sweep":
        """Lets the sweep go on. With no server, it trains the sweep to its end."""
        if not self._connection.server:
            return self._attend("resume", train=True, **self._connection.worker_flags)
        self._run("resume")
        return self

    def cancel(self) -> None:
        """Ends the unfinished trials, and keeps the finished ones."""
        self._run("cancel")

    def retry(self) -> None:
        """Queues the failed and cancelled trials again. With no server, `resume` trains them."""
        self._run("retry")

    def delete(self) -> None:
        """Removes a sweep that has ended or is paused."""
        self._run("delete")
        layout_path(self._connection, self.id).unlink(missing_ok=True)

    def _run(self, command: str, **flags: object) -> str:
        return self._connection.run(command, [self.id], flags)

    def _frame(self, table: Table) -> Frame:
        return load(self._frames).build(table)

    def _write(self, command: str, path: FilePath, trial: TrialChoice) -> Path:
        flags = {**_trial_flag(trial), **self._connection.worker_flags}
        self._run(command, output=absolute(path), **flags)
        return Path(path).expanduser()

    def _attend(self, command: str, **flags: object) -> "Sweep":
        try:
            self._run(command, **flags)
        except Interrupted as interruption:
            interruption.sweep = self
            raise
        return conclude(self, self._connection.json("results", self.id), self._connection.quiet)


def conclude(sweep: Sweep, results: Json, quiet: bool) -> Sweep:
    """Tells of the trials that failed, and raises SweepFailed if none completed."""
    status, counts = results["sweep"], results["sweep"]["trial_counts"]
    failed = [trial for trial in results["trials"] if trial["state"] in ("failed", "diverged")]
    if counts["completed"] > 0:
        if failed:
            choose_display(quiet).message(
                f"note: {len(failed):,} of {len(results['trials']):,} trials failed or diverged. "
                f"Trial {failed[0]['id']}: {_printable(failed[0]['error'])}"
            )
        return sweep
    text = f"sweep {sweep.id} is {status['state']}, and no trial completed."
    if status["stop_reason"]:
        text += f" It stopped early: {_printable(status['stop_reason'])}."
    if failed:
        # The error has only the last lines of the log, which may be less than the traceback.
        cause, has_log, _ = failed[0]["error"].partition("; its log ends:")
        text += f"\nTrial {failed[0]['id']}: {_printable(cause)}"
        if has_log:
            text += "; its log ends:\n" + "\n".join(sweep.logs(failed[0]["id"]).splitlines()[-60:])
    failure = SweepFailed(text)
    failure.sweep = sweep
    raise failure


def _printable(text: str) -> str:
    """A program's output must not steer the terminal that it is shown on."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)
