"""Makes a conda package of a build's programs and the Python package, and another of the add-on.

usage: conda_packages.py BUILD_DIRECTORY CHANNEL_DIRECTORY

Nothing is compiled or bundled. Each package depends on the conda-forge packages whose libraries
its binaries load.
"""

import json
import shlex
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any

from elf import Binary, rename_needed, set_search_path
from layout import binaries_in, install, split_off_add_on, version_of
from libraries import needed_by
from provenance import owners_of
from python_package import ROOT, python_files


def relink(tree: Path) -> list[str]:
    """Points the binaries at the lib/ of whatever environment they get, and returns their pins."""
    binaries = [Binary.read(path) for path in binaries_in(tree)]
    owners = owners_of(file for binary in binaries for file in needed_by(binary).values())
    for binary in binaries:
        rename_needed(binary.path, {name: Path(name).name for name in binary.needed if "/" in name})
        set_search_path(binary.path, "$ORIGIN/../lib")
    major, minor = max(binary.glibc for binary in binaries)
    return sorted({f"__glibc >={major}.{minor}", *(pin for own in owners for pin in own.pins())})


def add_python_package(tree: Path) -> None:
    for name, contents in python_files().items():
        file = tree / "site-packages" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(contents)


def pack(tree: Path, version: str, summary: str, pins: list[str], **build: Any) -> None:
    """Adds the package to the channel in output/ beside `tree`."""
    recipe = {
        "package": {"name": tree.name, "version": version},
        "build": {
            "script": f'cp -R {shlex.quote(str(tree))}/. "$PREFIX"',
            "dynamic_linking": {"binary_relocation": False},
            **build,
        },
        "requirements": {"run": pins},
        "about": {"summary": summary},
    }
    file = tree.with_name(f"{tree.name}-recipe") / "recipe.yaml"
    file.parent.mkdir()
    file.write_text(json.dumps(recipe, indent=1))
    output = tree.with_name("output")
    command: list[str | Path] = [
        *("rattler-build", "build", "--quiet", "--recipe", file, "--output-dir", output),
        *("--no-include-recipe", "--test=skip", "--package-format=conda:12"),
    ]
    subprocess.run(command, check=True)


def publish(output: Path, channel: Path) -> None:
    """Leaves rattler-build's logs and work behind, and makes the packages readable by all."""
    shutil.rmtree(channel, ignore_errors=True)
    for index in output.glob("*/repodata.json"):
        folder = channel / index.parent.name
        shutil.copytree(index.parent, folder, copy_function=shutil.copyfile)
    print(*sorted(channel.glob("*/*.conda")), sep="\n")


def main() -> None:
    build, channel = (Path(argument).resolve() for argument in sys.argv[1:])
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    with tempfile.TemporaryDirectory() as folder:
        tree = Path(folder, "trawl")
        install(build, tree)
        version = version_of(tree)
        add_on = split_off_add_on(tree)
        pins = [*relink(tree), f"python {project['requires-python']}", *project["dependencies"]]
        add_python_package(tree)
        # The installer then puts site-packages/ where the environment's Python has it.
        any_python = {"version_independent": True}
        pack(tree, version, project["description"], pins, python=any_python)
        pins = [*relink(add_on), f"trawl =={version}"]
        pack(add_on, version, "Trawl's LibTorch engine", pins)
        publish(Path(folder, "output"), channel)


if __name__ == "__main__":
    main()
