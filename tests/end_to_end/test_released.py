"""What a released version stored opens whole. released/README.md describes the files."""

import json
import shutil
from pathlib import Path

import pytest
from harness import Json, Sandbox, metrics_by_point, table

RELEASES = sorted(path for path in Path(__file__).with_name("released").iterdir() if path.is_dir())


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def upgraded(box: Sandbox, request: pytest.FixtureRequest) -> Sandbox:
    shutil.copytree(request.param, box.folder, dirs_exist_ok=True)
    (box.folder / "state").rename(box.folder / ".trawl")
    return box


def expected_results(box: Sandbox, name: str) -> Json:
    results: Json = json.loads((box.folder / "expected" / f"{name}.json").read_text())
    return results


@pytest.mark.parametrize("name", ["one", "many", "steps", "words", "program"])
def test_a_sweep_has_the_same_trials_and_a_report(upgraded: Sandbox, name: str) -> None:
    results, expected = upgraded.json("results", name), expected_results(upgraded, name)
    assert results["trials"] == expected["trials"]
    for key in expected["sweep"].keys() - {"baseline"}:
        assert results["sweep"][key] == expected["sweep"][key]
    upgraded.trawl("report", name, "-o", "report.html")
    assert expected["trials"][0]["id"] in (upgraded.folder / "report.html").read_text()


@pytest.mark.parametrize("name", ["one", "many", "steps"])
def test_a_model_predicts_the_same(upgraded: Sandbox, name: str) -> None:
    def cells(text: str) -> list[float | str]:
        return [number_or_text(cell) for row in table(text) for cell in (*row, *row.values())]

    def number_or_text(cell: str) -> float | str:
        try:
            return float(cell)
        except ValueError:
            return cell

    expected = (upgraded.folder / "expected" / f"{name}.csv").read_text()
    predicted = upgraded.trawl("predict", name, f"{name}.csv")[0]
    assert cells(predicted) == pytest.approx(cells(expected), rel=1e-6)


@pytest.mark.parametrize("name", ["one", "many", "steps", "words"])
def test_a_model_exports_without_being_trained_again(upgraded: Sandbox, name: str) -> None:
    assert "trained again" not in upgraded.trawl("export", name, "-o", "model.onnx")[1]
    winner = expected_results(upgraded, name)["trials"][0]["id"]
    assert winner.encode() in (upgraded.folder / "model.onnx").read_bytes()


def test_the_baseline_that_a_forecast_had_is_among_its_baselines(upgraded: Sandbox) -> None:
    for name in ["one", "many"]:
        had = expected_results(upgraded, name)["sweep"]["baseline"]
        last, seasonal, _ = upgraded.json("results", name)["sweep"]["baselines"]
        assert {key: last[key] for key in had} == pytest.approx(had, rel=1e-12)
        assert seasonal["season"] == 7


def test_a_sweep_of_groups_is_extended_by_a_pooled_spec(upgraded: Sandbox) -> None:
    spec = upgraded.folder / "many.yaml"
    spec.write_text(spec.read_text().replace("epochs: 4", "epochs: [4, 5]"))
    assert "not the sweep's" in upgraded.trawl("extend", "many", spec.name, status=2)[1]
    spec.write_text(spec.read_text().replace("group: shop", "group: shop, pooled: true"))
    assert len(upgraded.json("extend", "many", spec.name)["trials"]) == 4


def test_a_sweep_is_extended_only_by_the_data_that_it_read(upgraded: Sandbox) -> None:
    spec, data = upgraded.folder / "one.yaml", upgraded.folder / "one.csv"
    spec.write_text(spec.read_text().replace("epochs: [2, 5]", "epochs: [2, 5, 6]"))
    rows = data.read_text().splitlines(keepends=True)
    data.write_text("".join(rows[:-1]))
    assert "not the sweep's" in upgraded.trawl("extend", "one", spec.name, status=2)[1]
    data.write_text("".join(rows))
    assert "earlier version's rules" in upgraded.trawl("extend", "one", spec.name)[1]


def test_a_stored_model_takes_each_row_of_a_newer_file_as_a_step(upgraded: Sandbox) -> None:
    header, *rows = (upgraded.folder / "one.csv").read_text().splitlines(keepends=True)
    (upgraded.folder / "holes.csv").write_text(header + "".join(rows[:-4] + rows[-2:]))
    assert "absent" in upgraded.trawl("inspect", "holes.csv", "--target", "2")[1]
    assert "absent" not in upgraded.trawl("predict", "one", "holes.csv")[1]


def test_a_programs_outputs_are_fetched(upgraded: Sandbox) -> None:
    upgraded.trawl("fetch", "program", "-o", "outputs")
    winner = expected_results(upgraded, "program")["trials"][0]
    assert str(winner["parameters"]["x"]) in (upgraded.folder / "outputs/model.txt").read_text()


def test_a_paused_sweep_ends_as_it_would_have(upgraded: Sandbox) -> None:
    def history() -> list[dict[str, str]]:
        return table(upgraded.trawl("results", "paused", "--history", "--format", "csv")[0])

    paused = upgraded.json("status", "paused")["sweep"]["id"]
    stored = history()
    results = upgraded.json("run", "paused.yaml")
    assert results["sweep"]["id"] == paused
    assert history()[: len(stored)] == stored

    # Versions sum in different orders, and long training magnifies that. So the release's results
    # hold for the runs that it began, and the others must be this version's own.
    begun = {int(epoch["run"]) for epoch in stored}
    assert begun
    released = metrics_by_point(expected_results(upgraded, "paused"))
    own = metrics_by_point(upgraded.json("run", "paused.yaml", "--state", "afresh"))
    resumed = metrics_by_point(results)
    assert resumed.keys() == released.keys()
    for trial, (point, metrics) in zip(results["trials"], resumed.items(), strict=True):
        if trial["run"] in begun:
            shared = {key: metrics[key] for key in released[point]}
            assert shared == pytest.approx(released[point], rel=1e-6)
        else:
            assert metrics == own[point]
