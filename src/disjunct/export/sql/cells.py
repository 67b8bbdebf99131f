"""Read each cell as `predict` would, however the engine has typed its column.

Every cell goes through its text, in which a float32's 0.3 is 0.3 and a blank is a gap.
"""

from collections.abc import Callable, Iterable

import numpy as np

from disjunct.export.level_keys import MOST_DIGITS, LevelKeys
from disjunct.export.sql import dates
from disjunct.export.sql.dialects import Dialect, double
from disjunct.expressions.inputs import text_gaps
from disjunct.table.cell_options import numeric_codes
from disjunct.table.schema import Column

_WITHOUT_ZEROS = "CASE WHEN {0} LIKE '%.%' THEN RTRIM(RTRIM({0}, '0'), '.') ELSE {0} END"
LARGEST_SINGLE = 1e38  # roughly


class CellReader:
    """Gathers working columns in layers: each may use those before it."""

    def __init__(
        self, dialect: Dialect, missing: tuple[str, ...], fresh: Callable[[str], str]
    ) -> None:
        self.dialect = dialect
        self.missing = missing  # the user's own codes for a missing value
        self.fresh = fresh
        self._texts: list[str] = []
        self._isos: list[str] = []
        self._zones: list[str] = []
        self._results: list[str] = []

    @property
    def layers(self) -> list[list[str]]:
        return [self._texts, self._isos, self._zones, self._results]

    def add_text(self, name: str, column: Column) -> None:
        """As an expression takes it."""
        text = self._text(column)
        gaps = _listed([*text_gaps(column), *self.missing, *column.gap_codes], self.dialect)
        self._results.append(f"CASE WHEN {text} NOT IN {gaps} THEN {text} END AS {name}")

    def add_level(self, name: str, keys: LevelKeys, unseen_as_gaps: bool) -> None:
        text = self._text(keys.column, keys.trims)
        key = level_key(text, keys, self.dialect, unseen_as_gaps)
        self._results.append(f"{self._unless_coded(keys.column, text, key)} AS {name}")

    def add_date(self, name: str, column: Column) -> None:
        spell = self.dialect.spell
        text = self._text(column)
        iso = self.fresh(f"iso {column.name}")
        zone = self.fresh(f"zone {column.name}")
        as_iso = spell(dates.as_iso(column.notation, "a" in column.form, column.first_year), text)
        self._isos.append(f"{self._unless_coded(column, text, as_iso)} AS {iso}")
        self._zones.append(f"{spell(dates.ZONE, iso)} AS {zone}")
        self._results.append(f"{spell(dates.MICROSECONDS, iso, zone)} AS {name}")

    def add_number(self, name: str, column: Column, thresholds: list[float]) -> None:
        """`thresholds` are what it is compared with."""
        text = self._text(column)
        cell = self._cell(column)
        # A column of 0 and 1 may have been made a boolean.
        cases = [f"WHEN {text} = 'true' THEN 1e0 WHEN {text} = 'false' THEN 0e0"]
        cases.append(f"WHEN LOWER({text}) = 'nan' THEN NULL")
        for end, value in column.open_ends:
            cases.append(f"WHEN {text} = {self.dialect.string(end)} THEN {double(value)}")
        number = self.dialect.as_number(self._digits(column, text))
        if self.dialect.name in (None, "sqlite"):  # whose text has too few digits
            stored = _with_singles_mended(
                self.dialect.spell("CAST({0} AS DOUBLE)", cell), thresholds
            )
            cases.insert(0, f"WHEN TYPEOF({cell}) IN ('real', 'integer') THEN {stored}")
        elif self.dialect.name == "tsql" and not column.form:  # and so has this one's
            number = f"CASE WHEN {text} <> '' THEN TRY_CAST({cell} AS FLOAT) END"
        number = f"CASE {' '.join(cases)} ELSE {number} END"
        for code in numeric_codes(self.missing):
            number = f"NULLIF({number}, {double(code)})"
        self._results.append(f"{self._unless_coded(column, text, number)} AS {name}")

    def _cell(self, column: Column) -> str:
        """Qualified, because SQLite reads a quoted name that matches no column as a string."""
        return f"data.{self.dialect.column(column.name)}"

    def _text(self, column: Column, trims: bool = True) -> str:
        text = self.dialect.cell_as_text(self._cell(column))
        name = self.fresh(f"text {column.name}")
        self._texts.append(f"{self.dialect.trimmed(text) if trims else text} AS {name}")
        return name

    def _digits(self, column: Column, text: str) -> str:
        """A number's text, without whatever training's numbers were dressed in."""
        changes = {}
        if column.form:
            thousands = "." if column.notation == "," else ","
            changes = dict.fromkeys([*"$€£¥ \xa0)", thousands], "") | {"(": "-", "%": "e-2"}
        if column.notation == ",":
            changes[","] = "."
        plain = text
        for old, new in changes.items():
            plain = f"REPLACE({plain}, {self.dialect.string(old)}, {self.dialect.string(new)})"
        if column.form and column.notation == ",":
            # An engine that has typed the column writes a point, and nothing else.
            is_dressed = f"{self.dialect.as_number(text)} IS NULL"
            return f"CASE WHEN {is_dressed} THEN {plain} ELSE {text} END"
        return plain

    def _unless_coded(self, column: Column, text: str, read: str) -> str:
        """What is `read`, or NULL where the text is one of the user's codes for a missing value."""
        if not self.missing:
            return read
        codes = [*self.missing, *column.gap_codes]
        if column.levels:  # a column of whole numbers with gaps is often stored as floats
            codes += [repr(code) for code in numeric_codes(self.missing)]
        return f"CASE WHEN {text} IN {_listed(codes, self.dialect)} THEN NULL ELSE {read} END"


