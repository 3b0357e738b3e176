"""The package installs with pip, and then finds the programs or says how to get them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import BIN, ROOT, Sandbox

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check", "--no-cache-dir"]
OFFLINE = ["--no-index", "--no-deps", "--no-build-isolation"]
TUNE = "import trawl; print(trawl.tune(lambda p: p['x'] ** 2, {'x': [2, 3]}).best.metrics)"


@pytest.fixture
def checkout(tmp_path: Path) -> Path:
    """A repository with the files of this working tree that the package is made from."""
    folder = tmp_path / "checkout"
    shutil.copytree(ROOT / "python", folder / "python")
    (folder / "docs").mkdir()
    for name in ("pyproject.toml", "CMakeLists.txt", ".gitignore", "docs/python.md"):
        shutil.copy(ROOT / name, folder / name)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for command in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "Add the package"]):
        subprocess.run(["git", *command], cwd=folder, check=True)
    return folder


def use(site: Path, **variables: str) -> str:
    environment = {"PATH": os.defpath, "PYTHONPATH": str(site), "TRAWL_DEVICE": "cpu"} | variables
    done = subprocess.run(
        [sys.executable, "-c", TUNE], env=environment, capture_output=True, text=True
    )
    return (done.stdout or done.stderr).splitlines()[-1]


def test_a_wheel_finds_the_programs_or_says_how_to_get_them(
    box: Sandbox, checkout: Path, tmp_path: Path
) -> None:
    subprocess.run([*PIP, "wheel", *OFFLINE, "-w", tmp_path, checkout], check=True)
    version = box.trawl("--version")[0].split()[1]
    wheel, site = tmp_path / f"trawl-{version}-py3-none-any.whl", tmp_path / "site"
    subprocess.run([*PIP, "install", *OFFLINE, "--target", site, wheel], check=True)
    assert (site / "trawl" / "py.typed").exists()
    assert "programs are not installed. Run 'make build'" in use(site)
    assert "TRAWL_BIN is '/nowhere'" in use(site, TRAWL_BIN="/nowhere")
    assert use(site, PATH=f"{BIN}:{os.defpath}") == "{'objective': 4.0}"


def test_a_git_url_finds_the_programs_of_its_checkout(checkout: Path, tmp_path: Path) -> None:
    site = tmp_path / "site"
    url = f"git+{checkout.as_uri()}"
    subprocess.run([*PIP, "install", *OFFLINE, "--target", site, url], check=True)
    (checkout / "build").mkdir()
    (checkout / "build" / "bin").symlink_to(BIN)
    assert use(site) == use(checkout / "python") == "{'objective': 4.0}"
