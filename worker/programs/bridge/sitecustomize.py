"""Python runs this as it starts, because a run's PYTHONPATH begins with this folder.

It loads trawl_wandb.py if the program ever imports `wandb`, and then gives way to the user's own
`sitecustomize`. Every Python of a run pays for it, so it imports nothing that is not loaded yet.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class AfterImport:
    """A finder that calls an action on a module once that module has been imported."""

    def __init__(self, name: str, action: Callable[[Any], None]) -> None:
        self.name = name
        self.action = action

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name != self.name:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (one.find_spec(name, path, target) for one in later if hasattr(one, "find_spec"))
        spec: Any = next(filter(None, specs), None)
        # A folder of W&B's logs can be imported too, and has no file to load.
        if spec is None or not spec.has_location:
            return spec
        execute = spec.loader.exec_module

        def execute_and_act(module: Any) -> None:
            execute(module)
            if module.__name__ == name:
                self.action(module)

        spec.loader.exec_module = execute_and_act
        return spec


def after_import(name: str, action: Callable[[Any], None]) -> None:
    if name in sys.modules:
        action(sys.modules[name])
    else:
        sys.meta_path.insert(0, AfterImport(name, action))


def bridge(wandb: Any) -> None:
    # The variable is read now, because this process may be a fork of one that an earlier run began.
    folder = os.environ.get("TRAWL_WANDB_BRIDGE")
    if folder and not hasattr(wandb, "_trawl_bridge"):
        sys.path.insert(0, folder)
        try:
            import trawl_wandb
        finally:
            sys.path.remove(folder)
        trawl_wandb.install(wandb, after_import)


def give_way() -> None:
    sys.path.remove(__file__.rpartition("/")[0])
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, this)


after_import("wandb", bridge)
give_way()
