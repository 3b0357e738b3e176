"""Builds sweep_timer against the LibTorch inside PyTorch, and runs it."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import torch

HERE = Path(__file__).resolve().parent
TORCH = Path(torch.__file__).resolve().parent
# The folder with LibTorch's include/ and lib/: pip's package, or the environment of conda's.
LIBTORCH = (TORCH / "lib" / "libtorch_cpu.so").resolve().parent.parent


def build(folder: Path, cuda: bool) -> Path:
    """Returns the program's path."""
    generator = ["-GNinja"] if shutil.which("ninja") else []
    settings = {
        "CMAKE_BUILD_TYPE": "Release",
        "CMAKE_CXX_FLAGS_RELEASE": "-O2 -DNDEBUG",
        "CMAKE_CUDA_ARCHITECTURES": "native",
        "CMAKE_PREFIX_PATH": LIBTORCH,
        "TRAWL_CUDA": cuda,
    }
    flags = [f"-D{name}={value}" for name, value in settings.items()]
    cores = str(len(os.sched_getaffinity(0)))
    for arguments in (
        ["-S", str(HERE), "-B", str(folder), "--no-warn-unused-cli", *generator, *flags],
        ["--build", str(folder), "--parallel", cores],
    ):
        subprocess.run(["cmake", *arguments], check=True, stdout=sys.stderr)
    return folder / "sweep_timer"


def rows_of(timer: Path, command: str, device: str, **settings: float) -> Iterator[list[str]]:
    """Yields the rows that a command prints, and only then raises if the command failed."""
    # PyTorch's own CUDA libraries come first, as they do when Python imports it.
    folders = [LIBTORCH / "lib", *sorted(TORCH.parent.glob("nvidia/*/lib"))]
    path = [*map(str, folders), *filter(None, [os.environ.get("LD_LIBRARY_PATH")])]
    result = subprocess.run(
        [timer, command, device, *(f"{name}={value}" for name, value in settings.items())],
        env=os.environ | {"LD_LIBRARY_PATH": os.pathsep.join(path)},
        check=False,
        stdout=subprocess.PIPE,
        text=True,
    )
    yield from (line.split("\t") for line in result.stdout.splitlines())
    result.check_returncode()
