"""Hyperband, best epochs, repeats, bayes, conditions, start points, importance and `extend`."""

import math
import signal
import statistics

import pytest
from harness import ENDLESS, Json, Sandbox, eventually, metrics_by_point, table

RATES = [1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 3e-2]


def test_hyperband_stops_losers_and_changes_no_result(box: Sandbox) -> None:
    grid = {"learning_rate": RATES, "neurons": [4, 8], "epochs": [1, 1500]}
    stopping = {"type": "hyperband", "min_iter": 1}
    results = box.json("run", box.spec(grid, early_terminate=stopping))
    assert results["sweep"]["state"] == "completed"
    assert {t["state"] for t in results["trials"] if t["parameters"]["epochs"] == 1} == {
        "completed"
    }
    assert results["sweep"]["trial_counts"]["pruned"] >= 4
    best = results["trials"][0]
    assert best["parameters"]["learning_rate"] >= 1e-3
    assert box.run_alone(box.spec(best["parameters"]))["trials"][0]["metrics"] == best["metrics"]


def test_patience_gives_the_best_epochs_score_and_weights(box: Sandbox) -> None:
    results = box.json(
        "run", box.spec({"learning_rate": 0.05, "patience": 3, "epochs": [2, 500, ENDLESS]})
    )
    losses = [float(row["val_loss"]) for row in table(box.trawl("results", "--history")[0])]
    best_epoch = losses.index(min(losses)) + 1
    assert len(losses) == best_epoch + 3 < 500
    by_epochs = {t["parameters"]["epochs"]: t["metrics"] for t in results["trials"]}
    assert by_epochs[2]["val_loss"] == min(losses[:2])
    plain = box.run_alone(box.spec({"learning_rate": 0.05, "epochs": best_epoch}))["trials"][0]
    assert by_epochs[500] == by_epochs[ENDLESS] == plain["metrics"] | {"best_epoch": best_epoch}

    rows = table(box.trawl("predict", "--part", "test")[0])
    errors = [float(row["forecast"]) - float(row["actual"]) for row in rows]
    assert math.hypot(*errors) / math.sqrt(len(rows)) == pytest.approx(
        by_epochs[500]["test_rmse"], 1e-3
    )
    refit = box.trawl("refit")[0].strip()
    assert box.json("results", refit)["trials"][0]["parameters"]["epochs"] == best_epoch


def test_repeats_give_one_row_with_the_mean_and_the_spread(box: Sandbox) -> None:
    results = box.json("run", box.spec({"neurons": [4, 8]}, repeats=3))
    assert (results["sweep"]["runs"], len(results["trials"])) == (6, 2)
    history = table(box.trawl("results", "--history")[0])
    for trial in results["trials"]:
        losses = [
            float(row["val_loss"])
            for row in history
            if row["epoch"] == "2" and 0 <= int(row["run"]) - trial["run"] < 3
        ]
        assert len(set(losses)) == 3
        assert trial["metrics"]["val_loss"] == pytest.approx(statistics.mean(losses))
        assert trial["spread"]["val_loss"] == pytest.approx(statistics.stdev(losses))
    assert "±" in box.trawl("results")[0]
    assert float(table(box.trawl("results", "--format=csv")[0])[0]["val_loss_spread"]) > 0
    assert len(table(box.trawl("predict")[0])) == 3


def test_bayes_with_no_cap_goes_on_until_its_target(box: Sandbox) -> None:
    rates = {"min": 1e-6, "max": 0.1, "distribution": "log_uniform_values"}
    widths = {"min": 4, "max": 16, "q": 4, "distribution": "q_uniform"}
    metric = {"name": "val_loss", "target": 0.2}
    spec = box.spec({"learning_rate": rates, "neurons": widths}, method="bayes", metric=metric)
    assert "until it is stopped" in box.json("plan", spec)["warnings"][0]
    results = box.json("run", spec)
    assert "reached the target" in results["sweep"]["stop_reason"]
    assert results["trials"][0]["metrics"]["val_loss"] <= 0.2
    assert {t["parameters"]["neurons"] for t in results["trials"]} <= {4, 8, 12, 16}


