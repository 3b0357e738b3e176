"""What every kind of package starts from: the files of `cmake --install`, and the add-on's part."""

import shutil
import subprocess
from pathlib import Path

# With an underscore, the pattern trawl-* names one wheel in a folder that has both.
ADD_ON = "trawl_libtorch"
# `pip install --target` would drop a folder under lib/.
LIBRARIES = "libexec/trawl"
LICENCES = "share/doc/trawl/licenses"


def binaries_in(tree: Path) -> list[Path]:
    """Trawl's own programs and modules."""
    return sorted([*tree.glob("bin/*"), *tree.glob("lib/*.so")])


def install(build: Path, tree: Path) -> None:
    shutil.rmtree(tree, ignore_errors=True)
    command: list[str | Path] = ["cmake", "--install", build, "--prefix", tree]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def split_off_add_on(tree: Path) -> Path:
    """Moves the LibTorch engine to a tree of its own beside `tree`, and returns that one."""
    add_on = tree.with_name(ADD_ON)
    shutil.rmtree(add_on, ignore_errors=True)
    add_on.mkdir()
    (tree / "lib").rename(add_on / "lib")
    return add_on


def version_of(tree: Path) -> str:
    worker = tree / "bin/trawl-worker"
    return subprocess.check_output([worker, "--version"], text=True).split()[-1]
