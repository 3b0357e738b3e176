"""Runs sweep_timer, in a new process each time, so that a fault or a hang costs only that run."""

import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Output:
    rows: list[list[str]]  # Those that were printed in full, even if the command then failed.
    failure: str  # Empty if the command succeeded.
    hung: bool = False


@dataclass(frozen=True)
class Timer:
    program: Path
    device: str
    environment: dict[str, str]
    limit: float  # The seconds that one command may take.
    deadline: float  # The time.monotonic() at which every command must have ended.

    def run(self, command: str, **settings: float) -> Output:
        seconds = min(self.limit, self.deadline - time.monotonic())
        if seconds <= 0:
            return Output([], "no time was left for it")
        words = [command, self.device, *(f"{name}={value}" for name, value in settings.items())]
        try:
            result = subprocess.run(
                [self.program, *words],
                env=self.environment,
                capture_output=True,
                timeout=seconds,
                check=False,
            )
        except subprocess.TimeoutExpired as stopped:
            failure = f"it was stopped after {seconds:.0f} s"
            return Output(rows_in(stopped.stdout or b""), failure, hung=True)
        messages = result.stderr.decode(errors="replace")
        sys.stderr.write(messages)
        return Output(rows_in(result.stdout), failure_of(result.returncode, messages))


def rows_in(printed: bytes) -> list[list[str]]:
    return [line.split("\t") for line in printed.decode(errors="replace").split("\n")[:-1]]


def failure_of(status: int, messages: str) -> str:
    if status == 0:
        return ""
    lines = messages.strip().splitlines()
    errors = [line.removeprefix("error: ") for line in lines if line.startswith("error: ")]
    ending = signal.strsignal(-status) if status < 0 else f"status {status}"
    return errors[0] if errors else ": ".join([f"it ended with {ending}", *lines[-1:]])
