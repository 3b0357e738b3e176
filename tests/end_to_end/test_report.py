"""The saved page, in a real browser, and the CSV that has the same numbers."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
from browser import DESKTOP, PHONE, Browser, Screen
from harness import ENDLESS, Json, Sandbox, eventually, table, waves
from page import (
    LAYOUT_FAULTS,
    column,
    last_readings,
    mark_of_selected,
    number,
    plot,
    program,
    reading,
    selected,
    show,
    ticks,
    write_days,
)

GRID = {"neurons": [4, 8], "learning_rate": [0.0001, 0.001, 0.01], "epochs": [1, 5]}
ENSEMBLE = {
    "layers": [0, 1],
    "window": [12, 24],
    "segment": 6,
    "linear": True,
    "scaling": "window",
    "loss": "quantile",
}
ACCURACY = {"name": "accuracy", "goal": "maximize"}
COMING = "The coming values"
BY_MOUSE_AND_TOUCH = pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["mouse", "touch"])


@dataclass
class Saved:
    """A sweep that several tests read, and its report."""

    box: Sandbox
    results: Json

    @property
    def page(self) -> Path:
        return self.box.folder / "page.html"


def save(box: Sandbox, spec: str) -> Iterator[Saved]:
    results = box.json("run", spec)
    box.trawl("report", "-o", "page.html")
    yield Saved(box, results)
    box.close()


@pytest.fixture(scope="module")
def grid(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Saved]:
    box = Sandbox(tmp_path_factory.mktemp("grid"))
    write_days(box)
    yield from save(box, box.spec(GRID, keep=2))


@pytest.fixture(scope="module")
def wild(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Saved]:
    """A program's loss is small, but for one cell each of 273, 3e39, NaN and a crash."""
    box = Sandbox(tmp_path_factory.mktemp("wild"))
    script = """
        echo "depth $1 and width $2"
        for epoch in 9 6 3; do
          case $1$2 in
            13) loss=273;; 23) loss=3e39;; 33) loss=nan;; 43) echo 'no room <b>' >&2; exit 3;;
            *) loss=0.$1$2$epoch;;
          esac
          echo "train_loss=${epoch}0$1 accuracy=0.$2$1 loss=$loss"
        done"""
    yield from save(box, program(box, script, {"a": [1, 2, 3, 4], "b": [1, 2, 3]}, metric="loss"))


def numbers(rows: list[dict[str, str]], name: str) -> list[float]:
    return [float(row[name]) for row in rows]


def rounded(values: list[float]) -> object:
    return pytest.approx(values, rel=1e-3)


def drawn_forecast(browser: Browser) -> list[list[float]]:
    """The coming forecast, and then its band's lower and upper edges if it has one."""
    steps = last_readings(browser, COMING, 3)
    edges = [step["80% interval"].split(" to ") for step in steps if "80% interval" in step]
    return [numbers(steps, "forecast"), *([*map(float, edge)] for edge in zip(*edges, strict=True))]


def printed_forecast(box: Sandbox, *flags: str, group: str | None = None) -> list[list[float]]:
    rows = table(box.trawl("predict", "--level", "80", *flags)[0])
    rows = [row for row in rows if row.get("group") == group]
    return [numbers(rows, name) for name in ["level", "level-lo-80", "level-hi-80"]]


