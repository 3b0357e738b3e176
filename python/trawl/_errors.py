"""The exceptions. Their messages are those of the `trawl` command."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from trawl._sweep import Sweep


class Error(Exception):
    """Trawl could not do what was asked."""


class BadInput(Error, ValueError):
    """An argument, the spec or the data is wrong, or a token was refused. Nothing was stored."""


class NotFound(BadInput, LookupError):
    """There is no such sweep or trial."""


class Unavailable(Error, ConnectionError):
    """The coordinator could not be reached. It is safe to try again."""


class SweepFailed(Error):
    """The sweep ended, and none of its trials completed."""

    sweep: Sweep


class Interrupted(KeyboardInterrupt):
    """Ctrl-C paused a local sweep, or stopped following one on a server."""

    sweep: Sweep | None = None


BY_KIND = {"bad_input": BadInput, "not_found": NotFound, "unavailable": Unavailable}

for _public in (Error, BadInput, NotFound, Unavailable, SweepFailed, Interrupted):
    _public.__module__ = "trawl"
