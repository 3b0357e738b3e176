"""Builds sweep_timer against the LibTorch inside the installed PyTorch."""

import os
import shutil
import subprocess
from pathlib import Path

import torch

HERE = Path(__file__).resolve().parent
TORCH = Path(torch.__file__).resolve().parent
# The folder with LibTorch's include/ and lib/: pip's package, or the environment of conda's.
LIBTORCH = (TORCH / "lib" / "libtorch_cpu.so").resolve().parent.parent
CORES = len(os.sched_getaffinity(0))


class BuildError(Exception):
    """Its message is all that the tools printed."""


def run_tool(*command: str | Path) -> str:
    try:
        return subprocess.check_output(command, stderr=subprocess.STDOUT, text=True)
    except subprocess.CalledProcessError as error:
        raise BuildError(error.output) from None
    except FileNotFoundError:
        raise BuildError(f"{command[0]} is not on PATH") from None


def find_nvcc() -> str:
    toolkit = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))
    if nvcc := shutil.which("nvcc") or shutil.which("nvcc", path=toolkit / "bin"):
        return nvcc
    raise BuildError(f"nvcc is neither on PATH nor in {toolkit}; set CUDA_HOME")


def cuda_settings() -> dict[str, str]:
    # The kernels are built for this card alone or, if there is none, for nvcc's default.
    capability = torch.cuda.get_device_capability() if torch.cuda.is_available() else ["OFF"]
    return {
        "CMAKE_CUDA_COMPILER": find_nvcc(),
        "CMAKE_CUDA_ARCHITECTURES": "".join(map(str, capability)),
    }


def build(folder: Path, cuda: bool) -> Path:
    """Returns the program's path."""
    abi = f"-D_GLIBCXX_USE_CXX11_ABI={int(torch.compiled_with_cxx11_abi())}"
    settings = {
        "CMAKE_BUILD_TYPE": "Release",
        "CMAKE_CXX_FLAGS_RELEASE": f"-O2 -DNDEBUG {abi}",
        "CMAKE_PREFIX_PATH": str(LIBTORCH),
        "TRAWL_CUDA": str(cuda),
    } | (cuda_settings() if cuda else {})
    flags = [f"-D{name}={value}" for name, value in settings.items()]
    # Either tool is told to go on after an error, so that one attempt shows them all.
    generator, go_on = ("Ninja", "-k0") if shutil.which("ninja") else ("Unix Makefiles", "-k")
    run_tool("cmake", "-S", HERE, "-B", folder, "-G", generator, *flags)
    run_tool("cmake", "--build", folder, "--parallel", str(CORES), "--", go_on)
    return folder / "sweep_timer"


def timer_environment() -> dict[str, str]:
    """PyTorch's own CUDA libraries come before the toolkit's, as they do when Python imports it."""
    folders = [LIBTORCH / "lib", *sorted(TORCH.parent.glob("nvidia/*/lib"))]
    path = [*map(str, folders), *filter(None, [os.environ.get("LD_LIBRARY_PATH")])]
    return os.environ | {"LD_LIBRARY_PATH": os.pathsep.join(path)}
