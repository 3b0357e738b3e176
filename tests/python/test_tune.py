"""Tuning functions. They are defined in scripts, since a test's module is not on the workers."""

import json
import os
import signal
import sys
from pathlib import Path

import pytest
import trawl
from harness import Sandbox, eventually

import scripts


def test_a_function_brings_its_surroundings_and_finds_its_data(box: Sandbox) -> None:
    scripts.write("data/offset.txt", "100")
    scripts.write("shapes/__init__.py", "from shapes.bowl import bowl")
    scripts.write("shapes/bowl.py", "def bowl(x): return (x - 2) ** 2")
    scripts.write("../library/far.py", "SCALE = 3")
    scripts.run(
        box,
        """
        import dataclasses, pathlib
        import numpy as np
        from shapes import bowl
        sys.path.append("../library")

        @dataclasses.dataclass
        class Settings:
            epochs: int

        SETTINGS = Settings(3)

        def make(weights):
            def objective(parameters):
                import far
                offset = int(open("data/offset.txt").read())
                for epoch in range(SETTINGS.epochs):
                    loss = np.float32(offset + far.SCALE * bowl(parameters["x"]) - epoch)
                    trawl.log({"val/size": weights.sum()}, loss=loss)
                pathlib.Path("model.txt").write_text(repr(parameters))
                print("done")
                return loss
            return objective

        space = {"x": np.arange(4), "kind": ["007", None]}
        trawl.tune(make(np.ones(5)), space, metric="loss", spec={"outputs": ["model.txt"]})
        """,
    )
    sweep = trawl.sweep("objective")
    assert sweep.best.parameters["x"] == 2
    assert sweep.best.metrics == {"loss": 98, "val/size": 5}
    assert sorted(sweep.trials().loss) == [98, 98, 101, 101, 101, 101, 110, 110]
    assert set(sweep.trials().kind.dropna()) == {"007"}
    assert list(sweep.history(sweep.best).loss) == [100, 99, 98]
    assert sweep.logs() == "done\n"
    assert [file.read_text() for file in sweep.fetch("best")] == [repr(sweep.best.parameters)]
    assert not Path("model.txt").exists()


def test_a_worker_needs_neither_the_package_nor_the_project(box: Sandbox) -> None:
    box.start_coordinator()
    scripts.write("helper.py", "import far; OFFSET = far.OFFSET")
    scripts.write("../library/far.py", "OFFSET = 10")
    python = os.path.realpath(sys.executable)
    scripts.write("../bare", f'#!/bin/sh\nexec {python} -I -S "$@"')
    Path("../bare").chmod(0o755)
    scripts.run(
        box,
        """
        import os
        sys.path.append("../library")
        import helper
        def objective(parameters):
            return {"score": helper.OFFSET + parameters["x"], "other": 1}
        trawl.tune(objective, {"x": [1, 2]}, "score", python=os.path.abspath("../bare"), wait=False)
        """,
    )
    for file in ("helper.py", "main.py", "../library/far.py"):
        Path(file).unlink()
    box.start_worker("--allow-commands")
    best = trawl.sweep(server=box.environment["TRAWL_SERVER"]).wait().best
    assert best.metrics == {"score": 12, "other": 1}


def test_a_sweep_keeps_the_modules_that_it_was_submitted_with(box: Sandbox) -> None:
    box.start_coordinator()
    for name in ("near.py", "../library/edited.py"):
        scripts.write(name, "VALUE = 1")
    scripts.write("../library/same.txt", "1")
    scripts.write("../library/same.py", "VALUE = int(open(__file__[:-2] + 'txt').read())")
    scripts.run(
        box,
        """
        sys.path.append("../library")
        import edited, near, same
        total = lambda parameters: edited.VALUE + near.VALUE + same.VALUE
        trawl.tune(total, {"x": [1]}, wait=False)
        """,
    )
    for name in ("near.py", "../library/edited.py"):
        scripts.write(name, "VALUE = 100")
    box.start_worker("--allow-commands")
    sweep = trawl.sweep(server=box.environment["TRAWL_SERVER"])
    assert sweep.wait().best.metrics == {"objective": 3}


