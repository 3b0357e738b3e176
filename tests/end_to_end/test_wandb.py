"""Scripts that use the real `wandb` package, with no file changed."""

import json
import shutil
import socket
import textwrap
from pathlib import Path
from typing import Any

import pytest
from harness import Json, Sandbox, environment_bin, table

CASES = Path(__file__).with_name("cases")


@pytest.fixture(autouse=True)
def wandb_on_path(box: Sandbox) -> None:
    box.environment["PATH"] = f"{environment_bin('python')}:{box.environment['PATH']}"
    box.environment["WANDB_ERROR_REPORTING"] = "false"


def run_case(box: Sandbox, case: str, *flags: str) -> list[Json]:
    shutil.copytree(CASES / case, box.folder, dirs_exist_ok=True)
    return list(box.json("run", "sweep.yaml", *flags)["trials"])


def run_script(box: Sandbox, script: str, status: int = 0, **keys: Any) -> Json:
    """The one trial of a script. Its `loss` is the metric, and it gets no arguments."""
    (box.folder / "train.py").write_text("import os, sys, wandb\n" + textwrap.dedent(script))
    spec = {"program": "train.py", "metric": {"name": "loss"}, "parameters": {"rate": 1e-5}}
    spec["command"] = ["python", "${program}"]
    (box.folder / "sweep.yaml").write_text(json.dumps(spec | keys))
    (trial,) = box.json("run", "sweep.yaml", status=status)["trials"]
    assert (trial["state"] == "completed") == (status == 0), trial
    return dict(trial)


def history(box: Sandbox, name: str = "loss") -> list[float]:
    return [float(row[name]) for row in table(box.trawl("results", "--history")[0])]


@pytest.mark.parametrize("case", ["wandb_api", "spaced", "printed"])
def test_the_best_rate_wins(box: Sandbox, case: str) -> None:
    best, other = run_case(box, f"programs/{case}")
    assert best["parameters"] == {"rate": 0.3}
    (score,), (other_score,) = best["metrics"].values(), other["metrics"].values()
    assert score == pytest.approx(3 * other_score)


def test_a_project_overrides_its_defaults_and_prints_its_metric_in_percent(box: Sandbox) -> None:
    best, other = run_case(box, "wandb_projects/cnn")
    assert best["parameters"]["learning_rate"] == 0.5
    assert (best["metrics"], other["metrics"]) == ({"Test Accuracy": 1}, {"Test Accuracy": 0.5})
    assert len(history(box, "Test Accuracy")) == 2 * 4


def test_hyperband_stops_a_project_that_logs_from_a_callback(box: Sandbox) -> None:
    trials = run_case(box, "wandb_projects/callbacks", "--cores=3")
    states = {trial["parameters"]["width"]: trial["state"] for trial in trials}
    assert (states[32], states[4096]) == ("completed", "pruned")
    assert trials[0]["metrics"] == {"epoch": 243, "loss": 1 / 243, "val_loss": 0.012345 + 1 / 243}


def test_a_hydra_project_gets_its_overrides(box: Sandbox) -> None:
    trials = run_case(box, "wandb_projects/composed")
    losses = [(t["parameters"]["optimizer"], t["metrics"]["val/loss"]) for t in trials]
    assert losses == [("plain", 0.5**3), ("damped", 0.75**3)]


def test_a_project_is_ranked_by_its_summary(box: Sandbox) -> None:
    trials = run_case(box, "wandb_projects/bandit")
    rewards = [(t["parameters"]["exploration"], t["metrics"]["eval/mean_reward"]) for t in trials]
    assert rewards == [(0.2, 0.9), (0, 0.2)]
    assert trials[0]["metrics"]["global_step"] == 3000


def test_a_package_merges_nested_values_and_is_ranked_by_its_maximum(box: Sandbox) -> None:
    best, other = run_case(box, "wandb_projects/package")
    assert best["metrics"] == {"val.accuracy": 0.75, "val.accuracy.max": 0.75}
    assert other["metrics"]["val.accuracy"] == pytest.approx(0.65)
    assert min(history(box, "val.accuracy")) == 0.25


