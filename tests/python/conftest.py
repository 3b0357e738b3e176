import os
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "python"), str(ROOT / "tests" / "end_to_end")]

from harness import BIN, Sandbox  # noqa: E402


@pytest.fixture(autouse=True)
def box(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[Sandbox]:
    """Both this process and those that the sandbox starts work in the sandbox's folder."""
    (tmp_path / "project").mkdir()
    (tmp_path / "tmp").mkdir()
    sandbox = Sandbox(tmp_path / "project")
    shared = {
        "TRAWL_BIN": str(BIN),
        "TRAWL_DEVICE": "cpu",
        "TMPDIR": str(tmp_path / "tmp"),
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
    }
    sandbox.environment |= shared | {"PYTHONDONTWRITEBYTECODE": "1"}
    for name in [name for name in os.environ if name.startswith("TRAWL_")]:
        monkeypatch.delenv(name)
    for name, value in shared.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(sandbox.folder)
    yield sandbox
    os.chdir(ROOT)  # The sandbox ends every process that is in its folder.
    sandbox.close()
