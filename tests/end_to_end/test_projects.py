"""What travels with a program, what it finds on this machine, and what keeps a sweep its own."""

import json
import re
import shutil
import signal
import sys
import textwrap
from pathlib import Path
from typing import Any

import pytest
from harness import Json, Sandbox, eventually, table

CASES = Path(__file__).with_name("cases") / "programs"
LARGE = "x" * 1_100_000


@pytest.fixture(autouse=True)
def surroundings(box: Sandbox, tmp_path_factory: pytest.TempPathFactory) -> None:
    box.environment["PATH"] += f":{Path(sys.executable).parent}"
    for name in ["HOME", "TMPDIR"]:
        box.environment[name] = str(tmp_path_factory.mktemp(name))


def write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text))


def project(box: Sandbox, script: str, files: dict[str, str] | None = None, **keys: Any) -> str:
    """A project in the folder `app`, whose script finds its parameter in `x`."""
    spec = {"program": "train.py", "metric": {"name": "loss"}, "parameters": {"x": [1]}} | keys
    start = "import os, sys, time\nx = int(sys.argv[1][4:])\n"
    own = {"train.py": start + textwrap.dedent(script), "sweep.yaml": json.dumps(spec)}
    write(box.folder / "app", own | (files or {}))
    return "app/sweep.yaml"


def plan(box: Sandbox, spec: str) -> tuple[set[str], dict[str, str]]:
    """The paths that are sent, and the reason for each that stays."""
    listed: Json = box.json("plan", spec)["project"]
    return {f["path"] for f in listed["sent"]}, {f["path"]: f["reason"] for f in listed["left"]}


def losses(results: Json) -> list[float]:
    assert {t["state"] for t in results["trials"]} == {"completed"}, results["trials"]
    return [t["metrics"]["loss"] for t in results["trials"]]


def run_far_away(box: Sandbox, spec: str) -> Json:
    """Runs the project on a worker that finds another project in its place."""
    box.start_coordinator()
    sweep = box.submit(spec)
    (box.folder / "app").rename(box.folder / "gone")
    write(box.folder / "app", {"train.py": "", "data/rows.bin": "7"})
    box.start_worker("--allow-commands")
    return box.finish(sweep)


@pytest.mark.parametrize(
    ("case", "spec"), [("imports", "sweep.yaml"), ("subfolder", "configs/sweep.yaml")]
)
@pytest.mark.parametrize("is_home", [False, True])
def test_a_project_runs_unchanged(box: Sandbox, case: str, spec: str, is_home: bool) -> None:
    shutil.copytree(CASES / case, box.folder, dirs_exist_ok=True)
    if is_home:
        box.environment["HOME"] = str(box.folder)
    assert plan(box, spec)[0] >= {
        str(p.relative_to(CASES / case)) for p in (CASES / case).rglob("*.py")
    }
    printed, said = box.trawl("run", spec, "--cores=1")
    assert re.search(r"Best: score \S+ with rate 0.3", printed)
    assert re.search(r"travels with \d+ files? ", said)


def test_a_script_that_ignores_its_arguments_has_no_winner(box: Sandbox) -> None:
    shutil.copytree(CASES / "ignored", box.folder, dirs_exist_ok=True)
    printed = box.trawl("run", "sweep.yaml", "--cores=1")[0]
    assert "There is no winner" in printed and "the parameters changed nothing" in printed


def test_the_specs_folder_wins_and_says_so_if_both_have_the_program(box: Sandbox) -> None:
    spec = project(box, "")
    assert "both" not in box.trawl("plan", spec)[1]
    write(box.folder, {"train.py": ""})
    printed, said = box.trawl("plan", spec, "--format=json")
    assert json.loads(printed)["project"]["folder"] == str(box.folder / "app")
    assert "both the working directory and the spec's folder" in said


