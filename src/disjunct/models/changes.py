"""What a refresh changed, as a model is saved with it. So no field may be renamed."""

from typing import Literal

from msgspec import Struct

from disjunct.policy.records import KnownTable

Keep = Literal["points", "rules"]
ChangeKind = Literal[
    "retired", "added", "redrawn", "points", "reversed", "recalibrated", "threshold"
]


class Change(Struct, kw_only=True):
    change: ChangeKind
    rule: int | None = None  # its number now
    old_rule: int | None = None  # and before
    conditions: str | None = None
    old_points: int | None = None
    points: int | None = None
    text: str  # what changed and why, in a sentence or two


class Refresh(Struct):
    source: str  # the earlier model's file; empty if it came from Python
    keep: Keep | None
    summary: str
    changes: list[Change]
    learned_from: tuple[KnownTable, ...] = ()  # the tables that shaped the earlier model
    unstable: tuple[str, ...] = ()  # columns that get a new rule only once two periods agree on it
