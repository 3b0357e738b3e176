"""The user's own modules on a worker: where they load from, and whether forks may share them."""

import contextlib
import gc
import itertools
import os
import sys
import tempfile
import types
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import Any

from trawl._function import modules

MOST_FOLDERS_WATCHED = 100


class OwnCode:
    """`digests` has each own package as it was when `trawl.tune` was called."""

    def __init__(self, archive: Path, folders: list[str], digests: dict[str, str]) -> None:
        self._archive, self._digests = archive, digests
        self._folder = Path.cwd()
        self._files = self._list_files() if digests and "TRAWL_PRELOAD_FD" in os.environ else set()
        sys.path[:1] = [str(archive), *(str(Path(folder).absolute()) for folder in folders)]
        self._prefer_copies()

    def move_here(self) -> None:
        """Makes a fork's modules seem to have been loaded from the folder that it now has."""

        def moved(text: str) -> str:
            path = Path(text)
            if path.is_relative_to(self._archive) or not path.is_relative_to(self._folder):
                return text
            return str(Path.cwd() / path.relative_to(self._folder))

        sys.path[:] = map(moved, sys.path)
        for names in self._namespaces():
            if names.get("__file__"):
                names["__file__"] = moved(names["__file__"])
            if isinstance(names.get("__path__"), list):
                names["__path__"][:] = map(moved, names["__path__"])
        self._prefer_copies()

    def find_obstacle(self) -> str | None:
        """Says how the loaded modules depend on a folder that the trials would then share."""
        if not self._digests:
            return None
        if Path.cwd() != self._folder:
            return "changed the working directory"
        if written := self._list_files() - self._files:
            return f"wrote {min(written)[0]}"
        places = (str(self._folder), tempfile.gettempdir() + "/")
        if any(place in text for text in self._texts() for place in places):
            return "kept the path of their folder, or of a temporary one"
        return None

    def _prefer_copies(self) -> None:
        """The originals have their data and extensions beside them, but serve only if unchanged."""
        for package, digest in self._digests.items():
            if package in sys.modules or modules.digest_of(modules.sources_of(package)) == digest:
                continue
            sys.path.insert(1, str(self._archive / "copies" / package))

    def _is_own(self, module: object) -> bool:
        return str(module).partition(".")[0] in self._digests

    def _namespaces(self) -> list[dict[str, Any]]:
        loaded = list(sys.modules.items()) if self._digests else []
        return [getattr(module, "__dict__", {}) for name, module in loaded if self._is_own(name)]

    def _list_files(self) -> set[tuple[str, int]]:
        found = set()
        for folder, folders, files in itertools.islice(os.walk("."), MOST_FOLDERS_WATCHED):
            folders[:] = sorted(name for name in folders if name not in ("__pycache__", ".trawl"))
            found |= {(str(Path(folder, name)), 0) for name in folders}
            for file in (Path(folder, name) for name in files):
                with contextlib.suppress(OSError):
                    found.add((str(file), file.lstat().st_mtime_ns))
        return found

    def _texts(self) -> Iterator[str]:
        """Yields the texts and paths that the modules' variables hold, however deeply."""
        waiting = [
            value for names in self._namespaces() for key, value in names.items() if key[:2] != "__"
        ]
        seen = {id(getattr(module, "__dict__", None)) for module in list(sys.modules.values())}
        while waiting:
            kind = type(value := waiting.pop())
            if issubclass(kind, str | PurePath):
                yield str(value)
            elif id(value) not in seen and not issubclass(kind, types.ModuleType):
                seen.add(id(value))
                if not issubclass(kind, type) or self._is_own(value.__module__):
                    waiting += gc.get_referents(value)
