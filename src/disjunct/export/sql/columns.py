"""The query's working columns, named dj_ and something, on which its conditions are written."""

import re
from collections import defaultdict

from disjunct.export.level_keys import LevelKeys
from disjunct.export.sql.cells import CellReader, level_key
from disjunct.export.sql.dialects import Dialect, double
from disjunct.export.sql.expressions import SqlEngine
from disjunct.expressions.checking import node_of
from disjunct.expressions.engine import Layers
from disjunct.expressions.inputs import kind_of
from disjunct.expressions.portable import Portable
from disjunct.expressions.sources import Sources
from disjunct.io.inference.level_codes import truth
from disjunct.io.writers import unused_name
from disjunct.rules.conditions import Levels
from disjunct.rules.where import Where
from disjunct.table.schema import TRUTH_LEVELS, Column


class Columns(Where):
    """For a tree, `unseen_as_gaps` makes a level that training never had NULL."""

    def __init__(
        self, sources: Sources, missing: tuple[str, ...], dialect: Dialect, unseen_as_gaps: bool
    ) -> None:
        super().__init__(sources.schema)
        self.sources = sources
        self.missing = missing  # the user's own codes for a missing value
        self.dialect = dialect
        self.unseen_as_gaps = unseen_as_gaps
        self._taken = {column.name.lower() for column in self.schema}
        self._names: dict[int, str] = {}
        self._thresholds: dict[int, set[float]] = defaultdict(set)
        self._keys: dict[int, LevelKeys] = {}
        self._texts: dict[Column, str] = {}  # the working columns of an expression's text inputs

    def fresh(self, stem: str) -> str:
        """A name for a working column, short enough for every engine."""
        slug = re.sub("[^a-z0-9]+", "_", stem.lower()).strip("_")[:30]
        self._taken.add(name := unused_name(f"dj_{slug or len(self._taken)}", self._taken))
        return name

    def name(self, index: int) -> str:
        if index not in self._names:
            self._names[index] = self.fresh(self.schema[index].name)
        return self._names[index]

    def value(self, index: int, value: float, sign: str = "") -> str:
        if self.schema[index].is_date:
            return f"{round(value * 1e6)} /* {self.schema[index].show(value)} */"
        self._thresholds[index].add(value)
        return double(value)

    def spellings(self, index: int, code: float) -> list[str]:
        if self.schema[index].kind != "nominal":
            return [self.value(index, code)]
        return list(map(self.dialect.string, self._level_keys(index).keys[int(code)]))

    def truth(self, condition: Levels) -> None:
        """Here a derived condition has a working column, like any other."""

    def steps(self) -> list[list[str]]:
        """The working columns that were named, in layers: each may use those before it."""
        derived = self._derived_steps()  # first, since it names its inputs
        return [layer for layer in [*self._reading_steps(), *derived] if layer]

    def _derived_steps(self) -> list[list[str]]:
        layers = Layers(SqlEngine(self.dialect, self.fresh, self._input))
        results = []
        for index, name in list(self._names.items()):
            column = self.schema[index]
            if column.expression is None:
                continue
            node = node_of(column.expression)
            value = Portable(node, layers).write(node)
            result = value.text
            if node.kind == "text":
                text = self.dialect.as_text(layers.named(value).text)
                keys = self._level_keys(index)
                if keys.trims:
                    text = self.dialect.trimmed(text)
                result = level_key(text, keys, self.dialect, self.unseen_as_gaps)
            elif node.kind == "condition":
                no, yes = map(self.dialect.string, TRUTH_LEVELS)
                result = f"CASE WHEN {result} THEN {yes} WHEN NOT ({result}) THEN {no} END"
            results.append(f"{result} AS {name}")
        parts = [[f"{sql} AS {name}" for name, sql in layer.items()] for layer in layers.layers]
        return [*parts, results]

    def _input(self, column: Column) -> str:
        """As an expression takes it."""
        index = self.sources.positions[column.name]
        kind = kind_of(column)
        if kind == "text":
            if column not in self._texts:
                self._texts[column] = self.fresh(f"text {column.name}")
            return self._texts[column]
        if kind == "date":
            return f"({self.dialect.factor(1)} * {self.name(index)})"
        if kind == "number":
            return self.name(index)
        cases = []
        for code, level in enumerate(column.levels):
            is_level = self.rule((Levels(index, frozenset([code])),))
            cases.append(f"WHEN {is_level} THEN {int(bool(truth(level)))}")
        return f"CASE {' '.join(cases)} END"

    def _reading_steps(self) -> list[list[str]]:
        reader = CellReader(self.dialect, self.missing, self.fresh)
        for column, name in self._texts.items():
            reader.add_text(name, column)
        for index, name in self._names.items():
            column = self.schema[index]
            if column.expression is not None:
                continue
            if column.is_date:
                reader.add_date(name, column)
            elif column.levels:
                reader.add_level(name, self._level_keys(index), self.unseen_as_gaps)
            else:
                reader.add_number(name, column, sorted(self._thresholds[index]))
        return reader.layers

    def _level_keys(self, index: int) -> LevelKeys:
        if index not in self._keys:
            self._keys[index] = LevelKeys(self.schema[index])
        return self._keys[index]
