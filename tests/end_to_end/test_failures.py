"""Programs that are interrupted, killed or late cost time, never results."""

import contextlib
import json
import os
import signal
from pathlib import Path

import pytest
from harness import ENDLESS, Json, Sandbox, eventually, metrics_by_point, waves
from relay import Relay

# Long enough to be caught in the middle: its first trial ends at once, its last after a second.
LONG_RUN = {"neurons": 32, "window": 40, "epochs": [1, 400]}
# As long, with checkpoints too large to travel in a report.
LARGE_RUN = {"neurons": 80, "window": 40, "epochs": [1, 100]}

needs_two_cores = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")


def results_alone(folders: pytest.TempPathFactory, parameters: Json) -> dict[str, Json]:
    with contextlib.closing(Sandbox(folders.mktemp("undisturbed"))) as box:
        return metrics_by_point(box.run_alone(box.spec(parameters)))


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory: pytest.TempPathFactory) -> dict[str, Json]:
    return results_alone(tmp_path_factory, LONG_RUN)


@pytest.fixture(scope="module")
def undisturbed_large(tmp_path_factory: pytest.TempPathFactory) -> dict[str, Json]:
    return results_alone(tmp_path_factory, LARGE_RUN)


def resumption_message(box: Sandbox) -> str:
    """What a worker logs as it takes up the only run, which must have lost no epoch."""
    ((epochs, steps),) = box.query("SELECT epochs, steps FROM checkpoints")
    assert box.query("SELECT count(*) FROM epochs") == [(epochs,)]
    return f"resumes in epoch {epochs + 1}, after {steps} step"


def drain_in_mid_run(box: Sandbox, parameters: Json) -> str:
    """Returns the sweep, which is left with no worker."""
    box.start_coordinator(lease_seconds=3600)
    worker = box.start_worker()
    sweep = box.submit(box.spec(parameters))
    box.await_training()
    assert worker.stop() == 0
    return sweep


def test_ctrl_c_leaves_no_process_and_the_next_run_continues(
    box: Sandbox, undisturbed: dict[str, Json]
) -> None:
    spec = box.spec(LONG_RUN)
    command = box.start("trawl", "run", spec)
    box.await_training()
    os.killpg(command.process.pid, signal.SIGINT)
    assert command.wait() != 0
    assert box.processes() == {}

    interrupted = box.json("results")
    assert [trial["state"] for trial in interrupted["trials"]] == ["completed", "queued"]
    resumption = resumption_message(box)
    continued = box.json("run", spec)
    assert any(resumption in log.read_text() for log in box.folder.glob(".trawl/logs/*"))
    assert continued["sweep"]["id"] == interrupted["sweep"]["id"]
    assert interrupted["trials"][0]["seconds"] in [t["seconds"] for t in continued["trials"]]
    assert metrics_by_point(continued) == undisturbed


def test_a_killed_command_takes_its_processes_with_it(box: Sandbox) -> None:
    command = box.start("trawl", "run", box.spec({"epochs": ENDLESS}))
    box.await_training()
    command.stop(signal.SIGKILL)
    eventually(lambda: not box.processes())


def test_a_killed_training_process_is_replaced(box: Sandbox, undisturbed: dict[str, Json]) -> None:
    command = box.start("trawl", "run", box.spec(LONG_RUN), "--format", "json")
    box.await_training()
    (child,) = box.training_processes()
    os.kill(child, signal.SIGKILL)
    assert command.wait() == 0
    assert metrics_by_point(json.loads(command.stdout.read_text())) == undisturbed
    assert box.query("SELECT crashes FROM runs") == [(1,)]


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM], ids=lambda how: how.name)
def test_a_lost_workers_run_passes_to_another_at_no_cost(
    box: Sandbox, undisturbed: dict[str, Json], how: signal.Signals
) -> None:
    # A worker that is asked to stop must hand its run back, not let the lease run out.
    box.start_coordinator(lease_seconds=1 if how == signal.SIGKILL else 3600)
    first = box.start_worker()
    sweep = box.submit(box.spec(LONG_RUN))
    box.await_training()
    assert first.stop(how) == (-how if how == signal.SIGKILL else 0)
    eventually(lambda: not box.training_processes())

    box.start_worker("--name", "second")
    results = box.finish(sweep)
    assert metrics_by_point(results) == undisturbed
    assert "second" in {trial["worker"] for trial in results["trials"]}
    assert box.query("SELECT crashes FROM runs") == [(0,)]


