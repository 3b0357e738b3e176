"""Runs clang-tidy on every source file of a build, but for those that have passed as they are.

usage: tidy.py BUILD_DIRECTORY ENVIRONMENT [PATH...]

Each file is checked by itself, even if the build compiles it with others, which also shows that it
has the includes that it needs. With paths, only the files in or under them are checked. A pass is
remembered inside the environment, whose headers and compiler it depends on, under a hash of the
checker, its settings, the file's flags and every file of the project that it includes.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from unity import ROOT, separate_commands

# Parsing these takes half of clang-tidy's time, so they are precompiled.
STANDARD_HEADERS = ("algorithm", "chrono", "filesystem", "functional", "map", "ranges", "sstream")
LIBRARY_HEADERS = (
    "gmock/gmock.h",
    "trawl/v1/spec.pb.h",
    "trawl/v1/client.pb.h",
    "trawl/v1/worker.pb.h",
)


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def included_by(command: str) -> list[Path]:
    arguments = shlex.split(command)
    at = arguments.index("-o")
    del arguments[at : at + 2]
    rule = output_of(*arguments, "-M").replace("\\\n", " ")
    return [Path(name).resolve() for name in shlex.split(rule)[1:]]


class PrecompiledHeaders:
    """Precompiles each set of headers when a file first needs it."""

    def __init__(self, folder: Path, flags: list[str]) -> None:
        self.folder = folder
        self.flags = flags
        self.made: dict[tuple[str, ...], Path] = {}
        self.lock = threading.Lock()

    def among(self, included: list[Path]) -> Path:
        used = [name for name in LIBRARY_HEADERS if any(path.match(name) for path in included)]
        names = (*STANDARD_HEADERS, *used)
        with self.lock:
            if names not in self.made:
                header = self.folder / f"{len(self.made)}.hpp"
                header.write_text("".join(f"#include <{name}>\n" for name in names))
                self.made[names] = header.with_suffix(".pch")
                clang = ["clang", "--no-default-config", "-fpch-instantiate-templates"]
                output_of(*clang, *self.flags, header, "-o", self.made[names])
            return self.made[names]


class Tidy:
    def __init__(self, build: Path, environment: Path, scratch: Path) -> None:
        self.build = build
        self.scratch = scratch
        self.passes = environment / "var" / "tidy-passes"
        self.passes.mkdir(parents=True, exist_ok=True)
        gcc = environment / "bin" / "g++"
        self.flags = [
            # Clang must read the standard library that GCC compiles with.
            f"--gcc-install-dir={Path(output_of(gcc, '-print-libgcc-file-name').strip()).parent}",
            f"--sysroot={output_of(gcc, '-print-sysroot').strip()}",
            f"-isystem{environment / 'include'}",
            # A file must agree on these with its precompiled header.
            *("-std=c++20", "-O2", "-DNDEBUG", "-fPIC"),
        ]
        self.headers = PrecompiledHeaders(scratch, [*self.flags, f"-isystem{build / 'proto'}"])
        settings = [path.read_text() for path in (ROOT / ".clang-tidy", ROOT / "tests/.clang-tidy")]
        self.checker = [output_of("clang-tidy", "--version"), *settings, *self.flags]

    def fingerprint(self, command: str, included: list[Path]) -> str:
        own = [path.read_text() for path in included if path.is_relative_to(ROOT)]
        flags = command.replace(str(self.build), "").replace(str(ROOT), "")
        return hashlib.sha256(json.dumps([self.checker, flags, own]).encode()).hexdigest()

    def check(self, entry: dict[str, str]) -> bool:
        included = included_by(entry["command"])
        stamp = self.passes / self.fingerprint(entry["command"], included)
        if stamp.exists():
            return True
        flags = [*self.flags, "-include-pch", self.headers.among(included)]
        extra = [f"--extra-arg={flag}" for flag in flags]
        command = ["clang-tidy", "--quiet", "-p", str(self.scratch), *extra, entry["file"]]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode == 0:
            stamp.touch()
        else:
            print(result.stdout, result.stderr, sep="", flush=True)
        return result.returncode == 0


def main() -> int:
    build, environment, *paths = (Path(argument).resolve() for argument in sys.argv[1:])

    def is_wanted(file: Path) -> bool:
        return not file.is_relative_to(build) and any(map(file.is_relative_to, paths or [ROOT]))

    sources = [entry for entry in separate_commands(build) if is_wanted(Path(entry["file"]))]
    if not sources:
        sys.exit(f"clang-tidy: {build} compiles no file in {', '.join(map(str, paths or [ROOT]))}")
    with (
        tempfile.TemporaryDirectory() as scratch,
        ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool,
    ):
        Path(scratch, "compile_commands.json").write_text(json.dumps(sources))
        tidy = Tidy(build, environment, Path(scratch))
        failures = list(pool.map(tidy.check, sources)).count(False)
    print(f"clang-tidy: {failures} of {len(sources)} files have findings")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