def test_max_duration_ends_a_sweep_with_what_it_has(box: Sandbox) -> None:
    output, _ = box.trawl("run", box.spec({"epochs": [1, ENDLESS]}, max_duration="3s"))
    assert "reached its max_duration" in output
    assert [t["state"] for t in box.json("results")["trials"]] == ["completed", "cancelled"]


@pytest.mark.parametrize(
    ("parameters", "keys"),
    [({}, {}), ({"neurons": 96}, {}), ({"patience": 2, "learning_rate": 0.1}, {"repeats": 2})],
    ids=["plain", "uploaded checkpoints", "patience and repeats"],
)
def test_an_extended_sweep_equals_the_wider_one_run_afresh(
    box: Sandbox, parameters: Json, keys: Json
) -> None:
    narrow = parameters | {"cell": "gru", "epochs": [3, 6]}
    box.trawl("run", box.spec(narrow, **keys))
    longer = narrow | {"cell": ["lstm", "gru"], "dropout": [0, 0.1], "epochs": [3, 6, 20]}
    extended = box.json("extend", "test", box.spec(longer, **keys))
    assert metrics_by_point(extended) == metrics_by_point(box.run_alone("sweep.yaml"))
    assert "resumes in epoch" in (box.folder / ".trawl/logs/worker.log").read_text()

    between = longer | {"epochs": [2, 3, 6, 20, 25]}
    extended = box.json("extend", "test", box.spec(between, **keys))
    afresh = box.run_alone("sweep.yaml")
    assert metrics_by_point(extended) == metrics_by_point(afresh)
    for key in ["runs", "epochs_trained", "epochs_planned"]:
        assert extended["sweep"][key] == afresh["sweep"][key]


def test_other_data_cannot_extend_a_sweep(box: Sandbox) -> None:
    box.trawl("run", box.spec())
    assert "new sweep" in box.trawl("extend", "test", box.spec(data={"horizon": 4}), status=2)[1]


def test_csv_has_the_best_epochs_even_if_the_winner_has_no_patience(box: Sandbox) -> None:
    spec = box.spec({"patience": [0, 3], "epochs": 1})
    rows = table(box.trawl("run", spec, "--format=csv")[0])
    assert [(row["patience"], row["best_epoch"]) for row in rows] == [("0", ""), ("3", "1")]


def test_summary_best_gives_the_best_epoch_without_ending_the_run(box: Sandbox) -> None:
    metric = {"name": "val_loss", "summary": "best"}
    box.trawl("run", box.spec({"learning_rate": 0.05, "epochs": 30}, metric=metric))
    spec = box.spec({"learning_rate": 0.05, "epochs": [30, 60]}, metric=metric)
    results = box.json("extend", "test", spec)
    assert results["sweep"]["metric"]["summary"] == "best"
    assert metrics_by_point(results) == metrics_by_point(box.run_alone(spec))
    losses = [float(row["val_loss"]) for row in table(box.trawl("results", "--history")[0])]
    best_epoch = losses.index(min(losses)) + 1
    assert best_epoch < len(losses) == 60
    plain = box.run_alone(box.spec({"learning_rate": 0.05, "epochs": best_epoch}))["trials"][0]
    assert results["trials"][0]["metrics"] == plain["metrics"] | {"best_epoch": best_epoch}

    refit = box.json("results", box.trawl("refit")[0].strip())["trials"][0]
    assert refit["parameters"]["epochs"] == best_epoch
    assert "best_epoch" not in refit["metrics"]


def test_the_best_epoch_outlasts_a_killed_worker_and_coordinator(box: Sandbox) -> None:
    # The worst loss is the best here, so the best epoch comes early and cannot be found again.
    metric = {"name": "val_loss", "goal": "maximize", "summary": "best"}
    spec = box.spec({"neurons": 32, "window": 40, "epochs": 400}, metric=metric)
    undisturbed = box.run_alone(spec)
    best_epoch = undisturbed["trials"][0]["metrics"]["best_epoch"]
    assert best_epoch < 10

    coordinator = box.start_coordinator(lease_seconds=2)
    worker = box.start_worker("--checkpoint-seconds", "0.05")
    sweep = box.submit(spec)
    eventually(lambda: box.query(f"SELECT 1 FROM checkpoints WHERE epochs > {best_epoch}"))
    worker.stop(signal.SIGKILL)
    coordinator.stop(signal.SIGKILL)
    box.start_coordinator(lease_seconds=2)
    box.start_worker()
    assert metrics_by_point(box.finish(sweep)) == metrics_by_point(undisturbed)


