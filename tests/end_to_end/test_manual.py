"""The manual's links lead somewhere, and its commands do what its pages say."""

import re
from pathlib import Path

import pytest
from harness import ROOT, Sandbox, eventually, table
from manual import (
    CANNOT_RUN,
    DAYS,
    NEWER_DAYS,
    STORES,
    Session,
    blocks,
    commands,
    date,
    expected,
    type_page,
    write_examples,
    write_tables,
)
from monitoring import fetch

PAGES = sorted(str(path.relative_to(ROOT)) for path in (ROOT / "docs").glob("*.md"))
CONTENTS = (ROOT / "README.md").read_text().partition("## Documentation")[2]

# The pages whose commands some test runs. test_tutorial.py and test_known.py run these two, and
# `follows` adds the others.
FOLLOWED = {"docs/tutorial.md", "docs/known.md"}


def follows(page: str) -> pytest.MarkDecorator:
    """Gives a test the `session` in which the commands of this page were typed."""
    FOLLOWED.add(page)
    return pytest.mark.parametrize("session", [page], indirect=True)


@pytest.fixture
def session(request: pytest.FixtureRequest, box: Sandbox, samples: Path) -> Session:
    write_tables(box.folder)
    write_examples(box.folder, samples)
    box.spec({"neurons": [4, 8]})
    box.environment["URL"] = (box.folder / "prices.csv").as_uri()
    (box.folder / "deploy").symlink_to(ROOT / "deploy")
    return type_page(box, request.param)


