"""Tells which conda package a file came from, and what that package's licence and pins are."""

import functools
import json
import shutil
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Package:
    """An installed conda package."""

    name: str
    version: str
    licence: str
    files: frozenset[Path]
    unpacked: Path  # In the package manager's cache, the only place that has its info/ folder.

    def _info(self) -> Path:
        if not self.unpacked.is_dir():
            sys.exit(f"error: {self.unpacked} is gone; delete the environment, to fetch it again")
        return self.unpacked / "info"

    def copy_licence(self, folder: Path) -> None:
        for texts in (self._info() / "licenses", self.unpacked / "share/licenses"):
            if texts.is_dir():
                shutil.copytree(texts, folder / self.name, dirs_exist_ok=True)

    def pins(self) -> list[str]:
        """What a program that was linked against this package must depend on."""
        file = self._info() / "run_exports.json"
        exports = json.loads(file.read_text()) if file.exists() else {}
        # A recipe takes only the newer of the two ways to write "any version of this build".
        pins = [pin.replace(" =*=", " * ") for pin in exports.get("weak", [])]
        return pins or [f"{self.name} >={self.version}"]


@functools.cache
def _packages_in(environment: Path) -> list[Package]:
    records = (json.loads(path.read_text()) for path in environment.glob("conda-meta/*.json"))
    return [
        Package(
            name=record["name"],
            version=record["version"],
            licence=record.get("license", "unstated"),
            files=frozenset(environment / name for name in record["files"]),
            unpacked=Path(record["extracted_package_dir"]),
        )
        for record in records
    ]


def packages_beside(file: Path) -> list[Package]:
    """Every package of the environment that holds `file`."""
    for folder in file.resolve().parents:
        if (folder / "conda-meta").is_dir():
            return _packages_in(folder)
    sys.exit(f"error: {file} is in no conda environment; package what 'make build' builds")


def owners_of(files: Iterable[Path]) -> set[Package]:
    real = {file.resolve() for file in files}
    return {package for file in real for package in packages_beside(file) if file in package.files}
