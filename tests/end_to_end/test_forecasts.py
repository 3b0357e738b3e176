"""Forecasts of many series, of awkward ones, and the sweep that needs no spec."""

import math
import random
import signal

import pytest
from forecast_data import MODERN, by_group, mean, weekly, write_shops
from harness import Sandbox, eventually, table

PLAIN = {"neurons": 16, "window": 14, "epochs": 15, "learning_rate": 0.01}


def test_a_kiosk_beside_a_warehouse_is_forecast_at_its_own_size(box: Sandbox) -> None:
    data = write_shops(box, {"warehouse": weekly(80_000, 210), "kiosk": weekly(12, 210, seed=1)})
    box.trawl("run", box.spec(PLAIN, data))
    forecast = by_group(box.trawl("predict")[0])
    assert forecast["kiosk"] == pytest.approx(weekly(12, 7, noise=0), rel=0.1)
    assert forecast["warehouse"] == pytest.approx(weekly(80_000, 7, noise=0), rel=0.1)


@pytest.mark.parametrize("first", [0, -1])
def test_only_a_series_that_has_been_negative_is_forecast_below_zero(
    box: Sandbox, first: int
) -> None:
    box.write_series([first, *range(398, -1, -1)])
    linear = {"layers": 0, "linear": True, "learning_rate": 1e-5}
    box.trawl("run", box.spec(linear))
    rows = table(box.trawl("predict", "--level", "95")[0])
    for column in ["level", "level-lo-95"]:
        least = min(float(row[column]) for row in rows)
        assert least == 0 if first == 0 else least < -1


def test_no_awkward_series_stops_the_others_and_each_gets_a_note(box: Sandbox) -> None:
    draws = random.Random(0)
    shops = {
        "old": weekly(30, 210),
        "older": weekly(50, 210, seed=1),
        "young": weekly(900, 210, seed=2)[-21:],
        "new": [5.0, 7.0, 6.0],
        "single": [40.0],
        "fixed": [2.5] * 210,
        "spares": [10.0 * (draws.random() < 0.2) for _ in range(210)],
    }
    said = box.trawl("run", box.spec(MODERN, write_shops(box, shops)))[1]
    assert "'young', 'new', 'single' are short" in said
    for operands in [[], ["shops.csv"]]:
        output, said = box.trawl("predict", *operands, "--level", "80")
        forecast = by_group(output)
        assert forecast["young"] == pytest.approx(weekly(900, 7, noise=0), rel=0.1)
        assert forecast["new"] == pytest.approx([6] * 7, abs=0.5)
        assert forecast["single"] == [40] * 7
        assert forecast["fixed"] == [2.5] * 7
        assert forecast["spares"] == pytest.approx([2] * 7, abs=1)
        assert len({row["time"] for row in table(output)}) == 7
        for note in ["'new', 'single': too short", "'fixed': constant", "'spares': intermittent"]:
            assert note in said
        assert "'young': shorter than the 28 rows" in said


def test_no_series_is_tested_on_days_that_another_trains_on(box: Sandbox) -> None:
    shops = {"closed": weekly(10, 150), "long": weekly(20, 300), "late": weekly(30, 200)}
    box.trawl("run", box.spec(MODERN, write_shops(box, shops, starts={"closed": 0})))
    for part in ["validation", "test"]:
        times = {name: set() for name in shops}
        for row in table(box.trawl("predict", "--part", part)[0]):
            times[row["group"]].add(row["time"])
        assert times["long"] == times["late"] != times["closed"] == set()
    assert by_group(box.trawl("predict")[0]).keys() == shops.keys()


@pytest.mark.parametrize(("level", "unit"), [(2.5e9, 1), (1e15, 100), (3e-9, 1e-12)])
def test_a_forecast_keeps_its_signal_at_any_magnitude(
    box: Sandbox, level: float, unit: float
) -> None:
    box.write_series(level + 10 * unit * (row % 4) for row in range(400))
    box.trawl("run", box.spec({"layers": 0, "linear": True, "learning_rate": 1e-5}))
    forecast = [(float(row["level"]) - level) / unit for row in table(box.trawl("predict")[0])]
    assert forecast == pytest.approx([0, 10, 20], abs=0.5)
    for row in table(box.trawl("predict", "--part", "test")[0]):
        assert float(row["forecast"]) == pytest.approx(float(row["actual"]), rel=0, abs=unit / 2)


def test_the_final_forecast_is_the_mean_of_the_best_trials_refits(box: Sandbox) -> None:
    data = write_shops(box, {"a": weekly(10, 210), "b": weekly(500, 210, seed=1)})
    grid = MODERN | {"window": [21, 28], "layers": [0, 1], "patience": 2}
    results = box.json("run", box.spec(grid, data, ensemble=2, metric="val_mase"))
    output, said = box.trawl("predict")
    assert "Training" not in said
    assert [sweep["id"] for sweep in box.json("list")["sweeps"]] == [results["sweep"]["id"]]

    members = []
    for trial in results["trials"][:2]:
        box.trawl("refit", trial["id"])
        members.append(by_group(box.trawl("predict")[0])["b"])
    expected = [mean(pair) for pair in zip(*members, strict=True)]
    assert members[0] != members[1]
    assert by_group(output)["b"] == pytest.approx(expected, rel=1e-7)
    assert box.json("results") == results
    assert box.trawl("predict", "test")[0] == output

    box.trawl("delete", "test")
    assert box.query("SELECT name FROM specs WHERE name NOT LIKE 'refit-%'") == []


