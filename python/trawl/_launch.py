"""Starts sweeps, and finds those that were started earlier."""

from __future__ import annotations

import json
import math
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from trawl._command import Call, Connection, FilePath, Json, Options
from trawl._display import Display, choose_display
from trawl._errors import BadInput, Interrupted
from trawl._frames.export import Export
from trawl._frames.layout import Layout
from trawl._frames.library import Frame, LibraryName
from trawl._sweep import Sweep, conclude, layout_path

if TYPE_CHECKING:
    from typing import Unpack

Spec = FilePath | Mapping[str, Any]
# A time such as "10m", a number of seconds, or a timedelta.
Duration = str | float | timedelta

INDIRECT = "give a name in its place, and look that up in your code"


def _for_spec(value: Any) -> object:
    """Returns the value as a spec would have it, in the types of JSON."""
    if isinstance(value, Mapping):
        if odd := [key for key in value if not isinstance(key, str)]:
            raise ValueError(f"the key {odd[0]!r} is not a text; {INDIRECT}")
        return {key: _for_spec(inner) for key, inner in value.items()}
    if isinstance(value, Set):
        value = sorted(value, key=repr)
    if isinstance(value, list | tuple | range):
        return [*map(_for_spec, value)]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, timedelta):
        return value.total_seconds()
    if hasattr(value, "tolist") and not isinstance(value, type):
        return _for_spec(value.tolist())
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"{value} is not a finite number; {INDIRECT}")
    if value is None or isinstance(value, str | int | float):
        return value
    raise ValueError(f"{value!r} is not a number, a text, a flag, a list or a dict; {INDIRECT}")


def _source(spec: Spec, connection: Connection) -> tuple[object, Call]:
    """Returns the command's operand, and a call that gives it the spec."""
    display = choose_display(connection.quiet)
    if not isinstance(spec, Mapping):
        return "./-" if str(spec) == "-" else Path(spec).expanduser(), Call(display)
    try:
        text = json.dumps(_for_spec(spec), ensure_ascii=False, indent=0)
    except ValueError as error:
        raise BadInput(f"spec: {error}") from None
    # A dict has no lines.
    return "-", Call(display, lambda said: re.sub(r"\bspec:\d+: ", "", said), text)


def _train(connection: Connection, operand: object, call: Call, **flags: object) -> Sweep:
    flags = {**flags, **connection.worker_flags, "format": "json"}
    try:
        results = json.loads(connection.run("run", [operand], flags, call=call))
    except Interrupted as interruption:
        interruption.sweep = Sweep(call.sweep, connection) if call.sweep else None
        raise
    if call.sweep != results["sweep"]["id"]:
        call.on_start(results["sweep"]["id"])
    return conclude(Sweep(results["sweep"]["id"], connection), results, connection.quiet)


def _submit(connection: Connection, operand: object, call: Call, **flags: object) -> Sweep:
    return Sweep(connection.run("submit", [operand], flags, call=call).strip(), connection)


def run(spec: Spec, **options: Unpack[Options]) -> Sweep:
    """Runs a spec's sweep to its end, or continues it. A dict's paths are relative to here."""
    connection = Connection.of(options)
    return _train(connection, *_source(spec, connection))


def submit(spec: Spec, **options: Unpack[Options]) -> Sweep:
    """Hands a sweep to a running coordinator, and returns at once."""
    connection = Connection.of(options)
    return _submit(connection, *_source(spec, connection))


def sweep(
    name: str | None = None, *, frames: LibraryName | None = None, **options: Unpack[Options]
) -> Sweep:
    """Finds a sweep by its id or its name. The default is the latest.

    Its tables are frames of the library that `frames` names, or else of the one that it came from.
    """
    connection = Connection.of(options)
    found = connection.json("status", *([] if name is None else [name]))
    return Sweep(found["sweep"]["id"], connection, frames)


def sweeps(**options: Unpack[Options]) -> list[Sweep]:
    """Returns all the sweeps, oldest first."""
    connection = Connection.of(options)
    return [Sweep(found["id"], connection) for found in connection.json("list")["sweeps"]]


