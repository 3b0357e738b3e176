"""Runs Python in the sandbox, as a user runs a script."""

import sys
import textwrap
from pathlib import Path

from harness import ROOT, Program, Sandbox

PRELUDE = f"import sys; sys.path.insert(1, {str(ROOT / 'python')!r}); import trawl\n"


def write(path: str | Path, text: str) -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(textwrap.dedent(text))


def start(box: Sandbox, text: str, terminal: int | None = None) -> Program:
    write(box.folder / "main.py", PRELUDE + textwrap.dedent(text))
    return box.start(sys.executable, "main.py", terminal=terminal)


def run(box: Sandbox, text: str) -> str:
    """Returns what the script prints. It must succeed."""
    script = start(box, text)
    assert script.wait() == 0, script.stderr.read_text()
    return script.stdout.read_text()


def is_alive(process: int) -> bool:
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False
