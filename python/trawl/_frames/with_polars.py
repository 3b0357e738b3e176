"""The Library for Polars."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from trawl._frames.library import Column, Frame, Table


def _describe(series: Any) -> Column:
    dtype = series.dtype
    column = Column(series.name or "value", dtype={"name": type(dtype).__name__, "arguments": []})
    if dtype in (pl.Date, pl.Datetime):
        column.kind = "time"
    elif dtype.is_numeric():
        column.kind = "number"
    if dtype == pl.Datetime:
        column.dtype["arguments"] = [dtype.time_unit, dtype.time_zone]
    elif dtype == pl.Enum:
        column.dtype["arguments"] = [dtype.categories.to_list()]
    elif dtype == pl.Decimal:
        column.dtype["arguments"] = [dtype.precision, dtype.scale]
    return column


def read(frame: Frame) -> Iterator[tuple[Column, list[Any]]]:
    for series in [frame] if isinstance(frame, pl.Series) else frame.lazy().collect():
        yield _describe(series), series.to_list()


def _times(values: list[Any], dtype: Any) -> Any:
    has_offsets = any(value is not None and value.tzinfo for value in values)
    times = pl.Series(values, dtype=pl.Datetime("us", "UTC" if has_offsets else None))
    if (zone := getattr(dtype, "time_zone", None)) and not has_offsets:
        # A time that the clocks skip moves forward with them.
        exact, later = (
            clock.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")
            for clock in (times, times.dt.offset_by("1h"))
        )
        times = exact.fill_null(later)
    return times if dtype is None else times.cast(dtype)


def _series(column: Column, values: list[Any]) -> Any:
    dtype = getattr(pl, column.dtype["name"])(*column.dtype["arguments"]) if column.dtype else None
    if column.kind == "time":
        return _times(values, dtype)
    if dtype is not None:
        return pl.Series(values).cast(dtype)
    kinds = set(map(type, values)) - {type(None)}
    if column.kind == "number" or kinds == {int, float}:
        return pl.Series(values, dtype=pl.Float64, strict=False)
    if len(kinds) > 1 or kinds & {list, dict}:
        return pl.Series(values, dtype=pl.Object)
    return pl.Series(values, dtype=None if kinds else pl.String)


def build(table: Table) -> Frame:
    return pl.DataFrame({str(column.name): _series(column, values) for column, values in table})
