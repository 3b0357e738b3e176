"""Frames go in, and come back with their own names and types."""

import datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pytest
import trawl
from harness import Sandbox
from trawl._frames.layout import Layout
from trawl._frames.library import Column
from trawl._frames.tables import from_forecast

import scripts

WEEK = np.array([0, 2, 4, 6, 10, 18, -8])
DAYS = 56
OPTIONS: Any = {"cores": 1, "quiet": True}


def weekly(level: float, rows: int = DAYS, first: int = 0) -> Any:
    noise = np.random.default_rng(int(level)).normal(0, 0.2, rows)
    return level + WEEK[np.arange(first, first + rows) % 7] + noise


def shops(names: list[Any]) -> pd.DataFrame:
    days = pd.date_range("2024-01-01", periods=DAYS)
    parts = [
        pd.DataFrame({"day": days, "shop": name, "sales": weekly(100 * (at + 1))})
        for at, name in enumerate(names)
    ]
    return pd.concat(parts, ignore_index=True)


def test_a_frame_of_shops_gives_forecasts_errors_and_a_verdict(box: Sandbox) -> None:
    names = ["007", "7", "NA", "=1+1", " a/b ", "Total", "#1", "-5", 'x,"y"\n']
    frame = shops(names).astype({"shop": pd.CategoricalDtype(names, ordered=True)})
    sweep = trawl.forecast(frame, target="sales", horizon=7, group="shop", **OPTIONS)

    forecast = sweep.predict(level=[80])
    assert list(forecast) == ["day", "shop", "sales", "sales-lo-80", "sales-hi-80"]
    assert forecast.dtypes[:3].equals(frame.dtypes)
    for at, name in enumerate(names):
        rows = forecast[forecast.shop == name]
        assert list(rows.day) == list(pd.date_range("2024-02-26", periods=7))
        assert list(rows.sales) == pytest.approx(100 * (at + 1) + WEEK, abs=3)
    assert set(sweep.errors_by_group().shop) == set(names)
    assert list(sweep.predict(part="test")) == ["shop", "day", "step", "actual", "forecast"]
    assert sweep.verdict and sweep.verdict.metric == "test_mase"
    assert sweep.best.id == sweep.trials().id[0]

    newer = frame[frame.shop == "NA"].assign(day=lambda f: f.day + pd.Timedelta(days=7), shop="new")
    assert sweep.predict(newer).iloc[0, :2].tolist() == [pd.Timestamp("2024-03-04"), "new"]

    scripts.run(box, f"trawl.sweep({sweep.id!r}).predict(level=80).to_pickle('later.pickle')")
    pd.testing.assert_frame_equal(pd.read_pickle("later.pickle"), forecast)
    as_polars = trawl.sweep("frame", frames="polars").predict()
    assert as_polars.schema == {"day": pl.Datetime("us"), "shop": pl.String, "sales": pl.Float64}


@pytest.mark.parametrize(
    "index",
    [
        # The clocks change within the horizon, and at no time before it.
        pd.date_range(end="2024-10-30", periods=DAYS + 7, tz="Europe/Berlin", name="day"),
        pd.date_range(end="2024-10-27 05:00", periods=DAYS + 7, freq="h", tz="Europe/Berlin"),
        pd.period_range("2019-01", periods=DAYS + 7, freq="M"),
        pd.period_range("2019-01-01", periods=DAYS + 7, freq="W-TUE"),
    ],
    ids=["days", "hours", "months", "weeks"],
)
def test_a_series_continues_its_index(index: Any) -> None:
    sweep = trawl.forecast(pd.Series(weekly(50), index[:DAYS]), horizon=7, **OPTIONS)
    forecast = sweep.predict()
    assert list(forecast) == ["value"]
    pd.testing.assert_index_equal(forecast.index, index[DAYS:])


def test_a_seed_decides_the_forecast() -> None:
    series = pd.Series(weekly(50))
    first, other, again = (
        trawl.forecast(series, seed=seed, **OPTIONS).predict() for seed in (-3, 4, -3)
    )
    assert first.equals(again) and not first.equals(other)


def test_the_levels_of_an_index_name_the_series() -> None:
    frame = shops([10, 2]).assign(region="--help").set_index(["region", "shop", "day"])
    forecast = trawl.forecast(frame, "sales", **OPTIONS).predict()
    day = pd.Timestamp("2024-02-26")
    assert sorted(forecast.index) == [("--help", 2, day), ("--help", 10, day)]
    assert forecast.index.dtypes.equals(frame.index.dtypes)


def test_dates_that_are_text_come_back_as_times() -> None:
    frame = shops([1, 2]).astype({"shop": "Int16"})
    frame["day"] = frame.day.dt.strftime("%d.%m.%Y")
    forecast = trawl.forecast(frame, "sales", group="shop", **OPTIONS).predict()
    assert list(forecast.day) == [pd.Timestamp("2024-02-26")] * 2
    assert forecast.shop.dtype == "Int16"