@pytest.mark.parametrize("rank", [0, 11])
def test_the_figures_show_the_numbers_that_the_commands_print(
    grid: Saved, browser: Browser, rank: int
) -> None:
    box, trial = grid.box, grid.results["trials"][rank]
    chosen = ["--trial", trial["id"]]
    _, said = box.trawl("report", "-o", "chosen.html", *(chosen if rank else []))
    browser.open(box.folder / "chosen.html")
    assert selected(browser) == number(trial)
    assert browser.text("#verdict").startswith("The winner, with neurons")
    assert (f"Trial {trial['id']}," if rank else "The winner, with neurons") in said
    own = browser.text(".own-verdict" if rank else "#verdict")
    assert f"test part: MASE {trial['metrics']['test_mase']:#.4g} against" in own
    (hint,) = browser.texts("#hints li")
    assert hint.startswith("The best learning_rate, 0.01, is at the top")
    assert hint in said

    history = table(box.trawl("results", "--history", *chosen)[0])
    for metric in ["train_loss", "val_loss"]:
        drawn = last_readings(browser, f"{metric} by epoch", 5)
        assert numbers(drawn, metric) == rounded(numbers(history, metric))
    assert f"scored at epoch {trial['parameters']['epochs']} " in browser.text("#curves .caption")

    steps = table(box.trawl("results", "--by-step", *chosen)[0])
    drawn = last_readings(browser, "Error by step", 3)
    *_, baseline = drawn[0]
    assert f"baseline of {baseline} on" in own
    assert numbers(drawn, "model") == rounded(numbers(steps, "rmse"))
    assert numbers(drawn, baseline) == rounded(numbers(steps, "baseline_rmse"))
    whole = math.hypot(*numbers(steps, "rmse")) / math.sqrt(3)
    assert whole == pytest.approx(trial["metrics"]["test_rmse"], 1e-4)

    newest = table(box.trawl("predict", "--part", "test", *chosen)[0])[-3:]
    drawn = last_readings(browser, "Back-test", 3)
    season = grid.results["sweep"]["baseline"].get("season") or 1
    assert [step[""] for step in drawn] == ["2024-02-02", "2024-02-03", "2024-02-04"]
    assert numbers(drawn, "actual") == waves(400)[-3:]
    assert numbers(drawn, "forecast") == numbers(newest, "forecast")
    assert numbers(drawn, baseline) == [waves(400)[397 - season + s % season] for s in range(3)]

    assert reading(browser, COMING, "End")[""] == "2024-02-07"
    assert drawn_forecast(browser) == printed_forecast(box, *chosen)


@BY_MOUSE_AND_TOUCH
def test_a_row_a_curve_a_point_or_a_cell_selects_its_trial_everywhere(
    grid: Saved, browser: Browser, screen: Screen
) -> None:
    browser.open(grid.page, screen)
    first, second, *_ = map(int, column(browser, "trial"))
    row = "#trials tbody tr:nth-child({}) td"
    for figure in [plot("val_loss by epoch"), ".parallel", plot("val_loss against neurons")]:
        browser.click(row.format(2))
        assert selected(browser) == second
        where = mark_of_selected(browser, figure)
        scroll = browser.evaluate("scrollY")
        browser.click(row.format(1))
        assert selected(browser) == first
        browser.evaluate(f"scrollTo(0, {scroll})")
        browser.click(where)
        assert selected(browser) == second, figure
    assert browser.texts('#trials [aria-selected="true"] td')[1] == str(second)
    assert browser.text("#backtest .caption").startswith(f"Trial {second},")
    assert drawn_forecast(browser) == printed_forecast(grid.box, "--trial", str(second))

    browser.click("#heat-map tbody button")
    title = browser.evaluate('document.querySelector("#heat-map [aria-pressed=true]").title')
    assert title == f"Trial {selected(browser)}"


def test_the_keys_select_sort_filter_and_zoom(grid: Saved, browser: Browser) -> None:
    browser.open(grid.page)
    order = [*map(int, column(browser, "trial"))]
    browser.press('#trials [aria-selected="true"]', "ArrowDown", "ArrowDown")
    assert selected(browser) == order[2]
    assert f"weights of trial {order[2]} were not kept" in browser.text("#model .notice")
    assert f"Trial {order[0]} is shown in its place" in browser.text("#model .notice")
    assert reading(browser, "val_loss by epoch", "ArrowUp")[""] == f"Trial {order[1]}"
    assert selected(browser) == order[1]

    browser.press('#trials th [title="neurons"]', "Enter", "Enter")
    assert column(browser, "neurons") == ["8"] * 3 + ["4"] * 3
    browser.press('[aria-label="Filter by neurons"]', "ArrowUp")
    assert column(browser, "neurons") == ["4"] * 3
    browser.press("", "ArrowUp")
    assert column(browser, "neurons") == ["8"] * 3
    browser.press("", "Escape")
    assert len(column(browser, "neurons")) == 6

    whole = browser.texts(f"{plot(COMING)} .x text")
    reading(browser, COMING, "+", "+")
    assert browser.texts(f"{plot(COMING)} .x text") != whole
    reading(browser, COMING, "-")
    assert browser.texts(f"{plot(COMING)} .x text") == whole


@BY_MOUSE_AND_TOUCH
def test_a_brush_on_the_parallel_coordinates_filters_the_table(
    grid: Saved, browser: Browser, screen: Screen
) -> None:
    browser.open(grid.page, screen)
    axis = '[aria-label="Filter by learning_rate"]'
    ends = [(0.4, 0.5), (0.98, 0.5)] if screen.touch else [(0.5, 0.6), (0.5, 0.02)]
    browser.drag(*(browser.locate(axis, *end) for end in ends))
    assert sorted(column(browser, "learning_rate")) == ["0.001", "0.001", "0.01", "0.01"]
    assert browser.texts("#filters .chip") == ["learning_rate 0.001, 0.01"]
    browser.click("#filters .chip")
    assert len(column(browser, "learning_rate")) == 6


