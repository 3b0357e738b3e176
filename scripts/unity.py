"""Finds the sources inside a build's unity units, and checks that they can share a unit.

usage: unity.py BUILD_DIRECTORY

The check fails if two files of a library or test declare the same file-local name. The compiler
reports only some such pairs: it takes two functions for overloads, and may call the wrong one.
"""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

Entry = dict[str, str]

# What cmake/BuildSpeed.cmake adds to a command.
BUILD_SPEED_FLAGS = re.compile(
    r" (-Winvalid-pch -include \S+|-Wno-subobject-linkage|-Og|-Wno-maybe-uninitialized"
    r"|-mstv -munroll-only-small-loops -mvzeroupper)(?= )"
)

# These rely on clang-format, which starts each of a namespace's declarations in the first column.
UNNAMED_NAMESPACE = re.compile(r"^namespace \{$(.*?)^\}  // namespace$", re.MULTILINE | re.DOTALL)
RAW_STRING = re.compile(r'R"(\w*)\(.*?\)\1"', re.DOTALL)
TEMPLATE_ARGUMENTS = re.compile(r"<[^<>]*>")
DECLARED_NAME = re.compile(
    r"(?:struct|class|enum class) (\w+)|(?!namespace|using enum)[\w\[].*? [*&]*(\w+)(?:[({;]| =)"
)
# GoogleTest finds these overloads by their argument's type.
MEANT_AS_OVERLOADS = {"PrintTo"}


def compile_commands(build: Path) -> list[Entry]:
    entries: list[Entry] = json.loads((build / "compile_commands.json").read_text())
    return entries


def sources_in(entry: Entry) -> list[Path]:
    """Returns the files that a unity unit includes, or nothing if the entry is not a unit."""
    file = Path(entry["file"])
    if file.parent.name != "Unity":
        return []
    names = re.findall(r'^#include "(.+)"$', file.read_text(), re.MULTILINE)
    # Generated sources are named from the unit's folder, and the others from the root.
    return [((file.parent if name.startswith("..") else ROOT) / name).resolve() for name in names]


def separate_commands(build: Path) -> Iterator[Entry]:
    """Yields the command that would compile each source by itself, with no precompiled header."""
    for entry in compile_commands(build):
        command = BUILD_SPEED_FLAGS.sub("", entry["command"])
        sources = sources_in(entry)
        if not sources:
            yield {**entry, "command": command}
            continue
        flags = command.partition(" -o ")[0].replace(f" -I{ROOT} -I{ROOT} ", f" -I{ROOT} ")
        objects = Path(entry["file"]).relative_to(build).parent.parent
        for source in sources:
            folder = (build if source.is_relative_to(build) else ROOT) / objects.parent.parent
            output = objects / f"{source.relative_to(folder)}.o"
            yield {
                "directory": entry["directory"],
                "command": f"{flags} -o {output} -c {source}",
                "file": str(source),
            }


def local_declarations(text: str) -> Iterator[tuple[str, str]]:
    """Yields each name that a file's unnamed namespaces declare, with the line that does so."""
    for block in UNNAMED_NAMESPACE.findall(RAW_STRING.sub("", text)):
        for line in block.splitlines():
            bare, count = line, 1
            while count:
                bare, count = TEMPLATE_ARGUMENTS.subn("", bare)
            if match := DECLARED_NAME.match(re.sub(r"([({=]).*", r"\1", bare)):
                yield match[1] or match[2], line


def clashes(sources: list[Path]) -> Iterator[str]:
    """Describes each name that several of the files declare, unless all give it the same alias."""
    declarers: dict[str, dict[Path, str]] = defaultdict(dict)
    for source in sources:
        for name, line in local_declarations(source.read_text()):
            declarers[name][source] = line
    for name, lines in declarers.items():
        first, *others = lines.values()
        is_one_alias = first.startswith("using ") and set(others) == {first}
        if others and not is_one_alias and name not in MEANT_AS_OVERLOADS:
            files = " and ".join(map(str, lines))
            yield f"{files} declare '{name}', and may be compiled as one; rename it or share it"


def main() -> int:
    targets: dict[Path, list[Path]] = defaultdict(list)
    for entry in compile_commands(Path(sys.argv[1])):
        own = [source for source in sources_in(entry) if ".pb" not in source.suffixes]
        targets[Path(entry["file"]).parent] += own
    findings = [finding for sources in targets.values() for finding in clashes(sources)]
    for finding in findings:
        print(finding)
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())
