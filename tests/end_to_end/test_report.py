"""The report, in a real browser, and the CSV that has the same numbers."""

import datetime
import json
import math

import pytest
from browser import Browser
from harness import ENDLESS, Json, Sandbox, eventually, table, waves

GRID = {"neurons": [4, 8], "learning_rate": [0.0001, 0.001, 0.01], "epochs": [1, 5]}
ENSEMBLE = {
    "layers": [0, 1],
    "window": [12, 24],
    "segment": 6,
    "linear": True,
    "scaling": "window",
    "loss": "quantile",
}

# Each figure's traces, by its title.
FIGURES = """Object.fromEntries([...document.querySelectorAll("#figures section")].map((each) => [
  each.firstChild.textContent,
  each.lastChild.data.map(({name, x, y, z, text}) => ({name, x, y, z, text})),
]))"""


def show(box: Sandbox, browser: Browser, *flags: str) -> Json:
    box.trawl("report", "-o", "page.html", *flags)
    browser.open(box.folder / "page.html")
    return browser.evaluate(FIGURES)


def numbers(rows: list[dict[str, str]], column: str) -> list[float]:
    return [float(row[column]) for row in rows]


def captions(browser: Browser) -> dict[str, str]:
    return dict(zip(browser.texts("#figures h2"), browser.texts("#figures .aside"), strict=True))


def drawn_forecast(figures: Json) -> list[list[float]]:
    """The coming forecast, and then its band's lower and upper edges if it has one."""
    _, forecast, *band = figures["The coming forecast"]
    return [forecast["y"], *(edge["y"][1:] for edge in band)]


def printed_forecast(box: Sandbox, *flags: str, group: str | None = None) -> list[list[float]]:
    rows = table(box.trawl("predict", "--level", "80", *flags)[0])
    rows = [row for row in rows if row.get("group") == group]
    return [numbers(rows, column) for column in ["level", "level-lo-80", "level-hi-80"]]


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
    assert f"test part: MASE {trial['metrics']['test_mase']:#.4g} against" in verdict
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
    actual, forecast, repeated = figures["Forecast against actual"]
    assert repeated["name"] == baseline["name"]
    assert f"baseline of {baseline['name']} on" in verdict
    season = results["sweep"]["baseline"].get("season") or 1
    assert repeated["y"][-3:] == [waves(400)[397 - season + step % season] for step in range(3)]
    assert forecast["x"][-3:] == ["2024-02-02", "2024-02-03", "2024-02-04"]
    assert actual["y"][-3:] == waves(400)[-3:]
    assert forecast["y"][-3:] == numbers(newest, "forecast")

    history, coming, *_ = figures["The coming forecast"]
    assert history["y"] == waves(400)[-len(history["y"]) :]
    assert coming["x"] == ["2024-02-05", "2024-02-06", "2024-02-07"]
    assert drawn_forecast(figures) == printed_forecast(box, *chosen)

    def best(neurons: int, rate: float) -> float:
        cell = {"neurons": neurons, "learning_rate": rate}.items()
        return min(
            t["metrics"]["val_loss"] for t in results["trials"] if cell <= t["parameters"].items()
        )

    heat = figures["neurons against learning_rate"][0]["z"]
    assert heat == [[best(neurons, rate) for neurons in [4, 8]] for rate in [0.0001, 0.001, 0.01]]
    assert figures["val_loss by neurons"][1]["y"] == [results["trials"][0]["metrics"]["val_loss"]]


