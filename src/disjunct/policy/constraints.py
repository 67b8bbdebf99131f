"""What a policy asks of each column, in the search's terms; and whether a rule keeps to it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from disjunct.rules.conditions import (
    Levels,
    Missing,
    OnOneColumn,
    Range,
    Rule,
    column_conditions,
    rows_with,
)
from disjunct.table.schema import UNSEEN

# What a gap gets. They are numbers, so that kernels can take them.
LEARNED = 0
AVERAGE = 1
WORST = 2

RAISES = 1  # the sign of a rule that adds to the risk where it holds
LOWERS = -1
EITHER_SIGN = frozenset([RAISES, LOWERS])

Band = Range | Levels


class ColumnConstraints(NamedTuple):
    direction: int = 0  # 1 if risk never falls as the column rises, and -1 if it never rises
    gaps: int = LEARNED
    special: tuple[float, ...] | None = None  # None leaves the search to find them
    bands: tuple[Band, ...] = ()  # the user's cuts, groups or ordered levels; none is ever split
    is_ordered: bool = False  # whether those bands are a scale
    has_own_table: bool = False  # whether each of them must be a line of the card
    is_required: bool = False
    is_fixed: bool = False  # whether its points are given, so that nothing is left to search for
    is_left_off: bool = False  # whether no rule may be on it
    has_levels: bool = False  # so that a row may bring a new one

    @property
    def binds_signs(self) -> bool:
        """Whether a factor on this column could break the policy by turning round."""
        return self.direction != 0 or self.gaps == WORST


FREE = ColumnConstraints()
LEFT_OFF = ColumnConstraints(is_left_off=True)


@dataclass(frozen=True)
class Constraints:
    """By the index of the column. It is a value, so that learners which hold it are too."""

    pairs: tuple[tuple[int, ColumnConstraints], ...] = ()
    allows_slopes: bool = True

    @cached_property
    def by_column(self) -> dict[int, ColumnConstraints]:
        return dict(self.pairs)

    def on(self, column: int) -> ColumnConstraints:
        return self.by_column.get(column, FREE)

    @property
    def required(self) -> list[int]:
        return [column for column, each in self.pairs if each.is_required]

    def met_by(self, rules: Iterable[Rule]) -> "Constraints":
        """What is left to ask, beside rules of the user's that use some required columns."""
        used = {each.column for each in column_conditions(rules) if self.is_on_values(each)}
        pairs = []
        for column, own in self.pairs:
            is_met = column in used and not own.has_own_table
            pairs.append((column, own._replace(is_required=own.is_required and not is_met)))
        return replace(self, pairs=tuple(pairs))

    def is_on_values(self, condition: OnOneColumn) -> bool:
        """Whether it tells more than the gaps and the special codes from the rest."""
        if isinstance(condition, Levels):
            return not condition.codes <= set(self.on(condition.column).special or ())
        return isinstance(condition, Range)

    def binds_sign_of(self, rule: Rule) -> bool:
        return any(self.on(each.column).binds_signs for each in column_conditions([rule]))

    def allowed_signs(self, rule: Rule) -> frozenset[int]:
        """Those with which the rule keeps to the policy on every possible row.

        `and` and `or` move the way that their parts do, so each condition is judged alone.
        """
        signs = EITHER_SIGN
        for condition in column_conditions([rule]):
            own = self.on(condition.column)
            signs &= signs_by_direction(condition, own) & signs_by_gaps(condition, own)
        return signs


NO_CONSTRAINTS = Constraints()


def signs_by_direction(condition: OnOneColumn, own: ColumnConstraints) -> frozenset[int]:
    if own.is_left_off:
        return frozenset()
    if not own.direction:
        return EITHER_SIGN
    # A condition that comes true as the column rises may only add to the risk of an "up" column.
    moves = _moves(condition, own)
    return frozenset(
        sign for sign in EITHER_SIGN if all(sign * move == own.direction for move in moves)
    )


def signs_by_gaps(condition: OnOneColumn, own: ColumnConstraints) -> frozenset[int]:
    takes_gaps = not condition.present if isinstance(condition, Missing) else condition.or_missing
    if own.gaps == WORST:
        new_level = rows_with(condition.column, [UNSEEN])
        if own.has_levels and takes_gaps != condition.holds(new_level)[0]:
            return frozenset()
        return frozenset([RAISES if takes_gaps else LOWERS])
    if own.gaps == AVERAGE and takes_gaps:
        return frozenset()
    return EITHER_SIGN


def _moves(condition: OnOneColumn, own: ColumnConstraints) -> set[int]:
    """As the column rises: 1 if the condition ever comes true, and -1 if it ever ceases to be."""
    if isinstance(condition, Missing):
        return set()
    if isinstance(condition, Range):
        return {1 if sign.startswith(">") else -1 for sign, _ in condition.bounds()}
    if condition.codes <= set(own.special or ()):
        return set()
    groups = [band.codes for band in own.bands if isinstance(band, Levels)]
    if not groups:  # it picks out single numbers
        return {1, -1}
    moves = set()
    for lower, higher in pairwise(groups):
        before = {(code in condition.codes) != condition.excluded for code in lower}
        after = {(code in condition.codes) != condition.excluded for code in higher}
        moves |= {now - earlier for earlier in before for now in after}
    return moves - {0}