# These hold for Trawl's run and for a real one alike, which shows that the two agree.
CONFIG_AND_LOG = """
    import argparse, numpy as np
    defaults = argparse.Namespace(rate=1, depth=2, net={"act": "relu", "width": 1})
    run = wandb.init(config=defaults, mode="offline", name="mine", tags=["a"])
    wandb.config.update({"rate": 3, "more": 4}, allow_val_change=True)
    wandb.config.rate = 5
    assert dict(wandb.config) == {
        "rate": 1e-5, "depth": 2, "more": 4, "net": {"act": "relu", "width": 8}, "a.b": None
    }, wandb.config
    assert wandb.init(mode="offline") is run is wandb.run
    assert (run.name, run.tags, run.disabled) == ("mine", ("a",), False) and os.path.isdir(run.dir)

    wandb.define_metric("val/*", summary="min,mean")
    for step in (1, 2, 3):
        wandb.log({"loss": 99}, step=step)
        wandb.log({"loss": np.float32(step), "val/error": np.array([step]).mean()}, step=step)
        wandb.log({"deep": {"er": step}, "table": wandb.Table(["a"], [[1]]), "no": None}, step=step)
    wandb.log({"whole": np.arange(3)}, step=3, commit=True)
    assert (run.step, run.summary["loss"], run.summary["val/error"]["min"]) == (4, 3, 1)
    run.summary["loss"] = 0.5
    run.summary["deep"]["est"] = 7
    wandb.summary.update({"size": np.int64(6)})
    wandb.finish()

    with wandb.init(mode="offline") as second:
        assert second is not run and second.config.rate == 1e-5
        second.log({"later": 1})
    assert wandb.run is None
"""


@pytest.mark.parametrize("choice", ["", "online"])
def test_config_log_and_summary_mean_what_they_do_in_wandb(box: Sandbox, choice: str) -> None:
    box.environment["TRAWL_WANDB"] = choice
    parameters = {"rate": 1e-5, "net": {"parameters": {"width": 8}}, "a.b": {"value": None}}
    assert run_script(box, CONFIG_AND_LOG, parameters=parameters)["metrics"] == {
        "deep.er": 3,
        "deep.est": 7,
        "later": 1,
        "loss": 0.5,
        "size": 6,
        "val/error": 3,
        "val/error.mean": 2,
        "val/error.min": 1,
    }
    assert history(box) == history(box, "deep.er") == [1, 2, 3]


def test_nothing_leaves_the_machine_or_is_left_on_it(box: Sandbox) -> None:
    script = """
        events = []
        watched = ("socket.connect", "socket.getaddrinfo", "socket.sendto")
        sys.addaudithook(lambda event, arguments: event in watched and events.append(arguments))
        os.environ["WANDB_MODE"] = "online"
        assert wandb.login(key="1" * 40, verify=True)
        run = wandb.init(mode="online", entity="team", project="secret", resume="allow")
        with open(os.path.join(run.dir, "model"), "w") as file:
            file.write("weights")
        artifact = wandb.Artifact("model", type="model")
        artifact.add_file(file.name)
        wandb.log_artifact(artifact).wait()
        artifact.wait()
        wandb.log_model(file.name), wandb.save("train.py"), run.log_code(), run.alert("a", "b")
        wandb.log({"loss": 1, "page": wandb.Html("<p>")})
        for call in (wandb.Api, wandb.api.viewer, lambda: wandb.use_artifact("data:latest")):
            try:
                call()
                sys.exit("it was allowed")
            except wandb.Error as error:
                assert "TRAWL_WANDB=online" in str(error), error
        assert events == [] and os.environ["WANDB_ERROR_REPORTING"] == "false", events
        assert not open(f"/proc/self/task/{os.getpid()}/children").read()
        os._exit(0)
    """
    home, temporary = box.folder / ".home", box.folder / ".temporary"
    home.mkdir()
    temporary.mkdir()
    (home / ".netrc").write_text(f"machine 127.0.0.1 login user password {'2' * 40}\n")
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"127.0.0.1:{server.getsockname()[1]}"
        box.environment |= {
            "HOME": str(home),
            "TMPDIR": str(temporary),
            "WANDB_API_KEY": "3" * 40,
            "WANDB_BASE_URL": f"http://{address}",
            "WANDB_MODE": "online",
            "WANDB_SENTRY_DSN": f"http://key@{address}/1",
        }
        run_script(box, script, outputs=["wandb-files/*"])
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert [path.name for path in [*home.iterdir(), *temporary.glob("*wandb*")]] == [".netrc"]
    assert "best/wandb-files/model" in box.trawl("fetch", "-o", "best")[0].split()