def test_code_and_settings_travel_and_the_plan_says_why_the_rest_stays(box: Sandbox) -> None:
    sent = ["net/__init__.py", "net/layers.py", "conf/base.yaml", "data/loader.py", "labels.txt"]
    left = {
        "README.md": "data",
        "data/rows.csv": "data",
        "images/1.png": "data",
        "report.html": "data",
        "generated.py": "large",
        "outputs/1/config.yaml": "output",
        "model.json": "output",
        "env/pyvenv.cfg": "tool",
        "node_modules/a.js": "tool",
        "wandb/settings": "tool",
        ".netrc": "credentials",
    }
    files = dict.fromkeys([*sent, *left], "") | {"generated.py": LARGE}
    spec = project(box, "import net; open('labels.txt')", files, outputs=["model.json"])
    (box.folder / "app/elsewhere").symlink_to(box.folder)
    whole = {p if p.startswith("data") else re.sub("/.*", "/", p): why for p, why in left.items()}
    assert plan(box, spec) == ({"train.py", "sweep.yaml", *sent}, whole | {"elsewhere/": "data"})
    printed = box.trawl("plan", spec)[0]
    assert "net/layers.py" in printed and "may hold credentials: .netrc" in printed

    text = json.loads((box.folder / spec).read_text())
    (box.folder / spec).write_text(json.dumps(text | {"files": ["images"]}))
    assert plan(box, spec)[0] >= {"images/1.png", "net/layers.py"}
    (box.folder / spec).write_text(json.dumps(text | {"files": []}))
    assert plan(box, spec)[0] == {"train.py"}


@pytest.mark.parametrize("repository", [None, "app", "."])
def test_what_git_ignores_stays(box: Sandbox, repository: str | None) -> None:
    ignored = ["local.py", "scratch/a.py", "lib/b.py"]
    files = dict.fromkeys([*ignored, "lib/a.py", "local_too.py", "above.py"], "")
    files |= {".gitignore": "local*.py\n!local_too.py\nscratch/\n", "lib/.gitignore": "b.py\n"}
    spec = project(box, "", files)
    write(box.folder, {".gitignore": "above.py\n"})
    if repository:
        skeleton = {"HEAD": "ref: refs/heads/main\n", "objects/.keep": "", "refs/.keep": ""}
        write(box.folder / repository / ".git", skeleton)
    sent, left = plan(box, spec)
    assert sent - {"above.py"} == {"train.py", "sweep.yaml", "lib/a.py", "local_too.py"}
    assert ("above.py" in sent) == (repository != ".")
    assert {left[path] for path in ["local.py", "scratch/", "lib/b.py"]} == {"ignored"}
    if repository == ".":
        write(box.folder, {".gitignore": "*\n"})
        assert plan(box, spec)[0] == sent | {"above.py"}


def test_keys_inside_files_never_reach_the_coordinator(box: Sandbox) -> None:
    key = "0123456789abcdef" * 2 + "01234567"
    secrets = {
        ".env": f"KEY={key}",
        "wandb_key.txt": key,
        "settings.yaml": "# padding\n" * 200 + f"api_key: {key}\n",
        "login.py": f"wandb.login(key='{key}')",
        "hub.json": json.dumps({"auth": "hf_" + "a" * 34}),
        "db.toml": 'url = "postgres://me:hunter22@db/main"',
    }
    plain = {"model.py": "api_key = os.environ['API_KEY']\ntoken = tokens[0]\npassword = None\n"}
    script = """
        # Stands in for dotenv.
        print(f"loss={len(open('.env').read() + open('settings.yaml').read())}")
        assert not os.path.exists("wandb_key.txt")
    """
    spec = project(box, script, secrets | plain)
    sent, left = plan(box, spec)
    assert sent == {"train.py", "sweep.yaml", "model.py"}
    assert left == dict.fromkeys(secrets, "credentials")
    assert losses(box.json("run", spec)) == [len(secrets[".env"] + secrets["settings.yaml"])]
    stored = [path.read_bytes() for path in (box.folder / ".trawl").rglob("*") if path.is_file()]
    assert not any(key.encode() in contents for contents in stored)


def test_only_what_the_program_mentions_leaves_a_home_folder(box: Sandbox) -> None:
    files = ["util.py", "taxes.py", "net/__init__.py", "thesis/util.py", ".config/util.yaml"]
    spec = project(box, "import net, util", dict.fromkeys(files, ""))
    box.environment["HOME"] = str(box.folder / "app")
    assert plan(box, spec)[0] == {"train.py", "util.py", "net/__init__.py"}


