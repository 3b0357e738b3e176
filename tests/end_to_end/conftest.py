import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness", "page")

from browser import CHROMIUM, Browser  # noqa: E402
from harness import Sandbox  # noqa: E402


@pytest.fixture
def box(tmp_path: Path) -> Iterator[Sandbox]:
    sandbox = Sandbox(tmp_path)
    yield sandbox
    sandbox.close()


@pytest.fixture(scope="module")
def browser(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Browser]:
    if not CHROMIUM:
        pytest.skip("there is no chromium on PATH, and TRAWL_CHROMIUM names none")
    started = Browser(tmp_path_factory.mktemp("profile"))
    yield started
    started.close()


@pytest.fixture(scope="session")
def samples(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A folder of what write_samples.py writes. No test changes it."""
    folder = tmp_path_factory.mktemp("samples")
    subprocess.run(["python", Path(__file__).with_name("write_samples.py")], cwd=folder, check=True)
    return folder