@pytest.mark.parametrize("large", [False, True], ids=["small", "large"])
def test_a_drained_run_resumes_on_another_worker_with_the_same_bits(
    box: Sandbox, undisturbed: dict[str, Json], undisturbed_large: dict[str, Json], large: bool
) -> None:
    sweep = drain_in_mid_run(box, LARGE_RUN if large else LONG_RUN)
    assert box.query("SELECT bytes IS NULL FROM checkpoints JOIN blobs USING (hash)") == [(large,)]
    resumption = resumption_message(box)
    second = box.start_worker()
    assert metrics_by_point(box.finish(sweep)) == (undisturbed_large if large else undisturbed)
    assert resumption in second.stderr.read_text()
    seconds = box.query("SELECT seconds FROM epochs ORDER BY epoch")
    assert seconds == sorted(seconds)


def test_a_partitioned_workers_late_reports_change_nothing_and_it_rejoins(
    box: Sandbox, undisturbed: dict[str, Json]
) -> None:
    box.start_coordinator(lease_seconds=1)
    with contextlib.closing(Relay(box.environment["TRAWL_SERVER"])) as link:
        box.start_worker("--name", "cut off", "--server", link.address)
        sweep = box.submit(box.spec(LONG_RUN))
        box.await_training()
        link.whole.clear()
        other = box.start_worker("--name", "other")
        results = box.finish(sweep)
        assert metrics_by_point(results) == undisturbed
        assert "other" in {trial["worker"] for trial in results["trials"]}

        other.stop()
        link.whole.set()
        assert box.finish(box.submit(box.spec()))["trials"][0]["worker"] == "cut off"
        assert box.json("results", sweep)["trials"] == results["trials"]


def test_weights_that_take_longer_than_a_lease_to_send_are_kept(box: Sandbox) -> None:
    box.start_coordinator(lease_seconds=2)
    with contextlib.closing(Relay(box.environment["TRAWL_SERVER"], bytes_per_second=5e5)) as link:
        box.start_worker("--server", link.address)
        box.finish(box.submit(box.spec({"neurons": 400, "window": 2, "epochs": 1})))
    assert box.query("SELECT size > 2.5e6 FROM trials JOIN blobs ON hash = weights") == [(1,)]
    assert box.query("SELECT lease_number FROM runs") == [(1,)]


def test_a_damaged_checkpoint_is_detected_and_costs_only_time(
    box: Sandbox, undisturbed_large: dict[str, Json]
) -> None:
    sweep = drain_in_mid_run(box, LARGE_RUN)
    ((name,),) = box.query("SELECT hash FROM checkpoints")
    file = box.folder / ".trawl" / "blobs" / name
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)
    second = box.start_worker()
    assert metrics_by_point(box.finish(sweep)) == undisturbed_large
    assert "starts from epoch 1" in second.stderr.read_text()


def test_a_killed_workers_run_resumes_from_within_its_first_epoch(box: Sandbox) -> None:
    box.write_series(waves(100_000))
    box.start_coordinator(lease_seconds=1)
    first = box.start_worker("--checkpoint-seconds", "0.05")
    box.submit(box.spec({"neurons": 64, "window": 2000}))
    eventually(lambda: box.query("SELECT 1 FROM checkpoints"))
    first.stop(signal.SIGKILL)
    box.start_worker().await_log("resumes in epoch 1, after [1-9]")


def test_a_frozen_training_process_is_a_stall(box: Sandbox, undisturbed: dict[str, Json]) -> None:
    box.start_coordinator()
    worker = box.start_worker("--stall-seconds", "2")
    sweep = box.submit(box.spec(LONG_RUN))
    box.await_training()
    (child,) = box.training_processes()
    os.kill(child, signal.SIGSTOP)
    assert metrics_by_point(box.finish(sweep)) == undisturbed
    assert "has stalled" in worker.stderr.read_text()
    assert child not in box.training_processes()
    assert box.query("SELECT crashes FROM runs") == [(1,)]


