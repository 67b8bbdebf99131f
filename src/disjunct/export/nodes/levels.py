"""Which level a cell stands for, as `LevelCodes` tells it, for engines with only LOWER and TRIM."""

import re
from collections.abc import Collection
from string import ascii_lowercase, ascii_uppercase

from disjunct.export.nodes.answers import lookup
from disjunct.expressions.nodes import Node, among, case, joined
from disjunct.expressions.plain import on_text
from disjunct.io.inference.gaps import GAPS, TWO_WAY
from disjunct.io.inference.level_codes import LevelCodes, as_number, truth
from disjunct.io.writers import unused_name
from disjunct.table.cell_options import numeric_codes
from disjunct.table.schema import Column

MOST_DIGITS = 15  # of a number that a double holds exactly
ASCII_LOWER = str.maketrans(ascii_uppercase, ascii_lowercase)  # all that SQLite's LOWER does
TIME_OF_DAY = re.compile(r"(\d{1,2}):(\d\d)(:\d\d)?")


def are_numbers(column: Column) -> bool:
    """Whether its levels can be told apart as doubles, however they are stored or padded."""
    if not column.levels or not LevelCodes(column).is_numbers or LevelCodes(column).is_two_way:
        return False
    numbers = [as_number(level) for level in column.levels]
    return all(each is not None and len(each.as_tuple().digits) <= MOST_DIGITS for each in numbers)


class LevelReader:
    """`text` is the cell as text, and `missing` the user's own codes for a gap."""

    def __init__(self, column: Column, text: Node, missing: Collection[str]) -> None:
        self.column = column
        self.codes = LevelCodes(column)
        self.text = text
        self._trims = len({level.strip() for level in column.levels}) == len(column.levels)
        self.trimmed = on_text("TRIM", text) if self._trims else text
        # A column of whole numbers with gaps is often stored as floats.
        gaps = {*GAPS, *missing, *map(repr, numeric_codes(missing))}
        if self.codes.is_two_way:
            gaps.add("None")
        self.is_filled = among(self.trimmed, sorted(gaps - set(column.levels)), "NOT IN")
        self._gap_keys = {gap.lower() for gap in gaps}
        self._spellings = {level: [level] for level in column.levels}
        for spelling in column.spellings:
            self._spellings[column.levels[column.code(spelling) or 0]].append(spelling)

    def level(self, levels: Collection[str], tells_others: bool) -> Node:
        """One of these levels as training spelled it, or else a gap or a name for all others."""
        wanted = [level for level in self.column.levels if level in levels]
        ways = [lookup(key, found.items()) for key, found in self._readings(wanted).items()]
        if tells_others or not ways:
            ways.append(case([(self.is_filled, unused_name("(other)", set(self.column.levels)))]))
        cleaned = ways[0] if len(ways) == 1 else on_text("COALESCE", *ways)
        # Most cells are spelled as in training, and so are spared the slow cleaning.
        return case([(among(self.text, wanted), self.text)] if wanted else [], cleaned)

    def is_among(self, levels: list[str]) -> Node:
        """The same as asking `level`, but far shorter."""
        return joined("OR", [among(key, found) for key, found in self._readings(levels).items()])

    def _readings(self, levels: list[str]) -> dict[Node, dict[str, str]]:
        """For each way to read a cell, the level that each result stands for."""
        readings: dict[Node, dict[str, str]] = {}
        for level in levels:
            for key, spelling in self._keys_of(level):
                readings.setdefault(key, {})[spelling] = level
        return readings

    def _keys_of(self, level: str) -> list[tuple[Node, str]]:
        texts = [text.strip() if self._trims else text for text in self._spellings[level]]
        if time := TIME_OF_DAY.fullmatch(level):  # an engine writes 9:30 back as 09:30:00
            in_full = f"{int(time[1]):02}:{time[2]}{time[3] or ':00'}"
            texts += [in_full] if self.codes.find(in_full) is None else []
        if not self.codes.is_loose:
            return [(self.trimmed, text) for text in texts]

        lower = on_text("LOWER", self.trimmed)
        keys = []
        for text in texts:
            # Engines differ on the lower case of İ or Σ. And Na is a level, where NA is a gap.
            if text.lower() != text.translate(ASCII_LOWER) or text.lower() in self._gap_keys:
                keys.append((self.trimmed, text))
            if text.lower() not in self._gap_keys:
                forms = [text.lower(), text, text.upper(), text.title()]
                alike = [form for form in forms if form.lower() == text.lower()]
                keys += [(lower, form.translate(ASCII_LOWER)) for form in alike]
        if self.codes.is_two_way:
            words = [pair[not truth(level)] for pair in TWO_WAY]
            keys = [(self.text, words[0]), *keys, *((lower, word) for word in words)]
            keys.append((on_text("STRIP", self.trimmed, "0"), f"{words[-1]}."))  # as in 1.00
        return keys
