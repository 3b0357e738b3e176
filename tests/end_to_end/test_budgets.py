"""Sweeps with a time limit and a final forecast.

Each limit is either too short or too long to matter, so no test depends on the machine's speed.
"""

import re
from typing import Any

import pytest
from forecast_data import MODERN, by_group, weekly, write_shops
from harness import ENDLESS, Sandbox

SHOPS = ["shops.csv", "--target", "sales", "--group", "shop", "--horizon", "7"]
NO_TIME = "0.000001s"
RATES = {"learning_rate": {"min": 0.001, "max": 0.004}, "patience": 2}
SEARCH: dict[str, Any] = {"method": "random", "run_cap": 4, "ensemble": 4, "metric": "val_mase"}


def write_two_shops(box: Sandbox, days: int = 140) -> Any:
    return write_shops(box, {"a": weekly(10, days), "b": weekly(500, days, seed=1)})


def sweep_names(box: Sandbox) -> list[str]:
    return [name for (name,) in box.query("SELECT name FROM specs")]


def test_an_ample_budget_ends_at_the_run_cap_and_beats_the_baseline(box: Sandbox) -> None:
    write_two_shops(box, days=280)
    output, said = box.trawl("run", *SHOPS, "--budget", "1d", "--seed", "3")
    assert re.search(r"max_duration: 5\d{4}\S*s", said)
    assert "method: random" in said and "seed: 3" in said
    assert "max_duration" not in output
    assert "It is better than the baseline of repeating the last season (7 rows)" in output
    assert "Training" not in box.trawl("predict", "--level", "80")[1]


def test_a_budget_that_is_too_short_still_gives_a_forecast(box: Sandbox) -> None:
    write_two_shops(box)
    box.trawl("run", *SHOPS, "--budget", NO_TIME)
    output, said = box.trawl("predict", "--level", "80")
    assert "Training" not in said
    assert by_group(output)["b"] == pytest.approx(weekly(500, 7, noise=0), rel=0.2)


def test_a_budget_and_a_seed_go_with_a_data_file(box: Sandbox) -> None:
    write_two_shops(box)
    for bad in ("soon", "0s", "1e308d"):
        assert "--budget must be a time" in box.trawl("run", *SHOPS, "--budget", bad, status=2)[1]
    assert "max_duration" in box.trawl("run", box.spec(), "--budget", "5s", status=2)[1]
    assert "a spec has 'seed'" in box.trawl("run", box.spec(), "--seed", "1", status=2)[1]


@pytest.mark.parametrize(("given", "read"), [("08", 8), ("010", 10), ("-007", -7)])
def test_a_number_with_leading_zeros_is_decimal(box: Sandbox, given: str, read: int) -> None:
    write_two_shops(box)
    # With no coordinator, `submit` fails once it has printed the spec.
    said = box.trawl("submit", *SHOPS, f"--seed={given}", "--season", "014", status=1)[1]
    assert f"seed: {read}\n" in said and "season: 14\n" in said


def test_every_command_uses_the_one_final_forecast_of_a_timed_search(box: Sandbox) -> None:
    parameters = MODERN | RATES | {"epochs": [1, ENDLESS]}
    spec = box.spec(parameters, write_two_shops(box), max_duration=NO_TIME, **SEARCH)
    box.start_coordinator()
    box.start_worker()
    box.finish(box.submit(spec))
    forecast, said = box.trawl("predict", "--level", "80")
    assert "for the final forecast" in said
    box.trawl("export", "--format", "onnx", "-o", "model.onnx")
    box.trawl("report", "-o", "report.html")
    box.trawl("extend", "test", spec)
    assert box.trawl("predict", "--level", "80")[0] == forecast
    assert len(sweep_names(box)) == 2


def test_a_time_limit_does_not_replace_a_final_forecast_that_is_stored_in_full(
    box: Sandbox,
) -> None:
    data = write_two_shops(box)
    box.trawl("run", box.spec(MODERN | RATES, data, **SEARCH))
    forecast = box.trawl("predict", "--level", "80")[0]
    box.trawl("extend", "test", box.spec(MODERN | RATES, data, max_duration=NO_TIME, **SEARCH))
    assert box.trawl("predict", "--level", "80")[0] == forecast
    assert len(sweep_names(box)) == 2
