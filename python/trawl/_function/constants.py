"""Refuses a module whose constants differ in memory from those in its file, which trials import."""

import ast
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from trawl._errors import BadInput
from trawl._function.modules import Sources, parse


def _constants(tree: ast.Module) -> Iterator[tuple[str, object]]:
    """Yields the names that a module binds only once, and to a plain literal."""
    bindings = Counter[str]()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            bindings[node.id] += 1
        elif isinstance(node, ast.alias):
            bindings[node.asname or node.name] += 1
    if "*" in bindings:
        return
    for statement in tree.body:
        match statement:
            case ast.Assign([ast.Name(name)], ast.Constant(value)) | ast.AnnAssign(
                ast.Name(name), _, ast.Constant(value)
            ) if bindings[name] == 1:
                yield name, value


def _assigned_attributes(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            yield node.attr


def require_unchanged(packages: dict[str, Sources], assigned: set[str]) -> None:
    """`assigned` has the attributes that the function sets itself, and so sets in a trial too."""
    trees = {name: parse(file) for sources in packages.values() for name, file in sources.items()}
    assigned = assigned.union(*map(_assigned_attributes, trees.values()))
    for path, tree in trees.items():
        module = ".".join(Path(path).with_suffix("").parts).removesuffix(".__init__")
        in_memory = getattr(sys.modules.get(module), "__dict__", {})
        for name, written in _constants(tree):
            value = in_memory.get(name, written)
            is_plain = value is None or isinstance(value, str | int | float)
            if is_plain and value != written and name not in assigned:
                raise BadInput(
                    f"{module}.{name} has another value here than in {path}, which is what trials "
                    "import; assign it inside the function, or reload the module if you edited it"
                )