def test_the_models_that_a_script_hands_to_wandb_are_kept(box: Sandbox) -> None:
    script = """
        import pathlib, tempfile
        run = wandb.init()
        pathlib.Path("saved.pt").write_text("1")
        wandb.save("saved.pt")
        for kind, text in [("model", "old"), ("model", "new"), ("dataset", "rows")]:
            artifact = wandb.Artifact(f"my-{kind}", type=kind)
            with artifact.new_file(f"{text}.pt") as file:
                file.write(text)
            run.log_artifact(artifact, aliases=["best"]).wait()
        with tempfile.TemporaryDirectory() as folder:
            pathlib.Path(folder, "net.onnx").write_text("2")
            wandb.log_model(f"{folder}/net.onnx", name="exported")
        wandb.log({"loss": 1})
    """
    run_script(box, script)
    assert box.trawl("fetch", "-o", "best")[0].split() == [
        "best/saved.pt",
        "best/wandb-files/artifacts/exported/net.onnx",
        "best/wandb-files/artifacts/my-model/new.pt",
    ]


def test_a_shell_script_may_replace_pythonpath(box: Sandbox) -> None:
    (box.folder / "src").mkdir()
    (box.folder / "src/net.py").write_text("LOSS = 3")
    (box.folder / "run.sh").write_text('export PYTHONPATH=src\nexec python train.py "$@"\n')
    script = """
        import net
        assert sys.argv[1:] == ["a b"]
        wandb.init().log({"loss": net.LOSS})
    """
    assert run_script(box, script, command=["sh", "run.sh", "a b"])["metrics"] == {"loss": 3}


def test_only_what_the_first_rank_logs_is_an_epoch(box: Sandbox) -> None:
    script = """
        for rank in (0, 1):
            if os.fork() == 0:
                os.environ["RANK"] = str(rank)
                wandb.init(mode="disabled" if rank else "online")
                for batch in range(1500): print("loss=9")
                wandb.log({"loss": wandb.config.rate + rank})
                os._exit(0)
            assert os.wait()[1] == 0
    """
    run_script(box, script)
    assert history(box) == [1e-5]


def test_a_scripts_own_agent_runs_one_trial_which_may_log_from_other_processes(
    box: Sandbox,
) -> None:
    script = """
        import multiprocessing

        def fold(run):
            run.log({"loss": run.config.rate})

        def train():
            child = multiprocessing.get_context("spawn").Process(target=fold, args=[wandb.init()])
            child.start()
            child.join()

        if __name__ == "__main__":
            sweep = wandb.sweep({"parameters": {"rate": {"values": [1]}, "depth": {"value": 2}}})
            wandb.agent(sweep, function=train, count=10)
            wandb.Api()
    """
    run_script(box, script)
    assert history(box) == [1e-5]
    assert "has the parameters 'depth'" in box.trawl("logs")[0]


def test_a_maximum_outlasts_a_retry(box: Sandbox) -> None:
    script = """
        wandb.init().define_metric("loss", summary="max")
        saved = os.path.join(os.environ["TRAWL_CHECKPOINT_DIR"], "saved")
        wandb.log({"loss": 1 if os.path.exists(saved) else 2})
        if not os.path.exists(saved):
            open(saved, "w").close()
            sys.exit(1)
    """
    run_script(box, script, status=1)
    box.trawl("retry", "sweep")
    assert box.json("run", "sweep.yaml")["trials"][0]["metrics"]["loss"] == 2
    assert history(box) == [2, 1]


def test_a_python_that_skips_the_bridge_has_the_values_and_is_told_why(box: Sandbox) -> None:
    script = """
        run = wandb.init(config={"rate": 1})
        assert run.offline and run.config.rate == 1e-5
        run.log({"loss": 1})
    """
    trial = run_script(box, script, status=1, command=["python", "-E", "${program}"])
    assert "without the run's PYTHONPATH" in trial["error"]


def test_an_unknown_wandb_fails_the_trial_and_the_users_sitecustomize_runs(box: Sandbox) -> None:
    packages = box.folder / "packages"
    packages.mkdir()
    (packages / "sitecustomize.py").write_text("print('customised')")
    (packages / "wandb.py").write_text("__version__ = '9.0'\ndef init(): pass")
    box.environment["PYTHONPATH"] = str(packages)
    error = run_script(box, "print('loss=1')", status=1)["error"]
    assert "customised" in error and "cannot connect to wandb 9.0" in error
