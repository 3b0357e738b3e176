"""Sweeps over the user's own program."""

import json
import re
import shutil
import signal
import sys
import textwrap
from pathlib import Path
from typing import Any

import pytest
from harness import ROOT, Json, Sandbox, eventually, table

PRELUDE = """
import json, os, pathlib, signal, subprocess, sys, time
args = dict(word[2:].split("=", 1) for word in sys.argv[1:] if word[:2] == "--" and "=" in word)
"""


@pytest.fixture(autouse=True)
def python_on_path(box: Sandbox) -> None:
    box.environment["PATH"] += f":{Path(sys.executable).parent}"
    box.environment["TMPDIR"] = str(box.folder)


def program(box: Sandbox, script: str, parameters: Json | None = None, **keys: Any) -> str:
    (box.folder / "train.py").write_text(PRELUDE + textwrap.dedent(script))
    spec = {"program": "train.py", "metric": {"name": "loss"}, "parameters": parameters or {"x": 1}}
    (box.folder / "sweep.yaml").write_text(json.dumps(spec | keys))
    return "sweep.yaml"


def is_alive(pid: str) -> bool:
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


def test_a_wandb_file_runs_unchanged(box: Sandbox) -> None:
    program(box, 'print(json.dumps({"val": {"acc": -abs(float(args["lr"]) - 0.01)}})); print(args)')
    (box.folder / "sweep.yaml").write_text("""
program: train.py
project: demo
method: bayes
run_cap: 12
controller: {type: local}
metric: {name: val.acc, goal: maximize}
parameters:
  lr: {distribution: log_uniform, min: -9, max: -2}
  epochs: {min: 1, max: 3}
  decay: {min: 0, max: 1.0}
  size: {distribution: q_log_uniform_values, q: 8, min: 32, max: 256}
  noise: {distribution: normal, mu: 5, sigma: 0.01}
  kind: {values: [never, always], probabilities: [0, 1]}
""")
    output, said = box.trawl("run", "sweep.yaml", "--format=json", "--cores=1")
    assert "sweep.yaml:9: the bounds of log_uniform are natural logarithms" in said
    assert "'controller' cannot be honoured" in said
    trials = json.loads(output)["trials"]
    assert [t["state"] for t in trials] == ["completed"] * 12
    assert [t["metrics"]["val.acc"] for t in trials] == sorted(
        (-abs(t["parameters"]["lr"] - 0.01) for t in trials), reverse=True
    )
    for values in (t["parameters"] for t in trials):
        assert 1e-4 < values["lr"] < 0.14 and 4.9 < values["noise"] < 5.1
        assert values["epochs"] in (1, 2, 3) and isinstance(values["decay"], float)
        assert isinstance(values["size"], int) and values["size"] % 8 == 0
        assert values["kind"] == "always"
    assert "val.acc" in table(box.trawl("results", "--format=csv")[0])[0]
    assert "no model" in box.trawl("predict", status=2)[1]
    assert "The winner" in box.trawl("report")[1]
    assert box.json("plan", "sweep.yaml")["trials"] == 12


def test_macros_mean_what_they_do_in_wandb_and_no_shell_sees_a_value(box: Sandbox) -> None:
    text = "a b; $(touch x) ${env}"
    nested = {"parameters": {"lr": 1e-5, "betas": {"value": [1, None]}}}
    macros = ["args", "args_no_hyphens", "args_no_boolean_flags", "args_no_equals", "args_json"]
    command = ["${env}", "${interpreter}", "${program}", "${args_json_file}", "in ${envvar:TERM}"]
    spec = program(
        box,
        'print("loss=1"); print([json.load(open(sys.argv[1])), *sys.argv[2:]], file=sys.stderr)',
        {"fast": False, "name": text, "optimizer": nested, "warm": True},
        command=command + [f"${{{macro}}}" for macro in macros],
    )
    box.trawl("run", spec)
    (line,) = [line for line in box.trawl("logs")[0].splitlines() if line.startswith("[")]
    from_file, *arguments, as_json = eval(line)
    values = {
        "fast": False,
        "name": text,
        "optimizer": {"betas": [1, None], "lr": 1e-5},
        "warm": True,
    }
    assert from_file == json.loads(as_json) == values
    flags = [f"--{name}={value}" for name, value in values.items()]
    assert arguments == [
        "in xterm",
        *flags,
        *(flag[2:] for flag in flags),
        *flags[1:3],
        "--warm",
        *(word for name, value in values.items() for word in (f"--{name}", str(value))),
    ]