def test_local_data_is_found_by_its_old_paths_and_is_neither_copied_nor_removed(
    box: Sandbox,
) -> None:
    script = """
        paths = ["data/rows.bin", "big.bin", "../shared/x.csv", "data/base.pt"]
        print(f"loss={sum(len(open(path).read()) for path in paths)}")
        print(*(os.stat(path).st_ino for path in paths))
        open("data/downloaded", "w").close()
    """
    files = {"data/rows.bin": "123", "big.bin": LARGE, "../shared/x.csv": LARGE}
    files["data/base.pt"] = LARGE
    spec = project(box, script, files | {".gitignore": "data/"}, outputs=["*"])
    assert losses(box.json("run", spec)) == [3 * len(LARGE) + 3]
    inodes = " ".join(str((box.folder / "app" / path).stat().st_ino) for path in files)
    assert inodes in box.trawl("logs")[0]
    assert (box.folder / "app/data/downloaded").exists()
    assert "left no file" in box.trawl("fetch", status=2)[1]
    assert not any(Path(box.environment["TMPDIR"]).iterdir())


def test_each_trial_writes_its_own_files(box: Sandbox) -> None:
    script = """
        for path in ["best.pt", "checkpoints/last.pt", "keep/model.pt", "notes.log"]:
            open(path, "w").write(str(x))
        print(f"loss={x}")
    """
    stale = {"best.pt": LARGE, "old.pt": "0", "keep/model.pt": LARGE, "keep/other": "0"}
    stale |= {"checkpoints/last.pt": "0", "notes.log": "0"}
    spec = project(box, script, stale, outputs=["*.pt", "keep"], parameters={"x": [1, 2]})
    assert losses(box.json("run", spec)) == [1, 2]
    assert box.trawl("fetch", "-o", "got")[0] == "got/best.pt\ngot/keep/model.pt\n"
    assert (box.folder / "got/keep/model.pt").read_text() == "1"
    assert all((box.folder / "app" / name).read_text() == text for name, text in stale.items())
    assert "wrote 'checkpoints/last.pt', 'notes.log'" in box.trawl("logs")[0]


def test_without_outputs_the_best_trials_keep_what_they_wrote_and_harm_no_earlier_model(
    box: Sandbox,
) -> None:
    models = ["checkpoint.pt", "checkpoints/last.pt", "trained/net.h5", "../models/best.pth"]
    script = f"""
        for path in {models}:
            assert os.path.getsize(path) == {len(LARGE)}
            open(path, "w").write(str(x))
        assert os.listdir("plots") == [".gitkeep"]
        os.mkdir("cache")
        for path in ["plots/loss.png", "cache/rows.bin", ".lock"]: open(path, "w").close()
        print(f"loss={{x}}")
    """
    files = dict.fromkeys(models, LARGE) | {"plots/.gitkeep": ""}
    spec = project(box, script, files, parameters={"x": [2, 1]})
    assert losses(box.json("run", spec, "--cores=1")) == [1, 2]
    kept = sorted([*(path.removeprefix("../") for path in models), "plots/loss.png"])
    assert box.trawl("fetch", "-o", "got")[0].split() == [f"got/{path}" for path in kept]
    assert (box.folder / "got/models/best.pth").read_text() == "1"
    assert all((box.folder / "app" / path).read_text() == LARGE for path in models)


def test_a_large_file_that_is_overwritten_is_named(box: Sandbox) -> None:
    script = "open('rows.bin', 'w').close()\nprint('loss=1')"
    printed = box.trawl("run", project(box, script, {"rows.bin": LARGE}))[0]
    assert "'rows.bin' changed in the project" in printed and "trawl fetch" not in printed


def test_data_is_downloaded_once(box: Sandbox) -> None:
    script = """
        def digits(root, download):
            is_new = not os.path.exists(f"{root}/raw/images")
            os.makedirs(f"{root}/raw", exist_ok=True)
            if is_new: open(f"{root}/raw/images", "w").write("123")
            return is_new
        print(f"loss={digits('./data', download=True):d}")
    """
    spec = project(box, script, parameters={"x": [1, 2, 3]})
    assert losses(box.json("run", spec, "--cores=1")) == [0, 0, 1]
    assert (box.folder / "app/data/raw/images").read_text() == "123"
    assert {p.name for p in (box.folder / "app").iterdir()} == {"data", "sweep.yaml", "train.py"}


