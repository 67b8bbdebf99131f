"""What a value can do as one input rises, and how each operation passes that on.

A `Course` holds for every possible row: the other inputs stay as they are, at any value or as gaps.
It may allow more than can happen, but never less. Take `debt / income`, as income rises:

    income                 any value, rises
    1 / income             any value, falls and rises (across 0), becomes a gap and ceases to be
    MAX(income, 0)         from 0 up, rises
    1 / MAX(income, 0)     from 0 up, falls, only ceases to be a gap
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from disjunct.expressions.bounds import ANY, NOT_NEGATIVE, ZERO_OR_ONE, Bounds, exactly
from disjunct.expressions.plain import LARGEST_EXPONENT

Moves = frozenset[int]  # 1 if something can rise, and -1 if it can fall
STILL: Moves = frozenset()
RISES: Moves = frozenset([1])
FALLS: Moves = frozenset([-1])
BOTH = RISES | FALLS


def times(moves: Moves, signs: Moves) -> Moves:
    return frozenset(move * sign for move in moves for sign in signs)


def opposite(moves: Moves) -> Moves:
    return times(moves, FALLS)


@dataclass(frozen=True)
class Course:
    """A condition counts as 1 or 0."""

    bounds: Bounds = ANY
    moves: Moves = STILL  # between two rows in which it has a value
    gap_moves: Moves = STILL  # 1 if it can become a gap, and -1 if it can cease to be one
    may_be_gap: bool = False

    def __neg__(self) -> "Course":
        return replace(self, bounds=-self.bounds, moves=opposite(self.moves))

    def __abs__(self) -> "Course":
        return replace(self, bounds=abs(self.bounds), moves=times(self.moves, self.bounds.signs))

    def __add__(self, other: "Course") -> "Course":
        return _needing_all([self, other], self.bounds + other.bounds, self.moves | other.moves)

    def __sub__(self, other: "Course") -> "Course":
        return self + -other

    def __mul__(self, other: "Course") -> "Course":
        moves = times(self.moves, other.bounds.signs) | times(other.moves, self.bounds.signs)
        return _needing_all([self, other], self.bounds * other.bounds, moves)

    def __truediv__(self, other: "Course") -> "Course":
        return self * other.inverse()

    def inverse(self) -> "Course":
        moves = opposite(self.moves)
        if moves and self.bounds.signs == BOTH:  # it jumps at 0
            moves = BOTH
        inverse = replace(self, bounds=self.bounds.by_sign_alone(), moves=moves)
        return inverse.missing_where(self.is_zero())

    def is_zero(self) -> "Course":
        if not self.bounds.has_zero:
            return replace(self, bounds=exactly(0), moves=STILL)
        return replace(self, bounds=ZERO_OR_ONE, moves=opposite(abs(self).moves))

    def is_gap(self) -> "Course":
        return Course(ZERO_OR_ONE, self.gap_moves)

    def negation(self) -> "Course":
        return Course(exactly(1)) - self

    def missing_where(self, test: "Course") -> "Course":
        """For a test that has a value wherever this does."""
        if test.bounds.high <= 0:
            return self
        return replace(self, gap_moves=self.gap_moves | test.moves, may_be_gap=True)

    def only_within(self, domain: Bounds) -> "Course":
        """It is a gap outside the domain."""
        ends = STILL
        if self.bounds.low < domain.low:
            ends |= FALLS
        if self.bounds.high > domain.high:
            ends |= RISES
        gap_moves = self.gap_moves | times(self.moves, ends)
        return Course(self.bounds & domain, self.moves, gap_moves, self.may_be_gap or bool(ends))

    def log(self) -> "Course":
        inside = self.only_within(Bounds(low=math.nextafter(0, 1)))
        return replace(inside, bounds=inside.bounds.through(math.log))

    def exp(self) -> "Course":
        inside = self.only_within(Bounds(-LARGEST_EXPONENT, LARGEST_EXPONENT))
        return replace(inside, bounds=inside.bounds.through(math.exp))

    def rising_with_sign(self) -> "Course":
        """Through a function such as ROUND, which never falls and never changes a sign."""
        return replace(self, bounds=self.bounds.by_sign_alone())

    def power(self, exponent: float) -> "Course":
        if exponent < 0:
            return self.power(-exponent).inverse()
        if not exponent.is_integer():
            return self.only_within(NOT_NEGATIVE).rising_with_sign()
        if exponent == 0:
            return replace(self, bounds=exactly(1), moves=STILL)
        return (self if exponent % 2 else abs(self)).rising_with_sign()


def unknown(operands: Sequence[Course], bounds: Bounds = ANY) -> Course:
    """Of an operation that can do anything, such as the month of a date."""
    moves = BOTH if any(each.moves for each in operands) else STILL
    return _needing_all(operands, bounds, moves)


def chosen(test_moves: Moves, then: Course, otherwise: Course) -> Course:
    """Of a CASE, whose test can come true (1) or cease to be (-1)."""
    moves = then.moves | otherwise.moves
    gap_moves = then.gap_moves | otherwise.gap_moves
    moves |= times(test_moves, (then.bounds - otherwise.bounds).signs)
    if then.may_be_gap and not otherwise.bounds.is_empty:
        gap_moves |= test_moves
    if otherwise.may_be_gap and not then.bounds.is_empty:
        gap_moves |= opposite(test_moves)
    may_be_gap = then.may_be_gap or otherwise.may_be_gap
    return Course(then.bounds | otherwise.bounds, moves, gap_moves, may_be_gap)


def first_known(first: Course, second: Course) -> Course:
    known = replace(first, gap_moves=STILL, may_be_gap=False)
    return chosen(first.gap_moves, second, known) if first.may_be_gap else first


def greatest(first: Course, second: Course) -> Course:
    """It passes over a gap, so it can fall as either becomes one."""
    gap_moves = first.gap_moves | second.gap_moves
    bounds = first.bounds | second.bounds
    for each in (first, second):
        if not each.may_be_gap:
            bounds &= Bounds(low=each.bounds.low)
    may_be_gap = first.may_be_gap and second.may_be_gap
    moves = first.moves | second.moves | opposite(gap_moves)
    return Course(bounds, moves, gap_moves if may_be_gap else STILL, may_be_gap)


def both_true(first: Course, second: Course) -> Course:
    """False if either is. So as one comes true, the other's gap can come to light."""
    both = _needing_all([first, second], ZERO_OR_ONE, first.moves | second.moves)
    gap_moves = both.gap_moves
    if second.may_be_gap:
        gap_moves |= first.moves
    if first.may_be_gap:
        gap_moves |= second.moves
    return replace(both, gap_moves=gap_moves)


def _needing_all(operands: Sequence[Course], bounds: Bounds, moves: Moves) -> Course:
    """Of an operation that is a gap wherever an operand is."""
    gap_moves = STILL.union(*(each.gap_moves for each in operands))
    return Course(bounds, moves, gap_moves, any(each.may_be_gap for each in operands))
