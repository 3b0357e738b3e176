"""Packs a function into a zip archive that Python runs, with all of Trawl that a trial needs."""

import contextlib
import hashlib
import inspect
import io
import json
import sys
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cloudpickle

from trawl._errors import BadInput
from trawl._function import constants, modules
from trawl._function.pickling import Pickler, unpicklable_names
from trawl._programs import PACKAGE

NAME = ".trawl-function.pyz"
MOST_NAMES = 100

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
    file_names: list[str]

    def command(self, python: str | None) -> list[str]:
        """The arguments after the archive are for the `trawl` command, and the trial ignores them.

        The hash makes a changed function another spec. The names of files let the modules, settings
        and small data that the function uses travel, by the same rules as with a script.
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


def _count_arguments(function: Callable[..., object]) -> int:
    """A function that was written for `wandb.agent` takes none."""
    if not callable(function):
        raise BadInput(f"the objective must be a function, not {type(function).__name__}")
    try:
        signature = inspect.signature(function, follow_wrapped=False)
    except ValueError:
        return 1  # A compiled function need not say.
    for count in (1, 0):
        with contextlib.suppress(TypeError):
            signature.bind(*[None] * count)
            return count
    raise BadInput(f"the function must take one dict of parameters, and not {signature}")


def pack(function: Callable[..., object], metric: str) -> Archive:
    arguments = _count_arguments(function)
    pickled = _pickle(function)
    here = Path.cwd()

    def placed(path: Path) -> str:
        return str(path.relative_to(here) if path.is_relative_to(here) else path)

    preloads = sorted(pickled.preloads - {"__main__"})
    own, libraries = modules.follow_imports([*preloads, *sorted(pickled.imports)])
    constants.require_unchanged(own, pickled.assigned)
    settings = {
        "metric": metric,
        "arguments": arguments,
        "path": [placed(folder) for folder in modules.own_folders()],
        "preloads": preloads,
        "libraries": libraries,
        "digests": {package: modules.digest_of(sources) for package, sources in own.items()},
        "sources": pickled.sources,
    }
    entries = {
        "__main__.py": MAIN.format(version=sys.version_info[:2]).encode(),
        "function.json": json.dumps(settings, sort_keys=True).encode(),
        "function.pickle": pickled.bytes,
    }
    inside = []
    for module, sources in own.items():
        for name, file in sources.items():
            if file.is_relative_to(here):
                inside.append(placed(file))
            else:
                entries[f"copies/{module}/{name}"] = file.read_bytes()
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
    # The command follows the imports of these modules to any others.
    inside.sort(key=lambda path: path.count("/"))
    return Archive(data.getvalue(), sorted(pickled.file_names)[:MOST_NAMES] + inside[:MOST_NAMES])