def test_labels_for_each_batch_are_no_epochs_if_the_script_assigns_the_metric(box: Sandbox) -> None:
    script = """
        for batch in range(2000): print("loss: 9")
        time.sleep(0.5)
        for epoch in (2, 1): print(f"loss={epoch}")
    """
    box.trawl("run", project(box, script))
    assert [row["loss"] for row in table(box.trawl("results", "--history")[0])] == ["2", "1"]


def test_a_key_in_the_program_itself_is_pointed_out(box: Sandbox) -> None:
    said = box.trawl("plan", project(box, f"wandb.login(key='{'1a' * 20}')"))[1]
    assert "'train.py' must travel" in said and "1a1a" not in said


def test_a_project_among_thousands_of_files_runs_in_place(box: Sandbox) -> None:
    script = """
        import util
        print(f"loss={sum(name.endswith('.png') for name in os.listdir())}", os.getcwd())
    """
    spec = project(box, script, {f"{n}.png": "" for n in range(1500)} | {"util.py": ""})
    assert plan(box, spec) == ({"train.py", "sweep.yaml", "util.py"}, {"*": "data"})
    assert losses(box.json("run", spec)) == [1500]
    assert f" {box.folder / 'app'}\n" in box.trawl("logs")[0]
    assert len(list((box.folder / "app").glob("*.p[ny]*"))) == 1502


def test_a_worker_elsewhere_has_the_code_and_leads_to_files_for_the_rest(box: Sandbox) -> None:
    script = "from net import f\nprint(f'loss={f(x)}')\nif x == 2: open('data/rows.bin')"
    files = {"net.py": "def f(x): return 2 * x", "data/rows.bin": "1"}
    good, bad = run_far_away(box, project(box, script, files, parameters={"x": [1, 2]}))["trials"]
    assert good["metrics"] == {"loss": 2}
    assert "FileNotFoundError" in bad["error"] and "name it under 'files'" in bad["error"]


def test_code_and_settings_in_a_folder_named_wandb_travel(box: Sandbox) -> None:
    sent = ["conf/wandb/default.yaml", "loggers/wandb/__init__.py"]
    files = dict.fromkeys([*sent, "conf/runs/wandb/run-1/files/config.yaml"], "")
    assert plan(box, project(box, "", files))[0] == {"train.py", "sweep.yaml", *sent}


def pause(box: Sandbox, spec: str) -> str:
    """Leaves a sweep of WAITING paused, and returns its id."""
    run = box.start("trawl", "run", spec)
    box.await_training()
    assert run.stop(signal.SIGINT) == 1
    box.environment["GO"] = "1"
    return str(box.json("status")["sweep"]["id"])


WAITING = """
    import net
    print("loss=0")
    if "GO" not in os.environ: time.sleep(999)
    print(f"loss={net.SCALE * x * len(open('data/rows.bin').read())}")
"""
WAITING_FILES = {"net.py": "SCALE = 1", "data/rows.bin": "123", "plot.py": "", "results.json": "{}"}


def test_a_sweep_outlives_stray_files_and_a_move(box: Sandbox) -> None:
    sweep = pause(box, project(box, WAITING, WAITING_FILES | {"README.md": ""}))
    strays = [
        "README.md",
        "nohup.out",
        "results.txt",
        "results.json",
        "a.ipynb",
        "plot.py",
        "new.py",
    ]
    write(box.folder / "app", dict.fromkeys(strays, "1"))
    shutil.copytree(box.folder / "app", box.folder / "moved")
    shutil.rmtree(box.folder / "app")
    printed, said = box.trawl("run", "moved/sweep.yaml", "--format=json")
    assert (
        f"Continuing sweep sweep ({sweep})" in said
        and "'plot.py', 'results.json' have changed" in said
    )
    assert losses(json.loads(printed)) == [3]

    wider = (box.folder / "moved/sweep.yaml").read_text().replace("[1]", "[1, 2]")
    write(box.folder / "moved", {"sweep.yaml": wider, "wider.yaml": wider})
    assert losses(box.json("extend", sweep, "moved/wider.yaml")) == [3, 6]