def test_only_a_willing_worker_runs_it_and_in_a_fresh_folder(box: Sandbox) -> None:
    (box.folder / "data").mkdir()
    (box.folder / "data" / "a.txt").write_text("0.25")
    script = """
        print("loss=" + open("data/a.txt").read())
        print(sorted(os.listdir()), dict(os.environ))
        pathlib.Path("out").mkdir()
        pathlib.Path("out/model.bin").write_bytes(os.urandom(300_000) + args["x"].encode())
    """
    spec = program(
        box, script, {"x": [1, 2]}, files=["data"], outputs=["out/*.bin"], requires=["ssd"], cores=2
    )
    box.start_coordinator()
    box.start_worker("--label", "ssd")
    box.start_worker("--allow-commands")
    sweep = box.submit(spec)
    assert box.json("status")["sweep"]["workers"] == 0
    box.start_worker("--allow-commands", "--label", "ssd", "--name", "willing")
    trials = box.finish(sweep)["trials"]
    assert [(t["worker"], t["metrics"]) for t in trials] == [("willing", {"loss": 0.25})] * 2

    log = box.trawl("logs", trials[1]["id"])[0]
    assert "'data'" in log and "'out'" not in log
    assert "'OMP_NUM_THREADS': '1'" in log and "'CUDA_VISIBLE_DEVICES': ''" in log
    assert box.trawl("fetch", sweep, "--trial", "2", "-o", "got")[0] == "got/out/model.bin\n"
    assert (box.folder / "got/out/model.bin").read_bytes().endswith(b"2")
    assert "exists already" in box.trawl("fetch", "-o", "got", status=2)[1]


def test_the_workers_token_is_in_neither_its_environment_nor_its_arguments(box: Sandbox) -> None:
    setup = box.start("trawl-coordinator", "init", "--host", "head.test")
    assert setup.wait() == 0
    worker, user = re.findall(r"TRAWL_TOKEN=(\w+)", setup.stdout.read_text())
    box.start_coordinator()
    box.environment |= {"TRAWL_CERTIFICATE": ".trawl/certificate.pem", "TRAWL_TOKEN": worker}
    box.start_worker("--allow-commands")
    box.environment["TRAWL_TOKEN"] = user
    command = ["${interpreter}", "${program}", "<${envvar:TRAWL_TOKEN}>"]
    box.trawl("run", program(box, 'print("loss=1", sys.argv, dict(os.environ))', command=command))
    log = box.trawl("logs")[0]
    assert "'<>'" in log and "TRAWL_CHECKPOINT_DIR" in log
    assert worker not in log


def test_each_way_of_failing_is_named_with_the_end_of_the_log(box: Sandbox) -> None:
    script = """
        if args["x"] == "good": print("noise" * 99_999, "\\nloss=1")
        if args["x"] == "nan": print("loss=nan")
        if args["x"] == "silent": print("all\\x1b[2J done")
        if args["x"] == "raises": print("loss=0"); 1 / 0
        if args["x"] == "hangs": time.sleep(999)
    """
    results = box.json(
        "run",
        program(box, script, {"x": ["good", "nan", "silent", "raises", "hangs"]}, timeout="3s"),
    )
    ends = {t["parameters"]["x"]: (t["state"], t.get("error", "")) for t in results["trials"]}
    assert ends["good"] == ("completed", "")
    assert ends["nan"] == ("diverged", "loss is not finite")
    for name, words in {
        "silent": "without printing the metric",
        "raises": "ZeroDivisionError",
        "hangs": "timeout",
    }.items():
        assert ends[name][0] == "failed" and words in ends[name][1]
    assert "all\\x1b[2J done" in box.trawl("results")[0]
    assert 60_000 < len(box.trawl("logs")[0]) <= 65_536


def test_a_sweep_whose_first_trials_all_fail_stops_and_says_why(box: Sandbox) -> None:
    spec = program(box, "import absent", {"x": {"min": 0, "max": 1.0}}, method="random")
    output, _ = box.trawl("run", spec, "--cores=1", status=1)
    assert "its first 5 trials all failed" in output
    assert "No module named 'absent'" in output
    assert box.json("status")["sweep"]["state"] == "failed"


def test_hyperband_ends_a_losing_program(box: Sandbox) -> None:
    script = """
        for epoch in range(9): print(f"epoch={epoch} loss={args['x']}")
        if args["x"] != "1": time.sleep(999)
    """
    stopping = {"type": "hyperband", "min_iter": 3}
    box.trawl("run", program(box, script, {"x": [1]}, early_terminate=stopping))
    results = box.json(
        "extend", "sweep", program(box, script, {"x": [1, 2]}, early_terminate=stopping)
    )
    assert [t["state"] for t in results["trials"]] == ["completed", "pruned"]
    assert [row["loss"] for row in table(box.trawl("results", "--history")[0])] == ["1"] * 9 + [
        "2"
    ] * 3
    assert "loss=2" in box.trawl("logs", "--trial", "2")[0]


