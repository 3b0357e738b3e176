"""The report, in a real browser, and the CSV that has the same numbers."""

import datetime
import json
import math

import pytest
from browser import Browser
from harness import ENDLESS, Json, Sandbox, eventually, table, waves

GRID = {"neurons": [4, 8], "learning_rate": [0.0001, 0.001, 0.01], "epochs": [1, 5]}

# Each figure's traces, by its title.
FIGURES = """Object.fromEntries([...document.querySelectorAll("#figures section")].map((each) => [
  each.firstChild.textContent,
  each.lastChild.data.map(({x, y, z}) => ({x, y, z})),
]))"""


def show(box: Sandbox, browser: Browser, *flags: str) -> Json:
    box.trawl("report", "-o", "page.html", *flags)
    browser.open(box.folder / "page.html")
    return browser.evaluate(FIGURES)


def numbers(rows: list[dict[str, str]], column: str) -> list[float]:
    return [float(row[column]) for row in rows]


def write_days(box: Sandbox, target: str = "level") -> None:
    start = datetime.date(2023, 1, 1)
    rows = [f"{start + datetime.timedelta(day)},{value}\n" for day, value in enumerate(waves(400))]
    (box.folder / "series.csv").write_text(f"date,{target}\n" + "".join(rows))


@pytest.mark.parametrize("rank", [0, 11])
def test_the_figures_show_the_numbers_that_the_commands_print(
    box: Sandbox, browser: Browser, rank: int
) -> None:
    write_days(box)
    results = box.json("run", box.spec(GRID))
    trial = results["trials"][rank]
    chosen = ["--trial", trial["id"]]
    figures = show(box, browser, *(chosen if rank else []))
    (verdict,) = browser.texts("#verdict")
    assert verdict.startswith(f"Trial {trial['id']}," if rank else "The winner, with neurons")
    assert f"test part: RMSE {trial['metrics']['test_rmse']:#.4g} against" in verdict
    assert "The best epochs, 5, is at the top" in "".join(browser.texts("#hints li"))

    history = table(box.trawl("results", "--history", *chosen)[0])
    training, validation, _ = figures["Training and validation"]
    assert training["y"] == numbers(history, "train_loss")
    assert validation["y"] == numbers(history, "val_loss")
    assert validation["y"][trial["parameters"]["epochs"] - 1] == trial["metrics"]["val_loss"]

    steps = table(box.trawl("results", "--by-step", *chosen)[0])
    baseline, model = figures["Error by step"]
    assert (baseline["y"], model["y"]) == (numbers(steps, "baseline_rmse"), numbers(steps, "rmse"))
    for errors, metrics in [(model, trial["metrics"]), (baseline, results["sweep"]["baseline"])]:
        assert math.hypot(*errors["y"]) / math.sqrt(3) == pytest.approx(metrics["test_rmse"], 1e-4)

    newest = table(box.trawl("predict", "--part", "test", *chosen)[0])[-3:]
    actual, forecast = figures["Forecast against actual"]
    assert forecast["x"][-3:] == ["2024-02-02", "2024-02-03", "2024-02-04"]
    assert actual["y"][-3:] == waves(400)[-3:]
    assert forecast["y"][-3:] == pytest.approx(numbers(newest, "forecast"))

    def best(neurons: int, rate: float) -> float:
        cell = {"neurons": neurons, "learning_rate": rate}.items()
        return min(
            t["metrics"]["val_loss"] for t in results["trials"] if cell <= t["parameters"].items()
        )

    heat = figures["neurons against learning_rate"][0]["z"]
    assert heat == [[best(neurons, rate) for neurons in [4, 8]] for rate in [0.0001, 0.001, 0.01]]
    assert figures["val_loss by neurons"][1]["y"] == [results["trials"][0]["metrics"]["val_loss"]]


def test_the_table_sorts_by_number_and_grows_on_request(box: Sandbox, browser: Browser) -> None:
    box.trawl("run", box.spec({"neurons": [4, 16], "epochs": {"min": 1, "max": 30, "step": 1}}))
    show(box, browser)
    assert browser.texts("#rows td:first-child") == [str(rank) for rank in range(1, 51)]
    browser.evaluate("document.getElementById('more').click()")
    for expected in [["4"] * 30 + ["16"] * 30, ["16"] * 30 + ["4"] * 30]:
        browser.evaluate("document.querySelectorAll('th button')[1].click()")
        assert browser.texts("#rows td:nth-child(2)") == expected


def test_users_text_stays_text(box: Sandbox, browser: Browser) -> None:
    name = "</script><script>window.ran=1</script><!-- /* page.js */"
    target = "=1+<a href='//example.com'>b</a>&amp;"
    write_days(box, target)
    box.trawl("run", box.spec(data={"target": target}, name=name))
    show(box, browser)
    assert browser.texts("h1") == [name]
    assert target in browser.texts(".ytitle")
    assert browser.evaluate("[window.ran, document.querySelector('.ytitle a')]") == [None, None]
    assert box.trawl("predict")[0].startswith(f'time,"\'{target}"\n')


def test_a_sweep_has_a_report_at_every_stage(box: Sandbox, browser: Browser) -> None:
    box.start_coordinator()
    sweep = box.submit(
        box.spec({"optimizer": "sgd", "learning_rate": [0.01, 1e20], "epochs": [2, ENDLESS]})
    )
    assert show(box, browser) == {}
    assert browser.texts("#verdict") == ["No trial has completed yet."]

    worker = box.start_worker(cores=2)
    eventually(lambda: box.query("SELECT 1 FROM sweep_summary WHERE completed AND diverged"))
    worker.stop()
    assert "Forecast against actual" in show(box, browser)
    assert browser.texts("#verdict")[0].startswith("The best trial so far")
    diverged = next(t for t in box.json("results")["trials"] if t["state"] == "diverged")
    show(box, browser, sweep, "--trial", diverged["id"])
    assert "is diverged" in browser.texts("#verdict")[0]


def test_a_random_search_and_a_refit_have_reports(box: Sandbox, browser: Browser) -> None:
    rates = {"min": 1e-4, "max": 1e-2, "distribution": "log_uniform_values"}
    box.trawl(
        "run",
        box.spec({"learning_rate": rates, "cell": ["gru", "rnn"]}, method="random", run_cap=36),
    )
    heat = show(box, browser)["learning_rate against cell"][0]["z"]
    assert (len(heat), len(heat[0])) == (2, 12)
    box.trawl("refit")
    assert list(show(box, browser)) == ["Training and validation"]


def test_a_programs_sweep_has_a_report(box: Sandbox, browser: Browser) -> None:
    script = "echo top@1=0.1; echo top@1=$2"
    parameters = {"<b>a</b>": [0.25, 0.5], "kind": ["<i>x</i>", "y"]}
    spec = {"command": ["sh", "-c", script, "sh", "${args_no_equals}"], "parameters": parameters}
    spec |= {"metric": {"name": "top@1", "goal": "maximize"}}
    (box.folder / "sweep.yaml").write_text(json.dumps(spec))
    box.trawl("run", "sweep.yaml")
    figures = show(box, browser)
    assert browser.texts("#verdict")[0].endswith("has top@1 0.5000.")
    assert figures["Training and validation"][0]["y"] == [0.1, 0.5]
    assert figures["<b>a</b> against kind"][0]["z"] == [[0.25, 0.5], [0.25, 0.5]]
    assert {"<b>a</b>", "<i>x</i>"} <= set(browser.texts(".xtitle, .xtick text"))
