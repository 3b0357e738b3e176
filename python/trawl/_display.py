"""Shows the command's messages and progress on standard error, or in a notebook's cell."""

import html
import shutil
import sys
import time
from typing import Any


class Display:
    """Shows nothing."""

    def message(self, text: str) -> None:
        pass

    def progress(self, share: float, text: str) -> None:
        pass

    def end_progress(self) -> None:
        pass


class Lines(Display):
    """For a log, which gets progress less and less often."""

    LONGEST_INTERVAL = 60.0

    def __init__(self) -> None:
        self._interval = 2.0
        self._shown_at = time.monotonic()
        self._unshown = ""

    def message(self, text: str) -> None:
        print(text, file=sys.stderr, flush=True)

    def progress(self, share: float, text: str) -> None:
        self._unshown = text
        if time.monotonic() - self._shown_at >= self._interval:
            self._interval = min(1.5 * self._interval, self.LONGEST_INTERVAL)
            self.end_progress()

    def end_progress(self) -> None:
        if self._unshown:
            self.message(self._unshown)
        self._unshown, self._shown_at = "", time.monotonic()


class Terminal(Display):
    """Redraws one line, and leaves its last state on the screen."""

    CELLS = 12
    ERASE = "\r\x1b[K"

    def __init__(self) -> None:
        self._drawn = False

    def message(self, text: str) -> None:
        print(self.ERASE * self._drawn + text, file=sys.stderr, flush=True)
        self._drawn = False

    def progress(self, share: float, text: str) -> None:
        line = ("█" * int(share * self.CELLS)).ljust(self.CELLS, "░") + " " + text
        width = shutil.get_terminal_size().columns - 1
        print(self.ERASE + line[:width], end="", file=sys.stderr, flush=True)
        self._drawn = True

    def end_progress(self) -> None:
        if self._drawn:
            print(file=sys.stderr)
        self._drawn = False


class Notebook(Display):
    """Updates one output of the cell, which needs no widgets."""

    def __init__(self) -> None:
        self._output: Any = None

    def message(self, text: str) -> None:
        # A notebook shows standard error as if it were a warning.
        print(text, flush=True)

    def progress(self, share: float, text: str) -> None:
        from IPython.display import display

        forms = {
            "text/html": f'<progress value="{share:.3f}"></progress> {html.escape(text)}',
            "text/plain": text,
        }
        if self._output is None:
            self._output = display(forms, raw=True, display_id=True)
        else:
            self._output.update(forms, raw=True)

    def end_progress(self) -> None:
        self._output = None


def choose_display(quiet: bool) -> Display:
    if quiet or sys.stderr is None:
        return Display()
    ipython = sys.modules.get("IPython")
    if ipython and hasattr(ipython.get_ipython(), "kernel"):
        return Notebook()
    return Terminal() if sys.stderr.isatty() else Lines()
