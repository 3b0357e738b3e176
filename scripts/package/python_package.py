"""Builds the Python package as pyproject.toml describes it, without the programs."""

import tempfile
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).resolve().parents[2]


def python_files() -> dict[str, bytes]:
    """What belongs in site-packages, by path. The installer's own records are left out."""
    with tempfile.TemporaryDirectory() as folder:
        (path,) = WheelBuilder(str(ROOT)).build(directory=folder, versions=["standard"])
        with zipfile.ZipFile(path) as wheel:
            names = [name for name in wheel.namelist() if not name.endswith(("/RECORD", "/WHEEL"))]
            return {name: wheel.read(name) for name in names}