def forecast(
    frame: Frame,
    target: Any = None,
    horizon: int = 1,
    *,
    group: Any = None,
    known: Any = None,
    features: Any = None,
    time: Any = None,
    budget: Duration | None = None,
    seed: int | None = None,
    season: int | None = None,
    split: Sequence[float] | str | None = None,
    absent: Literal["gap", "zero", "skip"] | None = None,
    missing: Iterable[str | float] = (),
    dates: str | None = None,
    name: str = "frame",
    **options: Unpack[Options],
) -> Sweep:
    """Runs the default sweep on a frame or a series of pandas or Polars.

    `target`, `group`, `known`, `features` and `time` each take a column's name or a list of names.
    An index of times is the default `time`, and its other levels are the default `group`.
    """
    connection = Connection.of(options)
    export = Export(frame)
    index = [title for title, column in export.columns.items() if column.is_index]
    times = export.titles(time) or [t for t in index if export.columns[t].kind == "time"][:1]
    inputs = {"known": export.titles(known), "features": export.titles(features)}
    groups = export.titles(group)
    taken = [*times, *groups, *inputs["known"], *inputs["features"]]
    others = [t for t, c in export.columns.items() if t not in taken + index and c.kind != "time"]
    targets = others if target is None else export.titles(target)
    if not targets or (target is None and len(targets) > 1):
        raise BadInput("frame: name the column to forecast with target=")
    if group is None and set(times) & set(index):
        groups = [title for title in index if title not in taken + targets]
    reading = dict(Export.DIALECT) | {
        "target": targets,
        "group": groups,
        "time": ",".join(times) or None,
        "absent": absent,
        "missing": [missing] if isinstance(missing, str | int | float) else list(missing),
        "dates": dates,
    }
    search = {
        "horizon": horizon,
        "season": season,
        "split": split if split is None or isinstance(split, str) else ",".join(map(str, split)),
        "budget": budget.total_seconds() if isinstance(budget, timedelta) else budget,
        "seed": seed,
        "name": name,
    }
    call = Call(choose_display(connection.quiet), export.reword, export.text(groups))
    if not times:
        silent = replace(call, display=Display())
        seen = connection.run("inspect", [Export.PATH], reading | {"format": "json"}, call=silent)
        times = (json.loads(seen)["time"] or {}).get("columns", [])
    layout = Layout.of(export, groups, times[0] if len(times) == 1 else None)
    call.on_start = lambda started: layout.save(layout_path(connection, started))
    return _train(connection, Export.PATH, call, **reading, **inputs, **search)


def tune(
    objective: Callable[[dict[str, Any]], object] | Callable[[], object],
    space: Mapping[str, Any],
    metric: str | Mapping[str, Any] = "objective",
    *,
    goal: Literal["minimize", "maximize"] | None = None,
    method: Literal["grid", "random", "bayes"] | None = None,
    run_cap: int | None = None,
    name: str | None = None,
    python: str | None = None,
    wait: bool = True,
    spec: Mapping[str, Any] | None = None,
    **options: Unpack[Options],
) -> Sweep:
    """Calls `objective` with a dict of parameters for each trial, in a process of its own.

    The function reports with `trawl.log`, or returns the metric or a dict of metrics. `space` is a
    spec's `parameters`, and `spec` has any other keys of a program's spec, such as `timeout`.
    `python` names the workers' interpreter. With `wait=False`, the sweep is only submitted.
    """
    from trawl._function import archive

    if "TRAWL_IN_FUNCTION" in os.environ:
        raise BadInput(
            "trawl.tune was called within a trial, perhaps as the function's module was imported; "
            "put the call under `if __name__ == '__main__':`"
        )
    connection = Connection.of(options)
    if not isinstance(space, Mapping):
        raise BadInput(f"the space must be a dict of parameters, not {type(space).__name__}")
    spec = dict(spec or {})
    metric = spec.pop("metric", metric)
    ranking = {"name": metric} if isinstance(metric, str) else {"name": "objective", **metric}
    packed = archive.pack(objective, ranking["name"])
    keys: Json = {
        "name": name or getattr(objective, "__name__", "objective").strip("<>"),
        "command": packed.command(python),
        "metric": ranking | ({"goal": goal} if goal else {}),
        "parameters": space,
        "method": method,
        "run_cap": run_cap,
        "preload": True,
    }
    keys = {key: value for key, value in keys.items() if value is not None} | spec
    operand, call = _source(keys, connection)
    with tempfile.TemporaryDirectory() as folder:
        attachment = Path(folder) / archive.NAME
        attachment.write_bytes(packed.data)
        # The folder must not outlive a notebook's kernel that is restarted during the sweep.
        call.on_start = lambda _: shutil.rmtree(folder, ignore_errors=True)
        return (_train if wait else _submit)(connection, operand, call, attach=attachment)
