"""A user's program gets the machine's GPUs, as a stand-in for NVML lists them."""

import json
import os
import sys
from typing import Any

import pytest
from fake_gpu import GPU_WORKER, install_fake_gpus
from harness import Sandbox, eventually

SCRIPT = """
import os
print("cards:", [os.environ["CUDA_VISIBLE_DEVICES"]], "loss=" + str(os.getpid()))
"""


@pytest.fixture(autouse=True)
def two_cards(box: Sandbox) -> None:
    install_fake_gpus(box, count=2)
    box.environment.pop("CUDA_VISIBLE_DEVICES", None)


def use_ordinary_build(box: Sandbox) -> None:
    (box.bin / GPU_WORKER).unlink()


def spec(box: Sandbox, **keys: Any) -> str:
    (box.folder / "train.py").write_text(SCRIPT)
    sweep = {"command": [sys.executable, "train.py"], "metric": "loss", "parameters": {"x": [1, 2]}}
    (box.folder / "sweep.yaml").write_text(json.dumps(sweep | keys))
    return "sweep.yaml"


def cards_of_trials(box: Sandbox) -> set[str]:
    logs = (box.trawl("logs", "--trial", trial)[0] for trial in "12")
    return {log.split("'")[1] for log in logs}


@pytest.mark.parametrize(
    ("keys", "flags", "possible"),
    [
        ({}, [], {"GPU-0", "GPU-1"}),
        ({"requires": "gpu"}, [], {"GPU-0", "GPU-1"}),
        ({"gpus": 0.5}, [], {"GPU-0", "GPU-1"}),
        ({"gpus": 2}, [], {"GPU-0,GPU-1"}),
        ({"gpus": 0}, [], {""}),
        ({}, ["--device", "cpu"], {""}),
    ],
)
def test_the_ordinary_build_lends_its_cards(box, keys, flags, possible):
    use_ordinary_build(box)
    box.trawl("run", spec(box, **keys), *flags)
    assert cards_of_trials(box) <= possible


@pytest.mark.parametrize(("gpus", "sharers"), [(1, 1), (0.6, 1), (0.5, 2)])
def test_runs_share_a_card_only_as_far_as_it_has_room(box, gpus, sharers):
    use_ordinary_build(box)
    box.environment["CUDA_VISIBLE_DEVICES"] = "1"
    waits = ["sh", "-c", 'touch "$0/on-$CUDA_VISIBLE_DEVICES-$$"; exec sleep 600', str(box.folder)]
    box.start_coordinator()
    sweep = box.submit(spec(box, command=waits, gpus=gpus, cores=1))
    box.start("trawl-worker", "--allow-commands")
    expected = min(sharers, len(os.sched_getaffinity(0)))
    eventually(lambda: len(list(box.folder.glob("on-GPU-1-*"))) >= expected)
    assert box.json("status", sweep)["sweep"]["trial_counts"]["running"] == expected


def test_a_worker_lends_only_the_cards_that_it_may_see(box):
    use_ordinary_build(box)
    box.environment["CUDA_VISIBLE_DEVICES"] = "1"
    box.start_coordinator()
    box.start("trawl-worker", "--allow-commands")
    eventually(lambda: box.json("workers")["workers"])
    assert box.json("workers")["workers"][0]["cards"] == [{"uuid": "GPU-1", "name": "Fake GPU"}]
    assert "commands with 1 GPU" in box.trawl("workers")[0]
    waiting = box.trawl("submit", spec(box, gpus=2))[0].strip()
    assert "no worker has more than 1" in box.json("status", waiting)["sweep"]["waiting"]
    box.trawl("run", spec(box))
    assert cards_of_trials(box) == {"GPU-1"}


def test_the_cuda_build_gives_one_run_several_cards(box):
    box.trawl("run", spec(box, gpus=2), "--device", "cuda")
    assert cards_of_trials(box) == {"GPU-0,GPU-1"}


def test_a_program_that_does_not_say_is_told_that_it_has_a_whole_card(box):
    use_ordinary_build(box)
    waits = [sys.executable, "-c", "import time; time.sleep(600)"]
    run = box.start("trawl", "run", spec(box, command=waits))
    eventually(lambda: "each run has a GPU to itself" in run.stderr.read_text())


@pytest.mark.parametrize("gpus", [-1, 1.5, 0.001, "all"])
def test_an_impossible_number_of_gpus_is_refused_with_its_line(box, gpus):
    assert "sweep.yaml:1: 'gpus' must be" in box.trawl("plan", spec(box, gpus=gpus), status=2)[1]