def prose(page: Path) -> str:
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def anchors(page: Path) -> set[str]:
    """The anchors that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def assert_continues(rows: list[dict[str, str]], target: str, level: int, days: range) -> None:
    assert [row["time"] for row in rows] == [date(day) for day in days]
    values = [float(row[target]) for row in rows]
    assert values == pytest.approx([expected(level, day) for day in days], abs=2)


def assert_forecasts_the_stores(text: str) -> None:
    for store, level in STORES.items():
        rows = [row for row in table(text) if row["group"] == store]
        assert_continues(rows, "units", level, range(DAYS, DAYS + 14))
        for row in rows:
            assert float(row["units-lo-80"]) < float(row["units"]) < float(row["units-hi-80"])


def assert_classes_match_the_file_names(text: str) -> None:
    rows = table(text)
    assert len(rows) == 4
    assert [row["class"] for row in rows] == [row["example"].partition("-")[0] for row in rows]


@pytest.mark.parametrize("page", ["README.md", "CHANGELOG.md", *PAGES])
def test_every_link_leads_to_a_file_and_a_heading(page: str) -> None:
    source = ROOT / page
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(source)):
        name, _, anchor = link.partition("#")
        target = source.parent / name if name else source
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_the_readme_lists_every_page_once() -> None:
    assert sorted(re.findall(r"\((docs/\w+\.md)\)", CONTENTS)) == PAGES


def test_every_page_with_commands_is_followed_by_a_test() -> None:
    """The internals are left out, because their commands build and measure Trawl."""
    pages = ["README.md", *re.findall(r"\((docs/\w+\.md)\)", CONTENTS.split("**Internals**")[0])]
    assert {page for page in pages if commands(page)} == FOLLOWED


def test_each_exception_names_exactly_one_block() -> None:
    for page, starts in CANNOT_RUN.items():
        for start in starts:
            assert sum(block.startswith(start) for block in blocks(page, "sh")) == 1, (page, start)


@follows("README.md")
def test_the_readme_leads_from_one_machine_to_a_fleet(session: Session) -> None:
    assert_forecasts_the_stores(session.printed("trawl predict"))
    assert "is better than the baseline" in session.file("report.html")
    assert "24 trials in 8 runs; 24 completed" in session.printed("trawl run sweep.yaml")
    assert session.box.json("results", "--state", "fleet")["sweep"]["owner"] == "ada"
    metrics = fetch(f"http://{session.addresses['7412']}/metrics")
    assert 'trawl_trials_total{state="completed"} 24\n' in metrics


@follows("docs/concepts.md")
def test_the_concepts_count_trials_and_runs_as_plan_does(session: Session) -> None:
    plan = session.box.json("plan", "sweep.yaml")
    assert (plan["trials"], plan["runs"]) == (12, 4)


@follows("docs/forecasts.md")
def test_a_data_file_leads_to_a_forecast_and_its_errors(session: Session) -> None:
    assert_forecasts_the_stores(session.file("forecast.csv"))
    errors = table(session.printed("trawl results --by-group"))
    assert [row["group"] for row in errors] == list(STORES)
    assert all(float(row["mase"]) < float(row["baseline_mase"]) for row in errors)
    assert [row["fold"] for row in table(session.printed("trawl backtest"))] == list("1234")
    for row in table(session.printed("trawl predict sales --level 80 --level 95")):
        assert float(row["units-hi-80"]) < float(row["units-hi-95"])


@follows("docs/series.md")
def test_every_layout_gives_its_series(session: Session) -> None:
    (quoted, _) = blocks("docs/series.md", "text")
    assert quoted in session.printed("trawl run orders.csv", ".err")
    for sweep, names in {
        "orders": {"1/tea", "1/jam", "2/tea", "2/jam"},
        "meters": {"north", "south"},
        "gdp": {"Chile", "Kenya"},
        "tourism": {"T1", "T2"},
    }.items():
        assert {row["group"] for row in table(session.box.trawl("predict", sweep)[0])} == names


@follows("docs/classify.md")
def test_new_clips_get_their_classes(session: Session) -> None:
    assert_classes_match_the_file_names(session.printed("trawl predict"))


@follows("docs/label.md")
def test_new_readings_get_a_class_for_each_step(session: Session) -> None:
    classes = [row["class"] for row in table(session.printed("trawl predict"))]
    right = [guess == str(step // 20) for step, guess in enumerate(classes)]
    assert len(right) == 40
    assert sum(right) >= 36


@follows("docs/language.md")
def test_a_language_model_continues_the_prompt(session: Session) -> None:
    text = session.printed("trawl predict")
    assert text.startswith("ROMEO:")
    assert len(text) in (306, 307)  # A line break is added if the text does not end in one.
    assert "It is better than" in session.printed("trawl run")


@follows("docs/image.md")
def test_new_photos_get_their_classes(session: Session) -> None:
    assert_classes_match_the_file_names(session.printed("trawl predict"))


@follows("docs/programs.md")
def test_a_script_is_tuned_and_its_output_fetched(session: Session) -> None:
    assert "20 completed" in session.printed("trawl run")
    assert "loss=" in session.printed("trawl logs")
    assert float(session.file("best/weight.txt")) == pytest.approx(3, abs=0.1)


@follows("docs/wandb.md")
def test_a_wandb_script_is_tuned(session: Session) -> None:
    assert "with learning_rate 0.3" in session.printed("trawl run")
    assert len(table(session.printed("trawl results"))) == 2 * 10


@follows("docs/search.md")
def test_a_search_repeats_its_points_and_a_grid_is_extended(session: Session) -> None:
    assert "val_loss" in session.box.json("results", "bayes")["trials"][0]["spread"]
    trials = session.box.json("results", "silver")["trials"]
    assert {
        (t["parameters"]["neurons"], t["parameters"]["epochs"], t["state"]) for t in trials
    } == {(neurons, epochs, "completed") for neurons in (8, 16, 32) for epochs in (5, 10)}


@follows("docs/report.md")
def test_reports_are_written_for_the_winner_and_for_another_trial(session: Session) -> None:
    assert "than the baseline" in session.file("report.html")
    assert session.file("trial.html") != session.file("report.html")
    page = (ROOT / "docs/report.md").read_text()
    for flag in ["--history", "--by-step"]:
        for column in table(session.box.trawl("results", "silver", flag)[0])[0]:
            assert f"`{column}`" in page


@follows("docs/models.md")
def test_a_model_forecasts_from_a_newer_file_before_and_after_a_refit(session: Session) -> None:
    for command in ["trawl predict silver today.csv", 'trawl predict "$(trawl refit']:
        rows = table(session.printed(command))
        assert_continues(rows, "close", 30, range(NEWER_DAYS, NEWER_DAYS + 20))
    scored = table(session.printed("trawl predict silver --part test"))
    assert list(scored[0]) == ["time", "step", "actual", "forecast"]
    assert len(table(session.printed("trawl backtest"))) == 5


@follows("docs/export.md")
def test_a_model_is_exported_in_both_formats(session: Session) -> None:
    """test_export.py runs the page's Python on such files."""
    for name in ["model.onnx", "model.safetensors"]:
        assert re.search(rb'horizon\\?": ?20\b', (session.box.folder / name).read_bytes())