@needs_two_cores
def test_only_the_run_that_keeps_crashing_fails(box: Sandbox, undisturbed: dict[str, Json]) -> None:
    box.start_coordinator()
    guilty = box.submit(box.spec({"epochs": ENDLESS}))
    innocent = box.submit(box.spec(LONG_RUN))
    box.start_worker(cores=2)
    box.await_training()

    def crash_whatever_trains_it() -> bool:
        children = box.training_processes()
        if box.query(f"SELECT 1 FROM runs WHERE sweep = '{guilty}' AND worker_id != ''"):
            for child in children:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(child, signal.SIGKILL)
        return bool(box.query("SELECT 1 FROM sweeps WHERE failed > 0"))

    eventually(crash_whatever_trains_it)
    assert "killed by signal 9" in box.finish(guilty, status=1)["trials"][0]["error"]
    assert metrics_by_point(box.finish(innocent)) == undisturbed
    assert box.query("SELECT crashes FROM runs ORDER BY id") == [(3,), (1,)]


def test_a_crash_among_very_short_runs_is_counted_against_one_at_most(box: Sandbox) -> None:
    rates = [(1000 + i) / 1e6 for i in range(1000)]
    spec = box.spec({"neurons": 4, "window": 4, "epochs": 1, "learning_rate": rates})
    box.start_coordinator()
    sweep = box.submit(spec)
    box.start_worker(cores=1)
    eventually(lambda: box.query("SELECT 1 FROM sweeps WHERE completed > 10"))
    for child in box.training_processes():
        os.kill(child, signal.SIGKILL)
    assert metrics_by_point(box.finish(sweep)) == metrics_by_point(box.run_alone(spec))
    assert box.query("SELECT total(crashes) <= 1 FROM runs") == [(1,)]


def test_a_small_sweep_passes_a_huge_one(box: Sandbox) -> None:
    box.start_coordinator()
    workers = [box.start_worker(), box.start_worker()]
    huge = box.submit(box.spec(LONG_RUN | {"neurons": [30, 31], "epochs": ENDLESS}))
    eventually(lambda: len(box.query("SELECT DISTINCT run FROM epochs")) == 2)
    assert box.finish(box.submit(box.spec()))["sweep"]["state"] == "completed"
    eventually(lambda: any("resumes" in worker.stderr.read_text() for worker in workers))
    assert box.json("status", huge)["sweep"]["state"] == "running"
    assert box.query("SELECT sum(crashes) FROM runs") == [(0,)]


def test_the_training_process_is_not_given_the_token(box: Sandbox) -> None:
    box.environment["TRAWL_TOKEN"] = "trawl_" + "0" * 64
    box.start("trawl-worker", "--state", ".trawl")
    (child,) = eventually(box.training_processes)
    environment = eventually(Path(f"/proc/{child}/environ").read_bytes)
    assert b"HOME=" in environment
    assert b"TRAWL_TOKEN" not in environment


def test_a_worker_keeps_its_run_through_a_restart_of_the_coordinator(
    box: Sandbox, undisturbed: dict[str, Json]
) -> None:
    coordinator = box.start_coordinator()
    worker = box.start_worker()
    sweep = box.submit(box.spec(LONG_RUN))
    box.await_training()
    leases = box.query("SELECT lease_number FROM runs")
    coordinator.stop(signal.SIGKILL)
    worker.await_log("waiting for the coordinator")
    box.start_coordinator(listen=box.environment["TRAWL_SERVER"])
    assert metrics_by_point(box.finish(sweep)) == undisturbed
    assert box.query("SELECT lease_number FROM runs") == leases
    assert box.query("SELECT count(*) FROM epochs") == [(400,)]


def test_a_worker_may_start_before_its_coordinator(box: Sandbox) -> None:
    box.start("trawl-worker", "--state", ".trawl").await_log("waiting for the coordinator")
    box.start_coordinator()
    assert box.finish(box.submit(box.spec()))["sweep"]["state"] == "completed"


def test_a_run_that_can_never_fit_fails_with_its_size_and_a_remedy(box: Sandbox) -> None:
    box.start_coordinator(lease_seconds=1)
    box.start_worker("--memory", "20MB")
    small, large = box.finish(box.submit(box.spec({"neurons": [8, 1024]})))["trials"]
    assert (small["state"], large["state"]) == ("completed", "failed")
    assert "MB" in large["error"]
    assert "neurons" in large["error"]
