"""Reads and changes what a program or a library asks of the dynamic loader."""

import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from elftools.elf.elffile import ELFFile


@dataclass(frozen=True)
class Binary:
    path: Path
    soname: str
    needed: list[str]  # Mostly bare names, but a library with no SONAME is named by its full path.
    search_path: list[Path]
    glibc: tuple[int, ...]  # The oldest version that has all the symbols that it uses.

    @staticmethod
    def read(path: Path) -> "Binary":
        with path.open("rb") as file:
            elf = ELFFile(file)
            tags = list(next(elf.iter_segments("PT_DYNAMIC")).iter_tags())
            versions = [
                version.name
                for section in elf.iter_sections("SHT_GNU_verneed")
                for _, of_library in section.iter_versions()
                for version in of_library
            ]

        def values(kind: str) -> list[str]:
            return [getattr(tag, kind) for tag in tags if tag["d_tag"] == f"DT_{kind.upper()}"]

        folders = ":".join(values("rpath") + values("runpath")).replace("$ORIGIN", str(path.parent))
        glibcs = [name.removeprefix("GLIBC_") for name in versions if name.startswith("GLIBC_2")]
        return Binary(
            path=path,
            soname=next(iter(values("soname")), path.name),
            needed=values("needed"),
            search_path=[Path(folder) for folder in folders.split(":") if folder],
            glibc=max((tuple(map(int, name.split(".")[:2])) for name in glibcs), default=(2, 0)),
        )


def set_search_path(binary: Path, folder: str) -> None:
    """DT_RPATH, unlike DT_RUNPATH, outranks LD_LIBRARY_PATH and serves the libraries too."""
    subprocess.run(["patchelf", "--force-rpath", "--set-rpath", folder, binary], check=True)


def rename_needed(binary: Path, names: Mapping[str, str]) -> None:
    flags = [word for old, new in names.items() for word in ("--replace-needed", old, new)]
    if flags:
        subprocess.run(["patchelf", *flags, binary], check=True)
