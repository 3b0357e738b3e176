"""What the commands say about ties, failures, waiting and changed files, and what stays private."""

import json
import os
import re
import signal
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
from browser import Browser
from harness import Sandbox, eventually, table


def script(box: Sandbox, body: str, values: list[Any], **keys: Any) -> str:
    """A sweep over a shell script, which finds its parameter in $x."""
    (box.folder / "work").mkdir(exist_ok=True)
    (box.folder / "work/job.sh").write_text(f'x="${{1#--x=}}"\n{body}\n')
    spec = {
        "name": "job",
        "command": ["/bin/sh", "job.sh", "${args}"],
        "metric": {"name": "loss"},
        "parameters": {"x": values},
    }
    (box.folder / "work/sweep.yaml").write_text(json.dumps(spec | keys))
    return "work/sweep.yaml"


def test_no_winner_is_named_when_the_parameters_change_nothing(
    box: Sandbox, browser: Browser
) -> None:
    spec = script(box, "echo loss=0.5; echo done > out.txt", [1, 2, 3], outputs=["out.txt"])
    printed, said = box.trawl("run", spec)
    assert "There is no winner: all 3 trials" in printed
    assert "Best" not in printed
    assert "3/3 trials  completed  all tied" in said
    status = box.json("status")["sweep"]
    assert (status["tied"], status["best"]) == (True, None)
    assert "the parameters changed nothing" in box.trawl("fetch", "-o", "kept")[1]
    assert (box.folder / "kept/out.txt").read_text() == "done\n"
    assert "changed nothing" not in box.trawl("fetch", "--trial", "2", "-o", "second")[1]
    box.trawl("report", "-o", "page.html")
    browser.open(box.folder / "page.html")
    assert "There is no winner" in browser.texts("#verdict")[0]
    assert browser.texts("#hints li") == []


def test_a_tied_model_still_predicts_and_exports(box: Sandbox) -> None:
    # Steps this small change no weight.
    spec = box.spec({"epochs": [1, 2], "learning_rate": 1e-30})
    assert box.json("run", spec)["sweep"]["tied"]
    printed, said = box.trawl("predict")
    assert len(table(printed)) == 3
    assert "the parameters changed nothing" in said
    box.trawl("export", "-o", "model.onnx")
    assert (box.folder / "model.onnx").stat().st_size > 0


def test_like_failures_are_shown_once_with_their_worker(box: Sandbox) -> None:
    body = '[ "$x" = good ] && echo loss=1 && exit; echo "no $x in $PWD/data, process $$"; exit 1'
    printed = box.trawl("run", script(box, body, ["good", "red", "green", "blue"]), "--cores=1")[0]
    assert printed.count("/data, process") == 1
    assert "3 trials failed: " in printed
    assert f"On {box.json('results')['trials'][-1]['worker']}." in printed


def test_csv_has_a_metric_that_the_best_trial_did_not_print(box: Sandbox) -> None:
    spec = script(box, 'echo loss=$x; [ "$x" = 1 ] || echo spikes=7', [1, 2])
    rows = table(box.trawl("run", spec, "--format", "csv")[0])
    assert [row["spikes"] for row in rows] == ["", "7"]


def test_status_and_watch_give_the_coordinators_reason_to_wait(box: Sandbox) -> None:
    box.start_coordinator()
    box.start_worker()
    sweep = box.submit(script(box, "echo loss=1", [1]))
    reason = box.json("status")["sweep"]["waiting"]
    assert "--allow-commands" in reason
    assert reason in box.trawl("status")[0]
    watch = box.start("trawl", "watch", sweep)
    watch.await_log(re.escape(reason))
    box.start_worker("--allow-commands")
    assert watch.wait() == 0
    assert box.json("status")["sweep"]["waiting"] is None


def test_a_running_program_is_listed_and_has_no_windows_a_second(box: Sandbox) -> None:
    box.start_coordinator()
    box.start_worker("--allow-commands", "--name", "vm")
    sweep = box.submit(script(box, "sleep 999", [1]))
    (run,) = eventually(lambda: box.json("status")["sweep"]["active_runs"])
    assert (run["trial"], run["worker"]) == (f"{sweep}-1", "vm")
    status = box.trawl("status")[0]
    assert f"{sweep}-1 on vm: " in status
    assert "windows/s" not in status + box.trawl("workers")[0]
    box.trawl("cancel", sweep)


@pytest.mark.parametrize("state", ["work/runs", "work"])
def test_a_new_file_starts_afresh_and_names_the_paused_sweep(box: Sandbox, state: str) -> None:
    body = f"[ -e {box.folder}/go ] || sleep 999; echo loss=$(cat version)"
    command = ["run", script(box, body, [1], files=["."]), "--state", state]
    (box.folder / "work/version").write_text("1")

    def run_and_interrupt() -> str:
        run = box.start("trawl", *command)
        run.await_log(r"(Started|Continuing) sweep")
        eventually(lambda: box.json("status", "--state", state)["sweep"]["trial_counts"]["running"])
        assert run.stop(signal.SIGINT) == 1
        return run.stderr.read_text()

    assert "Started sweep" in run_and_interrupt()
    assert "Continuing sweep" in run_and_interrupt()
    paused = box.json("status", "--state", state)["sweep"]["id"]

    (box.folder / "go").touch()
    (box.folder / "work/notes.txt").write_text("a thought\n")
    (box.folder / "work/version").write_text("2")
    printed, said = box.trawl(*command, "--format", "json")
    assert "'notes.txt', 'version' have changed" in said
    (advice,) = re.findall(rf"trawl (resume {paused} .*)", said)
    box.trawl(*advice.split())
    (old,) = box.json("results", paused, "--state", state)["trials"]
    (new,) = json.loads(printed)["trials"]
    assert new["metrics"]["loss"] == old["metrics"]["loss"] + 1


@pytest.fixture
def usual_umask() -> Iterator[None]:
    before = os.umask(0o022)
    yield
    os.umask(before)


def open_to_others(folder: Path) -> list[Path]:
    """The files that another account could read, if it could get into `folder`."""
    found = []
    for path in folder.iterdir():
        if path.is_dir():
            found += open_to_others(path) if path.stat().st_mode & 0o011 else []
        elif path.stat().st_mode & 0o077:
            found.append(path)
    return found


@pytest.mark.usefixtures("usual_umask")
def test_nothing_that_is_stored_is_open_to_others_in_folders_that_are(box: Sandbox) -> None:
    folders = [box.folder / name for name in [".trawl", "backup", "tmp", ".cache"]]
    for folder in folders:
        folder.mkdir()
    box.environment["TMPDIR"] = str(box.folder / "tmp")
    box.trawl("run", box.spec({"neurons": 160, "epochs": 1}))
    box.start_coordinator()
    box.start_worker("--allow-commands")
    box.finish(box.submit(box.spec()))
    sweep = box.submit(
        script(box, f"echo secret > notes; touch {box.folder}/started; sleep 999", [1])
    )
    eventually((box.folder / "started").exists)
    box.trawl("backup", "backup")
    box.trawl("list", "--state", "backup", "--server", "")
    for folder in folders:
        assert any(path.is_file() for path in folder.rglob("*")), folder
        assert open_to_others(folder) == []
    box.trawl("cancel", sweep)
