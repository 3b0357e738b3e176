import contextlib
import functools
import http.server
import shutil
import threading
from collections.abc import Iterator
from pathlib import Path

import pytest

pytest.register_assert_rewrite("fleet", "harness", "host", "images", "machine")

import host  # noqa: E402
import images  # noqa: E402
import machine  # noqa: E402
from fleet import Archive  # noqa: E402
from harness import Sandbox  # noqa: E402


def pytest_sessionstart() -> None:
    if missing := host.what_is_missing():
        pytest.exit(missing, returncode=1)


@pytest.fixture(scope="session")
def vm_image() -> Path:
    """Made before any test leaves the real network, since fixtures of wider scope come first."""
    return host.debian(*machine.PACKAGES)


@pytest.fixture(scope="session")
def builder(tmp_path_factory: pytest.TempPathFactory) -> Iterator[images.Builder]:
    folder = tmp_path_factory.mktemp("podman")
    yield images.Builder(folder)
    shutil.rmtree(folder)


@pytest.fixture
def box(tmp_path: Path) -> Iterator[Sandbox]:
    """A folder, and a network from which nothing can reach a cloud or its metadata service."""
    with host.private_network(), contextlib.closing(Sandbox(tmp_path)) as sandbox:
        yield sandbox


def served(name: str) -> Archive:
    file = host.archive(name)
    sha256 = Path(f"{file}.sha256").read_text().split()[0]
    return Archive(url=f"http://{host.ADDRESS}/{file.name}", sha256=sha256)


@pytest.fixture
def archive(box: Sandbox) -> Iterator[Archive]:
    """What `make package` built, served on the network of `box`."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=host.PACKAGE)
    with http.server.ThreadingHTTPServer((host.ADDRESS, 80), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield served("trawl")
        server.shutdown()


@pytest.fixture
def add_on(archive: Archive) -> Archive:
    return served("trawl_libtorch")
