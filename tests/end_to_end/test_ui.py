"""The live page of `trawl ui`, in a real browser, and the server behind it."""

import http.client
import json
import signal
import socket
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import pytest
from browser import DESKTOP, PHONE, Browser, Screen
from harness import ENDLESS, Program, Sandbox, eventually
from page import LAYOUT_FAULTS, column, number, plot, program, reading, selected, ticks
from test_access import CERTIFICATE, start_guarded

# Prints a loss for each number that is added to the file `losses`, until the file `stop` exists.
FOLLOWER = """
    printed=0
    until [ -e {0}/stop ]; do
      for loss in $(tail -n +$((printed + 1)) {0}/losses); do
        echo "loss=$1.$loss"; printed=$((printed + 1))
      done
      sleep 0.2
    done"""


@dataclass
class Ui:
    process: Program
    address: str

    def ask(self, path: str, method: str = "GET", **headers: str) -> tuple[int, Any, str]:
        """The status, headers and body. A path with no slash in front follows the secret."""
        parts = urlsplit(self.address)
        connection = http.client.HTTPConnection(parts.netloc)
        connection.request(method, path if path[:1] == "/" else parts.path + path, headers=headers)
        with connection.getresponse() as response:
            return response.status, response.headers, response.read().decode()

    def get(self, path: str) -> Any:
        status, _, body = self.ask(f"api/{path}")
        assert status == 200, body
        return json.loads(body)


def start_ui(box: Sandbox, *flags: str) -> Ui:
    process = box.start("trawl", "ui", *flags)
    process.await_log("Serving")
    return Ui(process, process.stdout.read_text().strip())


@pytest.fixture
def tab(browser: Browser) -> Iterator[Browser]:
    """The page is closed afterwards, so that it polls no port that another test may get."""
    yield browser
    browser.leave()


def await_text(browser: Browser, selector: str, text: str) -> None:
    eventually(lambda: text in browser.text(selector))


def coordinators(box: Sandbox) -> list[int]:
    return [pid for pid, line in box.processes().items() if "trawl-coordinator" in line]


def test_the_server_answers_only_its_own_page(box: Sandbox) -> None:
    box.start_coordinator()
    sweep = box.submit(box.spec())
    ui = start_ui(box)
    parts = urlsplit(ui.address)
    assert parts.hostname == "127.0.0.1"
    status, headers, _ = ui.ask("")
    assert (status, headers["Referrer-Policy"]) == (200, "no-referrer")
    assert headers["Content-Security-Policy"].startswith("default-src 'none'")
    assert "unsafe" not in headers["Content-Security-Policy"]

    near_miss = parts.path[:-2] + ("0" if parts.path[-2] != "0" else "1") + "/"
    for path in ["/", "/api/overview", near_miss, parts.path[:-1]]:
        assert ui.ask(path)[0] == 403
    assert ui.ask("", Host="localhost:9000")[0] == 200
    for host in [
        "example.test",
        f"localhost.example.test:{parts.port}",
        "localhost:1@example.test",
    ]:
        assert ui.ask("", Host=host)[0] == 403
    pause = f"api/pause?sweep={sweep}"
    for origin in ["http://example.test", "null", "http://127.0.0.1:1"]:
        assert ui.ask(pause, "POST", Origin=origin)[0] == 403
    assert [ui.ask(pause)[0], ui.ask(pause, "PUT")[0], ui.ask("api/pause", "POST")[0]] == [
        405,
        405,
        400,
    ]
    assert box.json("status")["sweep"]["state"] == "running"
    assert ui.ask(pause, "POST", Origin=f"http://{parts.netloc}")[0] == 200
    assert box.json("status")["sweep"]["state"] == "paused"

    for path, status in [("nothing", 404), ("status?sweep=x", 404), ("content?revision=x", 400)]:
        assert ui.ask(f"api/{path}")[0] == status
    assert "choose another --port" in box.trawl("ui", "--port", str(parts.port), status=1)[1]
    assert "no sweep" in box.trawl("ui", "absent", status=2)[1]
    assert ui.process.stop(signal.SIGINT) == 0
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", parts.port))
    assert urlsplit(start_ui(box, "--port", str(parts.port)).address).path != parts.path


def test_the_browser_gets_an_address_that_works_once(box: Sandbox) -> None:
    opener = box.folder / "opener"
    opener.write_text('#!/bin/sh\necho "$1" >> opened\n')
    opener.chmod(0o755)
    (box.folder / "opened").touch()
    box.environment["BROWSER"] = str(opener)
    assert start_ui(box, "--no-browser").process.stop() == 0
    ui = start_ui(box)
    (opened,) = eventually(lambda: (box.folder / "opened").read_text().split())
    status, headers, _ = ui.ask(urlsplit(opened).path)
    assert (status, headers["Location"]) == (303, urlsplit(ui.address).path)
    assert ui.ask(urlsplit(opened).path)[0] == 403