def test_times_may_name_the_series() -> None:
    cohorts = [pd.Timestamp("2020-01-01"), pd.Timestamp("2021-01-01")]
    frame = shops(cohorts).assign(customer=pd.Categorical(["Ada\r\0"] * 2 * DAYS))
    forecast = trawl.forecast(frame, "sales", group="shop", time="day", **OPTIONS).predict()
    assert list(forecast.shop) == cohorts
    assert "Ada" not in next(Path(".trawl/frames").iterdir()).read_text()

    frame = pl.DataFrame(frame[["day", "shop", "sales"]].to_dict("list")).cast({"shop": pl.Date})
    forecast = trawl.forecast(frame, group="shop", time="day", **OPTIONS).predict()
    assert forecast["shop"].to_list() == [cohort.date() for cohort in cohorts]


def test_years_keep_their_name() -> None:
    frame = pd.DataFrame({"year": range(1968, 2024), "tonnes": weekly(50)}).set_index("year")
    index = trawl.forecast(frame, **OPTIONS).predict().index
    assert (index.name, list(index)) == ("year", [pd.Timestamp("2024-01-01")])


def test_an_hour_that_repeats_is_forecast_twice() -> None:
    columns = {"at": Column("at", "time"), "y": Column("y", "number")}
    printed = "time,y\n2024-10-27 02:00:00,1\n2024-10-27 02:00:00,2\n"
    table = Layout("pandas", columns, [], "at", {}).restore_forecast(from_forecast(printed))
    assert table[1][1] == [1, 2]


def test_columns_may_have_any_names() -> None:
    names = [1, 0, "-a,b", ("x", "y")]
    frame = pd.DataFrame({name: weekly(100 * (at + 1)) for at, name in enumerate(names)})
    forecast = trawl.forecast(frame, names, **OPTIONS).predict()
    assert list(forecast) == ["step", *names]
    assert forecast.iloc[0].tolist() == pytest.approx([1, 100, 200, 300, 400], abs=3)


def test_polars_comes_back_as_polars_and_follows_a_known_column() -> None:
    rows = 140
    offer = np.random.default_rng(0).random(rows + 2) < 0.3
    offer[-2:] = [True, False]
    sales = [*(50 + 40 * offer[:rows] + np.random.default_rng(1).normal(0, 0.5, rows)), None, None]
    days = [datetime.date(2024, 1, 1) + datetime.timedelta(day) for day in range(rows + 2)]
    frame = pl.DataFrame({"date": days, "id": "007", "on offer, y/n": offer, "sales": sales})
    frame = frame.cast({"id": pl.Enum(["007", "008"])})
    sweep = trawl.forecast(frame.lazy(), "sales", 2, group="id", known="on offer, y/n", **OPTIONS)
    forecast = sweep.predict()
    assert forecast.schema == frame.drop("on offer, y/n").schema
    assert forecast["date"].to_list() == days[-2:]
    assert forecast["sales"].to_list() == pytest.approx([90, 50], abs=6)
    assert sweep.history().schema["epoch"] == pl.Int64
    assert sweep.trials().schema["val_mase"] == pl.Float64


def test_polars_keeps_a_zone() -> None:
    first, last = datetime.datetime(2024, 2, 4), datetime.datetime(2024, 4, 1)
    days = pl.datetime_range(first, last, time_zone="Europe/London", time_unit="ms", eager=True)
    frame = pl.DataFrame({"at": days[:DAYS], "y": weekly(50)})
    forecast = trawl.forecast(frame, "y", 2, **OPTIONS).predict()
    assert forecast["at"].dtype == days.dtype
    assert forecast["at"].to_list() == days[DAYS:].to_list()


def test_errors_speak_of_the_frame() -> None:
    frame = shops(["a", "b"])
    with pytest.raises(trawl.BadInput, match=r"^frame: no column 'sale' .* mean 'sales'"):
        trawl.forecast(frame, "sale", group="shop")
    with pytest.raises(ValueError, match=r"^frame: each date appears .* each 'shop'"):
        trawl.forecast(frame, "sales")
    with pytest.raises(trawl.BadInput, match=r"^frame, row 3: column 'shop' is empty"):
        trawl.forecast(frame.assign(shop=frame.shop.mask(frame.index == 3)), "sales", group="shop")
    texts = frame.sales.astype(object).mask(frame.index.isin(range(10, 40)), "x")
    with pytest.raises(trawl.BadInput, match=r"^frame, row 10: .* on rows 11, 12, 13"):
        trawl.forecast(frame.assign(sales=texts), "sales", group="shop")
    with pytest.raises(trawl.BadInput, match="--horizon"):
        trawl.forecast(frame, "sales", 0, group="shop")
    with pytest.raises(trawl.BadInput, match=r"^frame: there are no rows"):
        trawl.forecast(frame.head(0), "sales")
    with pytest.raises(trawl.BadInput, match="target="):
        trawl.forecast(frame)
    with pytest.raises(trawl.BadInput, match="pandas or Polars, not list"):
        trawl.forecast([1, 2, 3])
