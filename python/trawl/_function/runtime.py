"""The main program of a function's trial, which runs from the archive on a worker."""

import atexit
import contextlib
import gc
import hashlib  # noqa: F401 (Every trial needs it for its seed.)
import importlib
import io
import itertools
import json
import linecache
import os
import pickle
import random
import sys
import threading
import traceback
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NoReturn

import cloudpickle  # noqa: F401 (The pickle refers to it.)

from trawl import _trial
from trawl._function import resident

# A package loads these only on first use. For PyTorch, that is when an optimizer is made.
LATE_IMPORTS = {"numpy": "numpy.random", "torch": "torch._dynamo"}


class Unpickler(pickle.Unpickler):
    """Reads what pickling.Pickler wrote."""

    def __init__(self, data: bytes) -> None:
        super().__init__(io.BytesIO(data))
        self._sets: dict[int, tuple[object, object]] = {}

    def persistent_load(self, saved: Any) -> object:
        if isinstance(saved, str):
            return saved
        if len(saved) == 1:
            return importlib.import_module(saved[0]).random.__self__
        if id(saved) not in self._sets:
            self._sets[id(saved)] = (saved, saved[0](saved[1]))
        return self._sets[id(saved)][1]


def _preload(names: list[str]) -> bool:
    """Returns whether the process may fork. If not, each trial starts a process of its own."""
    descriptors = resident.open_descriptors()
    late = (module for package, module in LATE_IMPORTS.items() if package in sys.modules)
    for name in itertools.chain(names, late):
        try:
            # A name may be that of something within a module, or of an optional one.
            with contextlib.suppress(ImportError):
                importlib.import_module(name)
        except BaseException:
            return False  # The trial will meet the same error, and show it in its own log.
    if obstacle := resident.find_obstacle(descriptors):
        print(f"trawl: each trial loads its imports afresh, because they {obstacle}")
    return not obstacle


def _seed_libraries() -> None:
    seed = _trial.seed()
    random.seed(seed)
    if "numpy" in sys.modules:
        importlib.import_module("numpy.random").seed(seed)
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed)


def _report(result: Any, metric: str) -> None:
    if result is None:
        if Path(os.environ["TRAWL_METRICS_FILE"]).stat().st_size == 0:
            print("trawl: the function returned None, and did not call trawl.log", file=sys.stderr)
        return
    if not isinstance(result, Mapping) and not hasattr(result, "__float__"):
        raise TypeError(
            f"the function returned a {type(result).__name__}; return {metric!r} as one number, "
            "return a dict of metrics, or report with trawl.log and return nothing"
        )
    values = result if isinstance(result, Mapping) else {metric: result}
    # To return the value that was last logged is not another epoch.
    if news := {k: v for k, v in values.items() if _trial.reported.get(k) is not v}:
        _trial.log(news)


def _run(pickled: bytes, metric: str) -> int:
    try:
        function = Unpickler(pickled).load()
        _seed_libraries()
        _report(function(_trial.parameters()), metric)
    except SystemExit as request:
        if request.code is None or isinstance(request.code, int):
            return request.code or 0
        print(request.code, file=sys.stderr)
        return 1
    except BaseException as error:
        frames = error.__traceback__
        while frames and frames.tb_frame.f_globals is globals():
            frames = frames.tb_next
        traceback.print_exception(type(error), error, frames)
        return 1
    return 0


def _leave_fork(status: int) -> NoReturn:
    """Ends as Python would, but without the slow work of taking the shared modules apart."""
    try:
        threading._shutdown()  # type: ignore[attr-defined]
        atexit._run_exitfuncs()
        gc.collect()
        sys.stdout.flush()
        sys.stderr.flush()
        resident.LIBC.fflush(None)
    finally:
        os._exit(status & 0xFF)


def main() -> NoReturn:
    archive_path = Path(sys.argv[0]).absolute()
    with zipfile.ZipFile(archive_path) as archive:
        settings = json.loads(archive.read("function.json"))
        pickled = archive.read("function.pickle")
    for name, lines in settings["sources"].items():
        text = [lines.get(str(number), "\n") for number in range(1, max(map(int, lines)) + 1)]
        linecache.cache[name] = (0, None, text, name)
    del sys.argv[1:]
    os.environ["TRAWL_IN_FUNCTION"] = "1"

    # The copies in the archive serve a worker that cannot see the folders outside the project.
    def own_path() -> list[str]:
        folders = [str(Path(folder).absolute()) for folder in settings["path"]]
        return [str(archive_path), *folders, str(archive_path / "modules")]

    sys.path[:1] = first_path = own_path()
    if "TRAWL_PRELOAD_FD" not in os.environ:
        sys.exit(_run(pickled, settings["metric"]))
    if not _preload(settings["preloads"]):
        os._exit(0)
    resident.Resident(int(os.environ.pop("TRAWL_PRELOAD_FD"))).serve()
    moved = dict(zip(first_path, own_path(), strict=True))
    sys.path[:] = [moved.get(folder, folder) for folder in sys.path]
    # What the imports meant to do at exit, such as removing a folder, is not for one fork to do.
    atexit._clear()
    _leave_fork(_run(pickled, settings["metric"]))
