"""Makes a wheel of the Python package and trees.py's programs, and another of the add-on.

usage: wheels.py OUTPUT_DIRECTORY

An installer lays the files out under the environment's prefix as the archive has them. So the
commands on PATH are the programs themselves, with no launcher between them and a signal.
"""

import platform
import sys
from collections.abc import Mapping
from pathlib import Path

from elf import Binary
from layout import ADD_ON, LIBRARIES, LICENCES, binaries_in, version_of
from python_package import python_files
from wheel.wheelfile import WheelFile

WHEEL = "Wheel-Version: 1.0\nGenerator: trawl\nRoot-Is-Purelib: false\nTag: {tag}\n"
ADD_ON_METADATA = """\
Metadata-Version: 2.1
Name: {name}
Version: {version}
Summary: Trawl's LibTorch engine, for images and 'engine: libtorch'
Requires-Dist: trawl=={version}
"""


def write_wheel(tree: Path, version: str, site_packages: Mapping[str, bytes]) -> None:
    binaries = [*binaries_in(tree), *(tree / LIBRARIES).iterdir()]
    major, minor = max(Binary.read(path).glibc for path in binaries)
    tag = f"py3-none-manylinux_{major}_{minor}_{platform.machine()}"
    name = f"{tree.name}-{version}"
    others = [*tree.glob("share/bash-completion/**/*"), *tree.glob(f"{LICENCES}/**/*")]
    path = tree.with_name(f"{name}-{tag}.whl")
    with WheelFile(path, "w") as wheel:
        for file in sorted(filter(Path.is_file, binaries + others)):
            is_program = file.parent == tree / "bin"
            place = f"scripts/{file.name}" if is_program else f"data/{file.relative_to(tree)}"
            wheel.write(str(file), f"{name}.data/{place}")
        for member, contents in site_packages.items():
            wheel.writestr(member, contents)
        wheel.writestr(f"{name}.dist-info/WHEEL", WHEEL.format(tag=tag))
    print(path)


def main() -> None:
    output = Path(sys.argv[1])
    version = version_of(output / "trawl")
    write_wheel(output / "trawl", version, python_files())
    metadata = ADD_ON_METADATA.format(name=ADD_ON, version=version).encode()
    write_wheel(output / ADD_ON, version, {f"{ADD_ON}-{version}.dist-info/METADATA": metadata})


if __name__ == "__main__":
    main()