def test_the_best_trade_offs_are_ringed_and_importance_is_the_terminals(
    grid: Saved, browser: Browser
) -> None:
    browser.open(grid.page)
    best = {t["parameters"]["neurons"]: t for t in reversed(grid.results["trials"])}
    front = [best[4]] if best[4] is grid.results["trials"][0] else [best[4], best[8]]
    assert browser.text("#trade-offs .caption").endswith(
        f" {', '.join(str(number(t)) for t in front)}."
    )
    assert len(browser.texts("#trade-offs .front circle")) == len(front)
    # An LSTM of 4 units has 96 weights, and its head for three steps has 15.
    assert reading(browser, "val_loss against weights", "Home")["weights"] == "111"

    shares = table(grid.box.trawl("results", "--importance", "--format", "csv")[0])
    assert browser.texts("#importance dt") == [share["parameter"] for share in shares]
    percents = [f"{share:.0%}" for share in numbers(shares, "importance")]
    assert browser.texts("#importance dd:last-child") == percents


def test_a_phone_scrolls_over_every_plot_and_shows_the_score(grid: Saved, browser: Browser) -> None:
    browser.open(grid.page, PHONE)
    for figure in [plot(COMING), plot("val_loss by epoch"), ".parallel .handle"]:
        x, y = browser.locate(figure)
        before = browser.evaluate("scrollY")
        browser.drag((x, y), (x + 10, y - 120))
        eventually(lambda: browser.evaluate("scrollY") > before)  # noqa: B023
    assert browser.texts(".reset, #filters .chip") == []
    assert browser.locate("#trials td.score", across=1)[0] < PHONE.width - 12

    browser.open(grid.page, PHONE)
    browser.click(plot(COMING))
    browser.click(f"{plot(COMING)} .closer")
    assert browser.texts(".reset") == ["Reset zoom"]
    assert browser.evaluate('document.querySelector("#selected .brief").checkVisibility()')
    browser.click("#selected header button")
    assert browser.evaluate('document.querySelector("#selected dl").checkVisibility()')


def test_the_theme_follows_the_system(grid: Saved, browser: Browser) -> None:
    def brightness(style: str) -> int:
        colour = browser.evaluate(f"getComputedStyle(document.body).{style}")
        return sum(map(int, re.findall(r"\d+", colour))) // 3

    canvas = 'document.querySelector("#curves canvas").toDataURL()'
    browser.open(grid.page)
    light = browser.evaluate(canvas)
    assert brightness("backgroundColor") > 200 > 60 > brightness("color")
    browser.emulate(replace(DESKTOP, dark=True))
    eventually(lambda: browser.evaluate(canvas) != light)
    assert brightness("color") > 200 > 60 > brightness("backgroundColor")


def test_each_metric_of_a_program_has_its_own_axis(wild: Saved, browser: Browser) -> None:
    browser.open(wild.page)
    assert browser.texts("#curves figcaption b") == ["loss", "accuracy", "train_loss"]
    assert (
        max(ticks(browser, "accuracy by epoch"))
        < 1
        < 300
        <= min(ticks(browser, "train_loss by epoch"))
    )
    assert numbers(last_readings(browser, "train_loss by epoch", 3), "train_loss") == [
        901,
        601,
        301,
    ]


def test_a_wild_value_flattens_nothing(wild: Saved, browser: Browser) -> None:
    browser.open(wild.page)
    for label in ["loss by epoch", "loss against a", "loss against time"]:
        assert max(ticks(browser, label)) < 1
    assert "2 runs off the scale" in browser.text("#curves figcaption")
    assert "2 off the scale" in browser.text("#trade-offs figcaption")
    assert column(browser, "loss")[8:] == ["273.0", "3.000e39", "diverged", "failed"]
    scroller = 'document.querySelector("#trials .scroller")'
    assert browser.evaluate(f"{scroller}.scrollWidth == {scroller}.clientWidth")

    cells = browser.evaluate(
        '[...document.querySelectorAll(".heat button")].map((cell) =>'
        " [cell.textContent, getComputedStyle(cell).backgroundColor])"
    )
    assert {"0.1130", "273.0", "3.000e39", "diverged", "failed"} <= {text for text, _ in cells}
    assert len({colour for text, colour in cells if text[0].isdigit()}) == 10


