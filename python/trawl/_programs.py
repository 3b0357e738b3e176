"""Finds the `trawl` command."""

import json
import os
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from trawl._errors import Error

PACKAGE = Path(__file__).resolve().parent


def _folders() -> Iterator[Path]:
    yield PACKAGE.parent.parent / "build" / "bin"
    # A wheel that has the programs brought them here under `pip install --target`. Otherwise its
    # record has their folder, which under `--user` need not be on PATH.
    for record in PACKAGE.parent.glob("trawl-*.dist-info/RECORD"):
        for script in re.findall(r"^(.*bin/trawl),", record.read_text(), re.MULTILINE):
            yield from (PACKAGE.parent / "bin", (PACKAGE.parent / script).parent)
    # A notebook's kernel often runs in an environment that was never activated.
    yield Path(sys.prefix) / "bin"
    yield from map(Path, os.get_exec_path())
    # pip records the checkout that it installed from.
    for record in PACKAGE.parent.glob("trawl-*.dist-info/direct_url.json"):
        source = urlsplit(json.loads(record.read_text())["url"])
        if source.scheme == "file":
            yield Path(unquote(source.path)) / "build" / "bin"


def find_command() -> str:
    """Returns the absolute path of `trawl`, which finds the other two programs beside itself."""
    named = os.environ.get("TRAWL_BIN")
    for folder in [Path(named)] if named else _folders():
        if found := shutil.which(folder.absolute() / "trawl"):
            return str(found)
    if named:
        raise Error(f"TRAWL_BIN is {named!r}, but that folder has no program named 'trawl'")
    raise Error(
        "Trawl's programs are not installed. Run 'make build' in a checkout of Trawl, or unpack "
        "the archive that 'make package' makes. Then put the folder that holds 'trawl' "
        "(build/bin in a checkout) on PATH, or name that folder in the variable TRAWL_BIN. The "
        "wheel and the conda package of 'make package' include the programs"
    )
