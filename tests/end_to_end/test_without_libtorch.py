"""Trawl without its LibTorch add-on does all that it can, and names the add-on for the rest."""

import shutil
from pathlib import Path

import pytest
from harness import BIN, Json, Sandbox, eventually, table

NO_WORKER = "No worker has LibTorch, which images and 'engine: libtorch' need; give one the add-on"
TINY = {"neurons": 4, "epochs": 1}


@pytest.fixture
def plain(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A folder of the programs, with no module beside it."""
    return Path(shutil.copytree(BIN, tmp_path_factory.mktemp("plain") / "bin"))


def images(box: Sandbox, samples: Path) -> str:
    return box.task_spec("image", {"path": str(samples / "bars"), "size": 8}, TINY)


def outcomes(results: Json) -> set[tuple[str, str]]:
    return {(trial["state"], trial["worker"]) for trial in results["trials"]}


@pytest.mark.parametrize(
    ("signs", "remedy"),
    [
        (["CMakeCache.txt"], "run 'make build'"),
        (["libexec/trawl", "share/doc/trawl/README.md"], "unpack the add-on trawl_libtorch-"),
        (["libexec/trawl"], "'pip install CHECKOUT/build/package/trawl_libtorch-"),
        (["share/doc/trawl/README.md"], "'conda install -c file://CHECKOUT/build/package/conda"),
    ],
)
def test_a_local_sweep_is_refused_with_the_remedy_for_its_kind_of_install(
    box: Sandbox, plain: Path, signs: list[str], remedy: str
) -> None:
    box.bin = plain
    for sign in signs:
        (plain.parent / sign).mkdir(parents=True)
    errors = box.trawl("run", box.spec(engine="libtorch"), status=2)[1]
    assert "'engine: libtorch' needs LibTorch, which is not installed" in errors
    assert remedy in errors
    assert box.query("SELECT 1 FROM sweeps") == []


def test_other_sweeps_train_and_predict(box: Sandbox, plain: Path) -> None:
    box.bin = plain
    box.trawl("run", box.spec(TINY), "--cores", "1")
    assert len(table(box.trawl("predict")[0])) == 3


def test_each_command_that_needs_it_for_images_names_the_add_on(
    box: Sandbox, plain: Path, samples: Path
) -> None:
    spec = images(box, samples)
    box.trawl("run", spec, "--cores", "1")
    box.bin = plain
    assert "add-on trawl_libtorch" in box.trawl("run", spec, status=2)[1]
    assert "add-on trawl_libtorch" in box.trawl("refit", "test", status=2)[1]
    assert "add-on trawl_libtorch" in box.trawl("predict", str(samples / "bars"), status=2)[1]
    plan = box.json("plan", spec, "--cores", "1")
    assert (plan["trials"], plan["seconds"]) == (1, None)
    assert NO_WORKER in plan["warnings"][0]
    assert "not drawn: a model of images needs LibTorch" in box.trawl("report", "test")[1]


@pytest.mark.parametrize("device", ["auto", "cpu"])
def test_the_gpu_workers_libtorch_both_trains_and_predicts(
    box: Sandbox, plain: Path, samples: Path, device: str
) -> None:
    box.bin = plain
    (plain.parent / "cuda").symlink_to(BIN.parent)
    box.trawl("run", images(box, samples), "--cores", "1", "--device", device)
    assert table(box.trawl("predict", str(samples / "bars"))[0])


def test_no_run_fails_for_the_memory_of_a_worker_that_could_never_train_it(
    box: Sandbox, plain: Path
) -> None:
    def start_plain(*flags: str) -> None:
        box.start(str(plain / "trawl-worker"), "--cores", "1", *flags).await_log("connected")

    def waiting() -> str:
        return box.json("status", sweep)["sweep"]["waiting"] or ""

    box.start_coordinator()
    start_plain("--memory", "20MB")
    sweep = box.submit(box.spec(TINY | {"neurons": 512}, engine="libtorch"))
    assert NO_WORKER in waiting()

    start_plain()
    box.start_worker("--memory", "20MB")
    eventually(lambda: "Only workers with the add-on trawl_libtorch count" in waiting())


@pytest.mark.parametrize("method", ["grid", "bayes"])
def test_a_fleets_runs_wait_for_a_worker_that_has_it(
    box: Sandbox, plain: Path, method: str
) -> None:
    box.start_coordinator()
    worker = box.start(str(plain / "trawl-worker"), "--cores", "1", "--name", "plain")
    worker.await_log("(?s)has no LibTorch.*add-on trawl_libtorch.*connected")
    spec = box.spec(TINY | {"neurons": [4, 5]}, engine="libtorch", method=method, run_cap=2)
    sweep = box.submit(spec)
    eventually(lambda: NO_WORKER in (box.json("status", sweep)["sweep"]["waiting"] or ""))
    assert outcomes(box.finish(box.submit(box.spec(TINY)))) == {("completed", "plain")}

    box.start_worker("--name", "whole")
    assert outcomes(box.finish(sweep)) == {("completed", "whole")}
    assert box.query("SELECT DISTINCT lease_number FROM runs") == [(1,)]
    assert box.json("plan", box.spec(TINY, engine="libtorch"))["warnings"] == [
        "the estimate leaves out 1 worker without the add-on trawl_libtorch"
    ]
