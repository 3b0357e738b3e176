"""Packs a function into a zip archive that Python runs, with all of Trawl that a trial needs."""

import glob
import hashlib
import io
import json
import sys
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cloudpickle

from trawl._errors import BadInput
from trawl._function import modules
from trawl._function.pickling import Pickler, unpicklable_names
from trawl._programs import PACKAGE

NAME = ".trawl-function.pyz"

# Any version of Python can read this, and so say that it is the wrong one.
MAIN = """\
import sys

if tuple(sys.version_info[:2]) != {version}:
    sys.exit(
        "trawl.tune was called from Python %d.%d, but this worker runs %s, which is Python %d.%d; "
        "install the same version there, and name it with python="
        % ({version} + (sys.executable,) + tuple(sys.version_info[:2]))
    )
if __name__ == "__main__":
    from trawl._function.runtime import main

    main()
"""

# A worker that has the caller's own Python uses it.
CHOOSE_PYTHON = 'python=$1; [ -x "$python" ] || python=$2; shift 2; exec "$python" "$@"'


@dataclass(frozen=True)
class Archive:
    data: bytes
    own_files: list[str]  # Patterns for the modules in the working directory.
    file_names: list[str]

    def command(self, python: str | None) -> list[str]:
        """The arguments after the archive are for the `trawl` command, and the trial ignores them.

        The hash makes a changed function another spec. The names of files let the settings and the
        small data that the function mentions travel, as they would with a script.
        """
        chooser = ["/bin/sh", "-c", CHOOSE_PYTHON, "sh", sys.executable, "${interpreter}"]
        digest = hashlib.sha256(self.data).hexdigest()
        return [*([python] if python else chooser), NAME, " ".join([digest, *self.file_names])]


def _pickle(function: Callable[..., object]) -> Pickler:
    try:
        return Pickler(function)
    except Exception as error:
        culprits = ", ".join(map(repr, unpicklable_names(function))) or "something"
        raise BadInput(
            f"the function uses {culprits} from outside, which cannot be sent to a trial "
            f"({error}); create that inside the function"
        ) from error


def pack(function: Callable[..., object], metric: str) -> Archive:
    pickled = _pickle(function)
    here = Path.cwd()

    def placed(path: Path) -> str:
        return str(path.relative_to(here) if path.is_relative_to(here) else path)

    settings = {
        "metric": metric,
        "path": [placed(folder) for folder in modules.own_folders()],
        "preloads": sorted(pickled.preloads - {"__main__"}),
        "sources": pickled.sources,
    }
    entries = {
        "__main__.py": MAIN.format(version=sys.version_info[:2]).encode(),
        "function.json": json.dumps(settings, sort_keys=True).encode(),
        "function.pickle": pickled.bytes,
    }
    own = modules.own_sources(pickled.preloads | pickled.imports)
    entries |= {f"modules/{name}": file.read_bytes() for name, file in own.items()}
    for package in (PACKAGE, Path(cloudpickle.__file__).parent):
        for file in sorted(package.rglob("*.py")):
            entries[str(file.relative_to(package.parent))] = file.read_bytes()

    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, contents in entries.items():
            # An entry that is made in this way has no date.
            archive.writestr(zipfile.ZipInfo(name), contents)
        # Without these entries, a folder that has no __init__.py could not be imported.
        for folder in sorted({str(up) for name in entries for up in Path(name).parents[:-1]}):
            archive.writestr(zipfile.ZipInfo(folder + "/"), b"")
    inside = [placed(file) for file in own.values() if file.is_relative_to(here)]
    return Archive(data.getvalue(), [*map(glob.escape, inside)], sorted(pickled.file_names)[:100])