def level_key(text: str, keys: LevelKeys, dialect: Dialect, unseen_as_gaps: bool) -> str:
    """One of its level's keys. For a tree, `unseen_as_gaps` makes a new level NULL."""
    key = f"LOWER({text})" if keys.codes.is_loose else text
    cases = []
    for code, own in enumerate(keys.keys):
        result = dialect.string(own[0])
        if spellings := keys.beyond_ascii(code):
            cases.append(f"WHEN {text} IN {_listed(spellings, dialect)} THEN {result}")
        if keys.codes.is_two_way:
            cases.append(f"WHEN {key} IN {_listed(keys.truth_words(code), dialect)} THEN {result}")
    if keys.codes.is_numbers and not keys.codes.is_two_way:
        key = _as_plain_number(key, dialect)
    test = f"NOT IN {_listed(keys.gaps, dialect)}"
    if unseen_as_gaps:
        test = f"IN {_listed((each for own in keys.keys for each in own), dialect)}"
    return f"CASE {' '.join([*cases, f'WHEN {key} {test} THEN {key}'])} END"


def _as_plain_number(text: str, dialect: Dialect) -> str:
    """01, +1 and 1.0 all become 1."""
    number = dialect.as_number(text)
    whole = dialect.as_text(dialect.spell("CAST({0} AS BIGINT)", number))
    is_whole = f"ABS({number}) < 1e{MOST_DIGITS} AND {number} = FLOOR({number})"
    return f"CASE WHEN {is_whole} THEN {whole} ELSE {dialect.spell(_WITHOUT_ZEROS, text)} END"


def _with_singles_mended(number: str, thresholds: list[float]) -> str:
    """SQLite widens a float32 as it stores it, which would take 0.3 past a threshold of 0.3."""
    cases = []
    for threshold in thresholds:
        if abs(threshold) >= LARGEST_SINGLE:
            continue
        single = np.float32(threshold)
        if float(str(single)) == threshold != float(single):
            cases.append(f"WHEN {double(float(single))} THEN {double(threshold)}")
    return f"CASE {number} {' '.join(cases)} ELSE {number} END" if cases else number


def _listed(texts: Iterable[str], dialect: Dialect) -> str:
    return f"({', '.join(map(dialect.string, sorted(set(texts))))})"
