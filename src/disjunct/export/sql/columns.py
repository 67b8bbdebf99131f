"""Read each column as `predict` would, however the engine has typed it.

The result is a working column, named dj_ and something, on which the conditions are written.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from string import ascii_lowercase, ascii_uppercase

import numpy as np

from disjunct.export.sql import dates
from disjunct.export.sql.dialects import Dialect, double
from disjunct.export.sql.expressions import SqlEngine
from disjunct.expressions.checking import node_of
from disjunct.expressions.engine import Layers
from disjunct.expressions.inputs import kind_of, text_gaps
from disjunct.expressions.portable import Portable
from disjunct.expressions.sources import Sources
from disjunct.io.inference.gaps import GAPS, NUMERIC_GAPS, TWO_WAY
from disjunct.io.inference.level_codes import LevelCodes, as_number, truth
from disjunct.io.writers import unused_name
from disjunct.rules.conditions import Levels
from disjunct.rules.where import Where
from disjunct.table.cell_options import numeric_codes
from disjunct.table.schema import TRUTH_LEVELS, Column

_ASCII_LOWER = str.maketrans(ascii_uppercase, ascii_lowercase)  # all that SQLite's LOWER does
_WITHOUT_ZEROS = "CASE WHEN {0} LIKE '%.%' THEN RTRIM(RTRIM({0}, '0'), '.') ELSE {0} END"


class Columns(Where):
    """For a tree, `unseen_as_gaps` makes a level that training never had NULL."""

    def __init__(
        self, sources: Sources, missing: tuple[str, ...], dialect: Dialect, unseen_as_gaps: bool
    ) -> None:
        super().__init__(sources.schema)
        self.sources = sources
        self.missing = missing  # the user's own codes for a missing value
        self.dialect, self.unseen_as_gaps = dialect, unseen_as_gaps
        self._taken = {column.name.lower() for column in self.schema}
        self._names: dict[int, str] = {}
        self._thresholds: dict[int, set[float]] = defaultdict(set)
        self._keys: dict[int, list[list[str]]] = {}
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
        return list(map(self.dialect.string, self._level_keys(index)[int(code)]))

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
                result = self._level(index, self.dialect.as_text(layers.named(value).text))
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

    def _cell(self, column: Column) -> str:
        """Qualified, because SQLite reads a quoted name that matches no column as a string."""
        return f"data.{self.dialect.identifier(column.name)}"

    def _reading_steps(self) -> list[list[str]]:
        layers: list[list[str]] = [[], [], []]
        for column, name in self._texts.items():
            text = f"TRIM({self.dialect.as_text(self._cell(column))})"
            gaps = self._listed([*text_gaps(column), *self.missing, *column.gap_codes])
            layers[2].append(f"CASE WHEN {text} NOT IN {gaps} THEN {text} END AS {name}")
        for index, name in self._names.items():
            column = self.schema[index]
            if column.expression is not None:
                continue
            cell = self._cell(column)
            text = self.dialect.as_text(cell)
            if not column.is_date:
                if column.levels:
                    read = self._level(index, text)
                else:
                    read = self._number(index, cell, text)
                    for code in numeric_codes(self.missing):
                        read = f"NULLIF({read}, {double(code)})"
                layers[2].append(f"{self._unless_coded(index, text, read)} AS {name}")
                continue
            iso, zone = self.fresh(f"text {column.name}"), self.fresh(f"zone {column.name}")
            spell = self.dialect.spell
            read = spell(dates.as_iso(column.notation), f"TRIM({text})")
            layers[0].append(f"{self._unless_coded(index, text, read)} AS {iso}")
            layers[1].append(f"{spell(dates.ZONE, iso)} AS {zone}")
            layers[2].append(f"{spell(dates.MICROSECONDS, iso, zone)} AS {name}")
        return layers

    def _unless_coded(self, index: int, text: str, read: str) -> str:
        """What is `read`, or NULL where the text is one of the user's codes for a missing value."""
        if not self.missing:
            return read
        column = self.schema[index]
        codes = [*self.missing, *column.gap_codes]
        if column.levels:  # a column of whole numbers with gaps is often stored as floats
            codes += [repr(code) for code in numeric_codes(self.missing)]
        return f"CASE WHEN TRIM({text}) IN {self._listed(codes)} THEN NULL ELSE {read} END"

    def _listed(self, texts: Iterable[str]) -> str:
        return f"({', '.join(map(self.dialect.string, sorted(set(texts))))})"

    def _number(self, index: int, cell: str, text: str) -> str:
        """Through text, where a float32's 0.3 is 0.3 and a blank is a gap."""
        spell, stored = self.dialect.spell, ""
        digits = f"REPLACE({text}, ',', '.')" if self.schema[index].notation == "," else text
        if self.dialect.name in (None, "sqlite"):
            # SQLite's text has too few digits, and it widens a float32 as it stores it.
            number, thresholds = spell("CAST({0} AS DOUBLE)", cell), sorted(self._thresholds[index])
            singles = {each: np.float32(each) for each in thresholds if abs(each) < 1e38}
            mended = " ".join(
                f"WHEN {double(float(single))} THEN {double(each)}"
                for each, single in singles.items()
                if float(str(single)) == each != float(single)
            )
            number = f"CASE {number} {mended} ELSE {number} END" if mended else number
            stored = f"WHEN TYPEOF({cell}) IN ('real', 'integer') THEN {number} "
        elif self.dialect.name == "tsql":  # whose text has too few digits as well
            return f"CASE WHEN TRIM({text}) <> '' THEN TRY_CAST({cell} AS FLOAT) END"
        known = f"LOWER(TRIM({text})) NOT IN {self._listed(map(str.lower, NUMERIC_GAPS))}"
        return f"CASE {stored}WHEN {known} THEN {spell('CAST({0} AS DOUBLE)', digits)} END"

    def _level(self, index: int, text: str) -> str:
        column, keys = self.schema[index], self._level_keys(index)
        codes, known = LevelCodes(column), {key for each in keys for key in each}
        key = f"TRIM({text})" if _may_trim(column.levels) else text
        key = f"LOWER({key})" if codes.is_loose else key
        cases = []
        if codes.is_two_way:
            for level, own in zip(column.levels, keys, strict=True):
                words = [pair[not truth(level)] for pair in TWO_WAY]
                words += [words[-1] + "." + "0" * count for count in range(1, 11)]
                cases.append(
                    f"WHEN {key} IN {self._listed(words)} THEN {self.dialect.string(own[0])}"
                )
        elif codes.is_numbers:
            key = self.dialect.spell(_WITHOUT_ZEROS, key)
        gaps = {gap.lower() if codes.is_loose else gap for gap in GAPS} | (
            {"none"} if codes.is_two_way else set()
        )
        test = (
            f"IN {self._listed(known)}"
            if self.unseen_as_gaps
            else f"NOT IN {self._listed(gaps - known)}"
        )
        return f"CASE {' '.join([*cases, f'WHEN {key} {test} THEN {key}'])} END"

    def _level_keys(self, index: int) -> list[list[str]]:
        """For each level, what its working column may hold."""
        if index not in self._keys:
            column = self.schema[index]
            codes, trims = LevelCodes(column), _may_trim(column.levels)
            texts = [[level] for level in column.levels]
            for spelling in column.spellings:
                texts[column.code(spelling) or 0].append(spelling)
            self._keys[index] = [
                list(
                    dict.fromkeys(
                        k for text in own for k in _keys(text.strip(" ") if trims else text, codes)
                    )
                )
                for own in texts
            ]
        return self._keys[index]


def _may_trim(levels: tuple[str, ...]) -> bool:
    return len({level.strip(" ") for level in levels}) == len(levels)


def _keys(text: str, codes: LevelCodes) -> list[str]:
    keys = [text]
    if codes.is_loose:
        forms = [
            each for each in (text, text.upper(), text.title()) if each.lower() == text.lower()
        ]
        keys = [text.lower(), *(form.translate(_ASCII_LOWER) for form in forms)]
    if codes.is_numbers and not codes.is_two_way and (number := as_number(text)) is not None:
        keys += [f"{number:f}", repr(float(number))] if abs(number.adjusted()) < 15 else []
        keys = [key.rstrip("0").rstrip(".") if "." in key else key for key in keys]
    return keys