def test_the_users_token_reaches_the_server_and_never_the_browser(box: Sandbox) -> None:
    start_guarded(box)
    assert "token" in box.trawl("ui", *CERTIFICATE, status=2)[1]
    token = (box.folder / "user.token").read_text().strip()
    box.environment |= {"TRAWL_CERTIFICATE": CERTIFICATE[1], "TRAWL_TOKEN": token}
    box.submit(box.spec())
    ui = start_ui(box)
    assert ui.get("status")["sweep"]["owner"] == "admin"
    for path in ["", "api/overview", "api/status", "api/content?revision=0"]:
        _, headers, body = ui.ask(path)
        assert token not in f"{ui.address}{headers}{body}"


def test_it_follows_a_local_run_and_holds_nothing_afterwards(box: Sandbox, tab: Browser) -> None:
    ui = start_ui(box)
    tab.visit(ui.address)
    await_text(tab, "#empty", "no sweeps yet")
    (box.folder / "losses").write_text("9\n8\n")
    spec = program(box, FOLLOWER.format(box.folder), {"a": [1, 2]}, metric="loss")
    run = box.start("trawl", "run", spec, "--cores", "2")
    eventually(
        lambda: tab.texts("#trials td .state") == ["running"] * 2 and tab.texts("#curves .plot")
    )

    eventually(lambda: not tab.texts(".reason"))
    curves = plot("loss by epoch")
    tab.click("#trials tbody tr:nth-child(2) td")
    # The two runs' curves may come with different polls.
    eventually(lambda: tab.texts(f"{curves} path.chosen"))
    tab.drag(tab.locate(curves, 0.3), tab.locate(curves, 0.7))
    tab.evaluate("scrollTo(0, 60)")
    with (box.folder / "losses").open("a") as losses:
        losses.write("7\n6\n5\n")
    await_text(tab, "#log pre", "loss=2.5")
    eventually(lambda: reading(tab, "loss by epoch", "End").get("loss") == "2.500")
    epochs = ticks(tab, "loss by epoch", "x")
    assert 1 < min(epochs) < max(epochs) < 2
    assert (selected(tab), tab.evaluate("scrollY")) == (2, 60)

    (box.folder / "stop").touch()
    assert run.wait() == 0
    await_text(tab, "#verdict", "The winner, with a 1, has loss 1.500.")
    eventually(lambda: column(tab, "rank") == ["1", "2"])
    assert (selected(tab), tab.texts(".reset")) == (2, ["Reset zoom"])

    # Once the page has everything, it needs no coordinator, and so one of the user's can start.
    def rests() -> bool:
        log = box.folder / ".trawl/logs/coordinator.log"
        size, polls = log.stat().st_size, len(tab.seen("Network.loadingFinished"))
        eventually(lambda: tab.text("h1") and len(tab.seen("Network.loadingFinished")) > polls + 5)
        return log.stat().st_size == size and not coordinators(box)

    eventually(rests)
    box.start_coordinator().stop()
    assert ui.process.stop(signal.SIGINT) == 0
    eventually(lambda: not box.processes())


def test_resuming_a_local_sweep_trains_it(box: Sandbox, tab: Browser) -> None:
    run = box.start("trawl", "run", box.spec({"epochs": [2, ENDLESS]}), "--cores", "1")
    eventually(lambda: box.query("SELECT 1 FROM sweep_summary WHERE completed"))
    ui = start_ui(box, "test", "--cores", "1")
    run.stop(signal.SIGINT)
    tab.visit(ui.address, PHONE)
    await_text(tab, ".reason", "The sweep is paused.")
    await_text(tab, "#backtest .caption", "Trial 1,")

    trained = eventually(lambda: box.query("SELECT epochs_trained FROM sweep_summary"))
    tab.click("#resume")
    eventually(lambda: box.query("SELECT epochs_trained FROM sweep_summary") > trained)
    assert ui.process.stop(signal.SIGINT) == 0
    assert "Stopped training. 'trawl resume" in ui.process.stderr.read_text()
    await_text(tab, "#trouble", "does not answer")
    eventually(lambda: not box.processes())
    assert box.json("status")["sweep"]["state"] == "paused"


def test_it_commands_a_server_and_outlasts_its_restart(box: Sandbox, tab: Browser) -> None:
    coordinator = box.start_coordinator()
    (box.folder / "losses").write_text("9\n8\n")
    sweep = box.submit(program(box, FOLLOWER.format(box.folder), {"a": [1, 2]}, metric="loss"))
    tab.visit(start_ui(box, sweep).address)
    await_text(tab, ".reason", "The sweep is waiting: ")
    box.start_worker("--allow-commands")
    await_text(tab, "#log pre", "loss=1.8")
    tab.press("#trials tbody tr", "ArrowDown")

    coordinator.stop(signal.SIGKILL)
    await_text(tab, "#trouble", "Reconnecting")
    box.start_coordinator(box.environment["TRAWL_SERVER"])
    eventually(lambda: not tab.texts("#trouble"))
    assert selected(tab) == 2

    def command(button: str) -> None:
        eventually(lambda: tab.texts(f'{button}[aria-disabled="false"]'))
        tab.press(button, "Enter")

    for button, state in [("#pause", "paused"), ("#resume", "running")]:
        command(button)
        await_text(tab, ".naming .state", state)
        assert box.json("status")["sweep"]["state"] == state
    command("#cancel")
    assert box.json("status")["sweep"]["state"] == "running"
    command("#end-them")
    await_text(tab, ".naming .state", "cancelled")


@pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["mouse", "touch"])
def test_it_lists_the_sweeps_and_workers_and_compares_two(
    box: Sandbox, tab: Browser, screen: Screen
) -> None:
    box.start_coordinator()
    box.start_worker("--name", "<i>vm</i>")
    tab.visit(start_ui(box).address + "#sweeps", screen)
    await_text(tab, "#workers", "<i>vm</i>")
    names = {"<b>narrow</b>": [2, 3], "wide": [6, 8]}
    results = [box.json("run", box.spec({"neurons": n}, name=name)) for name, n in names.items()]
    eventually(lambda: tab.texts("#sweeps .state") == ["completed"] * 2)
    assert tab.texts("#sweeps a") == [*names][::-1]

    for row in [2, 1]:
        tab.click(f"#sweeps tbody tr:nth-child({row}) input")
    tab.click("#compare")
    eventually(lambda: tab.texts("#compared-curves"))
    bests = [each["trials"][0] for each in results]
    losses = [f"{best['metrics']['val_loss']:#.4g}" for best in bests]
    assert tab.texts("#compared-metrics tbody tr:first-child td") == losses
    differing = tab.texts("#compared-parameters tbody tr:not(.minor) > *")
    assert differing == ["neurons", *(str(best["parameters"]["neurons"]) for best in bests)]
    assert [*reading(tab, "val_loss by epoch", "End").values()][1:] == losses
    assert tab.evaluate(LAYOUT_FAULTS) == []

    tab.click(".side a")
    await_text(tab, "h1", "<b>narrow</b>")
    eventually(lambda: tab.texts("#backtest .plot"))
    tab.click("#trials tbody tr:nth-child(2) td")
    await_text(tab, "#backtest .caption", f"Trial {number(results[0]['trials'][1])},")


def test_a_new_best_trial_does_not_turn_the_tables_page(box: Sandbox, tab: Browser) -> None:
    def spec(widths: range) -> str:
        return program(box, "echo loss=$1", {"a": [*widths]}, metric="loss", name="test")

    box.trawl("run", spec(range(2, 20)))
    tab.visit(start_ui(box).address)
    eventually(lambda: tab.texts("#trials .pages"))
    tab.press('#trials [aria-label="Next page"]', "Enter")
    box.trawl("extend", "test", spec(range(1, 20)))
    await_text(tab, "#selected h2", "Trial 19")
    assert column(tab, "a") == ["16", "17", "18", "19"]


def test_a_poll_brings_only_what_has_changed(box: Sandbox) -> None:
    box.start_coordinator()
    box.start_worker("--allow-commands")
    (box.folder / "losses").write_text("9\n8\n")
    script = f"[ $1 = 1 ] && echo loss=5 && exit; {FOLLOWER.format(box.folder)}"
    sweep = box.submit(program(box, script, {"a": [1, 2]}, metric="loss"))
    ui = start_ui(box)

    def content(revision: int) -> Any:
        return ui.get(f"content?sweep={sweep}&revision={revision}")

    eventually(
        lambda: [curves[0][2] for _, curves in content(0)["curves"]["runs"]] == [[5], [2.9, 2.8]]
    )
    eventually(lambda: content(0)["listing"]["changed"][1]["state"] == "running")
    revision = content(0)["revision"]
    same = content(revision)
    assert (same["revision"], same["listing"], same["curves"]["runs"]) == (revision, None, [])
    with (box.folder / "losses").open("a") as losses:
        losses.write("7\n")
    ((_, curves),) = eventually(lambda: content(revision)["curves"]["runs"])
    assert (curves, content(revision)["listing"]) == ([[0, [], [2.9, 2.8, 2.7]]], None)

    (box.folder / "stop").touch()
    box.finish(sweep)
    eventually(lambda: content(0)["listing"]["order"] == [[f"{sweep}-2", "1"], [f"{sweep}-1", "2"]])
    assert [trial["id"] for trial in content(revision)["listing"]["changed"]] == [f"{sweep}-2"]


def test_importance_does_not_depend_on_an_earlier_request(box: Sandbox) -> None:
    sweep = box.json("run", box.spec())["sweep"]["id"]
    assert "none of them varies" in start_ui(box).get(f"importance?sweep={sweep}")["summary"]
