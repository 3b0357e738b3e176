"""Turns what a `wandb` run logs into lines of TRAWL_METRICS_FILE. It needs Python 3.7 or later."""

from __future__ import annotations

import contextlib
import json
import math
import numbers
import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

DEEPEST = 8
LONGEST_TEXT = 60


def send(line: Mapping[str, Any]) -> None:
    with Path(os.environ["TRAWL_METRICS_FILE"]).open("ab", buffering=0) as file:
        file.write(json.dumps(line).encode() + b"\n")


def plain(value: Any) -> Any:
    """Returns a tensor or an array of one number as that number, and anything else as it is."""
    if isinstance(value, Mapping):
        return value
    with contextlib.suppress(Exception):
        if hasattr(value, "item"):
            return value.item()
        if hasattr(value, "numpy") and all(size == 1 for size in value.shape):
            return value.numpy().item()
    return value


def flatten(name: str, value: Any, depth: int = 0) -> Iterator[tuple[str, float | str]]:
    """Yields the numbers and short texts in a value, and leaves out media and tables."""
    value = plain(value)
    if isinstance(value, Mapping) and depth < DEEPEST:
        for key, inner in value.items():
            yield from flatten(f"{name}.{key}", inner, depth + 1)
    elif isinstance(value, str):
        yield name, value[:LONGEST_TEXT]
    elif isinstance(value, numbers.Number):
        with contextlib.suppress(TypeError, OverflowError):
            yield name, float(value)  # type: ignore[arg-type]


class Statistics:
    """What `define_metric` can make of one name's values."""

    KINDS = ("first", "last", "max", "mean", "min")

    def __init__(self, earlier: dict[str, float]) -> None:
        self.values = earlier
        self.count = 0
        self.total = 0.0

    def add(self, value: float) -> None:
        self.count += 1
        self.total += value
        self.values.update(last=value, mean=self.total / self.count)
        self.values.setdefault("first", value)
        for kind, choose in (("min", min), ("max", max)):
            earlier = self.values.get(kind, math.nan)
            self.values[kind] = value if math.isnan(earlier) else choose(earlier, value)


class Recorder:
    """Sends one run's history and summary to Trawl."""

    def __init__(self, resumed: Mapping[str, Any], send: Callable[[Any], None]) -> None:
        self.send = send
        self.step = 0
        self.summary: dict[str, Any] = {}
        self.is_uncommitted = False
        self.uncommitted_step = 0
        # For each name or pattern, the statistic that each suffix of its summary stands for.
        self.definitions: dict[str, dict[str, str]] = {}
        self.statistics: dict[str, Statistics] = {}
        self.resumed = resumed
        # This tells the worker that what the program prints may be logged as well.
        self.send({})

    def log(self, data: Mapping[str, Any], step: Any = None, commit: bool | None = None) -> None:
        if commit is None:
            commit = step is None
        step = self.step if step is None else int(step)
        if self.is_uncommitted and step != self.uncommitted_step:
            self.send({})
        self.is_uncommitted, self.uncommitted_step = not commit, step
        self.step = max(self.step, step + bool(commit))

        line: dict[str, Any] = {}
        for key, value in data.items():
            self.summary[key] = plain(value)
            line.update(flatten(str(key), self.summary[key]))
        summary = {}
        for name, value in list(line.items()):
            found = self.summarise(name, value) if isinstance(value, float) else {}
            line.update({f"{name}.{suffix}": number for suffix, number in found.items()})
            if found and name in data:
                self.summary[name] = found
            if len(found) == 1:
                (summary[name],) = found.values()
        self.send({**line, "_summary": summary, "_commit": bool(commit)})

    def summarise(self, name: str, value: float) -> dict[str, float]:
        patterns = (key for key in self.definitions if key[-1] == "*" and name.startswith(key[:-1]))
        kinds = self.definitions.get(name) or self.definitions.get(next(patterns, name))
        if not kinds:
            return {}
        if name not in self.statistics:
            earlier = {kind: self.resumed.get(f"{name}.{suffix}") for suffix, kind in kinds.items()}
            self.statistics[name] = Statistics({k: v for k, v in earlier.items() if v is not None})
        self.statistics[name].add(value)
        return {suffix: self.statistics[name].values[kind] for suffix, kind in kinds.items()}

    def define_metric(
        self,
        name: str,
        step_metric: Any = None,
        step_sync: Any = None,
        hidden: Any = None,
        summary: str | None = None,
        goal: str | None = None,
        overwrite: bool | None = None,
        **_: Any,
    ) -> None:
        if overwrite:
            self.definitions.pop(name, None)
        best = "max" if (goal or "").lower().startswith("max") else "min"
        for suffix in (summary or "").lower().split(","):
            kind = best if suffix == "best" else suffix
            if name and kind in Statistics.KINDS:
                self.definitions.setdefault(name, {})[suffix] = kind

    def update_summary(self, record: Any) -> None:
        values: dict[str, Any] = {}
        for item in record.update:
            self.parent_of(item.key)[item.key[-1]] = plain(item.value)
            values.update(flatten(".".join(map(str, item.key)), item.value))
        for item in record.remove:
            self.parent_of(item.key).pop(item.key[-1], None)
        self.send({"_summary": values, "_commit": False})

    def parent_of(self, path: tuple[str, ...]) -> dict[str, Any]:
        parent = self.summary
        for key in path[:-1]:
            inner = parent.get(key)
            # The dictionary may be the program's own, so it is copied before it changes.
            parent[key] = dict(inner) if isinstance(inner, Mapping) else {}
            parent = parent[key]
        return parent
