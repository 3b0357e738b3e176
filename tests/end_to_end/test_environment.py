"""scripts/environment.sh, against a local server and package managers that only take notes."""

import fcntl
import functools
import hashlib
import http.server
import shutil
import subprocess
import threading
from collections.abc import Iterator
from pathlib import Path

import pytest
from harness import PATIENCE_SECONDS, ROOT

# All that is on the script's PATH, so that it finds no real package manager.
TOOLS = "bash basename chmod curl cut flock mkdir mv realpath rm sha256sum touch uname"

MANAGER = b"""#!/bin/sh
echo "${0##*/}" >>"$HOME/ran"
while [ "$1" != --prefix ]; do shift; done
mkdir -p "$2"
"""
CHECKSUM = hashlib.sha256(MANAGER).hexdigest()


class Machine:
    """A home with nothing installed, and a server that offers micromamba."""

    def __init__(self, home: Path, port: int) -> None:
        self.home = home
        self.url = f"http://127.0.0.1:{port}/release"
        (home / "release").write_bytes(MANAGER)
        (home / "build.yml").write_text("dependencies: []\n")
        (home / "bin").mkdir()
        for tool in TOOLS.split():
            (home / "bin" / tool).symlink_to(shutil.which(tool) or pytest.skip(f"no {tool}"))

    def create(self, checksum: str = CHECKSUM) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [ROOT / "scripts" / "environment.sh", self.home / "build.yml"],
            env={
                "PATH": str(self.home / "bin"),
                "HOME": str(self.home),
                "TRAWL_CACHE": str(self.home / "cache"),
                "TRAWL_MICROMAMBA_URL": self.url,
                "TRAWL_MICROMAMBA_SHA256": checksum,
            },
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
            check=False,
        )

    def managers_run(self) -> list[str]:
        notes = self.home / "ran"
        return notes.read_text().split() if notes.exists() else []

    def downloads(self) -> list[Path]:
        return list((self.home / "cache").glob("micromamba*"))


@pytest.fixture
def machine(tmp_path: Path) -> Iterator[Machine]:
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield Machine(tmp_path, server.server_port)
        server.shutdown()


def test_with_no_manager_micromamba_is_fetched_and_the_environment_made_once(
    machine: Machine,
) -> None:
    first, second = machine.create(), machine.create()
    assert first.returncode == 0, first.stderr
    assert Path(first.stdout.strip()).is_dir()
    assert second.stdout == first.stdout
    assert machine.managers_run() == ["micromamba"]


def test_an_environment_that_exists_does_not_wait_for_the_making_of_another(
    machine: Machine,
) -> None:
    prefix = machine.create().stdout
    with (machine.home / "cache" / "lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert Path(prefix.strip()).is_dir()
        assert machine.create().stdout == prefix


def test_a_download_with_the_wrong_checksum_is_neither_run_nor_kept(machine: Machine) -> None:
    result = machine.create(checksum="0" * 64)
    assert result.returncode == 1
    assert "checksum" in result.stderr
    assert machine.managers_run() == []
    assert machine.downloads() == []


def test_a_failed_download_says_what_to_install(machine: Machine) -> None:
    (machine.home / "release").unlink()
    result = machine.create()
    assert result.returncode == 1
    assert "install micromamba, mamba or conda" in result.stderr


@pytest.mark.parametrize("name", ["micromamba", "mamba", "conda"])
def test_a_manager_on_the_path_is_preferred(machine: Machine, name: str) -> None:
    manager = machine.home / "bin" / name
    manager.write_bytes(MANAGER)
    manager.chmod(0o755)
    assert machine.create().returncode == 0
    assert machine.managers_run() == [name]
    assert machine.downloads() == []
