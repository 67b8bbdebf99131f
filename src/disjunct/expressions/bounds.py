"""Interval arithmetic: the least and the greatest value that an expression can have."""

import math
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Bounds:
    """Both ends are included. It is empty where the expression never has a value."""

    low: float = -math.inf
    high: float = math.inf

    @property
    def is_empty(self) -> bool:
        return self.low > self.high

    @property
    def signs(self) -> frozenset[int]:
        """1 if it has values above 0, and -1 if it has any below."""
        is_possible = {1: self.high > 0, -1: self.low < 0}
        return frozenset(sign for sign in is_possible if is_possible[sign])

    @property
    def has_zero(self) -> bool:
        return self.low <= 0 <= self.high

    def __neg__(self) -> "Bounds":
        return Bounds(-self.high, -self.low)

    def __abs__(self) -> "Bounds":
        return (self | -self) & NOT_NEGATIVE

    def __or__(self, other: "Bounds") -> "Bounds":
        return Bounds(min(self.low, other.low), max(self.high, other.high))

    def __and__(self, other: "Bounds") -> "Bounds":
        common = Bounds(max(self.low, other.low), min(self.high, other.high))
        return EMPTY if common.is_empty else common

    def __add__(self, other: "Bounds") -> "Bounds":
        if self.is_empty or other.is_empty:
            return EMPTY
        return Bounds(self.low + other.low, self.high + other.high)

    def __sub__(self, other: "Bounds") -> "Bounds":
        return self + -other

    def __mul__(self, other: "Bounds") -> "Bounds":
        if self.is_empty or other.is_empty:
            return EMPTY
        # An infinite end is never reached, so 0 times it is 0.
        products = [
            ours * theirs if ours and theirs else 0.0
            for ours in (self.low, self.high)
            for theirs in (other.low, other.high)
        ]
        return Bounds(min(products), max(products))

    def through(self, rising: Callable[[float], float]) -> "Bounds":
        return EMPTY if self.is_empty else Bounds(rising(self.low), rising(self.high))

    def by_sign_alone(self) -> "Bounds":
        """Of any function that never changes the sign of a value."""
        low = -math.inf if self.low < 0 else 0.0
        high = math.inf if self.high > 0 else 0.0
        return EMPTY if self.is_empty else Bounds(low, high)


ANY = Bounds()
EMPTY = Bounds(math.inf, -math.inf)
NOT_NEGATIVE = Bounds(low=0.0)
ZERO_OR_ONE = Bounds(0.0, 1.0)


def exactly(value: float) -> Bounds:
    return Bounds(value, value)


def where_true(sign: str, value: float) -> Bounds:
    """Of the values that stand in this comparison to `value`."""
    by_sign = {
        "<": Bounds(high=math.nextafter(value, -math.inf)),
        "<=": Bounds(high=value),
        ">": Bounds(low=math.nextafter(value, math.inf)),
        ">=": Bounds(low=value),
    }
    return by_sign.get(sign, ANY)
