"""Runs the real programs as a user would, each test in a folder of its own."""

import contextlib
import csv
import json
import math
import os
import re
import signal
import sqlite3
import subprocess
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("TRAWL_BIN", ROOT / "build" / "bin")).resolve()
# Public data sets, which cannot be redistributed here.
DATA = Path(os.environ.get("TRAWL_TEST_DATA", ROOT.parent / "shared" / "data"))

# Only ends a test that hangs. No test asserts how long anything takes.
PATIENCE_SECONDS = int(os.environ.get("TRAWL_TEST_PATIENCE", "120"))

# An epoch count that no test waits for.
ENDLESS = 1_000_000

Json = dict[str, Any]
T = TypeVar("T")


def eventually(probe: Callable[[], T | None]) -> T:
    """The first true value that `probe` returns."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := probe()):
        assert time.monotonic() < deadline, "what the test waits for never happened"
        time.sleep(0.02)
    return value


def environment_bin(name: str) -> Path:
    """The folder of programs of an environment in environments/, which is created if need be."""
    command = [ROOT / "scripts/environment.sh", ROOT / f"environments/{name}.yml"]
    return Path(subprocess.check_output(command, text=True).strip(), "bin")


def waves(rows: int) -> list[float]:
    """A series that is easy to learn, and on which repeating the last value does badly."""
    return [10 + math.sin(row / 3) + 0.5 * math.sin(row / 7) for row in range(rows)]


def table(text: str) -> list[dict[str, str]]:
    return list(csv.DictReader(text.splitlines()))


def code_blocks(page: str, language: str) -> list[str]:
    """The examples in a page of the manual."""
    text = (ROOT / "docs" / page).read_text()
    blocks = re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
    assert blocks
    return blocks


def run_exports(jobs: list[Json]) -> Any:
    """See run_exports.py."""
    runner = ["python", str(Path(__file__).with_name("run_exports.py"))]
    return json.loads(
        subprocess.check_output(runner, input=json.dumps(jobs), text=True, timeout=PATIENCE_SECONDS)
    )


def metrics_by_point(results: Json) -> dict[str, Json]:
    """JSON carries every bit of a double, so equal dictionaries mean equal bits."""
    trials = results["trials"]
    found = {json.dumps(t["parameters"], sort_keys=True): t["metrics"] for t in trials}
    assert len(found) == len(trials), "a point has two results"
    assert {t["state"] for t in trials} == {"completed"}
    return found


@dataclass
class Program:
    """A program in the background, and the files that take its output."""

    process: subprocess.Popen[bytes]
    stdout: Path
    stderr: Path

    def await_log(self, pattern: str) -> re.Match[str]:
        def search() -> re.Match[str] | None:
            ended = self.process.poll() is not None
            match = re.search(pattern, self.stderr.read_text())
            assert match or not ended, self.stderr.read_text()
            return match

        return eventually(search)

    def wait(self) -> int:
        return self.process.wait(PATIENCE_SECONDS)

    def stop(self, how: signal.Signals = signal.SIGTERM) -> int:
        self.process.send_signal(how)
        return self.wait()


class Sandbox:
    """A working folder with `series.csv` in it, and the programs that were started there."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.environment = {"PATH": os.defpath, "HOME": str(self.folder), "TERM": "xterm"}
        self.environment["TRAWL_DEVICE"] = "cpu"  # Even if there is a build with CUDA.
        self.environment |= {k: v for k, v in os.environ.items() if k.endswith("SAN_OPTIONS")}
        self.bin = BIN
        self.programs: list[Program] = []
        self.write_series(waves(400))

    def write_series(self, values: Iterable[float]) -> None:
        lines = [f"{row},{value}\n" for row, value in enumerate(values)]
        (self.folder / "series.csv").write_text("step,level\n" + "".join(lines))

    def spec(self, parameters: Json | None = None, data: Json | None = None, **keys: Any) -> str:
        """Writes a spec for a tiny model, with these changes, and returns its name."""
        sections: dict[str, Json] = {
            "data": {"path": "series.csv", "target": "level", "horizon": 3} | (data or {}),
            "parameters": {"neurons": 8, "window": 12, "epochs": 2} | (parameters or {}),
        }
        lines = [f"{key}: {json.dumps(value)}" for key, value in ({"name": "test"} | keys).items()]
        for section, entries in sections.items():
            lines.append(f"{section}:")
            lines += [f"  {key}: {json.dumps(value)}" for key, value in entries.items()]
        (self.folder / "sweep.yaml").write_text("\n".join(lines) + "\n")
        return "sweep.yaml"

    def task_spec(self, task: str, data: Json, parameters: Json | None = None, **keys: Any) -> str:
        spec = {"name": "test", "task": task, "data": data, "parameters": parameters or {}} | keys
        (self.folder / "sweep.yaml").write_text(json.dumps(spec, indent=1))
        return "sweep.yaml"

    def start(self, program: str, *arguments: str, terminal: int | None = None) -> Program:
        """In a process group of its own, as a shell would. `terminal` takes standard error."""
        stem = self.folder / f"{len(self.programs)}-{Path(program).name}"
        stdout, stderr = stem.with_suffix(".out"), stem.with_suffix(".err")
        with stdout.open("w") as out, stderr.open("w") as err:
            process = subprocess.Popen(
                [self.bin / program, *arguments],
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err if terminal is None else terminal,
                process_group=0,
            )
        self.programs.append(Program(process, stdout, stderr))
        return self.programs[-1]

    def trawl(self, *arguments: str, status: int = 0) -> tuple[str, str]:
        """Runs a command that must exit with `status`, and returns its output and its errors."""
        command = self.start("trawl", *arguments)
        assert command.wait() == status, command.stderr.read_text()
        return command.stdout.read_text(), command.stderr.read_text()

    def json(self, *arguments: str, status: int = 0) -> Json:
        document: Json = json.loads(self.trawl(*arguments, "--format", "json", status=status)[0])
        return document

    def run_alone(self, spec: str, *flags: str) -> Json:
        """The results of `trawl run` in a state folder that nothing else has used."""
        return self.json("run", spec, "--state", f"state-{len(self.programs)}", *flags)

    def start_coordinator(self, listen: str = "127.0.0.1:0", lease_seconds: int = 30) -> Program:
        """Later programs find it through TRAWL_SERVER."""
        flags = ["--state", ".trawl", "--listen", listen, "--lease-seconds", str(lease_seconds)]
        coordinator = self.start("trawl-coordinator", *flags)
        self.environment["TRAWL_SERVER"] = coordinator.await_log(r"listening on ([\d.]+:\d+)")[1]
        return coordinator

    def start_worker(self, *flags: str, cores: int = 1) -> Program:
        worker = self.start("trawl-worker", "--cores", str(cores), *flags)
        worker.await_log("connected")
        return worker

    def submit(self, spec: str) -> str:
        return self.trawl("submit", spec)[0].strip()

    def finish(self, sweep: str, status: int = 0) -> Json:
        self.trawl("watch", sweep, status=status)
        return self.json("results", sweep)

    def query(self, sql: str) -> list[Any]:
        """Rows of the database in `.trawl`; none until it has its tables."""
        address = (self.folder / ".trawl" / "trawl.db").as_uri() + "?mode=ro"
        try:
            with contextlib.closing(sqlite3.connect(address, uri=True)) as database:
                return database.execute(sql).fetchall()
        except sqlite3.OperationalError as error:
            if not re.search("unable to open|no such table|locked", str(error)):
                raise
            return []

    def await_training(self) -> None:
        eventually(lambda: self.query("SELECT 1 FROM epochs LIMIT 1"))

    def processes(self) -> dict[int, str]:
        """The command lines, by id, of the live processes that work in this folder."""
        found = {}
        for entry in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if (entry / "cwd").readlink() == self.folder:
                    found[int(entry.name)] = (entry / "cmdline").read_text()
        return found

    def training_processes(self) -> list[int]:
        return [pid for pid, line in self.processes().items() if "--training-process" in line]

    def close(self) -> None:
        for pid in self.processes():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        for program in self.programs:
            program.wait()
