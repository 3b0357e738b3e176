"""What a training script or a function calls during its trial. It needs no other package."""

from __future__ import annotations

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from pathlib import Path
    from typing import Any


class _Defaults(dict[str, "Any"]):
    def __missing__(self, name: str) -> None:
        raise KeyError(
            f"{name!r} has no value, since no sweep is running this program; "
            f"give it a default with trawl.parameters({name}=...)"
        )


def _path_in(variable: str) -> str | None:
    if "TRAWL_PRELOAD_FD" in os.environ:
        # This process was to be shared by all trials. Once it exits, each gets its own.
        print("trawl: each trial loads its imports afresh, because they ask about the trial")
        os._exit(0)
    return os.environ.get(variable)


def parameters(defaults: Mapping[str, Any] | None = None, /, **named: Any) -> dict[str, Any]:
    """Returns the trial's parameters over the given defaults, or only those outside a trial."""
    values = {**(defaults or {}), **named}
    if not (path := _path_in("TRAWL_PARAMETERS_FILE")):
        return _Defaults(values)
    with open(path, encoding="utf-8") as file:  # noqa: PTH123
        trial: dict[str, Any] = json.load(file)
    return values | trial


def _plain(value: Any) -> object:
    """Turns a tensor or a number of another library into what JSON can hold."""
    if hasattr(value, "tolist"):
        try:
            return value.item()
        except (ValueError, RuntimeError):
            return value.tolist()
    return float(value) if hasattr(value, "__float__") else str(value)


def log(metrics: Mapping[str, object] | None = None, /, **named: object) -> None:
    """Reports metrics. A call that has the sweep's metric counts as an epoch.

    Outside a trial, the metrics are printed.
    """
    if metrics is not None and not hasattr(metrics, "keys"):
        raise TypeError("each value needs a name, as in trawl.log(loss=0.5)")
    line = json.dumps({**(metrics or {}), **named}, default=_plain)
    if not (path := _path_in("TRAWL_METRICS_FILE")):
        print(line)
        return
    # One write keeps the line whole when several processes report.
    with open(path, "ab", buffering=0) as file:  # noqa: PTH123
        file.write(line.encode() + b"\n")


def seed() -> int:
    """Returns a 32-bit seed that follows from the sweep's seed, the repeat and the parameters."""
    import hashlib

    identity = json.dumps([os.environ.get("TRAWL_SEED", "0"), parameters()], sort_keys=True)
    return int.from_bytes(hashlib.sha256(identity.encode()).digest()[:4], "little")


def checkpoint_dir() -> Path | None:
    """Returns the folder whose files are restored when the trial resumes, or None outside one."""
    from pathlib import Path

    folder = _path_in("TRAWL_CHECKPOINT_DIR")
    return Path(folder) if folder else None
