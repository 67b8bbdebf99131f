"""A long table's counts of a model's rules, which take the place of its sample's."""

from typing import NamedTuple

from disjunct.metrics.evidence import Counts


class AllCounts(NamedTuple):
    """Of some segments."""

    overall: Counts
    deciding: Counts  # on all rows or, if rates changed over time, on the latest


class Totals(NamedTuple):
    rules: AllCounts
    credited: AllCounts  # see `RuleScorer.credited_rows`
    lines: AllCounts
    n_rows: int
    n_deciding_rows: int
    period: tuple[float, float] | None
    digest: str
    seen: str  # see `Source.seen`