def test_a_change_to_the_code_is_named(box: Sandbox) -> None:
    spec = project(box, WAITING, WAITING_FILES)
    sweep = pause(box, spec)
    write(box.folder / "app", {"net.py": "SCALE = 10"})
    words = f"'net.py' has changed since sweep {sweep} began"
    assert words in box.trawl("extend", sweep, spec, status=2)[1]
    printed, said = box.trawl("run", spec, "--format=json")
    assert words in said and f"trawl resume {sweep} --train" in said
    assert losses(json.loads(printed)) == [30]
    box.trawl("resume", sweep, "--train")
    assert losses(box.json("results", sweep)) == [3]


def test_a_change_to_a_file_that_is_found_by_a_computed_name_is_seen(box: Sandbox) -> None:
    script = """
        import importlib
        kind = "wide"
        importlib.import_module(kind + "_net"), open(f"conf/{kind}_{x}.yaml")
        for name in os.listdir("plugins"): importlib.import_module(f"plugins.{name[:-3]}")
    """
    used = ["wide_net.py", "conf/wide_1.yaml", "plugins/extra.py"]
    unused = ["plot.py", "conf/narrow_1.yaml"]
    spec = project(box, script, dict.fromkeys([*used, *unused], ""))
    box.start_coordinator()
    sweep = box.submit(spec)
    write(box.folder / "app", dict.fromkeys([*unused, "plugins/new.py"], "# Edited."))
    box.trawl("extend", sweep, spec)
    write(box.folder / "app", dict.fromkeys(used, "# Edited."))
    said = box.trawl("extend", sweep, spec, status=2)[1]
    assert all(path in said for path in used)


@pytest.mark.parametrize("was_sent", [False, True])
def test_a_sweep_is_not_extended_to_a_value_whose_code_it_lacks(
    box: Sandbox, was_sent: bool
) -> None:
    files = {"conf/small.yaml": ""} | ({"conf/large.yaml": ""} if was_sent else {})
    spec = project(box, "# Reads conf.", files, parameters={"x": ["small"]})
    box.start_coordinator()
    sweep = box.submit(spec)
    files = {"conf/large.yaml": "width: 8"}
    project(box, "# Reads conf.", files, parameters={"x": ["small", "large"]})
    assert "'conf/large.yaml' has changed" in box.trawl("extend", sweep, spec, status=2)[1]


def test_a_released_versions_sweep_is_extended_and_continued(box: Sandbox) -> None:
    released = Path(__file__).with_name("released") / "b0e62d3"
    shutil.copytree(released, box.folder, dirs_exist_ok=True)
    (box.folder / "state").rename(box.folder / ".trawl")
    write(box.folder, {"other.py": ""})
    spec = box.folder / "program.yaml"
    spec.write_text(spec.read_text().replace("[1, 2, 4]", "[1, 2, 4, 5]"))
    box.start_coordinator()
    box.trawl("extend", "program", spec.name)
    box.trawl("pause", "program")
    box.start_worker("--allow-commands")
    printed, said = box.trawl("run", spec.name, "--format=json")
    assert "Continuing sweep program (jz4twxjc)" in said
    assert losses(json.loads(printed)) == [0, 1, 4, 9]


def test_logs_follows_a_trial_past_the_stored_end_until_it_ends(box: Sandbox) -> None:
    script = f"""
        for part in range(3):
            while not os.path.exists({str(box.folder)!r} + f"/go{{part}}"): time.sleep(0.01)
            print("".join(f"line {{part}} {{n}}\\n" for n in range(3000)), end="")
        print("loss=1", end="")
    """
    box.start_coordinator()
    box.submit(project(box, script))
    follower = box.start("trawl", "logs", "--follow")
    box.start_worker("--allow-commands")
    follower.await_log("running")
    for part in range(3):
        (box.folder / f"go{part}").touch()
        eventually(lambda part=part: f"line {part} 2999" in follower.stdout.read_text())
    assert follower.wait() == 0
    lines = [f"line {part} {n}" for part in range(3) for n in range(3000)]
    assert follower.stdout.read_text().splitlines() == [*lines, "loss=1"]
    assert box.trawl("logs", "-f") == box.trawl("logs")
