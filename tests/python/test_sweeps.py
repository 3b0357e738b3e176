"""Running, submitting and looking after sweeps."""

import json
import os
import pty
import re
import signal
import threading
from pathlib import Path
from typing import Any

import pytest
import trawl
from harness import ENDLESS, Sandbox, eventually

import scripts


def spec(**parameters: Any) -> dict[str, Any]:
    return {
        "data": {"path": Path("series.csv"), "target": "level", "horizon": 3},
        "parameters": {"neurons": 4, "window": 8, "epochs": 2} | parameters,
    }


def test_a_dict_is_run_and_its_results_are_frames(capsys: pytest.CaptureFixture[str]) -> None:
    sweep = trawl.run(spec(neurons=range(2, 14), learning_rate=(1e-5, 0.01)), cores=1)
    printed = capsys.readouterr().err
    assert f"Started sweep spec ({sweep.id})" in printed
    assert "100%  24/24 trials" in printed

    trials = sweep.trials()
    assert list(trials.val_loss) == sorted(trials.val_loss)
    assert (trials.neurons.dtype, trials.learning_rate.dtype) == ("int64", "float64")
    assert sweep.best.parameters["learning_rate"] == 0.01
    assert sweep.best.metrics["val_loss"] == trials.val_loss[0]
    assert len(sweep.history()) == 48
    assert list(sweep.history(sweep.best).epoch) == [1, 2]
    assert sweep.importance().parameter[0] == "learning_rate"
    assert list(sweep.predict().step) == [1, 2, 3]
    assert list(sweep.backtest(2).fold) == [1, 2]
    assert "than the baseline" in sweep.summary()
    assert sweep.export("-m.onnx").stat().st_size > 0

    os.chdir("/")
    assert sweep.report(Path(os.environ["TMPDIR"]) / "-.html").stat().st_size > 0
    sweep.delete()
    with pytest.raises(trawl.NotFound):
        sweep.status()


def test_classes_and_text_are_predicted() -> None:
    rows = [f"{row // 10 % 2 + row % 3 / 10},{['007', '=b'][row // 10 % 2]}" for row in range(200)]
    Path("steps.csv").write_text("\n".join(["x,kind", *rows]))
    tiny = {"parameters": {"neurons": 4, "epochs": 1}}
    data = {"path": "steps.csv", "target": "kind"}
    guesses = trawl.run({"task": "label", "data": data} | tiny).predict(part="test")
    assert set(guesses.actual) == {"007", "=b"}
    assert guesses.probability.dtype == "float64"

    Path("words.txt").write_text("to be - or not to be\n" * 200)
    sweep = trawl.run({"task": "language", "data": {"path": "words.txt"}} | tiny)
    assert sweep.generate("--to", length=5).startswith("--to")


def test_text_is_never_taken_for_a_flag(box: Sandbox) -> None:
    Path(box.spec(name="--help")).rename("--version.yaml")
    sweep = trawl.run("--version.yaml", state="-state", cores=1)
    assert trawl.sweep("--help", state="-state").id == sweep.id
    assert [found.id for found in trawl.sweeps(state="-state")] == [sweep.id]
    with pytest.raises(trawl.BadInput, match="--state"):
        sweep.history("--state")


def test_errors_have_the_words_and_the_kinds_of_the_command(box: Sandbox) -> None:
    words = box.trawl("run", box.spec({"lr": 0.1}), status=2)[1]
    with pytest.raises(trawl.BadInput) as refusal:
        trawl.run("sweep.yaml")
    assert f"error: {refusal.value}\n" == words
    with pytest.raises(trawl.BadInput, match=r"^unknown parameter 'lr'"):
        trawl.run(spec(lr=0.1))
    with pytest.raises(trawl.BadInput, match="is not a number"):
        trawl.run(spec(cell=print))
    with pytest.raises(trawl.Error, match="needs a running coordinator"):
        trawl.submit(spec())
    with pytest.raises(TypeError, match="'sever'"):
        trawl.run(spec(), sever="here")  # type: ignore[call-arg]


