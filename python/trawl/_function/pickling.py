"""Pickles a function so that the same function gives the same bytes in any process.

Those bytes decide whether an unfinished sweep is continued.
"""

import dis
import enum
import functools
import importlib
import inspect
import io
import itertools
import linecache
import operator
import os
import pickle
import random
import re
import sys
import types
from collections.abc import Callable, Iterator
from typing import Any

import cloudpickle

FILE_NAME = re.compile(r"[\w./-]+\.[A-Za-z]\w{0,7}")
CACHED = type(functools.cache(len))


def _leading_imports(code: types.CodeType) -> Iterator[str]:
    """Yields what a function imports before it does anything that an import could depend on."""
    acts = ("CALL", "STORE_SUBSCR", "STORE_ATTR", "JUMP", "POP_JUMP", "FOR_ITER")
    module = ""
    for step in itertools.takewhile(lambda s: not s.opname.startswith(acts), dis.Bytecode(code)):
        if step.opname == "IMPORT_NAME":
            yield (module := step.argval)
        elif step.opname == "IMPORT_FROM":
            yield f"{module}.{step.argval}"


def _is_plain(value: object) -> bool:
    """True if the value cannot lead back to a set that holds it."""
    if isinstance(value, tuple | frozenset):
        return all(map(_is_plain, value))
    return value is None or isinstance(value, str | bytes | int | float | enum.Enum | os.PathLike)


def _cached(function: Callable[..., object], options: dict[str, Any]) -> object:
    return functools.lru_cache(**options)(function)


class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles the function and then the main module's definitions, and notes what they need."""

    def __init__(self, function: Callable[..., object]) -> None:
        self._file = io.BytesIO()
        super().__init__(self._file, protocol=5)
        self.preloads: set[str] = set()  # The modules that are needed as soon as a trial starts.
        self.imports: set[str] = set()  # Those that the code may import at any time.
        self.assigned: set[str] = set()  # The attributes that the code sets.
        self.file_names: set[str] = set()  # The constants that look like names of files.
        self.sources: dict[str, dict[int, str]] = {}  # The lines for tracebacks, by file.
        self._file_labels: dict[str, str] = {}
        self._class_labels: dict[str, str] = {}
        self._sets: dict[int, tuple[object, object]] = {}
        self._definitions: dict[str, object] = {}
        self._class_ids = getattr(cloudpickle.cloudpickle, "_DYNAMIC_CLASS_TRACKER_BY_ID", {})
        # The function may belong to a module, and then the pickle has only its name.
        if isinstance(function, types.FunctionType):
            self.preloads.update(_leading_imports(function.__code__))
        self.dump(function)
        self.dump(self._definitions)
        self.bytes = self._file.getvalue()

    def persistent_id(self, value: object) -> object:
        if type(value) is str:
            # cloudpickle tags each class with a random text of this length.
            if len(value) == 32 and value in self._class_ids:
                return self._class_labels.setdefault(value, f"class {len(self._class_labels)}")
            # Otherwise the bytes would show which equal strings happen to be one object.
            return sys.intern(value)
        if (type(value) is set or type(value) is frozenset) and all(map(_is_plain, value)):
            # The order of a set differs between processes. Keeping the set keeps its id unique.
            if id(value) not in self._sets:
                self._sets[id(value)] = (value, (type(value), sorted(value, key=repr)))
            return self._sets[id(value)][1]
        # A copy of the environment would carry its secrets, and lack the trial's variables.
        if value is os.environ:
            return "os", "environ"
        # A copy of a library's own generator would draw the same numbers in every trial.
        if value is random.random.__self__:  # type: ignore[attr-defined]
            return "random", "random.__self__"
        if (library := sys.modules.get("numpy.random")) and value is library.random.__self__:
            return "numpy.random", "random.__self__"
        return None

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, types.CodeType):
            return self.dispatch_table[types.CodeType](self._note_code(value))
        if isinstance(value, types.ModuleType):
            self.preloads.add(value.__name__)
        if isinstance(value, type | types.FunctionType) or type(value) is CACHED:
            name = getattr(value, "__qualname__", "")
            is_main = value.__module__ == "__main__"
            if is_main and getattr(sys.modules["__main__"], name, None) is value:
                self._definitions[name] = value
            # cloudpickle would send only the name of a function that has a cache.
            if type(value) is CACHED and (is_main or "<locals>" in name):
                return _cached, (value.__wrapped__, value.cache_parameters())
        torch = sys.modules.get("torch")
        if torch and type(value) is torch.Tensor:
            # PyTorch would write the tensor's address.
            try:
                return torch.from_numpy, (value.numpy(),)
            except (TypeError, RuntimeError):
                return NotImplemented
        reduced = super().reducer_override(value)
        if reduced is NotImplemented:
            if isinstance(value, type | types.FunctionType | types.BuiltinFunctionType):
                self.preloads.add(value.__module__ or "builtins")
        elif isinstance(value, type) and len(reduced) > 2:
            # Python adds this to a class once any instance has been copied.
            reduced[2][0].pop("__slotnames__", None)
        return reduced

    def _note_code(self, code: types.CodeType) -> types.CodeType:
        """Returns the code under a name that does not depend on the notebook's process."""
        path = code.co_filename
        label = os.path.relpath(path) if os.path.isfile(path) else None  # noqa: PTH113
        label = self._file_labels.setdefault(path, label or f"<cell {len(self._file_labels) + 1}>")
        numbers = [number for _, _, number in code.co_lines() if number] or [1]
        lines = range(min(numbers), max(numbers) + 1)
        self.sources.setdefault(label, {}).update((n, linecache.getline(path, n)) for n in lines)
        self.preloads.update(_leading_imports(code))
        self.imports.update(s.argval for s in dis.Bytecode(code) if s.opname == "IMPORT_NAME")
        self.assigned.update(s.argval for s in dis.Bytecode(code) if s.opname == "STORE_ATTR")
        texts = [constant for constant in code.co_consts if isinstance(constant, str)]
        self.file_names.update(filter(FILE_NAME.fullmatch, texts))
        return code.replace(co_filename=label)


class Unpickler(pickle.Unpickler):
    """Reads what Pickler.persistent_id wrote."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self._sets: dict[int, tuple[object, object]] = {}

    def persistent_load(self, saved: Any) -> object:
        if isinstance(saved, str):
            return saved
        if isinstance(saved[0], str):
            return operator.attrgetter(saved[1])(importlib.import_module(saved[0]))
        if id(saved) not in self._sets:
            self._sets[id(saved)] = (saved, saved[0](saved[1]))
        return self._sets[id(saved)][1]


def unpicklable_names(function: Callable[..., object]) -> list[str]:
    """Returns the variables of a function's surroundings that cannot be pickled."""

    def fails(value: object) -> bool:
        try:
            cloudpickle.dumps(value)
        except Exception:
            return True
        return False

    if not isinstance(function, types.FunctionType):
        return []
    found = inspect.getclosurevars(function)
    return [name for name, value in {**found.globals, **found.nonlocals}.items() if fails(value)]
