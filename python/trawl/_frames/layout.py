"""Gives a forecast the names, the types and the index of the frame that it was made from."""

import json
from collections import Counter
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from trawl._frames.export import Export
from trawl._frames.library import Column, LibraryName, Table


def _hashable(value: Any) -> Any:
    return tuple(map(_hashable, value)) if isinstance(value, list) else value


@dataclass
class Layout:
    """What the command does not store about a frame. Columns are known by their titles."""

    library: LibraryName
    columns: dict[str, Column]
    groups: list[str]
    time: str | None
    series: dict[str, list[Any]]

    @staticmethod
    def of(export: Export, groups: list[str], time: str | None) -> "Layout":
        present = [title for title in groups if title in export.columns]
        # The categories of the other columns are data that nothing needs.
        columns = {
            title: column if title in (*groups, time) else replace(column, dtype=None)
            for title, column in export.columns.items()
        }
        return Layout(export.library, columns, present, time, export.series(present))

    def save(self, path: Path) -> None:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.write_text(json.dumps(asdict(self), default=str))

    @staticmethod
    def load(path: Path) -> "Layout | None":
        try:
            saved = json.loads(path.read_text())
        except (OSError, ValueError):
            return None
        columns = {
            title: Column(**column | {"name": _hashable(column["name"])})
            for title, column in saved["columns"].items()
        }
        return Layout(**saved | {"columns": columns})

    def without_types(self) -> "Layout":
        """Returns the layout for another library than the frame's."""
        columns = {
            title: Column(title if column.name is None else column.name)
            for title, column in self.columns.items()
        }
        return replace(self, columns=columns)

    def _split(self, name: str) -> tuple[str, str]:
        """Splits a series' name into its group and, if there are several targets, its target."""
        group, _, target = (name, "", "") if name in self.series else name.rpartition("/")
        return group, target

    def restore(self, table: Table) -> Table:
        """Takes a table whose first column may name the series."""
        restored = []
        if table[0][0].name == "group" and table[0][0].kind == "other":
            (_, names), *table = table
            parts = [self._split(name) for name in names]
            for at, title in enumerate(self.groups):
                labels = [_hashable(self.series[group][at]) for group, _ in parts]
                if self.columns[title].kind == "time":
                    labels = [label and datetime.fromisoformat(str(label)) for label in labels]
                restored.append((self.columns[title], labels))
            if not self.groups or any(target for _, target in parts):
                names = [self._name(target) for _, target in parts]
                restored.append((Column("target"), names))
        return [*restored, *((self._restore_time(column), values) for column, values in table)]

    def restore_forecast(self, table: Table) -> Table:
        """Gives each target its own columns, as in the frame."""
        is_grouped = table[0][0].name == "group"
        (time, times), *figures = table[is_grouped:]
        names = table[0][1] if is_grouped else [""] * len(times)
        title = figures[0][0].name
        rows: dict[tuple[str, Any, int], dict[Any, Any]] = {}
        repeats: Counter[tuple[str, Any]] = Counter()  # An hour repeats when the clocks go back.
        for at, name in enumerate(names):
            group, target = self._split(name)
            user_name = self._name(target or title)
            repeats[name, times[at]] += 1
            row = rows.setdefault((group, times[at], repeats[name, times[at]]), {})
            for column, values in figures:
                bound = column.name.removeprefix(title)
                row[f"{user_name}{bound}" if bound else user_name] = values[at]
        keys = [(time, [moment for _, moment, _ in rows])]
        if self.groups:
            keys.insert(0, (Column("group"), [group for group, *_ in rows]))
        titles = dict.fromkeys(name for row in rows.values() for name in row)
        filled = [(Column(t, "number"), [row.get(t) for row in rows.values()]) for t in titles]
        return [*self._in_frame_order(self.restore(keys)), *filled]

    def _in_frame_order(self, keys: Table) -> Table:
        order = [(column.name, column.is_index) for column in self.columns.values()]
        places = {key: place for place, key in enumerate(order)}
        return sorted(keys, key=lambda e: places.get((e[0].name, e[0].is_index), len(order)))

    def _name(self, title: str) -> Any:
        return self.columns[title].name if title in self.columns else title

    def _restore_time(self, column: Column) -> Column:
        original = self.columns.get(self.time or "")
        if column.kind != "time" or original is None:
            return column
        # Times that the frame held as text or as numbers come back as times.
        typed = original if original.kind == "time" else replace(original, kind="time", dtype=None)
        return typed if column.name == "time" else replace(typed, name=column.name, is_index=False)
