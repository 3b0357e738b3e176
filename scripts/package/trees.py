"""Gathers a build's programs, with the libraries that they load, in folders that run anywhere.

usage: trees.py BUILD_DIRECTORY OUTPUT_DIRECTORY

It empties the output directory, and leaves trawl/ there with trawl_libtorch/, which has only what
LibTorch adds. A build with CUDA gives trawl-cuda/ alone, since a card is no use without LibTorch.
"""

import shutil
import sys
from pathlib import Path

from elf import set_search_path
from layout import LIBRARIES, LICENCES, binaries_in, install, split_off_add_on
from libraries import Bundler
from provenance import Package, owners_of, packages_beside

# Packages whose code can be inside the programs, with no library to show for it.
COMPILED_IN = {
    "cli11",
    "cpp-httplib",
    "eigen",
    "fast_float",
    "libboost-headers",
    "libhwy",
    "nlohmann_json",
    "sqlitecpp",
}


def bundle(bundler: Bundler, tree: Path) -> set[Path]:
    libraries = bundler.bundle(binaries_in(tree), tree / LIBRARIES)
    for binary in binaries_in(tree):
        set_search_path(binary, f"$ORIGIN/../{LIBRARIES}")
    return libraries


def write_licences(packages: set[Package], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "index.tsv").open("w") as index:
        print("conda-forge package", "version", "licence", sep="\t", file=index)
        for package in sorted(packages, key=lambda package: package.name):
            package.copy_licence(folder)
            print(package.name, package.version, package.licence, sep="\t", file=index)


def main() -> None:
    build, output = (Path(argument).resolve() for argument in sys.argv[1:])
    shutil.rmtree(output, ignore_errors=True)
    tree, add_on = output / "trawl", None
    install(build, tree)
    if (tree / "lib/libtrawl_cuda_plugin.so").exists():
        tree = tree.rename(output / "trawl-cuda")
    else:
        add_on = split_off_add_on(tree)

    bundler = Bundler()
    libraries = bundle(bundler, tree)
    neighbours = {package for file in libraries for package in packages_beside(file)}
    compiled_in = {package for package in neighbours if package.name in COMPILED_IN}
    write_licences(owners_of(libraries) | compiled_in, tree / LICENCES)
    if add_on:
        write_licences(owners_of(bundle(bundler, add_on)), add_on / LICENCES / add_on.name)


if __name__ == "__main__":
    main()
