"""Compresses each folder that trees.py made, and writes each archive's checksum beside it.

usage: archives.py OUTPUT_DIRECTORY
"""

import hashlib
import platform
import subprocess
import sys
from pathlib import Path

from layout import ADD_ON, version_of


def compress(tree: Path, version: str, root: str, level: int) -> None:
    """The archive unpacks as a folder named `root`."""
    archive = tree.with_name(f"{tree.name}-{version}-linux-{platform.machine()}.tar.zst")
    command: list[str | Path] = [
        *("tar", "--create", "--file", archive, f"--use-compress-program=zstd -T0 --long -{level}"),
        *("--sort=name", "--owner=root:0", "--group=root:0", "--mode=go=u-w"),
        *(f"--transform=s/^{tree.name}/{root}/", "--directory", tree.parent, tree.name),
    ]
    subprocess.run(command, check=True)
    with archive.open("rb") as file:
        checksum = hashlib.file_digest(file, "sha256").hexdigest()
    Path(f"{archive}.sha256").write_text(f"{checksum}  {archive.name}\n")
    print(archive)


def main() -> None:
    output = Path(sys.argv[1])
    if (cuda := output / "trawl-cuda").exists():
        compress(cuda, version_of(cuda), cuda.name, level=3)
        return
    # Every machine fetches the first archive, and it is small enough to compress harder.
    version = version_of(output / "trawl")
    compress(output / "trawl", version, "trawl", level=12)
    compress(output / ADD_ON, version, "trawl", level=3)


if __name__ == "__main__":
    main()
