"""Forks a process that has loaded its imports, once for each trial that the worker asks for.

docs/python.md has the protocol.
"""

import contextlib
import ctypes
import gc
import json
import os
import select
import signal
import socket
import stat
from pathlib import Path
from typing import Any

LIBC = ctypes.CDLL(None)
PR_SET_PDEATHSIG = 1
PR_SET_CHILD_SUBREAPER = 36
MOST_REQUEST_BYTES = 1 << 18
# These threads only tidy up, and a fork does without them.
HARMLESS_THREADS = ("jemalloc", "polars-ooc-clea")


def open_descriptors() -> dict[str, str]:
    """Returns the targets of the descriptors that would be harmful to share, by their numbers."""
    found = {}
    for link in Path("/proc/self/fd").iterdir():
        with contextlib.suppress(OSError):
            mode, target = link.stat().st_mode, str(link.readlink())
            # importlib.metadata keeps the archives on sys.path open, but has read them already.
            if target.endswith(".pyz"):
                continue
            if stat.S_ISREG(mode) or stat.S_ISSOCK(mode) or target.startswith("/dev/nvidia"):
                found[link.name] = target
    return found


def _threads() -> list[str]:
    names = []
    for task in Path("/proc/self/task").iterdir():
        with contextlib.suppress(OSError):
            names += [(task / "comm").read_text().strip()] * (task.name != str(os.getpid()))
    return [name for name in names if not name.startswith(HARMLESS_THREADS)]


def find_obstacle(descriptors_at_start: dict[str, str]) -> str | None:
    """Says why a fork would not behave like a new process, if it would not."""
    gc.collect()
    if opened := open_descriptors().items() - descriptors_at_start.items():
        return f"left {min(opened)[1]} open"
    if _threads():
        # A library that expects forks, such as OpenBLAS, stops its threads at the first.
        if (probe := os.fork()) == 0:
            os._exit(0)
        os.waitpid(probe, 0)
    return f"started a thread, named {threads[0]!r}" if (threads := _threads()) else None


def _signal(trial: int, number: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(trial, number)
    if number == signal.SIGKILL:
        os.kill(trial, number)  # It may have left its group.


def _tell(link: socket.socket, number: int) -> None:
    with contextlib.suppress(OSError):
        link.send(b"%d" % number, socket.MSG_NOSIGNAL)


class Resident:
    def __init__(self, descriptor: int) -> None:
        self._requests = socket.socket(fileno=descriptor)
        self._links: dict[int, socket.socket] = {}  # By their descriptors.
        self._trials: dict[int, socket.socket] = {}  # The unreaped ones, by their process ids.
        self._woken, self._wake = socket.socketpair()
        self._wake.setblocking(False)
        self._poll = select.poll()
        self._poll.register(self._requests, select.POLLIN)
        self._poll.register(self._woken, select.POLLIN)
        self._usual_handler = signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.set_wakeup_fd(self._wake.fileno(), warn_on_full_buffer=False)
        LIBC.prctl(PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))

    def serve(self) -> None:
        """Returns only in a fork, which has its trial's folder, variables and output."""
        gc.freeze()  # A collection in a fork would otherwise copy every page.
        while True:
            for descriptor, _ in self._poll.poll():
                if descriptor == self._woken.fileno():
                    self._woken.recv(4096)
                    self._reap()
                elif descriptor in self._links:
                    self._obey(self._links[descriptor])
                elif self._fork():
                    return

    def _fork(self) -> bool:
        text, descriptors, _, _ = socket.recv_fds(self._requests, MOST_REQUEST_BYTES, 3)
        if not text:
            os._exit(0)
        link = socket.socket(fileno=descriptors[0])
        self._links[link.fileno()] = link
        self._poll.register(link, select.POLLIN)
        withdrawn = select.poll()
        withdrawn.register(link, select.POLLIN)
        if not withdrawn.poll(0):
            if (trial := os.fork()) == 0:
                self._become_trial(json.loads(text), *descriptors[1:])
                return True
            with contextlib.suppress(OSError):
                os.setpgid(trial, trial)  # Whichever of the two comes first.
            self._trials[trial] = link
            _tell(link, trial)
        for descriptor in descriptors[1:]:
            os.close(descriptor)
        return False

    def _become_trial(self, request: dict[str, Any], output: int, errors: int) -> None:
        os.setpgid(0, 0)
        LIBC.prctl(PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGCHLD, self._usual_handler or signal.SIG_DFL)
        for connection in (self._requests, self._woken, self._wake, *self._links.values()):
            connection.close()
        for descriptor, place in ((output, 1), (errors, 2)):
            os.dup2(descriptor, place)
            os.close(descriptor)
        os.chdir(request["folder"])
        os.environ.update(request["variables"])

    def _obey(self, link: socket.socket) -> None:
        try:
            order = link.recv(32)
        except OSError:
            order = b""
        for trial in [trial for trial, its_link in self._trials.items() if its_link is link]:
            _signal(trial, int(order or signal.SIGKILL))
        if not order:
            self._poll.unregister(link)
            self._links.pop(link.fileno()).close()

    def _reap(self) -> None:
        """A trial is reaped only after its group is killed, so that its id cannot be reused."""
        with contextlib.suppress(ChildProcessError):
            while ended := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT):
                if link := self._trials.pop(ended.si_pid, None):
                    _signal(ended.si_pid, signal.SIGKILL)
                status = os.waitpid(ended.si_pid, 0)[1]
                if link:
                    with contextlib.suppress(ChildProcessError):
                        while os.waitpid(-ended.si_pid, 0):
                            pass
                    _tell(link, os.waitstatus_to_exitcode(status))