@pytest.mark.parametrize("end", ["cancel", "kill -9", "exit"])
def test_nothing_of_its_process_group_outlives_it(box: Sandbox, end: str) -> None:
    script = f"""
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        child = subprocess.Popen(["sleep", "999"])
        pathlib.Path({str(box.folder / "pids")!r}).write_text(f"{{os.getpid()}} {{child.pid}}")
        print("loss=1")
        time.sleep({0 if end == "exit" else 999})
    """
    box.start_coordinator()
    worker = box.start_worker("--allow-commands")
    sweep = box.submit(program(box, script))
    box.await_training()
    pids = (box.folder / "pids").read_text().split()
    if end == "cancel":
        box.trawl("cancel", sweep)
    if end == "kill -9":
        worker.stop(signal.SIGKILL)
    eventually(lambda: not any(map(is_alive, pids)))
    eventually(lambda: not any(box.folder.glob("trawl-*")))


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_its_checkpoint_folder_is_there_again_after_a_preemption(
    box: Sandbox, how: signal.Signals
) -> None:
    script = """
        saved = pathlib.Path(os.environ["TRAWL_CHECKPOINT_DIR"], "deep", "state")
        if saved.exists():
            print(f"loss=1 size={saved.stat().st_size}")
        else:
            print("loss=2")
            saved.parent.mkdir()
            saved.with_suffix(".new").write_bytes(bytes(400_000))
            saved.with_suffix(".new").rename(saved)
            time.sleep(999)
    """
    box.start_coordinator(lease_seconds=2)
    worker = box.start_worker("--allow-commands", "--checkpoint-seconds", "0.5")
    sweep = box.submit(program(box, script))
    eventually(lambda: box.query("SELECT 1 FROM checkpoints"))
    worker.stop(how)
    box.start_worker("--allow-commands")
    assert box.finish(sweep)["trials"][0]["metrics"] == {"loss": 1, "size": 400_000}
    assert [row["loss"] for row in table(box.trawl("results", "--history")[0])] == ["2", "1"]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"command": "python train.py"}, "must be a list"),
        ({"command": ["${arg}"]}, "did you mean '${args}'?"),
        ({"files": ["../x"]}, "outside the project's folder"),
        ({"files": ["*.bin"]}, "no file"),
        ({"outputs": ["/etc/*"]}, "outside the folder"),
        ({"method": "bayes", "metric": {}}, "need the name of a 'metric'"),
        ({"timeout": "soon"}, "a time such as"),
    ],
)
def test_a_bad_spec_is_refused_with_its_line(box: Sandbox, keys: Json, words: str) -> None:
    message = box.trawl("run", program(box, "", **keys), status=2)[1]
    assert "sweep.yaml:1:" in message and words in message


def test_the_pytorch_example_learns(box: Sandbox) -> None:
    shutil.copytree(ROOT / "examples" / "pytorch", box.folder / "example")
    spec = box.folder / "example" / "sweep.yaml"
    spec.write_text(spec.read_text().replace("run_cap: 20", "run_cap: 3"))
    box.environment["PATH"] = str(Path(shutil.which("python") or "").parent)
    assert box.json("run", str(spec))["trials"][0]["metrics"]["accuracy"] > 0.7
    assert box.trawl("fetch", "-o", "best")[0] == "best/model.pt\n"


def test_any_process_may_log_and_a_value_that_is_not_finite_is_divergence(box: Sandbox) -> None:
    script = """
        print("loss=7")
        line = json.dumps({"loss": float(args["x"])})
        subprocess.run(f"echo '{line}' >>$TRAWL_METRICS_FILE", shell=True)
        with open(os.environ["TRAWL_METRICS_FILE"], "a") as file: file.write("loss=9\\n")
    """
    trials = box.json("run", program(box, script, {"x": ["0.125", "nan", "-inf"]}))["trials"]
    assert [t["state"] for t in trials] == ["completed", "diverged", "diverged"]
    assert trials[0]["metrics"] == {"loss": 0.125}
    assert "takes one JSON object" in box.trawl("logs", trials[0]["id"])[0]


def test_the_best_epoch_outlasts_a_retry(box: Sandbox) -> None:
    script = """
        saved = pathlib.Path(os.environ["TRAWL_CHECKPOINT_DIR"], "saved")
        if not saved.exists():
            print("loss=3 size=1\\nloss=1 size=2")
            saved.touch()
            sys.exit(1)
        print("loss=2 size=3\\nloss=nan size=4\\ntest=5")
    """
    box.trawl("run", program(box, script, metric={"name": "loss", "summary": "best"}), status=1)
    box.trawl("retry", "sweep")
    (trial,) = box.json("run", "sweep.yaml")["trials"]
    assert trial["metrics"] == {"best_epoch": 2, "loss": 1, "size": 2, "test": 5}


