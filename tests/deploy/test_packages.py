"""The wheels and the conda packages, each installed in a new environment far from the checkout."""

import json
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import fleet
import pytest
from harness import ROOT, Sandbox
from host import PACKAGE, run

PROGRAMS = ["trawl", "trawl-coordinator", "trawl-worker"]
FROM_PYTHON = """\
import trawl
print(trawl.run("sweep.yaml", cores=1).best.state)
print(trawl.tune(lambda p: p["x"] ** 2, {"x": [2, 3]}, cores=1).best.metrics)
"""


def pip_install(python: str | Path, name: str, *flags: str, home: Path | None = None) -> None:
    (wheel,) = PACKAGE.glob(f"{name}-*.whl")
    variables = {"HOME": str(home)} if home else {}
    run(python, "-m", "pip", "install", "--no-index", *flags, wheel, env=variables, timeout=None)


def with_pip(folder: Path, names: list[str]) -> Path:
    """The new environment borrows pip and cloudpickle, so that no index is needed."""
    run(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", folder)
    for name in names:
        pip_install(folder / "bin/python", name)
    return folder


def with_conda(folder: Path, names: list[str]) -> Path:
    """It has the oldest Python that the package allows, which is not the one that built it."""
    channels = [(PACKAGE / "conda").as_uri(), "conda-forge", "nodefaults"]
    file = folder / "user.yml"
    file.write_text(json.dumps({"channels": channels, "dependencies": [*names, "python=3.10"]}))
    script = ROOT / "scripts/environment.sh"
    return Path(run(script, file, env={"TRAWL_CACHE": str(folder)}, timeout=None).strip())


@pytest.fixture(scope="module", params=[with_pip, with_conda])
def installs(
    request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[tuple[Path, Path]]:
    """The prefixes of an environment without the add-on, and of one with it."""
    plain, whole = tmp_path_factory.mktemp("plain"), tmp_path_factory.mktemp("whole")
    yield request.param(plain, ["trawl"]), request.param(whole, ["trawl", "trawl_libtorch"])
    shutil.rmtree(plain)
    shutil.rmtree(whole)


def assert_python_runs_sweeps(box: Sandbox, python: str | Path) -> None:
    """None of Trawl's programs is on PATH."""
    fleet.small_sweep(box, "native")
    command = [python, "-c", FROM_PYTHON]
    output = subprocess.check_output(command, cwd=box.folder, env=box.environment, text=True)
    assert output.splitlines() == ["completed", "{'objective': 4.0}"]


def test_one_install_runs_sweeps_from_the_command_line_and_from_python(
    installs: tuple[Path, Path], box: Sandbox
) -> None:
    box.bin = installs[0] / "bin"
    fleet.assert_trained(box.run_alone(fleet.small_sweep(box, "native")), "native")
    assert_python_runs_sweeps(box, box.bin / "python")


def test_the_add_on_is_named_and_then_trains(installs: tuple[Path, Path], box: Sandbox) -> None:
    spec = fleet.small_sweep(box, "libtorch")
    box.bin = installs[0] / "bin"
    installer = "conda" if (installs[0] / "conda-meta").exists() else "pip"
    assert f"with '{installer} install " in box.trawl("run", spec, status=2)[1]
    box.bin = installs[1] / "bin"
    fleet.assert_trained(box.run_alone(spec, "--cores", "1"), "libtorch")


def test_the_commands_are_the_programs_themselves_and_take_signals(
    installs: tuple[Path, Path], box: Sandbox
) -> None:
    box.bin = installs[0] / "bin"
    assert {(box.bin / name).read_bytes()[:4] for name in PROGRAMS} == {b"\x7fELF"}
    coordinator = box.start_coordinator()
    assert (box.start_worker().stop(), coordinator.stop()) == (0, 0)


def test_no_install_puts_a_library_where_another_package_has_its_own(
    installs: tuple[Path, Path],
) -> None:
    prefix = installs[1]
    records = [json.loads(path.read_text()) for path in prefix.glob("conda-meta/*.json")]
    owners = Counter(file for record in records for file in record["files"])
    own = {file for record in records if "trawl" in record["name"] for file in record["files"]}
    assert [file for file in own if owners[file] > 1] == []
    others = owners.keys() - own
    added = [path for path in prefix.glob("lib/*.so*") if f"lib/{path.name}" not in others]
    assert [path.name.partition("-")[0] for path in added] == ["libtrawl_libtorch_plugin"]


@pytest.mark.parametrize("scheme", ["--user", "--target"])
def test_the_wheel_finds_its_programs_outside_an_environment(box: Sandbox, scheme: str) -> None:
    if scheme == "--user":
        pip_install(sys.executable, "trawl", scheme, home=box.folder)
    else:
        box.environment["PYTHONPATH"] = str(box.folder / "site-packages")
        pip_install(sys.executable, "trawl", "--no-deps", scheme, box.environment["PYTHONPATH"])
    assert_python_runs_sweeps(box, sys.executable)
