"""What a table's columns are for. A column that has no role is a feature."""

import math
from dataclasses import dataclass
from numbers import Real

from msgspec import Struct
from msgspec.structs import replace

from disjunct.errors import DisjunctError
from disjunct.table.schema import Schema
from disjunct.table.target import Target

DUPLICATES = "duplicates"  # as a group's name, where no column has it


class RoleNames(Struct, frozen=True):
    """The columns that had a role in training. Models are saved with it, so it keeps its fields."""

    group: str | None = None
    time: str | None = None
    weight: str | None = None
    amount: str | None = None
    protected: tuple[str, ...] = ()
    identifiers: tuple[str, ...] = ()  # those that were left out for looking like one
    follow_up: str | None = None
    horizon: float | None = None

    def with_follow_up(self, column: str | None, horizon: float | None) -> "RoleNames":
        """For new rows. What is not given is as in training."""
        if horizon is None:
            horizon = self.horizon
        elif self.horizon is not None and horizon != self.horizon:
            raise DisjunctError(
                f"The model predicts the event by {self.horizon:g}, and not by {horizon:g}.",
                "Leave out {horizon}, or fit a model for that one.",
            )
        column = column or self.follow_up
        check_horizon(column is not None, horizon)
        return replace(self, follow_up=column, horizon=None if horizon is None else float(horizon))


def check_horizon(has_follow_up: bool, horizon: object) -> None:
    if has_follow_up != (horizon is not None):
        raise DisjunctError(
            "Unfinished cases need both their length and a horizon.",
            "Give {follow_up} and {horizon}, or neither.",
        )
    if horizon is not None and not (isinstance(horizon, Real) and 0 < float(horizon) < math.inf):
        raise DisjunctError(f"The horizon must be a number above 0, not {horizon!r}.")


@dataclass(frozen=True)
class Roles:
    """The columns by position, and the user's other choices about them."""

    target: int
    positive: tuple[str, ...] = ()  # each a class, or several with commas between
    group: int | None = None  # rows that share a value stay in one fold
    time: int | None = None  # folds run forward along it
    weight: int | None = None  # how much of the population each row stands for
    amount: int | None = None  # what is at stake in each row; it is a feature too
    negative: tuple[str, ...] = ()  # as `positive`; the rows of any third class are left out
    protected: tuple[int, ...] = ()  # never learned from, but results can be reported by them
    follow_up: int | None = None  # how long each case ran, until its event or until last seen
    horizon: float | None = None  # the length by which the event counts
    kept: frozenset[int] = frozenset()  # never to be taken for identifiers
    screened: bool = True  # whether to leave identifiers out
    groups_duplicates: bool = False  # whether equal rows are the groups
    trained: Target | None = None  # a model's classes, for any that are not named
    warns: bool = True  # of leaks and duplicates, which matter only to a model

    def never_features(self) -> set[int]:
        columns = (self.target, self.group, self.time, self.weight, self.follow_up, *self.protected)
        return {column for column in columns if column is not None}

    def names(self, schema: Schema, identifiers: list[int]) -> RoleNames:
        def name(column: int | None) -> str | None:
            return None if column is None else schema[column].name

        return RoleNames(
            group=DUPLICATES if self.groups_duplicates else name(self.group),
            time=name(self.time),
            weight=name(self.weight),
            amount=name(self.amount),
            protected=tuple(schema[column].name for column in self.protected),
            follow_up=name(self.follow_up),
            horizon=None if self.horizon is None else float(self.horizon),
            identifiers=tuple(schema[column].name for column in identifiers),
        )

    def require_target_apart(self, schema: Schema) -> None:
        other_roles = {
            "set the folds": (self.group, self.time),
            "be the weight": (self.weight,),
            "be the length of follow-up": (self.follow_up,),
            "be the amount": (self.amount,),
            "be protected": self.protected,
        }
        for role, columns in other_roles.items():
            if self.target in columns:
                name = schema[self.target].name
                raise DisjunctError(f"The target {name!r} cannot also {role}. Name another.")
