"""The little that is needed of a library of data frames, and the choice of one."""

import importlib
import importlib.util
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol, cast

from trawl._errors import BadInput, Error

# A DataFrame of pandas or of Polars, neither of which need be installed.
Frame = Any
LibraryName = Literal["pandas", "polars"]
LIBRARIES: tuple[LibraryName, ...] = ("pandas", "polars")


@dataclass
class Column:
    """How a column is typed, in a form that JSON can hold."""

    name: Any
    kind: Literal["time", "number", "other"] = "other"
    dtype: Any = None  # In the library's own terms. With None, the values decide.
    is_index: bool = False


# A column's values are Python's own, with None for a missing one and a datetime for a time.
Table = Sequence[tuple[Column, list[Any]]]


class Library(Protocol):
    def read(self, frame: Frame) -> Iterator[tuple[Column, list[Any]]]:
        """Takes a frame or a series apart."""

    def build(self, table: Table) -> Frame:
        """Makes a frame. A time without an offset is on the clock of its column's zone."""


def library_of(frame: Frame) -> LibraryName:
    for kind in type(frame).__mro__:
        package = kind.__module__.partition(".")[0]
        if package in LIBRARIES and kind.__name__ in ("DataFrame", "LazyFrame", "Series"):
            return package
    raise BadInput(
        f"the data must be a frame or a series of pandas or Polars, not {type(frame).__name__}"
    )


def load(name: LibraryName | None) -> Library:
    """Loads that library, or with no name the first that is installed."""
    if name not in (None, *LIBRARIES):
        raise BadInput(f"'frames' must be 'pandas' or 'polars', not {name!r}")
    candidates = LIBRARIES if name is None else (name,)
    for candidate in candidates:
        if importlib.util.find_spec(candidate):
            return cast(Library, importlib.import_module(f"trawl._frames.with_{candidate}"))
    raise Error(f"this returns a data frame; install {' or '.join(candidates)}")
