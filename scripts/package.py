"""Packs a build's programs, with the libraries that they load, into an archive that runs anywhere.

usage: package.py BUILD_DIRECTORY NAME

It leaves NAME/ and NAME-VERSION-linux-x86_64.tar.zst, with its checksum, in the build directory's
package/. The libraries come from the environment that TRAWL_ENV names. They find one another
relative to themselves, so they are copied as they are, unless they name another by its full path.
"""

import hashlib
import json
import os
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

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

# Packages whose code can be inside the programs, with no library to show for it.
COMPILED_IN = {
    "cli11",
    "cpp-httplib",
    "fast_float",
    "libboost-headers",
    "libhwy",
    "nlohmann_json",
    "sqlitecpp",
}


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@dataclass(frozen=True)
class Package:
    """An installed conda package."""

    name: str
    version: str
    licence: str
    files: frozenset[Path]
    unpacked: Path  # In the package manager's cache, the only place that has its licence's text.

    @staticmethod
    def all_in(environment: Path) -> Iterator["Package"]:
        for path in sorted(environment.glob("conda-meta/*.json")):
            record = json.loads(path.read_text())
            yield Package(
                name=record["name"],
                version=record["version"],
                licence=record.get("license", "unstated"),
                files=frozenset(environment / name for name in record["files"]),
                unpacked=Path(record["extracted_package_dir"]),
            )

    def copy_licence(self, folder: Path) -> None:
        if not self.unpacked.is_dir():
            sys.exit(f"error: {self.unpacked} is gone; delete the environment, to fetch it again")
        for texts in (self.unpacked / "info/licenses", self.unpacked / "share/licenses"):
            if texts.is_dir():
                shutil.copytree(texts, folder / self.name, dirs_exist_ok=True)


def needed_by(binary: Path) -> list[Path]:
    """Mostly bare names, but a library that has no SONAME is recorded by its full path."""
    return [Path(line) for line in output_of("patchelf", "--print-needed", binary).splitlines()]


def libraries_loaded_by(binaries: Iterable[Path], folder: Path) -> dict[str, Path]:
    """The real file in `folder` behind each name that is loaded, directly or not."""
    available = [path.name for path in folder.iterdir()]
    found: dict[str, Path] = {}
    pending = list(binaries)
    while pending:
        binary = pending.pop()
        names = [library.name for library in needed_by(binary)]
        if opened := OPENED_BY.get(binary.name.partition(".")[0]):
            names += [name for name in available if re.fullmatch(opened, name)]
        for name in names:
            if name in found or FROM_THE_MACHINE.match(name):
                continue
            if name not in available:
                sys.exit(f"error: {binary.name} needs {name}, which is not in {folder}")
            found[name] = (folder / name).resolve()
            pending.append(found[name])
    return found


def copy_libraries(libraries: dict[str, Path], folder: Path) -> None:
    """Names for one file stay links to it, or a process could load OpenMP twice."""
    folder.mkdir(exist_ok=True)
    for file in set(libraries.values()):
        shutil.copy2(file, folder)
    for name, file in libraries.items():
        if name != file.name:
            (folder / name).symlink_to(file.name)


def copy_licences(environment: Path, libraries: Iterable[Path], folder: Path) -> None:
    files = frozenset(libraries)
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "index.tsv").open("w") as index:
        print("conda-forge package", "version", "licence", sep="\t", file=index)
        for package in Package.all_in(environment):
            if package.name in COMPILED_IN or package.files & files:
                package.copy_licence(folder)
                print(package.name, package.version, package.licence, sep="\t", file=index)


def binaries_in(tree: Path) -> list[Path]:
    return [*tree.glob("bin/*"), *tree.glob("lib/*")]


def assemble(build: Path, environment: Path, tree: Path) -> None:
    output_of("cmake", "--install", build, "--prefix", tree)
    own = binaries_in(tree)
    libraries = libraries_loaded_by(own, environment / "lib")
    copy_libraries(libraries, tree / "lib")
    for binary in own:
        # DT_RPATH, unlike DT_RUNPATH, outranks LD_LIBRARY_PATH and serves the libraries too.
        output_of("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN/../lib", binary)
    for binary in binaries_in(tree):
        for library in filter(Path.is_absolute, needed_by(binary)):
            output_of("patchelf", "--replace-needed", library, library.name, binary)
    copy_licences(environment, libraries.values(), tree / "share/doc/trawl/licenses")


def compress(tree: Path) -> Path:
    version = output_of(min(tree.glob("bin/*")), "--version").split()[-1]
    archive = tree.with_name(f"{tree.name}-{version}-linux-{platform.machine()}.tar.zst")
    output_of(
        *("tar", "--create", "--file", archive, "--use-compress-program=zstd -T0 --long"),
        *("--sort=name", "--owner=root:0", "--group=root:0", "--mode=go=u-w"),
        *("--directory", tree.parent, tree.name),
    )
    with archive.open("rb") as file:
        checksum = hashlib.file_digest(file, "sha256").hexdigest()
    Path(f"{archive}.sha256").write_text(f"{checksum}  {archive.name}\n")
    return archive


def main() -> None:
    build, environment = Path(sys.argv[1]).resolve(), Path(os.environ["TRAWL_ENV"]).resolve()
    tree = build / "package" / sys.argv[2]
    shutil.rmtree(tree.parent, ignore_errors=True)
    assemble(build, environment, tree)
    print(compress(tree))


if __name__ == "__main__":
    main()
