"""A function's imports load once, and each trial is a fork that behaves like a new process."""

import contextlib
import os
import signal
from pathlib import Path

import pytest
import trawl
from harness import Program, Sandbox, eventually

import scripts


def count_imports(more: str = "") -> Path:
    """Writes a module that notes each process that imports it."""
    imports = Path("../imports").absolute()
    note = f"with open({str(imports)!r}, 'a') as file: print(os.getpid(), file=file)"
    scripts.write("heavy.py", f"import os\n{note}\nSEEN = []\n{more}\n")
    return imports


def test_each_trial_has_fresh_state_and_its_own_seed(box: Sandbox) -> None:
    imports = count_imports()
    scripts.run(
        box,
        """
        import os, random
        from numpy.random import rand
        CALLS = []
        def objective(parameters):
            import heavy
            CALLS.append(1), heavy.SEEN.append(1)
            assert os.getpgid(0) == os.getpid() and os.getcwd() == os.environ["PWD"]
            assert "LEFT" not in os.environ and "CUDA_VISIBLE_DEVICES" in os.environ
            assert sorted(os.listdir("/proc/self/fd")) == ["0", "1", "2", "3"]
            os.environ["LEFT"] = "1"
            os.mkdir("mine")
            return {"calls": len(CALLS + heavy.SEEN), "a": random.random(), "b": rand()}
        for preload in (True, False):
            trawl.tune(objective, {"x": range(4)}, "calls", cores=1, spec={"preload": preload})
        """,
    )
    assert len(imports.read_text().split()) == 1 + 4
    forked, fresh = (
        sweep.trials().sort_values("x")[["calls", "a", "b"]] for sweep in trawl.sweeps()
    )
    assert forked.values.tolist() == fresh.values.tolist()
    assert list(forked.calls) == [2] * 4
    assert forked.a.nunique() == forked.b.nunique() == 4


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("import polars; polars.DataFrame({'a': range(9999)}).sort('a')", "started a thread"),
        ("LOG = open('heavy.py')", "heavy.py open"),
        ("import trawl; X = trawl.parameters(x=0)['x']", "ask about the trial"),
        ("os.mkdir('plots')", "wrote plots"),
        ("os.chdir('..')", "changed the working directory"),
        ("import tempfile; FOLDER = tempfile.TemporaryDirectory()", "kept the path"),
    ],
    ids=["threads", "files", "parameters", "writes", "moves", "temporary"],
)
def test_imports_that_cannot_be_shared_load_for_each_trial(
    box: Sandbox, code: str, reason: str
) -> None:
    imports = count_imports(code)
    scripts.run(
        box,
        """
        def objective(parameters):
            import heavy
            return getattr(heavy, "X", parameters["x"])
        trawl.tune(objective, {"x": [1, 2]}, cores=1)
        """,
    )
    assert list(trawl.sweep().trials().objective) == [1, 2]
    assert len(imports.read_text().split()) == 1 + 2
    assert reason in trawl.sweep().logs()


KEEP_BEST = """
import pathlib
class Settings:
    best = {"file": pathlib.Path(__file__).parent / "best.txt"}
def train(x):
    if not (file := FILE).exists():
        file.write_text(str(x))
    return int(file.read_text())
"""


@pytest.mark.parametrize("is_kept", [True, False])
def test_trials_never_share_the_files_beside_a_module(box: Sandbox, is_kept: bool) -> None:
    late = KEEP_BEST.replace('pathlib.Path(__file__).parent / "best.txt"', "0")
    late = late.replace("FILE", 'pathlib.Path(__file__).with_name("best.txt")')
    early = KEEP_BEST.replace("FILE", 'Settings.best["file"]')
    imports = count_imports("import installed" + (early if is_kept else late))
    library_imports = Path("../library_imports").absolute()
    scripts.write("../site-packages/installed.py", f"open('{library_imports}', 'a').write('x')")
    box.environment["PYTHONPATH"] = str(Path("../site-packages").resolve())
    scripts.run(
        box,
        """
        def objective(parameters):
            from heavy import train
            return train(parameters["x"])
        trawl.tune(objective, {"x": [1, 2, 3]}, cores=1)
        """,
    )
    assert list(trawl.sweep().trials().objective) == [1, 2, 3]
    assert len(imports.read_text().split()) == (1 + 3 if is_kept else 1)
    assert len(library_imports.read_text()) == (2 if is_kept else 1)


def test_a_function_may_use_polars_and_wandb(box: Sandbox) -> None:
    scripts.run(
        box,
        """
        import polars as pl, wandb
        FRAME = pl.DataFrame({"a": range(9999)})
        def objective():
            wandb.init()
            wandb.log({"top": FRAME.sort("a", descending=True)["a"][wandb.config.x]})
        trawl.tune(objective, {"x": [0, 1]}, "top", cores=1)
        """,
    )
    assert list(trawl.sweep().trials().top) == [9997, 9998]
    assert "trawl:" not in trawl.sweep().logs(1)