def test_an_ensemble_of_several_series_shows_one_with_the_terminals_verdict(
    box: Sandbox, browser: Browser
) -> None:
    shops = {"a": waves(200), "<b>": [50 * level for level in waves(210)], "shut": [3.0] * 200}
    lines = [f"{shop},{level}\n" for shop, levels in shops.items() for level in levels]
    (box.folder / "series.csv").write_text("shop,level\n" + "".join(lines))
    spec = box.spec(ENSEMBLE, {"group": "shop"}, ensemble=3, metric="val_mase")
    terminal = box.trawl("run", spec)[0].splitlines()
    figures = show(box, browser)

    verdict, *details = terminal[-3:]
    assert browser.texts("#verdict")[0].endswith(verdict.removeprefix("It"))
    assert browser.texts("#details") == [" ".join(details)]
    assert "of 2 series" in details[0]
    assert drawn_forecast(figures) == printed_forecast(box, group="<b>")
    assert figures["The coming forecast"][1]["x"] == [211, 212, 213]
    assert figures["Forecast against actual"][0]["y"][-3:] == shops["<b>"][-3:]
    assert "trained on all rows" in captions(browser)["The coming forecast"]
    for title in ["The coming forecast", "Forecast against actual"]:
        assert captions(browser)[title].startswith("The series is '<b>', one of 3.")


def test_values_keep_their_digits_at_a_large_level(box: Sandbox, browser: Browser) -> None:
    values = [2.5e9 + level for level in waves(400)]
    box.write_series(values)
    box.trawl("run", box.spec())
    figures = show(box, browser)
    assert drawn_forecast(figures) == printed_forecast(box)
    for title in ["The coming forecast", "Forecast against actual"]:
        actual, forecast, *_ = figures[title]
        assert float(actual["text"][-1]) == values[-1]
        assert len(set(forecast["text"][-3:])) == 3
    ticks = browser.texts("#figures section:first-child .ytick text")
    assert len(set(ticks)) == len(ticks) > 2


def test_a_report_does_not_wait_for_a_worker_to_train_the_final_forecast(
    box: Sandbox, browser: Browser
) -> None:
    box.start_coordinator()
    worker = box.start_worker()
    box.finish(box.submit(box.spec(ENSEMBLE, ensemble=3, metric="val_mase")))
    worker.stop()
    eventually(lambda: not box.json("workers")["workers"])
    assert len(drawn_forecast(show(box, browser))) == 3
    assert "no worker is connected" in captions(browser)["The coming forecast"]

    worker = box.start_worker()
    assert drawn_forecast(show(box, browser)) == printed_forecast(box)
    worker.stop()
    assert drawn_forecast(show(box, browser)) == printed_forecast(box)


def test_a_refit_gives_the_coming_forecast_and_leaves_the_rest_on_the_sweep(
    box: Sandbox, browser: Browser
) -> None:
    sweep = box.json("run", box.spec())["sweep"]["id"]
    before, verdict = show(box, browser), browser.texts("#verdict")
    box.write_series(waves(450))
    refit = box.trawl("refit", sweep, "series.csv")[0].strip()
    after = show(box, browser)
    assert browser.texts("#verdict") == verdict
    assert after["Forecast against actual"] == before["Forecast against actual"]
    assert after["The coming forecast"][1]["x"] == [451, 452, 453]
    assert drawn_forecast(after) == printed_forecast(box)
    assert show(box, browser, sweep) == before

    own = show(box, browser, refit)
    assert list(own) == ["The coming forecast", "Training and validation"]
    assert drawn_forecast(own) == drawn_forecast(after)
    box.trawl("delete", sweep)
    assert drawn_forecast(show(box, browser, refit)) == drawn_forecast(after)[:1]
    assert "has been deleted" in captions(browser)["The coming forecast"]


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
    assert {"The coming forecast", "Forecast against actual"} <= show(box, browser).keys()
    assert browser.texts("#verdict")[0].startswith("The best trial so far")
    diverged = next(t for t in box.json("results")["trials"] if t["state"] == "diverged")
    show(box, browser, sweep, "--trial", diverged["id"])
    assert "is diverged" in browser.texts("#verdict")[0]


def test_a_random_searchs_values_are_put_in_bands(box: Sandbox, browser: Browser) -> None:
    rates = {"min": 1e-4, "max": 1e-2, "distribution": "log_uniform_values"}
    box.trawl(
        "run",
        box.spec({"learning_rate": rates, "cell": ["gru", "rnn"]}, method="random", run_cap=36),
    )
    heat = show(box, browser)["learning_rate against cell"][0]["z"]
    assert (len(heat), len(heat[0])) == (2, 12)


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
