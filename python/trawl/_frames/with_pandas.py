"""The Library for pandas."""

import contextlib
from collections.abc import Iterator
from typing import Any

import pandas as pd

from trawl._frames.library import Column, Frame, Table

NULLABLE = {frozenset({int, type(None)}): "Int64", frozenset({bool, type(None)}): "boolean"}


def _describe(name: Any, series: Any, is_index: bool) -> tuple[Column, list[Any]]:
    column = Column(name, dtype={"name": str(series.dtype)}, is_index=is_index)
    if isinstance(series.dtype, pd.CategoricalDtype):
        categories = series.dtype.categories
        column.dtype |= {"categories": categories.tolist(), "ordered": bool(series.dtype.ordered)}
        column.dtype["name"] = str(categories.dtype)
    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.start_time
    if series.dtype.kind == "M":
        column.kind = "time"
        values = pd.DatetimeIndex(series).to_pydatetime().tolist()
    else:
        column.kind = "number" if series.dtype.kind in "iuf" else "other"
        values = series.tolist()
    missing = series.isna().tolist()
    return column, [None if gap else value for value, gap in zip(values, missing, strict=True)]


def read(frame: Frame) -> Iterator[tuple[Column, list[Any]]]:
    if isinstance(frame, pd.Series):
        frame = frame.to_frame("value" if frame.name is None else frame.name)
    for level, name in enumerate(frame.index.names):
        series = pd.Series(frame.index.get_level_values(level))
        # A lone unnamed index of numbers only counts the rows, and a named one may repeat a column.
        counts_rows = name is None and frame.index.nlevels == 1 and series.dtype.kind in "iu"
        if not counts_rows and (name is None or name not in frame.columns):
            yield _describe(name, series, is_index=True)
    for name, series in frame.items():
        yield _describe(name, series, is_index=False)


def _times(values: list[Any], dtype: Any) -> Any:
    has_offsets = any(value is not None and value.tzinfo for value in values)
    times = pd.Series(pd.to_datetime(values, utc=has_offsets))
    if isinstance(dtype, pd.PeriodDtype):
        return times.dt.to_period(dtype.freq)
    if getattr(dtype, "tz", None) and not has_offsets:
        times = times.dt.tz_localize(dtype.tz, ambiguous=True, nonexistent="shift_forward")
    return times if dtype is None else times.astype(dtype)


def _dtype(name: str) -> Any:
    try:
        return pd.api.types.pandas_dtype(name)
    except TypeError:
        return None  # A zone need not have a name that pandas can read back.


def _series(column: Column, values: list[Any]) -> Any:
    dtype = _dtype(column.dtype["name"]) if column.dtype else None
    if column.kind == "time":
        series = _times(values, dtype)
    elif dtype is None:
        kinds = frozenset(map(type, values))
        numbers = "float64" if column.kind == "number" else NULLABLE.get(kinds)
        series = pd.Series(values, dtype=numbers)
    else:
        series = pd.Series(values, dtype=object)
        # Labels of a type that JSON lacks, such as intervals, stay text.
        with contextlib.suppress(TypeError, ValueError):
            series = series.astype(dtype)
    if column.dtype and "categories" in column.dtype:
        categories = pd.Index(column.dtype["categories"], tupleize_cols=False).astype(series.dtype)
        series = series.astype(pd.CategoricalDtype(categories, column.dtype["ordered"]))
    return series


def build(table: Table) -> Frame:
    frame = pd.DataFrame({at: _series(*entry) for at, entry in enumerate(table)})
    if levels := [at for at, (column, _) in enumerate(table) if column.is_index]:
        frame = frame.set_index(levels)
        frame.index.names = [table[at][0].name for at in levels]
    frame.columns = pd.Index([c.name for c, _ in table if not c.is_index], tupleize_cols=False)
    return frame
