"""Using a trial's model: forecasts, back-tests, retraining, refits and the SQL views."""

import json
import math
import re

import pytest
from harness import ENDLESS, ROOT, Sandbox, code_blocks, eventually, table, waves

SMALL_SWEEP = {"neurons": [4, 8], "learning_rate": 0.02, "epochs": [2, 8]}


def rmse(backtest: list[dict[str, str]]) -> float:
    errors = [float(row["forecast"]) - float(row["actual"]) for row in backtest]
    return math.sqrt(sum(error**2 for error in errors) / len(errors))


def write_rows(box: Sandbox, name: str, values: list[float]) -> str:
    lines = [f"{value},{row}\n" for row, value in enumerate(values)]
    (box.folder / name).write_text("LEVEL,step\n" + "".join(lines))
    return name


@pytest.mark.parametrize("part", ["validation", "test"])
def test_a_backtest_gives_the_trials_own_score(box: Sandbox, part: str) -> None:
    best = box.json("run", box.spec(SMALL_SWEEP))["trials"][0]
    backtest = table(box.trawl("predict", "--part", part)[0])
    assert len(backtest) == (60 - 3 + 1) * 3
    metric = "val_rmse" if part == "validation" else "test_rmse"
    assert rmse(backtest) == pytest.approx(best["metrics"][metric], rel=1e-4)


def test_new_rows_are_scaled_as_the_training_rows_were(box: Sandbox) -> None:
    box.trawl("run", box.spec(SMALL_SWEEP))
    first_window = table(box.trawl("predict", "test", "--part", "test")[0])[:3]
    recent = write_rows(box, "recent.csv", waves(340)[-12:])
    for operands in [["test", recent], [recent]]:
        forecast = table(box.trawl("predict", *operands)[0])
        assert [row["step"] for row in forecast] == ["1", "2", "3"]
        expected = [float(row["forecast"]) for row in first_window]
        assert [float(row["LEVEL"]) for row in forecast] == pytest.approx(expected, rel=1e-7)


def test_with_no_file_it_forecasts_what_follows_the_sweeps_data(box: Sandbox) -> None:
    box.trawl("run", box.spec(SMALL_SWEEP | {"epochs": 60}))
    forecast = [float(row["level"]) for row in table(box.trawl("predict")[0])]
    assert forecast == pytest.approx(waves(403)[400:], abs=0.15)


def test_what_cannot_be_forecast_is_refused_with_the_reason(box: Sandbox) -> None:
    sweep = box.json("run", box.spec())["sweep"]["id"]
    short = write_rows(box, "short.csv", waves(11))
    assert "needs the last 12" in box.trawl("predict", short, status=2)[1]
    assert "absent.csv" in box.trawl("predict", "absent.csv", status=2)[1]
    assert "has no trial '7'" in box.trawl("predict", sweep, "--trial", "7", status=2)[1]
    assert "has no trial" in box.trawl("predict", sweep, "--trial", "other-1", status=2)[1]
    cents = write_rows(box, "cents.csv", [100 * value for value in waves(20)])
    assert "check its units" in box.trawl("predict", cents)[1]

    box.trawl("run", box.spec({"optimizer": "sgd", "learning_rate": 1e20}), status=1)
    assert "has no completed trial" in box.trawl("predict", status=2)[1]
    assert "is diverged" in box.trawl("predict", "--trial", "1", status=2)[1]


def test_a_trial_without_weights_is_retrained_once_and_to_the_same_score(box: Sandbox) -> None:
    results = box.json("run", box.spec(SMALL_SWEEP))
    trial = next(trial for trial in results["trials"] if not trial["weights_kept"])
    output, said = box.trawl("predict", "--trial", trial["id"], "--part", "test")
    assert "trained again" in said
    assert rmse(table(output)) == pytest.approx(trial["metrics"]["test_rmse"], rel=1e-4)
    again, said = box.trawl("predict", "--trial", trial["id"], "--part", "test")
    assert again == output
    assert "trained again" not in said
    assert box.json("results") == results


def test_a_running_sweep_and_a_fleet_with_no_workers_can_predict(box: Sandbox) -> None:
    box.start_coordinator()
    worker = box.start_worker()
    box.submit(box.spec({"epochs": [1, ENDLESS]}))
    eventually(lambda: box.query("SELECT 1 FROM trials WHERE weights IS NOT NULL"))
    worker.stop()
    output, said = box.trawl("predict")
    assert len(table(output)) == 3
    assert "best trial so far" in said


def test_a_refit_trains_the_winners_settings_on_every_row(box: Sandbox) -> None:
    best = box.json("run", box.spec(SMALL_SWEEP))["trials"][0]
    newer = write_rows(box, "newer.csv", waves(450))
    for operands, rows in [([], 400), ([newer], 450)]:
        refit = box.trawl("refit", "test", *operands)[0].strip()
        (trial,) = box.json("results", refit)["trials"]
        assert trial["parameters"] == best["parameters"]
        assert trial["metrics"].keys() == {"train_loss"}
        sql = f"SELECT samples FROM checkpoints JOIN runs ON id = run WHERE sweep = '{refit}'"
        assert box.query(sql) == [((rows - 12 - 3 + 1) * best["parameters"]["epochs"],)]
        forecast = [float(row.popitem()[1]) for row in table(box.trawl("predict", refit)[0])]
        assert forecast == pytest.approx(waves(rows + 3)[rows:], abs=0.15)
    assert "has no rows" in box.trawl("predict", refit, "--part", "test", status=2)[1]
    assert "train_loss" in box.trawl("results", refit)[0]
    assert "completed" in box.trawl("status", refit)[0]
    assert box.json("results")["trials"][0] == best


def test_the_views_agree_with_the_results_and_the_manual(box: Sandbox) -> None:
    spec = box.spec(SMALL_SWEEP | {"optimizer": "sgd", "learning_rate": [0.1, 1e20]})
    results = box.json("run", spec)
    rows = box.query("SELECT trial, state, val_loss, epochs, parameters FROM trial_results")
    assert {
        trial: (state, loss, json.loads(point) | {"epochs": epochs})
        for trial, state, loss, epochs, point in rows
    } == {
        trial["id"]: (trial["state"], trial["metrics"].get("val_loss"), trial["parameters"])
        for trial in results["trials"]
    }
    assert box.query("SELECT name, completed, diverged FROM sweep_summary") == [("test", 4, 4)]
    assert box.query("SELECT count(val_loss) FROM epoch_history") == [(16,)]

    manual = (ROOT / "docs" / "sql.md").read_text()
    for (view,) in box.query("SELECT name FROM sqlite_schema WHERE type = 'view'"):
        (line,) = re.findall(rf"^\| `{view}` .*", manual, re.MULTILINE)
        columns = box.query(f"SELECT name FROM pragma_table_info('{view}')")
        assert re.findall(r"`(\w+)`", line)[1:] == [name for (name,) in columns]
    for example in code_blocks("sql.md", "sql"):
        assert box.query(example), example
