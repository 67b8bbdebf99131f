"""Copy the source of some of our own definitions, with all that they need.

So the exported module reads a cell by the very code that `predict` does.
"""

import ast
import inspect
import sys
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import NamedTuple


class _Parsed(NamedTuple):
    lines: list[str]
    definitions: dict[str, ast.stmt]  # by each name that they define
    imports: dict[str, str | None]  # the module that each name is from; None if it is one


class Copied:
    def __init__(self) -> None:
        self._imports: dict[str | None, set[str]] = {}
        self._sources: dict[ast.stmt, str] = {}  # each after those that it uses

    def add(self, module: str, name: str) -> None:
        """Nothing happens if the module has no such name."""
        parsed = _parsed(module)
        if name in parsed.imports:
            origin = parsed.imports[name]
            if origin and origin.startswith("disjunct"):
                self.add(origin, name)
            else:
                assert (origin or name).partition(".")[0] in sys.stdlib_module_names
                self._imports.setdefault(origin, set()).add(name)
            return
        definition = parsed.definitions.get(name)
        if definition is None or definition in self._sources:
            return
        for used in sorted(set(names_in(definition)) - {name}):
            self.add(module, used)
        decorators = getattr(definition, "decorator_list", [])
        first = min(node.lineno for node in (definition, *decorators))
        self._sources[definition] = "\n".join(parsed.lines[first - 1 : definition.end_lineno])

    def imports(self) -> str:
        lines = [f"import {name}" for name in sorted(self._imports.get(None, ()))]
        for origin in sorted(filter(None, self._imports)):
            lines.append(f"from {origin} import {', '.join(sorted(self._imports[origin]))}")
        return "\n".join(lines)

    def source(self) -> str:
        """The constants, and then the functions and classes."""
        constants = [text for node, text in self._sources.items() if isinstance(node, ast.Assign)]
        others = [text for node, text in self._sources.items() if not isinstance(node, ast.Assign)]
        return "\n\n\n".join(["\n".join(constants), *others])


def names_in(node: ast.AST) -> Iterator[str]:
    """Those that it reads, but not in annotations, which the module never evaluates."""
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
        yield node.id
    for field, value in ast.iter_fields(node):
        if field not in ("annotation", "returns"):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    yield from names_in(child)


@cache
def _parsed(module: str) -> _Parsed:
    source = inspect.getsource(import_module(module))
    parsed = _Parsed(source.split("\n"), {}, {})
    for node in ast.parse(source).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            origin = node.module if isinstance(node, ast.ImportFrom) else None
            parsed.imports.update({each.asname or each.name: origin for each in node.names})
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            parsed.definitions[node.name] = node
        elif isinstance(node, ast.Assign):
            targets = [each for each in ast.walk(node.targets[0]) if isinstance(each, ast.Name)]
            parsed.definitions.update({each.id: node for each in targets})
    return parsed