def test_a_trial_ends_only_once_its_processes_and_files_are_done(box: Sandbox) -> None:
    scripts.run(
        box,
        """
        import multiprocessing, multiprocessing.util, os
        def objective(parameters):
            global FILE
            FILE = open(os.environ["TRAWL_METRICS_FILE"], "a")
            multiprocessing.Process(target=trawl.log, args=[{"child": 1}]).start()
            FILE.write('{"objective": 2}\\n')
        trawl.tune(objective, {"x": [1]}, cores=1)
        """,
    )
    assert trawl.sweep().best.metrics == {"child": 1, "objective": 2}


def test_a_trial_ends_as_a_process_does(box: Sandbox) -> None:
    scripts.run(
        box,
        """
        import atexit, os, signal, subprocess, threading, time
        def objective(parameters):
            match parameters["how"]:
                case "exit": sys.exit(3)
                case "crash": os.kill(os.getpid(), signal.SIGSEGV)
                case "hang":
                    signal.signal(signal.SIGTERM, lambda *_: sys.exit("was asked to stop"))
                    trawl.log(objective=0)
                    os.killpg(0, signal.SIGTERM)
                case "leave":
                    child = subprocess.Popen(["sleep", "1000"])
                    threading.Timer(0.05, trawl.log, [{"child": child.pid}]).start()
                    atexit.register(trawl.log, objective=1)
        trawl.tune(objective, {"how": ["exit", "crash", "hang", "leave"]}, cores=1)
        """,
    )
    trials = trawl.sweep().trials().set_index("how")
    assert "exited with status 3" in trials.error["exit"]
    assert "killed by signal 11" in trials.error["crash"]
    assert "was asked to stop" in trials.error["hang"]
    assert trials.objective["leave"] == 1
    assert not scripts.is_alive(int(trials.child["leave"]))


WAITING = """
import os, pathlib, signal, subprocess, time
HOME = pathlib.Path("..").resolve()
def objective(parameters):
    import heavy
    saved = trawl.checkpoint_dir() / "saved"
    if (HOME / "open").exists():
        return int(saved.exists())
    signal.signal(signal.SIGTERM, lambda *_: (saved.touch(), sys.exit(0)))
    child = subprocess.Popen(["sleep", "1000"])
    (HOME / "new").write_text(f"{os.getppid()} {os.getpid()} {child.pid}")
    (HOME / "new").rename(HOME / "processes")
    time.sleep(1000)
trawl.tune(objective, {"x": [1]}, wait=False)
"""


def start_waiting(box: Sandbox) -> tuple[trawl.Sweep, Program, list[int]]:
    """Returns the sweep, the worker, and the ids of the resident, the trial and its child."""
    count_imports()
    box.start_coordinator()
    worker = box.start_worker("--allow-commands")
    scripts.run(box, WAITING)
    eventually(Path("../processes").exists)
    processes = [*map(int, Path("../processes").read_text().split())]
    Path("../open").touch()
    return trawl.sweep(server=box.environment["TRAWL_SERVER"]), worker, processes


def await_nothing_left(processes: list[int]) -> None:
    eventually(lambda: not any(map(scripts.is_alive, processes)))
    eventually(lambda: not list(Path(os.environ["TMPDIR"]).glob("trawl-*/work")))


def test_a_pause_lets_the_trial_save_and_the_idle_resident_goes(box: Sandbox) -> None:
    sweep, _, processes = start_waiting(box)
    sweep.pause()
    await_nothing_left(processes)
    assert sweep.resume().wait().best.metrics == {"objective": 1}


def test_a_sweep_survives_the_death_of_the_resident(box: Sandbox) -> None:
    sweep, _, processes = start_waiting(box)
    os.kill(processes[0], signal.SIGKILL)
    assert sweep.wait().state == "completed"
    assert not any(map(scripts.is_alive, processes))


def test_nothing_is_left_when_the_worker_is_killed(box: Sandbox) -> None:
    _, worker, processes = start_waiting(box)
    for process in (worker.process.pid, *box.training_processes()):
        with contextlib.suppress(ProcessLookupError):
            os.kill(process, signal.SIGKILL)
    eventually(lambda: not any(map(scripts.is_alive, processes)))


def test_a_sweep_is_cancelled_while_its_imports_hang(box: Sandbox) -> None:
    count_imports("print('loading'); import time; time.sleep(1000)")
    box.start_coordinator()
    box.start_worker("--allow-commands")
    scripts.run(box, WAITING)
    sweep = trawl.sweep(server=box.environment["TRAWL_SERVER"])
    eventually(lambda: "loading" in sweep.logs())
    sweep.cancel()
    eventually(lambda: not list(Path(os.environ["TMPDIR"]).glob("trawl-*/checkpoint")))
