"""What each column is, apart from any rows."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Literal

Kind = Literal["numeric", "nominal", "ignored"]

# Dates are held as seconds since this moment.
EPOCH = datetime(1970, 1, 1)
SECONDS_PER_DAY = 86_400
UNSEEN = -1  # the code of a level that the schema lacks
# A cell that holds something, but no number or date. It is a gap to all but a reason, which tells
# it from a blank one by its bits, as R tells NA from NaN.
UNREADABLE_BITS = 0x7FF8_0000_0000_0001
DURATION_UNIT = "seconds"
USUAL_FIRST_YEAR = 1950  # of the hundred that two digits stand for
TRUTH_LEVELS = ("false", "true")
MARK_OF_A_WORD = "aaa"  # in a column's form, which tells Jan from PM

_PADDED_WHOLE_NUMBER = re.compile(r"([+-]?\d+)[.,]0{1,2}")


def loose_key(text: str) -> str:
    """What is left of a label once case, width, spacing and a closing '.' or '.0' are set aside."""
    text = " ".join(unicodedata.normalize("NFKC", text).replace("\0", "").split()).casefold()
    text = text[:-1] if text.endswith(".") and text[-2:-1].isalnum() else text
    whole = _PADDED_WHOLE_NUMBER.fullmatch(text)
    return whole[1] if whole else text


def marks_in(text: str) -> str:
    """Each of its signs once, with 9 for digits, a for letters and aaa for three in a row."""
    masked = re.sub(r"[^\W\d]", "a", re.sub("[0-9]", "9", text))
    return "".join(sorted(set(re.findall(f"{MARK_OF_A_WORD}|.", masked))))


def number_text(value: float) -> str:
    """The shortest text that reads back as exactly this number."""
    text = repr(float(value) + 0.0)
    if "e" in text and 1e-6 <= abs(value) < 1e16:
        text = format(Decimal(text), "f")
    return text.removesuffix(".0")


def level_text(value: object) -> str:
    """The name of the level that a value in a frame stands for."""
    return number_text(value) if isinstance(value, float) else str(value)


@dataclass(frozen=True)
class Expression:
    """How a derived column is computed from the table's own."""

    sql: str
    inputs: tuple["Column", ...]
    words: str = ""  # the same, without the quotes and guards that only an engine needs
    is_condition: bool = False  # then the column's levels are `TRUTH_LEVELS`
    in_rule: bool = False  # whether it is only a part of a user's rule, named by its own words
    is_found: bool = False  # by the search of this fit
    floored: tuple[str, ...] = ()  # inputs that `sql` reads as 0 where negative, for a policy


@dataclass(frozen=True)
class Column:
    """One column. A nominal cell is held as the position of its level in `levels`."""

    name: str
    kind: Kind = "numeric"
    levels: tuple[str, ...] = ()
    is_date: bool = False
    # How a file wrote the column: its decimal mark, or its date format.
    notation: str = ""
    form: str = ""  # `marks_in` its numbers or dates, if they were not plain
    unit: str = ""  # of a duration
    first_year: int = USUAL_FIRST_YEAR  # a date's two-digit year is one of the hundred from here
    open_ends: tuple[tuple[str, float], ...] = ()  # texts such as <2, each with its value
    # Whether levels match by `loose_key`, and the other spellings that training met.
    loose: bool = False
    spellings: tuple[str, ...] = ()
    # Those of the user's own codes for a missing value that training met in this column.
    gap_codes: tuple[str, ...] = ()
    is_ordered: bool = False  # whether its levels are a scale, in their order
    # Of a scale that was inferred. Any later levels, such as "unknown", stand apart from it.
    scale_length: int | None = None
    is_cycle: bool = False  # whether that scale goes round, as weekdays and months do
    label: str = ""  # what to call it in a rule's words, if not by its name
    header: str = ""  # its name in the file, if that had stray spaces or was otherwise tidied
    expression: Expression | None = None  # derived columns stand after all others

    @property
    def table_name(self) -> str:
        """What an export must call it."""
        return self.header or self.name

    @property
    def is_part_of_rule(self) -> bool:
        return self.expression is not None and self.expression.in_rule

    @property
    def is_condition(self) -> bool:
        return self.expression is not None and self.expression.is_condition

    @property
    def source_names(self) -> list[str]:
        """The table's own columns that it comes from."""
        if self.expression is None:
            return [self.name]
        return [column.name for column in self.expression.inputs]

    @property
    def scale(self) -> tuple[str, ...]:
        """The levels that have an order."""
        return self.levels[: self.scale_length] if self.is_ordered else ()

    @property
    def title(self) -> str:
        name = self.label or self.name
        return f"{name} ({self.unit})" if self.unit else name

    @cached_property
    def _codes(self) -> dict[str, int]:
        keys = map(loose_key, self.levels) if self.loose else self.levels
        return {key: code for code, key in enumerate(keys)}

    def code(self, text: str) -> int | None:
        """The position of the level with this name, if there is one."""
        return self._codes.get(loose_key(text) if self.loose else text)

    def show(self, value: float) -> str:
        """A cell or a threshold as text, exactly."""
        if self.kind == "nominal":
            return self.levels[int(value)]
        if not self.is_date:
            return number_text(value)
        moment = EPOCH + timedelta(seconds=value)
        return moment.isoformat(sep=" ").removesuffix(" 00:00:00")


Schema = tuple[Column, ...]


def underived(schema: Schema) -> Schema:
    """The columns that are read from a table, and not computed."""
    return tuple(column for column in schema if column.expression is None)
