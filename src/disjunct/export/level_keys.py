"""The spellings by which an engine that has only LOWER and TRIM can know each level."""

import re
from string import ascii_lowercase, ascii_uppercase

from disjunct.io.inference.gaps import GAPS, TWO_WAY
from disjunct.io.inference.level_codes import LevelCodes, as_number, truth
from disjunct.table.schema import Column

BLANKS = " \t\r\n\xa0"  # that are trimmed from a cell's ends
MOST_DIGITS = 15  # of a number that a double holds exactly
MOST_ZEROS = 10  # after the point, with which an engine may write the 1 or 0 of a yes-or-no column

ASCII_LOWER = str.maketrans(ascii_uppercase, ascii_lowercase)  # all that SQLite's LOWER does
TIME_OF_DAY = re.compile(r"(\d{1,2}):(\d\d)(:\d\d)?")


class LevelKeys:
    """A cell's key is its text: trimmed if `trims`, and in lower case if `codes.is_loose`."""

    def __init__(self, column: Column) -> None:
        self.column = column
        self.codes = LevelCodes(column)
        self.trims = len({level.strip(BLANKS) for level in column.levels}) == len(column.levels)
        self.texts = [[level] for level in column.levels]  # each level's spellings in training
        for spelling in column.spellings:
            self.texts[column.code(spelling) or 0].append(spelling)
        if self.trims:
            self.texts = [[text.strip(BLANKS) for text in own] for own in self.texts]
        self.keys = [
            list(dict.fromkeys(key for text in own for key in self._keys_of(text)))
            for own in self.texts
        ]
        self._add_times()

    @property
    def gaps(self) -> set[str]:
        """The keys that stand for a missing value."""
        gaps = {gap.lower() if self.codes.is_loose else gap for gap in GAPS}
        if self.codes.is_two_way:
            gaps.add("none")
        return gaps - {key for own in self.keys for key in own}

    def truth_words(self, code: int) -> list[str]:
        """The other keys of one level of a yes-or-no column."""
        words = [pair[not truth(self.column.levels[code])] for pair in TWO_WAY]
        return words + [f"{words[-1]}.{'0' * count}" for count in range(1, MOST_ZEROS + 1)]

    def beyond_ascii(self, code: int) -> list[str]:
        """Spellings to match as they stand, since engines differ on the lower case of İ or Σ."""
        if not self.codes.is_loose:
            return []
        return [text for text in self.texts[code] if any(map(_is_foreign_capital, text))]

    def _keys_of(self, text: str) -> list[str]:
        keys = [text]
        if self.codes.is_loose:
            forms = [
                each for each in (text, text.upper(), text.title()) if each.lower() == text.lower()
            ]
            keys = [text.lower(), *(form.translate(ASCII_LOWER) for form in forms)]
        number = as_number(text)
        if number is None or not self.codes.is_numbers or self.codes.is_two_way:
            return keys
        if abs(number.adjusted()) < MOST_DIGITS:
            keys += [f"{number:f}", repr(float(number))]
        return [key.rstrip("0").rstrip(".") if "." in key else key for key in keys]

    def _add_times(self) -> None:
        """An engine that types 9:30 as a time writes it back as 09:30:00."""
        taken = {key for own in self.keys for key in own}
        for own in self.keys:
            if time := TIME_OF_DAY.fullmatch(own[0]):
                key = f"{int(time[1]):02}:{time[2]}{time[3] or ':00'}"
                if key not in taken:
                    own.append(key)
                    taken.add(key)


def _is_foreign_capital(letter: str) -> bool:
    return not letter.isascii() and letter != letter.lower()
