"""What a review finds."""

from typing import NamedTuple

from msgspec import Struct


class Bin(Struct):
    bin: str
    rows: int
    positives: int
    rate: float | None
    # The log of its share of the negatives over its share of the positives, if it has both.
    weight_of_evidence: float | None
    is_apart: bool  # as gaps and special codes are


class Period(NamedTuple):
    name: str
    rows: int
    missing: float
    stability_index: float | None  # against the first period
    auc: float | None  # by the weights of evidence of the other periods


class ColumnReview(Struct, kw_only=True):
    """A column that is no candidate, such as an identifier, has no figures."""

    column: str
    information_value: float | None = None
    auc: float | None = None
    missing: float | None = None
    special_codes: list[str] = []
    stability_index: float | None = None  # the largest of any period
    notes: list[str] = []
    used: bool | None = None
    why: str = ""
    bins: list[Bin] = []
    has_fixed_bins: bool = False
    periods: list[Period] = []


class TableReview(NamedTuple):
    columns: list[ColumnReview]  # the strongest first
    base_rate: float
    has_model: bool
    has_periods: bool