def test_a_failure_comes_with_its_remedy_and_its_log(wild: Saved, browser: Browser) -> None:
    browser.open(wild.page)
    assert browser.text("#log pre").startswith("depth 1 and width 1\n")
    assert "1 trial diverged: loss is not finite" in browser.text("#problems .diverged")
    assert "status 3" in browser.text("#problems .failed .message")
    assert f"trawl retry {wild.results['sweep']['id']}" in browser.texts("#problems code")
    browser.click("#problems .failed button")
    assert "depth 4 and width 3\n" in browser.text("#log pre")
    assert "no room <b>" in browser.text("#log pre")


def test_a_plot_is_saved_as_a_picture(grid: Saved, browser: Browser) -> None:
    browser.open(grid.page)
    browser.call("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(grid.box.folder))
    browser.press(f"{plot('val_loss by epoch')} .surface", "Tab", "Enter")
    picture = grid.box.folder / "val_loss by epoch.png"
    eventually(lambda: picture.exists() and picture.read_bytes().endswith(b"IEND\xaeB`\x82"))
    # A picture of one colour would be a fraction of this size.
    assert picture.stat().st_size > 15_000


@pytest.mark.parametrize(
    ("summary", "repeats", "sentence"),
    [
        ("last", 1, "Trial 1 was scored at epoch 4 "),
        ("best", 1, "Trial 1 was scored at epoch 2 "),
        ("best", 2, "Trial 1's repeats were scored at epochs 2 to 3 "),
    ],
)
def test_a_programs_ring_is_where_it_was_scored(
    box: Sandbox, browser: Browser, summary: str, repeats: int, sentence: str
) -> None:
    script = f"""
        mkdir {box.folder}/first 2>/dev/null && losses="5 3 4 6" || losses="5 4 3 6"
        for loss in $losses; do echo "loss=$loss best_epoch=1"; done"""
    metric = {"name": "loss", "summary": summary}
    box.trawl("run", program(box, script, {"a": 1}, metric=metric, repeats=repeats))
    show(box, browser)
    assert sentence in browser.text("#curves .caption")
    assert len(browser.texts(f"{plot('loss by epoch')} .scored")) == repeats


def test_absent_values_ties_and_other_metrics_read_as_they_are(
    box: Sandbox, browser: Browser
) -> None:
    script = """
        case $1 in
          a) echo loss=0.00005 dice_loss=2 mAP=0.5;;
          b) echo loss=0.00005 dice_loss=2 mAP=0.5;;
          c) echo loss=0.00019 dice_loss=3.35 mAP=0.4;;
          *) exit 1;;
        esac"""
    parameters = {"kind": [*"abcd"], "norm": {"values": ["none"], "when": {"kind": "c"}}}
    box.trawl("run", program(box, script, parameters, metric="loss"))
    box.trawl("report", "-o", "page.html")
    for screen in [PHONE, DESKTOP]:
        browser.open(box.folder / "page.html", screen)
        assert browser.evaluate(LAYOUT_FAULTS) == []
    assert browser.text("#details") == "It ties with 1 other trial on loss."
    assert {"none", "not set", "no score"} <= set(browser.texts(".parallel .label"))
    assert column(browser, "dice_loss") == ["2.000", "2.000", "3.350", "–"]  # noqa: RUF001
    assert browser.texts(f"{plot('loss against kind')} .y text")[0] == "0.00005"

    browser.press('[aria-label="Vertical axis"]', "ArrowDown")
    browser.press('[aria-label="Horizontal axis"]', "ArrowUp")
    assert browser.texts(plot("dice_loss against mAP"))
    assert browser.texts("#trade-offs .chooser button") == ["lower is better", "higher is better"]
    assert browser.text("#trade-offs .caption").endswith("Ringed: trials 1, 2.")


def test_a_sweep_whose_trials_all_fail_says_why(box: Sandbox, browser: Browser) -> None:
    script = "echo \"ModuleNotFoundError: No module named 'torch'\" >&2; exit 1"
    box.trawl("run", program(box, script, {"a": [*range(30)]}, metric="loss"), status=1)
    show(box, browser)
    assert browser.text("#verdict") == "No trial completed."
    assert re.fullmatch(
        r"The sweep stopped: its first \d+ trials all failed.", browser.text(".reason")
    )
    for section in ["#problems", "#log"]:
        assert "No module named 'torch'" in browser.text(section)


def test_equal_scores_get_no_scale_and_one_epoch_gets_no_curve(
    box: Sandbox, browser: Browser
) -> None:
    parameters = {"<b>a</b>": [0.25, 0.5], "kind": ["<i>x</i>", "y"], "seed": [2**60, 2**60 + 1]}
    box.trawl("run", program(box, "echo accuracy=0.95", parameters, metric=ACCURACY))
    show(box, browser)
    assert browser.texts("#hints li") == []
    assert set(column(browser, "rank")) == {"="}
    assert set(column(browser, "seed")) == {str(2**60), str(2**60 + 1)}
    assert ticks(browser, "accuracy against kind") == [0.95]
    assert "They are all equal" in browser.text("#heat-map .caption")
    assert {"<b>a</b>", "<i>x</i>"} <= set(browser.texts(".plot text"))
    assert browser.texts("#curves .plot") == []
    assert "No run has more than one epoch" in browser.text("#curves")


def test_a_sweep_with_no_metric_has_no_rank_and_no_hint(box: Sandbox, browser: Browser) -> None:
    printed, _ = box.trawl("run", program(box, "echo done", {"a": [1, 2], "b": [3, 4]}))
    show(box, browser)
    assert "names no metric" in browser.text("#verdict")
    assert (
        column(browser, "rank") == re.findall(r"^ +(\S+) +\d", printed, re.MULTILINE) == ["="] * 4
    )
    assert browser.texts("#hints li, #importance, #heat-map") == []


@pytest.mark.parametrize("points", [8, 20, 100])
def test_a_random_searchs_labels_never_overlap(box: Sandbox, browser: Browser, points: int) -> None:
    parameters = {
        "dropout": {"min": 0.0, "max": 0.5},
        "learning_rate": {"min": 1e-6, "max": 1e-2, "distribution": "log_uniform_values"},
        "optimizer_of_the_second_stage": [f"a_long_name_for_optimizer_{n}" for n in range(7)],
    }
    spec = program(box, "echo loss=$1", parameters, metric="loss", method="random", run_cap=points)
    box.trawl("run", spec)
    box.trawl("report", "-o", "page.html")
    for screen in [DESKTOP, PHONE]:
        browser.open(box.folder / "page.html", screen)
        assert browser.evaluate(LAYOUT_FAULTS) == []
    cells = browser.evaluate(
        '[...document.querySelectorAll(".heat tbody td")].map((cell) =>'
        " [cell.offsetWidth, cell.offsetHeight])"
    )
    assert 4 <= len(cells) <= 42
    assert all(width >= 40 and height >= 30 for width, height in cells)


def test_a_pruned_trial_was_never_scored(box: Sandbox, browser: Browser) -> None:
    box.start_coordinator()
    # Of two runs, only one survives a rung. Each has a worker, however few cores there are.
    stopping = {"type": "hyperband", "min_iter": 2, "eta": 3}
    workers = [box.start_worker(), box.start_worker()]
    box.submit(
        box.spec({"learning_rate": [0.01, 1e-7], "epochs": ENDLESS}, early_terminate=stopping)
    )
    eventually(lambda: box.query("SELECT 1 FROM sweep_summary WHERE pruned"))
    for worker in workers:
        worker.stop()
    pruned = next(t for t in box.json("results")["trials"] if t["state"] == "pruned")
    show(box, browser, "--trial", pruned["id"])
    last = table(box.trawl("results", "--history", "--trial", pruned["id"])[0])[-1]["epoch"]
    caption = browser.text("#curves .caption")
    assert f"got no score, and its curve ends at epoch {int(last):,} " in caption
    assert browser.texts("#curves .scored") == []
    assert "not among the best" in browser.text("#selected")


def test_importance_under_hyperband_is_the_terminals(box: Sandbox, browser: Browser) -> None:
    # A run lingers after its first epoch, so that the losers are still there to be pruned.
    log = 'echo "{\\"loss\\": $((3 * a + 2 * b))}" >> "$TRAWL_METRICS_FILE"'
    script = f'export "$@"; {log}; sleep 1; {log}'
    spec = {
        "command": ["sh", "-c", script, "sh", "${args_no_hyphens}"],
        "metric": "loss",
        "early_terminate": {"type": "hyperband", "min_iter": 1},
        "parameters": {"a": [1, 2, 3, 4], "b": [1, 2, 3, 4]},
    }
    (box.folder / "sweep.yaml").write_text(json.dumps(spec))
    box.trawl("run", "sweep.yaml")
    assert box.json("status")["sweep"]["trial_counts"]["pruned"] > 0
    shares = table(box.trawl("results", "--importance", "--format", "csv")[0])
    assert shares
    show(box, browser)
    percents = [f"{share:.0%}" for share in numbers(shares, "importance")]
    assert browser.texts("#importance dd:last-child") == percents


def test_repeats_are_named_and_ranked_as_in_the_terminal(box: Sandbox, browser: Browser) -> None:
    spec = box.spec({"neurons": [2, 4, 8], "epochs": [2, 3]}, {"horizon": 1}, repeats=3)
    printed = re.findall(
        r"^ +(\d+) .* (\S+ ± \S+) .*-(\d+)$", box.trawl("run", spec)[0], re.MULTILINE
    )
    show(box, browser)
    names = ["rank", "val_loss", "trial"]
    rows = [*zip(*(column(browser, name) for name in names), strict=True)]
    assert [(rank, trial) for rank, _, trial in rows] == [
        (rank, trial) for rank, _, trial in printed
    ]
    assert rows[0][1] == printed[0][1]
    assert browser.text("#scope") == "Every score is the mean of 3 repeats."
    assert "first repeat" in browser.text("#backtest .caption")
    assert len(browser.texts(f"{plot('val_loss by epoch')} .chosen")) == 3
    assert browser.texts("#steps .plot") == []
    assert "The horizon is one step" in browser.text("#steps")


def test_any_of_several_series_can_be_found_and_shown(box: Sandbox, browser: Browser) -> None:
    noisy = [level + row * 7 % 5 for row, level in enumerate(waves(200))]
    shops = {
        "a": waves(200),
        "<b>": [50 * v for v in waves(210)],
        "noisy": noisy,
        "shut": [3.0] * 200,
    }
    lines = [f"{shop},{level}\n" for shop, levels in shops.items() for level in levels]
    (box.folder / "series.csv").write_text("shop,level\n" + "".join(lines))
    spec = box.spec(ENSEMBLE, {"group": "shop"}, ensemble=3, metric="val_mase")
    verdict, *details = box.trawl("run", spec)[0].splitlines()[-3:]
    show(box, browser)
    assert browser.text("#verdict").endswith(verdict.removeprefix("It"))
    assert browser.text("#details") == " ".join(details)
    assert "pool the errors of 3 series" in browser.text("#scope")
    assert "one of 4 series" in browser.text("#forecast > .caption")
    assert "trained on all rows" in browser.text("#coming .caption")
    for layers, row in {column(browser, "layers")[row]: row for row in range(4)}.items():
        browser.click(f"#trials tbody tr:nth-child({row + 1}) td")
        assert ("neurons" in browser.texts("#selected dt")) == (layers == "1")
    browser.click("#trials tbody td")

    errors = [row for row in table(box.trawl("results", "--by-group")[0]) if row["mase"]]
    errors.sort(key=lambda row: -float(row["mase"]))
    browser.press('#series [title="MASE"]', "Enter", "Enter")
    assert column(browser, "series", "#series")[:3] == [row["group"] for row in errors][:3]
    browser.press("#series input", *"<B")
    assert column(browser, "series", "#series") == ["<b>"]
    browser.click("#series tbody td")
    assert drawn_forecast(browser) == printed_forecast(box, group="<b>")
    assert reading(browser, COMING, "End")[""] == "Row 213"
    assert numbers(last_readings(browser, "Back-test", 3), "actual") == shops["<b>"][-3:]


TASKS = {
    "classify": ({"path": "waves.ts"}, {"neurons": [4, 8]}, "#confusion"),
    "label": (
        {"path": "switches", "target": "on"},
        {"neurons": [4, 8], "window": 10},
        "#confusion",
    ),
    "image": ({"path": "bars", "size": 8}, {"filters": [2, 4], "layers": 1}, "#confusion"),
    "language": ({"path": "verse.txt"}, {"neurons": [4, 8], "window": 12}, "#sample"),
}


@pytest.mark.parametrize("task", TASKS)
def test_each_task_shows_the_selected_trials_model(
    box: Sandbox, browser: Browser, samples: Path, task: str
) -> None:
    data, parameters, section = TASKS[task]
    (box.folder / "verse.txt").write_text(
        "But soft, what light through yonder window breaks?\n" * 40
    )
    data = data if task == "language" else data | {"path": str(samples / data["path"])}
    first, second = box.json("run", box.task_spec(task, data, parameters | {"epochs": 2}))["trials"]
    box.trawl("report", "-o", "page.html")
    for screen in [DESKTOP, replace(PHONE, dark=True)]:
        browser.open(box.folder / "page.html", screen)
        assert browser.evaluate(LAYOUT_FAULTS) == []
        assert browser.text(f"{section} .caption").startswith(f"Trial {number(first)}")
        browser.click("#trials tbody tr:nth-child(2) td")
        assert browser.text(f"{section} .caption").startswith(f"Trial {number(second)}")
        assert reading(browser, "val_loss by epoch", "ArrowUp")[""] == f"Trial {number(first)}"


def test_a_confusion_matrix_names_every_class_in_full(box: Sandbox, browser: Browser) -> None:
    classes = [f"walking {way} with a heavy bag" for way in ["up", "down", "in", "out", "on", "by"]]
    rows = [f"{row % 6 + row % 5 / 9},{classes[row % 6]}\n" for row in range(600)]
    (box.folder / "moves.csv").write_text("speed,move\n" + "".join(rows))
    data = {"path": "moves.csv", "target": "move"}
    box.trawl("run", box.task_spec("label", data, {"neurons": 4, "window": 10, "epochs": 1}))
    # A name is whole if all its text lies within its own cell and within the card.
    whole = """[...document.querySelectorAll("#confusion th")].filter((cell) => {
      const range = new Range();
      range.selectNodeContents(cell);
      const [text, box] = [range.getBoundingClientRect(), cell.getBoundingClientRect()];
      return text.left >= box.left - 2 && text.right <= Math.min(box.right + 2, innerWidth) &&
             text.top >= box.top - 2 && text.bottom <= box.bottom + 2;
    }).map((cell) => cell.textContent)"""
    box.trawl("report", "-o", "page.html")
    for screen in [DESKTOP, PHONE]:
        browser.open(box.folder / "page.html", screen)
        assert sorted(browser.evaluate(whole)) == sorted(2 * classes)


def test_long_curves_are_thinned_and_keep_their_spikes(box: Sandbox, browser: Browser) -> None:
    script = "seq 20000 | awk '{ print \"loss=\" ($1 == 12345 ? 7 : 1 + 1 / $1) }'"
    box.trawl("run", program(box, script, {"a": 1}, metric="loss"))
    show(box, browser)
    assert "Long curves are thinned" in browser.text("#curves .caption")
    assert reading(browser, "loss by epoch", "End")["epoch"] == "20,000"
    assert max(ticks(browser, "loss by epoch")) >= 6
    assert (box.folder / "page.html").stat().st_size < 250_000


def test_a_large_sweep_is_paged_and_says_what_is_left_out(box: Sandbox, browser: Browser) -> None:
    box.start_coordinator()
    box.submit(box.spec({"neurons": {"min": 1, "max": 1500, "step": 1}}))
    show(box, browser)
    assert "The page holds 1,000 of 1,500 trials" in browser.text("#trials .pager")
    assert "The sweep is waiting: " in browser.text(".reason")
    browser.click('#trials [aria-label="Next page"]')
    assert column(browser, "neurons") == [str(neurons) for neurons in range(16, 31)]
    browser.press("#trials tbody tr", "End")
    assert (selected(browser), column(browser, "neurons")[-1]) == (1000, "1000")


def test_a_crowded_page_has_every_run_and_catches_up_as_it_scrolls(
    box: Sandbox, browser: Browser
) -> None:
    box.write_series(waves(40))
    # The first rate learns nothing, so thousands of other trials beat its best.
    rates = [1e-9, *(step / 1000 for step in range(5, 17))]
    epochs = {"min": 1, "max": 1000, "step": 1}
    parameters = {"neurons": 2, "window": 2, "learning_rate": rates, "epochs": epochs}
    box.trawl("run", box.spec(parameters, {"horizon": 1}))
    show(box, browser)
    assert "of 13,000 trials, which include the best" in browser.text("#trials .pager")
    assert column(browser, "rank") == [str(rank) for rank in range(1, 14)]
    browser.click("#trials tbody tr:nth-child(2) td")
    browser.locate("#curves")
    eventually(lambda: f"Trial {selected(browser)} was" in browser.text("#curves .caption"))


def test_a_file_keeps_to_its_size_and_says_what_it_lacks(box: Sandbox, browser: Browser) -> None:
    names = [f"{shop} {'far too long a name ' * 5}" for shop in range(3600)]
    rows = [",".join([name, *map(str, waves(60))]) for name in names]
    header = ",".join(["shop", *map(str, range(1901, 1961))])
    (box.folder / "series.csv").write_text("\n".join([header, *rows]) + "\n")
    parameters = {"neurons": [1, 2, 3, 4], "window": 4, "epochs": 1, "batch_size": 1024}
    data = {"path": "series.csv", "horizon": 3}
    box.trawl("run", box.task_spec("forecast", data, parameters, keep=4))
    show(box, browser)
    assert 24_000_000 < (box.folder / "page.html").stat().st_size <= 25_000_000
    assert browser.evaluate(LAYOUT_FAULTS) == []
    browser.click("#trials tbody tr:nth-child(4) td")
    assert "This file does not hold the model" in browser.text("#model .notice")


def test_values_keep_their_digits_at_a_large_level(box: Sandbox, browser: Browser) -> None:
    values = [2.5e9 + level for level in waves(400)]
    box.write_series(values)
    box.trawl("run", box.spec())
    show(box, browser)
    assert drawn_forecast(browser) == printed_forecast(box)
    newest = last_readings(browser, "Back-test", 3)
    assert numbers(newest, "actual") == values[-3:]
    assert len(set(numbers(newest, "forecast"))) == 3
    assert len(set(ticks(browser, COMING))) == len(ticks(browser, COMING)) > 2


def test_a_report_does_not_wait_for_a_worker_to_train_the_final_forecast(
    box: Sandbox, browser: Browser
) -> None:
    box.start_coordinator()
    worker = box.start_worker()
    box.finish(box.submit(box.spec(ENSEMBLE, ensemble=3, metric="val_mase")))
    worker.stop()
    eventually(lambda: not box.json("workers")["workers"])
    assert "no worker is connected" in show(box, browser)
    assert len(drawn_forecast(browser)) == 3
    assert "no worker is connected" in browser.text("#coming .caption")

    worker = box.start_worker()
    show(box, browser)
    assert drawn_forecast(browser) == printed_forecast(box)
    worker.stop()
    show(box, browser)
    assert drawn_forecast(browser) == printed_forecast(box)


def test_a_refit_gives_the_coming_forecast_and_leaves_the_rest_on_the_sweep(
    box: Sandbox, browser: Browser
) -> None:
    def figures(*flags: str) -> tuple[str, list[dict[str, str]], list[list[float]]]:
        show(box, browser, *flags)
        backtest = last_readings(browser, "Back-test", 3) if browser.texts("#backtest") else []
        return browser.text("#verdict"), backtest, drawn_forecast(browser)

    sweep = box.json("run", box.spec())["sweep"]["id"]
    before = figures()
    box.write_series(waves(450))
    refit = box.trawl("refit", sweep, "series.csv")[0].strip()
    *rest, forecast = figures()
    assert (*rest, forecast) == (*before[:2], printed_forecast(box))
    assert reading(browser, COMING, "End")[""] == "Row 453"
    assert figures(sweep) == before

    assert figures(refit)[1:] == ([], forecast)
    box.trawl("delete", sweep)
    assert figures(refit)[2] == forecast[:1]
    assert "has been deleted" in browser.text("#coming .caption")


def test_users_text_stays_text(box: Sandbox, browser: Browser) -> None:
    name = "</script><script>window.ran=1</script><!-- /* page.js */"
    target = "=1+<a href='//example.com'>b</a>&amp;"
    write_days(box, target)
    box.trawl("run", box.spec(data={"target": target}, name=name))
    show(box, browser)
    assert browser.texts("h1") == [name]
    assert browser.texts("#coming .legend b") == [target]
    assert browser.evaluate("[window.ran, document.querySelector('a')]") == [None, None]
    assert box.trawl("predict")[0].startswith(f'time,"\'{target}"\n')


def test_a_sweep_has_a_report_at_every_stage(box: Sandbox, browser: Browser) -> None:
    box.start_coordinator()
    sweep = box.submit(
        box.spec({"optimizer": "sgd", "learning_rate": [0.01, 1e20], "epochs": [2, ENDLESS]})
    )
    show(box, browser)
    assert browser.texts(".plot") == []
    assert browser.texts("#verdict") == ["No trial has completed yet."]

    worker = box.start_worker(cores=2)
    eventually(lambda: box.query("SELECT 1 FROM sweep_summary WHERE completed AND diverged"))
    worker.stop()
    show(box, browser)
    assert len(browser.texts("#coming .plot, #backtest .plot")) == 2
    assert browser.text("#verdict").startswith("The best trial so far")
    assert browser.texts("#hints li") == []
    diverged = next(t for t in box.json("results")["trials"] if t["state"] == "diverged")
    assert "is diverged" in show(box, browser, sweep, "--trial", diverged["id"])
    assert "lower learning_rate" in browser.text("#selected .said")
