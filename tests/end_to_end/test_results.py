"""What a sweep finds, and that it finds the same however it is run."""

import itertools
import json

import pytest
from harness import Sandbox, metrics_by_point, waves

GRID = {"neurons": [4, 7], "learning_rate": [0.003, 0.01], "epochs": [1, 3]}


def test_a_grid_gives_one_result_for_each_point_best_first(box: Sandbox) -> None:
    results = box.json("run", box.spec(GRID))
    points = [tuple(trial["parameters"][name] for name in GRID) for trial in results["trials"]]
    assert sorted(points) == list(itertools.product([4, 7], [0.003, 0.01], [1, 3]))
    losses = [trial["metrics"]["val_loss"] for trial in results["trials"]]
    assert losses == sorted(losses)
    assert results["sweep"]["state"] == "completed"
    assert (results["sweep"]["runs"], results["sweep"]["epochs_trained"]) == (4, 12)


def test_a_fleet_gives_the_same_bits_as_one_machine(box: Sandbox) -> None:
    spec = box.spec(GRID | {"layers": 2, "dropout": 0.2})
    local = box.run_alone(spec)
    box.start_coordinator()
    box.start_worker("--name", "ann")
    box.start_worker("--name", "bob")
    fleet = box.finish(box.submit(spec))
    assert metrics_by_point(fleet) == metrics_by_point(local)
    assert {trial["worker"] for trial in fleet["trials"]} <= {"ann", "bob"}


def test_a_trial_read_off_a_shared_run_equals_that_trial_alone(box: Sandbox) -> None:
    shared = metrics_by_point(box.run_alone(box.spec({"dropout": 0.2, "epochs": [1, 3, 5]})))
    alone = metrics_by_point(box.run_alone(box.spec({"dropout": 0.2, "epochs": 3})))
    assert alone.items() < shared.items()


def test_a_run_gives_the_same_bits_on_one_core_and_on_two(box: Sandbox) -> None:
    spec = box.spec({"neurons": 96, "layers": 2, "window": 40, "batch_size": 64, "dropout": 0.2})
    one, two = (metrics_by_point(box.run_alone(spec, "--cores", cores)) for cores in "12")
    assert one == two


def test_a_random_search_depends_on_its_seed_alone(box: Sandbox) -> None:
    rates = {"distribution": "log_uniform_values", "min": 0.0001, "max": 0.01}
    first, again, other = (
        metrics_by_point(
            box.run_alone(box.spec({"learning_rate": rates}, method="random", run_cap=4, seed=seed))
        )
        for seed in (1, 1, 2)
    )
    assert len(first) == 4
    assert first == again
    assert first.keys().isdisjoint(other)


def test_both_engines_reach_the_same_metrics(box: Sandbox) -> None:
    parameters = {"cell": ["lstm", "gru", "rnn"], "layers": 2, "dropout": 0.2}
    found = {}
    for engine in ("native", "libtorch"):
        results = box.run_alone(box.spec(parameters, engine=engine))
        assert {trial["engine"] for trial in results["trials"]} == {engine}
        found[engine] = metrics_by_point(results)
    for point, metrics in found["libtorch"].items():
        assert found["native"][point] == pytest.approx(metrics, rel=1e-3)


def test_a_model_that_can_learn_beats_the_baseline(box: Sandbox) -> None:
    results = box.json("run", box.spec({"learning_rate": 0.01, "epochs": 30}))
    for name in ("val_loss", "test_loss"):
        assert results["trials"][0]["metrics"][name] < results["sweep"]["baseline"][name] / 4
    assert "It is better than the baseline" in box.trawl("results")[0]


def test_the_table_says_when_nothing_beat_the_baseline(box: Sandbox) -> None:
    box.write_series(row + wave / 100 for row, wave in enumerate(waves(400)))
    table, _ = box.trawl("run", box.spec({"anchor": "none", "epochs": 1}))
    assert "It is worse than the baseline of repeating the last value" in table


def test_a_diverged_run_never_ranks_and_the_sweep_goes_on(box: Sandbox) -> None:
    spec = box.spec({"optimizer": "sgd", "learning_rate": [1e20, 0.01], "epochs": [1, 2]})
    trials = box.json("run", spec)["trials"]
    assert [trial["state"] for trial in trials] == ["completed"] * 2 + ["diverged"] * 2
    assert not trials[-1].get("metrics")
    assert "epoch 1; lower learning_rate" in trials[-1]["error"]


def test_the_database_holds_every_epoch_and_the_best_weights(box: Sandbox) -> None:
    box.trawl("run", box.spec({"neurons": [4, 5, 6], "epochs": [2, 5]}, keep=2))
    epochs = box.query("SELECT epoch, metrics FROM epochs ORDER BY run, epoch")
    assert [epoch for epoch, _ in epochs] == [1, 2, 3, 4, 5] * 3
    for epoch, text in epochs:
        assert {"train_loss", "val_loss"} <= json.loads(text).keys()
        assert ("test_loss" in json.loads(text)) == (epoch in (2, 5))
    best = box.query("SELECT min(score) AS best FROM trials GROUP BY run ORDER BY best LIMIT 2")
    assert box.query("SELECT score FROM trials WHERE weights NOT NULL ORDER BY score") == best
    assert box.query("PRAGMA journal_mode") == [("wal",)]
