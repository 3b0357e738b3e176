"""What Trawl says of a forecast's quality is true: verdicts, errors, intervals and back-tests."""

import itertools
import random
import re

import pytest
from forecast_data import MODERN, by_group, mean, weekly, write_shops
from harness import Sandbox, table


def naive_error(values: list[float]) -> float:
    return mean(abs(now - before) for now, before in zip(values[7:], values, strict=False))


def test_random_walks_are_seldom_called_better(box: Sandbox) -> None:
    outcomes = []
    for seed in range(30):
        draws = random.Random(seed)
        box.write_series(itertools.accumulate(draws.gauss(0, 1) for _ in range(300)))
        horizon = str([1, 5, 12][seed % 3])
        results = box.json("run", "series.csv", "--target", "level", "--horizon", horizon)
        outcomes.append(results["sweep"]["verdict"]["outcome"])
    assert set(outcomes) <= {"better", "no_better", "worse"}
    assert outcomes.count("better") <= 3
    assert f"is {outcomes[-1].replace('_', ' ')} than the baseline" in box.trawl("predict")[1]


def test_the_simple_forecast_that_denies_a_win_is_named(box: Sandbox) -> None:
    # The weekly swing is in the training and test rows, and not in the validation rows.
    draws = random.Random(0)
    walk = list(itertools.accumulate(draws.gauss(0, 1) for _ in range(60)))
    swing = weekly(100, 400, noise=0.001)
    box.write_series([*swing[:280], *(100 + value for value in walk), *swing[340:]])
    spec = box.spec({"neurons": 16, "learning_rate": 0.01, "epochs": 10}, {"season": 7})
    sweep = box.json("run", spec)["sweep"]
    assert (sweep["baseline"]["name"], sweep["verdict"]["outcome"]) == ("last", "no_better")
    text = box.trawl("results")[0]
    assert "It is no better than repeating the last season (7 rows) on the test part" in text
    assert "could be chance" not in text


def test_classes_that_are_noise_are_not_called_better(box: Sandbox) -> None:
    outcomes = []
    for seed in range(10):
        draws = random.Random(seed)
        rows = [
            f"{example},{draws.random()},{kind}\n"
            for example, kind in enumerate(draws.choices("ab", k=100))
            for _ in range(5)
        ]
        (box.folder / "noise.csv").write_text("id,x,kind\n" + "".join(rows))
        data = {"path": "noise.csv", "target": "kind", "group": "id"}
        spec = box.task_spec("classify", data, {"neurons": 4, "learning_rate": 0.05})
        outcomes.append(box.json("run", spec)["sweep"]["verdict"]["outcome"])
    assert outcomes.count("no_better") >= 9


def test_every_view_gives_the_scores_that_the_backtest_adds_up_to(box: Sandbox) -> None:
    shops = {"a": weekly(10, 600), "b": weekly(500, 600, seed=1), "c": weekly(70, 600, seed=2)}
    results = box.json("run", box.spec(MODERN | {"layers": [0, 1]}, write_shops(box, shops)))
    backtest = box.trawl("predict", "--part", "test")[0]
    actual, forecast = by_group(backtest, "actual"), by_group(backtest, "forecast")
    errors = {
        name: [abs(a - f) for a, f in zip(actual[name], forecast[name], strict=True)]
        for name in shops
    }
    mase = {name: mean(errors[name]) / naive_error(shops[name][:420]) for name in shops}
    seasonal = {
        name: mean(
            abs(values[origin + step] - values[origin + step - 7])
            for origin in range(510, 594)
            for step in range(7)
        )
        / naive_error(values[:420])
        for name, values in shops.items()
    }

    sweep, metrics = results["sweep"], results["trials"][0]["metrics"]
    assert [baseline["name"] for baseline in sweep["baselines"]] == ["last", "seasonal", "mean"]
    assert sweep["baseline"] == sweep["baselines"][1]
    verdict = sweep["verdict"]
    assert (verdict["outcome"], verdict["metric"]) == ("better", "test_mase")
    assert verdict["model"] == metrics["test_mase"] == pytest.approx(mean(mase.values()), 1e-5)
    assert verdict["baseline"] == pytest.approx(mean(seasonal.values()), 1e-5)
    wape = sum(map(sum, errors.values())) / sum(map(sum, actual.values()))
    assert metrics["test_wape"] == pytest.approx(wape, 1e-5)

    each = box.trawl("results", "--by-group")[0]
    for column, expected in [("mase", mase), ("baseline_mase", seasonal)]:
        assert {k: v[0] for k, v in by_group(each, column).items()} == pytest.approx(expected, 1e-5)

    text = box.trawl("results")[0]
    percentage = f"{1 - verdict['model'] / verdict['baseline']:.1%}"
    assert re.findall(r"[\d.]+%", text) == [percentage]
    assert f"in {sum(mase[name] < seasonal[name] for name in shops)} of 3 series" in text
    assert "on the linear model" in text
    assert f"({percentage} lower)" in box.trawl("report", "-o", "report.html")[1]


@pytest.mark.parametrize("loss", ["mse", "quantile"])
def test_intervals_cover_their_share_of_the_future(box: Sandbox, loss: str) -> None:
    whole = {f"s{n}": weekly(10.0 * 2 ** (n % 9), 147, n, 0.02 + n % 3 / 30) for n in range(120)}
    data = write_shops(box, {name: values[:-7] for name, values in whole.items()})
    box.trawl("run", box.spec(MODERN | {"loss": loss}, data, ensemble=1))
    output = box.trawl("predict", "--level", "50", "--level", "90")[0]
    assert output.startswith("group,time,sales,sales-lo-50,sales-hi-50,sales-lo-90,sales-hi-90\n")
    for level in [50, 90]:
        low, high = by_group(output, f"sales-lo-{level}"), by_group(output, f"sales-hi-{level}")
        covered = [
            low[name][step] <= actual <= high[name][step]
            for name, values in whole.items()
            for step, actual in enumerate(values[-7:])
        ]
        assert 100 * mean(covered) == pytest.approx(level, abs=5)
    assert "percentage" in box.trawl("predict", "--level", "0.8", status=2)[1]


def test_a_backtest_retrains_without_the_period_that_it_scores(box: Sandbox) -> None:
    shops = {"a": weekly(10, 200), "b": weekly(500, 200, seed=1)}
    box.trawl("run", box.spec(MODERN, write_shops(box, shops)))
    folds = table(box.trawl("backtest", "--folds", "2")[0])
    assert [(fold["start"], fold["end"]) for fold in folds] == [
        ("2022-07-08", "2022-07-14"),
        ("2022-07-15", "2022-07-21"),
    ]
    assert [fold["series"] for fold in folds] == ["2", "2"]
    assert "room for 23 folds" in box.trawl("backtest", "--folds", "24", status=2)[1]

    write_shops(box, {name: values[:-14] for name, values in shops.items()})
    box.trawl("refit", "test", "shops.csv")
    forecast = by_group(box.trawl("predict")[0])
    errors = [
        abs(forecast[name][step] - actual)
        for name, values in shops.items()
        for step, actual in enumerate(values[-14:-7])
    ]
    assert float(folds[0]["mae"]) == pytest.approx(mean(errors), 1e-5)