def test_five_years_of_months_are_enough_for_the_default_sweep(box: Sandbox) -> None:
    def rent(month: int) -> float:
        return 1400 + 3 * month + 100 * math.sin(month * math.tau / 12)

    draws = random.Random(0)
    rows = [f"{2018 + m // 12}-{m % 12 + 1:02},{rent(m) + draws.gauss(0, 5)}\n" for m in range(60)]
    (box.folder / "rent.csv").write_text("month,rent\n" + "".join(rows))
    said = box.trawl("run", "rent.csv", "--target", "rent", "--horizon", "12")[1]
    assert "season: 12" in said
    forecast = [float(row["rent"]) for row in table(box.trawl("predict")[0])]
    assert forecast == pytest.approx([rent(month) for month in range(60, 72)], abs=30)


@pytest.mark.parametrize("rows", [9, 14, 25])
def test_the_default_sweep_finds_a_split_for_very_few_rows(box: Sandbox, rows: int) -> None:
    box.write_series(weekly(10, rows))
    box.trawl("run", "series.csv", "--target", "level", "--horizon", "3")
    assert all(5 < float(row["level"]) < 15 for row in table(box.trawl("predict")[0]))


@pytest.mark.parametrize(
    ("rows", "rise", "note"),
    [(range(390, 399), 50, "the level moved by"), ([353], 900, "is an outlier")],
)
def test_a_forecast_follows_a_shift_of_level_and_ignores_an_outlier(
    box: Sandbox, rows: range, rise: float, note: str
) -> None:
    values = weekly(100, 399, noise=0.01)
    for row in rows:
        values[row] += rise
    box.write_series(values)
    box.trawl("run", "series.csv", "--target", "level", "--horizon", "7")
    output, said = box.trawl("predict")
    expected = [value + (rise if 398 in rows else 0) for value in weekly(100, 7, noise=0)]
    assert [float(row["level"]) for row in table(output)] == pytest.approx(expected, abs=6)
    assert note in said
    assert "read them as they are given" in box.trawl("export", "-o", "model.onnx")[1]


def test_an_intermittent_series_gets_its_rate_and_an_interval_from_zero(box: Sandbox) -> None:
    draws = random.Random(0)
    box.write_series([3 * (draws.random() < 0.15) for _ in range(500)] + [0] * 40)
    box.trawl("run", "series.csv", "--target", "level", "--horizon", "14")
    rows = table(box.trawl("predict", "--level", "95")[0])
    assert [float(row["level"]) for row in rows] == pytest.approx([0.45] * 14, abs=0.3)
    assert all(float(row["level-lo-95"]) == 0 and float(row["level-hi-95"]) >= 3 for row in rows)


def test_a_series_that_hardly_changed_in_training_does_not_decide_the_score(box: Sandbox) -> None:
    shops = {"a": weekly(10, 200), "b": weekly(500, 200, seed=1)}
    alone = box.json("run", box.spec(MODERN, write_shops(box, shops)))["trials"][0]["metrics"]
    shops["flat"] = [100.0] * 70 + [100.01] + [100.0] * 69 + weekly(100, 60)
    beside = box.json("run", box.spec(MODERN, write_shops(box, shops)))["trials"][0]["metrics"]
    assert beside["test_mase"] == alone["test_mase"]


def test_a_product_that_was_launched_of_late_is_forecast(box: Sandbox) -> None:
    box.write_series([0.0] * 500 + weekly(100, 42))
    box.trawl("run", "series.csv", "--target", "level", "--horizon", "7")
    assert all(70 < float(row["level"]) < 130 for row in table(box.trawl("predict")[0]))


def test_too_long_a_horizon_is_refused_with_the_longest_that_works(box: Sandbox) -> None:
    box.write_series(weekly(10, 24))
    run = ["run", "series.csv", "--target", "level", "--horizon"]
    assert "lower --horizon to 11" in box.trawl(*run, "12", status=2)[1]
    box.trawl(*run, "11")


def test_a_refit_keeps_its_own_intervals_when_its_sweep_gains_better_trials(box: Sandbox) -> None:
    data = write_shops(box, {"a": weekly(10, 210), "b": weekly(500, 210, seed=1)})
    poor = PLAIN | {"neurons": [4, 5], "epochs": 1}
    box.trawl("run", box.spec(poor, data, ensemble=2))
    box.trawl("refit")
    before = box.trawl("predict", "--level", "80")[0]
    box.trawl("extend", "test", box.spec(poor | {"epochs": [1, 20]}, data, ensemble=2))
    after, said = box.trawl("predict", "--level", "80")
    assert after == before
    assert "not of the sweep's best trial" in said


def test_the_same_command_continues_an_interrupted_final_forecast(box: Sandbox) -> None:
    spec = box.spec({"neurons": 64, "epochs": 500}, ensemble=1)
    run = box.start("trawl", "run", spec)
    eventually(lambda: "Started sweep final-" in run.stderr.read_text())
    run.process.send_signal(signal.SIGINT)
    run.wait()
    assert "Continuing sweep final-" in box.trawl("run", spec)[1]
    assert len(box.json("list")["sweeps"]) == 1