def test_bayes_knows_that_its_points_had_the_default_of_a_new_parameter(box: Sandbox) -> None:
    narrow = {"neurons": [2, 3, 4, 5]}
    box.trawl("run", box.spec(narrow, method="bayes"))
    wider = narrow | {"l2": [0, 0.1]}
    extended = box.json("extend", "test", box.spec(wider, method="bayes"))
    assert metrics_by_point(extended) == metrics_by_point(box.run_alone(box.spec(wider)))


def test_a_program_gets_its_start_point_first_and_no_parameter_that_does_not_apply(
    box: Sandbox,
) -> None:
    (box.folder / "train.sh").write_text(f'echo "$@" >> {box.folder}/calls; echo loss=$#')
    (box.folder / "sweep.yaml").write_text("""
command: [sh, train.sh, "${args}"]
metric: loss
start_with: [{momentum: 0.9}]
parameters:
  optimizer: [adam, sgd]
  momentum: {values: [0.5, 0.9], when: {optimizer: sgd}}
  nesterov: {value: true, when: {momentum: 0.5}}
""")
    assert box.json("plan", "sweep.yaml")["trials"] == 3
    assert "with optimizer adam.\n" in box.trawl("run", "sweep.yaml", "--cores=1")[0]
    assert (box.folder / "calls").read_text().splitlines() == [
        "--momentum=0.9 --optimizer=sgd",
        "--optimizer=adam",
        "--momentum=0.5 --nesterov=True --optimizer=sgd",
    ]
    rows = table(box.trawl("results", "--format=csv")[0])
    assert [(row["momentum"], row["nesterov"]) for row in rows] == [
        ("", ""),
        ("0.9", ""),
        ("0.5", "true"),
    ]
    assert box.json("results")["trials"][0]["parameters"] == {"optimizer": "adam"}
    sql = "SELECT parameters ->> 'momentum' FROM trial_results ORDER BY run"
    assert box.query(sql) == [(0.9,), (None,), (0.5,)]


def test_a_linear_model_is_not_trained_for_each_width_and_can_be_extended(box: Sandbox) -> None:
    narrow = {"layers": [0, 1], "linear": True}
    before = metrics_by_point(box.json("run", box.spec(narrow)))
    spec = box.spec(narrow | {"neurons": [4, 8]})
    after = metrics_by_point(box.json("extend", "test", spec))
    assert len(after) == 3 and before.items() <= after.items()

    trials = box.json("run", spec)["trials"]
    (linear,) = [trial for trial in trials if trial["parameters"]["layers"] == 0]
    assert len(trials) == 3 and "neurons" not in linear["parameters"]
    box.trawl("export", linear["id"], "-o", "model.onnx")
    box.trawl("refit", linear["id"])


def test_importance_tells_the_rate_and_the_epochs_from_what_does_nothing(box: Sandbox) -> None:
    box.trawl("run", box.spec({"neurons": [4, 8]}))
    assert "at least 8 trials" in box.trawl("results", "--importance")[0]
    assert box.trawl("results", "--importance", "--format=csv")[0] == "parameter,importance\n"

    box.trawl("run", box.spec({"patience": [50, 60], "learning_rate": RATES, "epochs": [1, 2, 4]}))
    rows = table(box.trawl("results", "--importance", "--format=csv")[0])
    shares = [{**row, "importance": float(row["importance"])} for row in rows]
    assert box.json("results", "--importance")["importance"] == shares
    assert [row["parameter"] for row in rows] == ["learning_rate", "epochs", "patience"]
    assert float(rows[2]["importance"]) < 0.01
    assert "of the variation in val_loss" in box.trawl("results", "--importance")[0]
