"""Fails if source files of one crate import each other in a circle, and names them."""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

Module = tuple[str, ...]

COMMENT = re.compile(r"^\s*//.*$", re.MULTILINE)
# A path such as `crate::a::b`, or `super::{a, b::c}` with its list.
PATH = re.compile(r"\b((?:crate|self|super)(?:::\w+)*)(?:::\{([^}]*)\})?")


def module_of(file: Path, source_folder: Path) -> Module:
    parts = file.relative_to(source_folder).with_suffix("").parts
    return () if parts in [("lib",), ("main",)] else parts


def paths_in(source: str) -> Iterator[list[str]]:
    """The paths within its own crate that a file names, outside comments and its unit tests."""
    code = COMMENT.sub("", source.split("#[cfg(test)]\nmod tests {")[0])
    for start, items in PATH.findall(re.sub(r"\bpub\([^)]*\)", "", code)):
        paths = [f"{start}::{item.strip()}" for item in items.split(",")] if items else [start]
        yield from (path.split("::") for path in paths if "::" in path)


def resolve(path: list[str], importer: Module, modules: set[Module]) -> Module:
    """The innermost module that a path leads through."""
    module = importer
    for name in path:
        if name == "crate":
            module = ()
        elif name == "super":
            module = module[:-1]
        elif (*module, name) in modules:
            module = (*module, name)
        elif name != "self":
            break
    return module


def circle_in(source_folder: Path) -> list[Module]:
    files = [file for file in source_folder.rglob("*.rs") if "_tests" not in str(file)]
    modules = {module_of(file, source_folder) for file in files}
    graph: TopologicalSorter[Module] = TopologicalSorter()
    for file in files:
        importer = module_of(file, source_folder)
        imported = {resolve(path, importer, modules) for path in paths_in(file.read_text())}
        graph.add(importer, *(imported - {importer}))
    try:
        graph.prepare()
    except CycleError as error:
        return list(reversed(error.args[1]))
    return []


def main() -> int:
    root = Path(__file__).resolve().parent.parent
    status = 0
    for folder in sorted([*root.glob("*/src"), *root.glob("lib/*/src")]):
        if circle := circle_in(folder):
            names = " -> ".join("/".join(module) or "the crate's root" for module in circle)
            print(f"{folder.relative_to(root)}: {names}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
