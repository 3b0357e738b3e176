"""Finds the user's own modules, which are those that are not installed on the workers."""

import ast
import hashlib
import importlib.util
import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

# The files of one top-level module or package, by their paths for importing.
Sources = dict[str, Path]


def is_installed(path: Path) -> bool:
    homes = [sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages()]
    return any(map(path.is_relative_to, homes)) or bool(
        {"site-packages", "dist-packages"} & set(path.parts)
    )


def own_folders() -> list[Path]:
    """Returns the folders on `sys.path` that the user has put there."""
    folders = dict.fromkeys(Path(entry).resolve() for entry in sys.path)
    return [folder for folder in folders if folder.is_dir() and not is_installed(folder)]


def parse(source: Path) -> ast.Module:
    """A file that is not Python counts as empty, since nothing may ever import it."""
    try:
        return ast.parse(source.read_bytes())
    except (SyntaxError, ValueError):
        return ast.parse("")


def _imported_by(source: Path) -> Iterator[str]:
    for node in ast.walk(parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and node.level == 0:
            yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))


def sources_of(package: str) -> Sources:
    """Returns nothing for a package that is installed, or that cannot be found."""
    try:
        spec = importlib.util.find_spec(package)
    except ValueError:
        return {}  # It was made by hand, as __main__ is.
    found = {}
    if spec and spec.submodule_search_locations is not None:
        for folder in map(Path, spec.submodule_search_locations):
            for file in [] if is_installed(folder) else sorted(folder.rglob("*.py")):
                found[f"{package}/{file.relative_to(folder)}"] = file
    elif spec and (file := Path(spec.origin or "")).suffix == ".py" and not is_installed(file):
        found[f"{package}.py"] = file
    return {name: Path(os.path.normpath(file)) for name, file in found.items() if file.is_file()}


def digest_of(sources: Sources) -> str:
    contents = [(name, file.read_bytes()) for name, file in sources.items()]
    return hashlib.sha256(repr(contents).encode()).hexdigest()


def follow_imports(names: Iterable[str]) -> tuple[dict[str, Sources], list[str]]:
    """Returns the own packages that these names lead to, and the other names on the way."""
    packages: dict[str, Sources] = {"": {}, "__main__": {}, "trawl": {}, "cloudpickle": {}}
    met = list(names)
    for name in met:
        if (package := name.partition(".")[0]) not in packages:
            packages[package] = sources_of(package)
            met += (name for file in packages[package].values() for name in _imported_by(file))
    own = {package: sources for package, sources in packages.items() if sources}
    return own, [name for name in dict.fromkeys(met) if name.partition(".")[0] not in own]
