"""Finds the user's own modules, which are those that are not installed on the workers."""

import ast
import importlib.util
import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path


def is_installed(path: Path) -> bool:
    homes = [sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages()]
    return any(map(path.is_relative_to, homes)) or bool(
        {"site-packages", "dist-packages"} & set(path.parts)
    )


def own_folders() -> list[Path]:
    """Returns the folders on `sys.path` that the user has put there."""
    folders = dict.fromkeys(Path(entry).resolve() for entry in sys.path)
    return [folder for folder in folders if folder.is_dir() and not is_installed(folder)]


def _imported_by(source: Path) -> Iterator[str]:
    try:
        tree = ast.parse(source.read_bytes())
    except (SyntaxError, ValueError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and node.level == 0:
            yield node.module


def _sources_of(package: str) -> Iterator[tuple[str, Path]]:
    try:
        spec = importlib.util.find_spec(package)
    except ValueError:
        return  # It was made by hand, as __main__ is.
    if spec and spec.submodule_search_locations is not None:
        for folder in map(Path, spec.submodule_search_locations):
            for file in [] if is_installed(folder) else sorted(folder.rglob("*.py")):
                yield f"{package}/{file.relative_to(folder)}", file
    elif (
        spec and spec.origin and spec.origin.endswith(".py") and not is_installed(Path(spec.origin))
    ):
        yield f"{package}.py", Path(spec.origin)


def own_sources(names: Iterable[str]) -> dict[str, Path]:
    """Returns the files of the own modules that these lead to, by their paths for importing."""
    sources: dict[str, Path] = {}
    seen = {"", "__main__", "trawl", "cloudpickle"}
    waiting = list(names)
    while waiting:
        if (package := waiting.pop().partition(".")[0]) not in seen:
            seen.add(package)
            for name, file in _sources_of(package):
                if file.is_file():
                    sources[name] = Path(os.path.normpath(file))
                    waiting += _imported_by(file)
    return dict(sorted(sources.items()))