def test_no_secret_travels_with_a_function(box: Sandbox) -> None:
    key = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    scripts.write("project/__init__.py", "VALUE = 1")
    scripts.write("project/keys.py", f"GITHUB_TOKEN = {key!r}")
    box.environment["MY_SECRET"] = key[::-1]
    scripts.run(
        box,
        """
        from os import environ
        import project
        first = trawl.tune(lambda parameters: 1, {"x": [1]}, token=environ["MY_SECRET"])
        def objective(parameters):
            return project.VALUE + bool(first.id) + ("TRAWL_METRICS_FILE" in environ)
        trawl.tune(objective, {"x": [1]})
        """,
    )
    assert trawl.sweep().best.metrics == {"objective": 3}
    stored = b"".join(file.read_bytes() for file in Path(".trawl").rglob("*") if file.is_file())
    assert b"VALUE = 1" in stored
    assert key.encode() not in stored
    assert key[::-1].encode() not in stored


def test_the_definitions_of_the_main_module_work_as_they_did_there(box: Sandbox) -> None:
    scripts.run(
        box,
        """
        import functools, multiprocessing, pickle

        @functools.cache
        def fibonacci(n):
            return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

        class Node:
            def __init__(self, graph):
                self.graph = graph
                graph.add(self)

        GRAPH = set()
        Node(GRAPH), Node(GRAPH)

        def objective(parameters):
            assert len(pickle.loads(pickle.dumps(GRAPH))) == 2
            with multiprocessing.get_context(parameters["start"]).Pool(1) as pool:
                return sum(pool.map(fibonacci, [10, 50]))

        trawl.tune(objective, {"start": ["fork", "spawn"]}, cores=1)
        """,
    )
    assert list(trawl.sweep().trials().objective) == [55 + 12586269025] * 2


def test_what_a_function_returns_is_its_result_and_no_further_epoch(box: Sandbox) -> None:
    scripts.run(
        box,
        """
        import numpy as np
        def objective(parameters):
            total = np.zeros(())
            for epoch in range(2):
                total += 5
                trawl.log(loss=total)
            total /= 4
            return total
        trawl.tune(objective, {"x": [1]}, spec={"metric": "loss"})
        """,
    )
    assert trawl.sweep().best.metrics == {"loss": 2.5}
    assert list(trawl.sweep().history().loss) == [5, 10]


def test_a_failure_shows_the_traceback_of_the_function(box: Sandbox) -> None:
    printed = scripts.run(
        box,
        """
        def divide(x, depth=6):
            return divide(x, depth - 1) if depth else 1 / x
        def objective(parameters):
            return divide(parameters["x"])
        try:
            trawl.tune(objective, {"x": [0]})
        except trawl.SweepFailed as failure:
            print(failure.sweep.state, failure)
        sys.stderr = sys.stdout
        print(trawl.tune(objective, {"x": [0, 2]}).best.metrics)
        """,
    )
    assert printed.startswith("failed sweep")
    assert 'File "main.py", line 6, in objective\n    return divide(parameters["x"])' in printed
    assert "ZeroDivisionError" in printed
    assert "runtime.py" not in printed
    assert "1 of 2 trials failed" in printed
    assert printed.endswith("{'objective': 0.5}\n")


def test_a_mistaken_function_or_space_is_refused_at_once() -> None:
    with pytest.raises(trawl.BadInput, match=r"one dict of parameters, and not \(rate, depth\)"):
        trawl.tune(lambda rate, depth: 1, {"rate": [1], "depth": [1]})  # type: ignore[arg-type]
    for value, words in [({0: 1}, "key 0 is not a text"), (float("inf"), "inf is not a finite")]:
        with pytest.raises(trawl.BadInput, match=words):
            trawl.tune(len, {"weights": [value]})


def test_what_cannot_be_sent_is_named(box: Sandbox) -> None:
    script = scripts.start(
        box, "import threading; LOCK = threading.Lock(); trawl.tune(lambda p: LOCK, {'x': [1]})"
    )
    assert script.wait() == 1
    assert "trawl.BadInput: the function uses 'LOCK'" in script.stderr.read_text()


