"""The main program of a function's trial, which runs from the archive on a worker."""

import atexit
import contextlib
import gc
import importlib
import io
import json
import linecache
import os
import random
import sys
import threading
import traceback
import zipfile
from collections.abc import Callable, Iterable, Mapping
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any, NoReturn

from trawl import _trial
from trawl._function import resident
from trawl._function.own_code import OwnCode
from trawl._function.pickling import Unpickler

ARCHIVE = Path(__file__).absolute().parents[2]
# A package loads these only on first use. For PyTorch, that is when an optimizer is made.
LATE_IMPORTS = {"numpy": "numpy.random", "torch": "torch._dynamo"}
# A resident that cannot share the user's own modules starts again, and loads only those named here.
LIBRARIES_VARIABLE = "TRAWL_PRELOAD_LIBRARIES"

Function = Callable[..., object]


def load_definitions() -> tuple[Function, dict[str, Any]]:
    """Returns the function, and the functions and classes of the caller's main module."""
    with zipfile.ZipFile(ARCHIVE) as archive:
        unpickler = Unpickler(io.BytesIO(archive.read("function.pickle")))
    return unpickler.load(), unpickler.load()


def _load_function() -> Function:
    function, definitions = load_definitions()
    if definitions:
        # `pickle`, and so `multiprocessing` and `torch.save`, look for these by their names.
        spec = ModuleSpec("trawl._function.spawned", None)
        vars(sys.modules["__main__"]).update(definitions, __spec__=spec)
    return function


def _import(names: Iterable[str]) -> None:
    for name in names:
        # A name may be that of something within a module, or of an optional one.
        with contextlib.suppress(ImportError):
            importlib.import_module(name)


def _decline() -> NoReturn:
    """Ends a resident before its first fork, so that each trial starts a process of its own."""
    atexit._run_exitfuncs()
    os._exit(0)


def _preload(settings: dict[str, Any], own_code: OwnCode) -> Function | None:
    """Loads what forks can share, and returns the function if that is part of it."""
    descriptors, folder = resident.open_descriptors(), Path.cwd()
    libraries = os.environ.pop(LIBRARIES_VARIABLE, None)
    try:
        _import(settings["preloads"] if libraries is None else libraries.split())
        _import(module for package, module in LATE_IMPORTS.items() if package in sys.modules)
    except BaseException:
        _decline()  # The trial will meet the same error, and show it in its own log.
    if obstacle := own_code.find_obstacle() or resident.find_obstacle(descriptors):
        if libraries is not None or not sys.modules.keys() & settings["digests"].keys():
            print(f"trawl: each trial loads its imports afresh, because they {obstacle}")
            _decline()
        print(f"trawl: each trial loads your own modules afresh, because they {obstacle}")
        # The variables that the modules have set for their libraries stay set.
        os.environ[LIBRARIES_VARIABLE] = " ".join(
            filter(sys.modules.__contains__, settings["libraries"])
        )
        atexit._run_exitfuncs()
        os.chdir(folder)
        os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])
    if libraries is not None:
        return None
    # Unpickling may start threads, as Polars does, so a fork tries it first.
    if (probe := os.fork()) == 0:
        try:
            _function = _load_function()  # The name keeps alive whatever it has opened.
            os._exit(resident.find_obstacle(descriptors) is not None)
        finally:
            os._exit(1)
    return _load_function() if os.waitpid(probe, 0)[1] == 0 else None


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
    elif isinstance(result, Mapping) or hasattr(result, "__float__"):
        _trial.log(_summary=dict(result) if isinstance(result, Mapping) else {metric: result})
    else:
        raise TypeError(
            f"the function returned a {type(result).__name__}; return {metric!r} as one number, "
            "return a dict of metrics, or report with trawl.log and return nothing"
        )


def _run(settings: dict[str, Any], function: Function | None = None) -> int:
    try:
        if function is None:
            _import(settings["preloads"])  # So that the same libraries are seeded in any case.
            function = _load_function()
        _seed_libraries()
        _report(function(*[_trial.parameters()] * settings["arguments"]), settings["metric"])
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
        if processes := sys.modules.get("multiprocessing.util"):
            processes._exit_function()
        gc.collect()
        buffered = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)
        for file in [sys.stdout, sys.stderr, *(o for o in gc.get_objects() if type(o) in buffered)]:
            with contextlib.suppress(OSError, ValueError):
                file.flush()
        resident.LIBC.fflush(None)
    finally:
        os._exit(status & 0xFF)


def main() -> NoReturn:
    with zipfile.ZipFile(ARCHIVE) as archive:
        settings = json.loads(archive.read("function.json"))
    for name, lines in settings["sources"].items():
        text = [lines.get(str(number), "\n") for number in range(1, max(map(int, lines)) + 1)]
        linecache.cache[name] = (0, None, text, name)
    del sys.argv[1:]
    os.environ["TRAWL_IN_FUNCTION"] = "1"
    own_code = OwnCode(ARCHIVE, settings["path"], settings["digests"])
    if "TRAWL_PRELOAD_FD" not in os.environ:
        sys.exit(_run(settings))
    function = _preload(settings, own_code)
    resident.Resident(int(os.environ.pop("TRAWL_PRELOAD_FD"))).serve()
    own_code.move_here()
    # What the imports meant to do at exit, such as removing a folder, is not for one fork to do.
    atexit._clear()
    _leave_fork(_run(settings, function))