def test_a_missing_metric_is_explained_with_the_names_that_were_seen(box: Sandbox) -> None:
    script = 'print("epoch: 1, Final Loss: 0.5")'
    (trial,) = box.json("run", program(box, script), status=1)["trials"]
    assert "it reported 'Final Loss', 'epoch', so make one of those" in trial["error"]
    spec = program(box, script, metric="Final Loss")
    assert box.run_alone(spec)["trials"][0]["metrics"]["Final Loss"] == 0.5


def test_a_last_value_that_cannot_be_read_is_named_and_not_replaced(box: Sandbox) -> None:
    spec = program(box, 'print("loss=0.9"); print("loss=" + args["x"])', {"x": ["0,25", "1,234"]})
    read, unread = box.json("run", spec)["trials"]
    assert read["metrics"] == {"loss": 0.25}
    assert unread["state"] == "failed"
    assert "last printed loss as '1,234'" in unread["error"]


@pytest.mark.parametrize(
    ("name", "goal"),
    [
        *((name, "maximize") for name in ["accuracy", "val/acc1", "meanReward", "mIoU", "F1"]),
        *((name, "maximize") for name in ["mAP50", "episode_return", "neg_mean_squared_error"]),
        *((name, "minimize") for name in ["rmse_score", "neg_log_likelihood"]),
        *((name, "minimize") for name in ["dice_loss", "accumulated", "brier_score", "rmse"]),
    ],
)
def test_a_metric_with_no_goal_gets_the_one_that_its_name_suggests(
    box: Sandbox, name: str, goal: str
) -> None:
    spec = program(box, f'print("{name}=" + args["x"])', {"x": [0.7, 0.8]}, metric=name)
    output = box.trawl("run", spec)[0]
    assert f"The goal is to {goal} {name}." in output
    assert f"with x {0.8 if goal == 'maximize' else 0.7}" in output


def test_no_two_columns_of_the_results_share_a_name(box: Sandbox) -> None:
    spec = program(box, 'print("loss=1 lr=2 seconds=3")', {"lr": 4, "state": "warm"})
    (row,) = table(box.trawl("run", spec, "--format=csv")[0])
    assert (row["lr"], row["metric.lr"], row["metric.seconds"]) == ("4", "2", "3")
    assert (row["state"], row["parameter.state"]) == ("completed", "warm")
    (epoch,) = table(box.trawl("results", "--history")[0])
    assert epoch["metric.seconds"] == "3" != epoch["seconds"]


def test_credentials_travel_only_if_they_are_named(box: Sandbox) -> None:
    names = [".env", ".env.local", ".ssh/config", "ca.pem", "notes.txt", "tls/server.key"]
    for name in names:
        (box.folder / "app" / name).parent.mkdir(parents=True, exist_ok=True)
        (box.folder / "app" / name).write_text("secret")
    script = f'print("loss=1", [n for n in {names} if os.path.exists("app/" + n)])'
    box.trawl("run", program(box, script, files=["app", "app/*.pem"]))
    assert "['ca.pem', 'notes.txt']" in box.trawl("logs")[0]


def test_credentials_under_other_names_stay_behind_with_a_note(box: Sandbox) -> None:
    key = "-----BEGIN PRIVATE KEY-----\nMIIEvQ\n"
    files = {
        ".env": "secret",
        "SERVER.PEM": "secret",
        "deploy": key,
        "project-1234.json": json.dumps({"private_key": key}),
        "mine.txt": "trawl_" + "0" * 64,
        "named": key,
        "parser.py": 'HEADER = "-----BEGIN PRIVATE KEY-----"',
    }
    (box.folder / "app").mkdir()
    for name, text in files.items():
        (box.folder / "app" / name).write_text(text)
    (box.folder / "app" / "settings").symlink_to(".env")
    script = 'print("loss=1", sorted(os.listdir("app")))'
    said = box.trawl("run", program(box, script, files=["app", "app/named"]))[1]
    assert "credentials stay behind: 'app/.env', 'app/SERVER.PEM', 'app/deploy'" in said
    assert "['named', 'parser.py']" in box.trawl("logs")[0]


def test_what_is_stored_is_private_in_a_folder_that_others_can_read(box: Sandbox) -> None:
    state = box.folder / "open"
    state.mkdir(mode=0o755)
    own = [state / name for name in ["trawl.db", "blobs", "logs"]]
    box.trawl("run", program(box, 'print("loss=1")'), "--state", str(state))
    assert [path.stat().st_mode & 0o077 for path in own] == [0, 0, 0]
    assert {path.stat().st_mode & 0o077 for path in (state / "logs").iterdir()} == {0}
    for path in own:
        path.chmod(0o755)
    box.trawl("list", "--state", str(state))
    assert [path.stat().st_mode & 0o077 for path in own] == [0, 0, 0]
