"""Writes a frame as a file that the command reads with no doubt about its names or its values."""

import csv
import io
import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from trawl._errors import BadInput
from trawl._frames.library import Column, Frame, library_of, load

# The command splits names at commas, trims them, and takes a number for a column's place.
PLAIN_NAME = re.compile(r"[^\W\d]([\w .()%-]*[\w.()%])?")
# It also trims cells, joins a series' labels with slashes, and skips comments.
AWKWARD_IN_LABEL = re.compile(r"[%/\x00-\x1f\x7f-\x9f]|^[\s#'\"]|[\s\"]$")
CONTROL = re.compile(r"[\x00-\x1f]")


def _label(value: object) -> str:
    text = "" if value is None else str(value)
    return AWKWARD_IN_LABEL.sub(lambda found: f"%{ord(found[0]):02X}", text)


def _times(values: list[Any]) -> list[Any]:
    """Rows that are days apart follow the clock, even across a change that they have yet to see."""
    clock_times = {value.time() for value in values if isinstance(value, datetime)}
    return [v and v.replace(tzinfo=None) for v in values] if len(clock_times) == 1 else values


class Export:
    """A frame's columns, each under a title that is safe to give to the command."""

    # A file with a name could outlive a notebook's kernel.
    PATH = "/dev/stdin"
    DIALECT = (("separator", "comma"), ("decimal", "point"), ("encoding", "utf-8"))

    def __init__(self, frame: Frame) -> None:
        self.library = library_of(frame)
        self.columns: dict[str, Column] = {}
        self._values: dict[str, list[Any]] = {}
        table = list(load(self.library).read(frame))
        if not any(values for _, values in table):
            raise BadInput("frame: there are no rows")
        names = {column.name for column, _ in table}
        for column, values in table:
            title = self._title_for(column)
            while title in self.columns or (title != column.name and title in names):
                title += "_"
            self.columns[title], self._values[title] = column, values

    @staticmethod
    def _title_for(column: Column) -> str:
        if column.name is None:
            return "time" if column.kind == "time" else "index"
        if isinstance(column.name, str) and PLAIN_NAME.fullmatch(column.name):
            return column.name
        return "column_" + re.sub(r"\W", lambda found: f"%{ord(found[0]):02X}", str(column.name))

    def titles(self, names: Any) -> list[str]:
        """Takes a column's name, a list of names or None."""
        known = [column.name for column in self.columns.values()]
        if names is None:
            return []
        is_one = isinstance(names, str) or (isinstance(names, tuple) and names in known)
        if is_one or not hasattr(names, "__iter__"):
            names = [names]
        return [self._title_of(name) for name in names]

    def _title_of(self, name: Any) -> str:
        found = [title for title, column in self.columns.items() if column.name == name]
        if len(found) > 1:
            raise BadInput(f"frame: {len(found)} columns are named {name!r}; rename them")
        # The command says what is wrong with a name that no column has, and suggests another.
        return found[0] if found else name if name == "*" else self._title_for(Column(name))

    def series(self, groups: Sequence[str]) -> dict[str, list[Any]]:
        """Returns each series' labels, by the name that the command gives to the series."""
        keys = dict.fromkeys(zip(*(self._values[title] for title in groups), strict=True))
        return {"/".join(map(_label, key)): list(key) for key in keys}

    def text(self, groups: Sequence[str]) -> str:
        def cells(title: str) -> list[Any]:
            values = self._values[title]
            if title in groups:
                labels = {value: _label(value) for value in set(values)}
                return [labels[value] for value in values]
            if self.columns[title].kind == "time":
                return _times(values)
            if self.columns[title].kind == "number":
                return values
            # A control character could end a line, or make the file seem not to be text.
            return [v if v is None else CONTROL.sub(" ", str(v)) for v in values]

        file = io.StringIO()
        writer = csv.writer(file)
        writer.writerow(self.columns)
        writer.writerows(zip(*map(cells, self.columns), strict=True))
        return file.getvalue()

    def reword(self, text: str) -> str:
        """Rewrites a message about the file as one about the frame, whose rows count from 0."""

        def place(found: re.Match[str]) -> str:
            return f"frame, row {int(found[1]) - 2}" if int(found[1] or 0) > 1 else "frame"

        def rows(found: re.Match[str]) -> str:
            return re.sub(r"\d+", lambda line: str(int(line[0]) - 2), "row" + found[1])

        if text.startswith("# "):
            return ""  # The spec that the command offers names the file.
        text = re.sub(rf"{self.PATH}(?::(\d+))?", place, text)
        text = re.sub(r"(?<= on )line(s? \d+(?:, \d+)*)", rows, text)
        for title, column in self.columns.items():
            if title.startswith("column_"):
                text = text.replace(f"'{title}'", repr(column.name))
        return text