@follows("docs/fleet.md")
def test_a_fleet_with_tokens_trains_a_sweep_and_is_backed_up(session: Session) -> None:
    assert len(session.printed("trawl workers").splitlines()) == 2
    assert "2 completed" in session.printed("trawl results")
    assert len(table(session.printed("trawl predict"))) == 3
    sweep = session.box.json("results", "--state", "backups/monday")["sweep"]
    assert (sweep["owner"], sweep["state"]) == ("ada", "completed")
    assert (session.box.folder / "user.token").stat().st_mode & 0o077 == 0


@follows("docs/monitoring.md")
def test_prometheus_sees_the_worker_and_loads_the_alerts(session: Session) -> None:
    assert "\ntrawl_workers 1\n" in session.printed("curl")
    api = f"http://{session.addresses['9090']}/api/v1"
    assert "TrawlCoordinatorDown" in fetch(f"{api}/rules")
    eventually(lambda: '"job":"trawl"' in fetch(f"{api}/query?query=trawl_workers%3D%3D1"))


@follows("docs/cli.md")
def test_results_are_saved_as_csv_and_a_backup_serves_them(session: Session) -> None:
    assert [row["state"] for row in table(session.file("trials.csv"))] == ["completed"] * 2
    restored = session.box.trawl("results", "--format=csv", "--server", session.addresses["7411"])
    assert restored[0] == session.file("trials.csv")


@follows("docs/spec.md")
def test_the_spec_has_as_many_trials_and_runs_as_its_page_says(session: Session) -> None:
    assert re.search(r"\b72\b.*\b24\b", session.printed("trawl plan"), re.DOTALL)


@follows("docs/data.md")
def test_a_file_is_inspected_with_a_marker_for_gaps(session: Session) -> None:
    assert re.search(rf"rows +{DAYS}\n", session.printed("trawl inspect prices.csv"))
    assert re.search(r"^T +1 ", session.printed("trawl inspect air.csv"), re.MULTILINE)
    assert "than the baseline" in session.printed("trawl run")


@follows("docs/time.md")
def test_an_absent_row_is_noted_and_can_count_as_zero(session: Session) -> None:
    assert date(40) in session.printed("trawl inspect") + session.printed("trawl inspect", ".err")
    assert "absent: zero" in session.printed("trawl run", ".err")


@follows("docs/formats.md")
def test_parquet_a_workbook_and_a_pipe_are_read(session: Session) -> None:
    assert re.search(r"rows +40\n", session.printed("trawl inspect sales.parquet"))
    assert table(session.box.trawl("predict")[0])[0]["time"] == date(700)
    assert re.search(rf"rows +{DAYS}\n", session.printed("curl"))


@follows("docs/servers.md")
def test_servers_on_loopback_need_no_token(session: Session) -> None:
    sweep = session.box.json("results", "--server", session.addresses["7411"])["sweep"]
    assert (sweep["owner"], sweep["state"]) == (None, "completed")


@follows("docs/access.md")
def test_tokens_are_added_and_revoked(session: Session) -> None:
    assert re.fullmatch(r"trawl_[0-9a-f]{64}\n", session.printed("trawl-coordinator token add"))
    listed = session.printed("trawl-coordinator token list")
    assert sorted(listed.splitlines()) == ["ada\tuser", "workers\tworker"]


@follows("docs/metrics.md")
def test_a_new_coordinator_serves_its_metrics(session: Session) -> None:
    assert "\ntrawl_workers 0\n" in session.printed("curl")
