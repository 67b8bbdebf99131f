"""A policy as its file has it. Models are saved with it, so it keeps its fields.

This module loads nothing heavy, so that the command's help stays quick.
"""

import math
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

MOST_POCKET_POINTS = 100  # beyond this, rounding an ordinary card loses nothing
DIRECTIONS = {"up": 1, "down": -1, "any": 0}

Positive = Annotated[float, Meta(gt=0)]
Level = str | bool | int | float


class Record(Struct, frozen=True, omit_defaults=True):
    """One table of the file."""


class Scale(Record, frozen=True):
    """Higher is safer: `odds` negatives to a positive at `points`, twice that `double` higher."""

    points: float = 600
    odds: Positive = 50
    double: Positive = 20

    @property
    def even_odds(self) -> float:
        """The total at which a row is as likely positive as not."""
        return self.points - self.double * math.log2(self.odds)


class CardPolicy(Record, frozen=True):
    shape: Literal["slopes", "bands"] = "slopes"
    max_points: Annotated[int, Meta(ge=1, le=MOST_POCKET_POINTS)] | None = None
    bands: tuple[float, ...] | None = None  # the totals at which the grades start
    search: bool = True  # whether to look for more rules than the policy names
    base: float | None = None
    double: Positive | None = None  # of a pocket score


class ColumnPolicy(Record, frozen=True):
    label: str = ""
    direction: Literal["up", "down", "any"] = "any"
    cuts: tuple[float | str, ...] | None = None
    order: tuple[Level, ...] | None = None
    groups: tuple[tuple[Level, ...], ...] | None = None
    points: tuple[int | tuple[int, int], ...] | None = None  # a pair is a slope
    other: int | None = None  # for the values that are in no group
    special: tuple[Level, ...] | None = None
    special_points: tuple[int, ...] | None = None
    missing: Literal["learned", "average", "worst"] | int = "learned"
    required: bool = False
    reason: str = ""
    missing_reason: str = ""
    code: str | int = ""
    protected: bool = False
    can_change: Literal["up", "down"] | tuple[Level, Level] | None = None  # in a what-if

    @property
    def steers(self) -> bool:
        """Whether it bears on the search, and not only on wording, advice or who is protected."""
        silent = replace(self, label="", reason="", missing_reason="", code="")
        return replace(silent, protected=False, can_change=None) != ColumnPolicy()


class RulePolicy(Record, frozen=True):
    where: str
    points: int | None = None
    ramp_to: float | None = None
    missing: int | None = None  # the points of a gap, on a ramp


class Marks(Record, frozen=True):
    """By which to notice a part of some rows: see `models/marks.py`."""

    columns: tuple[str, ...]
    n_bits: Annotated[int, Meta(gt=0, lt=2**62)]  # that rows are hashed to
    bits: Annotated[str, Meta(pattern=r"^([0-9a-f]{2})+\Z")]  # the first of them, in hexadecimal
    by_chance: Annotated[float, Meta(ge=0, le=1)]  # the share of new positives that will match


class KnownTable(Record, frozen=True):
    """Rows that rules were learned from. It holds none of their cells."""

    columns: tuple[str, ...]
    digest: str  # of those columns and the classes, in any order of the rows
    name: str = ""
    marks: Marks | None = None


class Policy(Record, frozen=True):
    scale: Scale | None = None
    card: CardPolicy = CardPolicy()
    columns: dict[str, ColumnPolicy] = {}
    rules: tuple[RulePolicy, ...] = ()
    derived: dict[str, str] = {}  # the SQL of each further column, by its name
    learned_from: tuple[KnownTable, ...] = ()  # of a card that was exported

    def __hash__(self) -> int:
        """A learner is a key, and holds its policy."""
        tables = (frozenset(self.columns.items()), frozenset(self.derived.items()))
        return hash((self.scale, self.card, self.rules, self.learned_from, *tables))

    @property
    def protected(self) -> tuple[str, ...]:
        return tuple(name for name, column in self.columns.items() if column.protected)

    @property
    def only_protects(self) -> bool:
        """Then any kind of model can keep to it."""
        return self == Policy(columns={name: self.columns[name] for name in self.protected})

    @property
    def steers(self) -> bool:
        """Whether it could cost any accuracy, beyond leaving out the protected columns."""
        if self.rules or replace(self.card, bands=None) != CardPolicy():
            return True
        return any(column.steers for column in self.columns.values())

    @property
    def has_codes(self) -> bool:
        return any(column.code != "" for column in self.columns.values())

    def on(self, name: str) -> ColumnPolicy:
        return self.columns.get(name, ColumnPolicy())


NO_POLICY = Policy()