def test_another_version_of_python_is_refused_clearly(box: Sandbox) -> None:
    script = scripts.start(
        box,
        """
        import types
        from trawl._function import archive
        archive.sys = types.SimpleNamespace(version_info=(3, 99), executable="/no/such/python")
        trawl.tune(lambda parameters: 1, {"x": [1]}, python=sys.executable)
        """,
    )
    assert script.wait() == 1
    assert "called from Python 3.99, but this worker runs" in script.stderr.read_text()


FICKLE = """
import copy, dataclasses, enum, os, pathlib, time
from random import random
import pandas as pd, polars as pl

FRAMES = [library.DataFrame({"a": [1.5, 2], "b": ["x", "y"]}) for library in (pd, pl)]

class Colour(enum.Enum):
    RED = 1

@dataclasses.dataclass
class Settings:
    names: set

SETTINGS = Settings(set("abcdefgh"))
if os.path.exists("../started"):
    copy.deepcopy(SETTINGS), FRAMES[0].a.sum(), FRAMES[0].groupby("b").sum(), repr(FRAMES)
STARTED, OPEN = os.path.abspath("../started"), os.path.abspath("../open")

def objective(parameters):
    assert Colour.RED and SETTINGS.names and random() < 1 and "a" in {"a", "b", "c", "d"}
    assert [frame["a"].sum() for frame in FRAMES] == [3.5, 3.5]
    saved = trawl.checkpoint_dir() / "saved"
    if parameters["x"] == 2 and not os.path.exists(OPEN):
        saved.touch()
        pathlib.Path(STARTED).touch()
        time.sleep(1000)
    return {"loss": FACTOR * parameters["x"], "resumed": int(saved.exists())}

print(trawl.tune(objective, {"x": [1, 2]}, "loss", cores=1).id)
"""


def test_the_same_call_resumes_and_a_changed_function_does_not(box: Sandbox) -> None:
    script = scripts.start(box, "FACTOR = 1" + FICKLE)
    eventually(Path("../started").exists)
    os.killpg(script.process.pid, signal.SIGINT)
    assert script.wait() != 0
    assert "trawl.Interrupted: interrupted; run the same" in script.stderr.read_text()
    paused = trawl.sweep()
    assert paused.state == "paused"

    Path("../open").touch()
    assert scripts.run(box, "FACTOR = 5" + FICKLE).strip() != paused.id
    assert list(trawl.sweep().trials().loss) == [5, 10]
    assert scripts.run(box, "FACTOR = 1" + FICKLE).strip() == paused.id
    assert paused.trials()[["loss", "resumed"]].values.tolist() == [[1, 0], [2, 1]]
    assert ".pyz" not in box.programs[-1].stderr.read_text()


def test_a_script_reports_through_the_package(box: Sandbox) -> None:
    script = 'trawl.log(loss=trawl.parameters(rate=3, power=2)["rate"] ** 2)'
    assert json.loads(scripts.run(box, script)) == {"loss": 9}
    sweep = trawl.run(
        {
            "program": "main.py",
            "command": [sys.executable, "-S", "${program}"],
            "metric": "loss",
            "parameters": {"rate": [4, 5]},
        }
    )
    assert list(sweep.trials().loss) == [16, 25]
    with pytest.raises(KeyError, match=r"no sweep is running .*parameters\(rate="):
        trawl.parameters()["rate"]


def test_importing_the_package_loads_almost_nothing(box: Sandbox) -> None:
    loaded = scripts.run(box, "trawl.parameters(); print(*sys.modules)").split()
    assert {name for name in loaded if name.startswith("trawl")} == {"trawl", "trawl._trial"}
    assert not {"cloudpickle", "pandas", "polars", "subprocess"} & set(loaded)


def test_a_constant_that_trials_would_not_see_is_refused(box: Sandbox) -> None:
    scripts.write("config.py", "RATE = 1\nSCALE: int = 1")
    printed = scripts.run(
        box,
        """
        import config

        def objective(parameters):
            config.SCALE = parameters["x"]
            return config.RATE * config.SCALE

        objective({"x": 5})
        print(trawl.tune(objective, {"x": [2, 3]}).best.metrics["objective"])
        config.RATE = 10
        try:
            trawl.tune(objective, {"x": [2, 3]})
        except trawl.BadInput as error:
            print(error)
        """,
    )
    score, refusal = printed.splitlines()
    assert float(score) == 2
    assert refusal.startswith("config.RATE has another value here than in config.py")