def test_a_sweep_on_a_server_is_managed_with_a_token(box: Sandbox) -> None:
    creating = box.start("trawl-coordinator", "init")
    assert creating.wait() == 0
    found = re.findall(r"TRAWL_TOKEN=(\w+)", creating.stdout.read_text())
    tokens = dict(zip(["worker", "user"], found, strict=True))
    certificate = box.environment["TRAWL_CERTIFICATE"] = ".trawl/certificate.pem"
    box.start_coordinator()
    server = box.environment["TRAWL_SERVER"]
    with pytest.raises(trawl.BadInput, match="token"):
        trawl.submit(spec(), server=server, certificate=certificate)

    sweep = trawl.submit(spec(), server=server, certificate=certificate, token=tokens["user"])
    assert tokens["user"] not in repr(vars(sweep))
    with pytest.raises(trawl.Error, match="no completed trial"):
        _ = sweep.best
    sweep.pause()
    assert sweep.state == "paused"
    assert sweep.resume().state == "running"
    sweep.cancel()
    with pytest.raises(trawl.SweepFailed, match="cancelled"):
        sweep.wait()
    sweep.retry()
    box.environment["TRAWL_TOKEN"] = tokens["worker"]
    box.start_worker()
    assert sweep.wait().status()["owner"] == "admin"
    assert sweep.state == "completed"


def test_ctrl_c_pauses_a_sweep_and_a_terminal_shows_a_bar(box: Sandbox) -> None:
    box.spec({"epochs": ENDLESS})
    screen, terminal = pty.openpty()
    script = scripts.start(
        box,
        """
        try:
            trawl.run("sweep.yaml", cores=1)
        except KeyboardInterrupt as interruption:
            print(interruption.sweep.state, interruption, sep=": ")
        """,
        terminal,
    )
    drawn = b""
    while "░".encode() not in drawn:
        drawn += os.read(screen, 4096)
    os.close(terminal)
    threading.Thread(target=drain, args=(screen,), daemon=True).start()
    os.killpg(script.process.pid, signal.SIGINT)
    assert script.wait() == 0
    assert script.stdout.read_text().startswith("paused: interrupted; run the same command")
    assert box.processes().keys() == {os.getpid()}


def drain(screen: int) -> None:
    with open(screen, "rb", buffering=0) as file, pytest.raises(OSError):
        while file.read(4096):
            pass


@pytest.mark.parametrize(
    "call",
    [
        "import pandas; trawl.forecast(pandas.Series(range(99_999)) % 7, budget='1h', cores=1)",
        "import time; trawl.tune(lambda parameters: time.sleep(1000), {'x': [1]}, cores=1)",
    ],
    ids=["forecast", "tune"],
)
def test_a_killed_python_leaves_a_paused_sweep_and_no_files(box: Sandbox, call: str) -> None:
    script = scripts.start(box, call)
    eventually(lambda: re.search(r"\d+%", script.stderr.read_text()))
    script.stop(signal.SIGKILL)
    eventually(lambda: box.processes().keys() == {os.getpid()})
    assert trawl.sweep().state == "paused"
    assert not list(Path(os.environ["TMPDIR"]).glob("tmp*"))


def test_the_command_prints_only_events_when_asked_to(box: Sandbox) -> None:
    printed, said = box.trawl("run", box.spec(), "--messages", "json", "--format", "json")
    events = [json.loads(line) for line in said.splitlines()]
    assert events[-1] == {"event": "progress_end"}
    assert (events[-2]["progress"], events[-2]["sweep"]) == (1, json.loads(printed)["sweep"])
    error = json.loads(box.trawl("--messages=json", "status", "nothing", status=2)[1])
    assert (error["event"], error["kind"]) == ("error", "not_found")
