"""Forecasts and hyperparameter sweeps from Python. The work is done by the `trawl` command."""

from __future__ import annotations

from trawl._trial import checkpoint_dir, log, parameters, seed

# A training script imports this package only to report, so the rest loads on first use.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from trawl._errors import BadInput, Error, Interrupted, NotFound, SweepFailed, Unavailable
    from trawl._launch import forecast, run, submit, sweep, sweeps, tune
    from trawl._sweep import Sweep, Trial, Verdict
else:

    def __getattr__(name: str) -> object:
        if name in __all__:
            from trawl import _errors, _launch, _sweep

            return (vars(_launch) | vars(_sweep) | vars(_errors))[name]
        raise AttributeError(f"module 'trawl' has no attribute {name!r}")


__all__ = [
    "BadInput",
    "Error",
    "Interrupted",
    "NotFound",
    "Sweep",
    "SweepFailed",
    "Trial",
    "Unavailable",
    "Verdict",
    "checkpoint_dir",
    "forecast",
    "log",
    "parameters",
    "run",
    "seed",
    "submit",
    "sweep",
    "sweeps",
    "tune",
]


def __dir__() -> list[str]:
    return __all__
