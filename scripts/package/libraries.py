"""Finds the libraries that binaries load, where the dynamic loader would, and bundles them."""

import re
import shutil
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from elf import Binary, rename_needed

# These must be the machine's own: the C library, and NVIDIA's driver.
FROM_THE_MACHINE = re.compile(
    r"(ld-linux-[\w-]+|lib(c|m|dl|rt|util|mvec|pthread|resolv|cuda|nvidia-[\w-]+))\.so"
)

# What a library opens as it runs, which its ELF header does not show.
OPENED_BY = {
    "libmkl_core": r"libmkl_(vml_\w+|def|mc3?|avx\d*)\.so\.\d+",  # Kernels for each kind of CPU.
    "libtorch_cuda": r"libcaffe2_nvrtc\.so",
    "libcudnn": r"libcudnn_\w+\.so\.\d+",
    "libnvrtc": r"libnvrtc-builtins\.so\.\d+\.\d+",
}


def needed_by(binary: Binary, inherited: Sequence[Path] = ()) -> dict[str, Path]:
    """The file behind each name that it loads. `inherited` is the search path of what loaded it."""
    names = [name for name in binary.needed if not FROM_THE_MACHINE.match(Path(name).name)]
    if opened := OPENED_BY.get(binary.soname.partition(".")[0]):
        names += [p.name for p in binary.path.parent.iterdir() if re.fullmatch(opened, p.name)]
    folders = [*binary.search_path, *inherited]
    found = {}
    for name in names:
        paths = [folder / name for folder in folders if (folder / name).exists()]
        if not paths:
            sys.exit(f"error: {binary.path} needs {name}, which is not on its search path")
        found[name] = paths[0]
    return found


class Bundler:
    """Copies each library once, however many binaries load it and under whatever names."""

    def __init__(self) -> None:
        self._sonames: dict[Path, str] = {}

    def bundle(self, binaries: Iterable[Path], folder: Path) -> set[Path]:
        """Copies to `folder` what no earlier call has copied, and returns the files' sources."""
        folder.mkdir(parents=True, exist_ok=True)
        copied: set[Path] = set()
        for path in binaries:
            self._visit(Binary.read(path), path, [], folder, copied)
        return copied

    def _visit(
        self, binary: Binary, copy: Path, inherited: list[Path], folder: Path, copied: set[Path]
    ) -> None:
        aliases = {}
        for name, path in needed_by(binary, inherited).items():
            source = path.resolve()
            if source not in self._sonames:
                library = Binary.read(path)
                is_new = library.soname not in self._sonames.values()
                self._sonames[source] = library.soname
                if is_new:
                    copied.add(source)
                    target = Path(shutil.copy2(source, folder / library.soname))
                    self._visit(library, target, binary.search_path + inherited, folder, copied)
            if name == self._sonames[source]:
                continue
            if name not in binary.needed:
                sys.exit(f"error: {binary.soname} opens {name}, whose SONAME is another name")
            # A wheel cannot hold links, and with two copies a process could load OpenMP twice.
            aliases[name] = self._sonames[source]
        rename_needed(copy, aliases)
