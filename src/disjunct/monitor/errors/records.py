"""The keys of `errors --json`."""

from collections.abc import Callable

import numpy as np
from msgspec import Struct

from disjunct._arrays import Flags
from disjunct.metrics.concentration import error_concentration
from disjunct.metrics.confusion import Confusion
from disjunct.rules.conditions import Rule, coverage, first_rules, holds
from disjunct.rules.trust import wilson_interval
from disjunct.rules.words import Words
from disjunct.table.table import Table

MISSES = "misses"
FALSE_ALARMS = "false alarms"
LABEL_OF_KIND = {MISSES: 1, FALSE_ALARMS: 0}  # the true class of the rows that can have each

AsSql = Callable[[Rule], str]


class Segment(Struct):
    """From `measured_rows` to `overall`, the figures are of the class that can have this error."""

    kind: str  # by scores: whether it has more positives than they said, or fewer
    conditions: str
    where: str
    rows: int  # of the whole table, that `where` selects
    measured_rows: int
    errors: int
    error_rate: float | None
    error_rate_low: float | None
    error_rate_high: float | None
    overall: float  # the same error rate in the whole table
    excess: float  # the errors, or the positives not expected, that it adds to those before it
    # By scores: the positives among its `rows`, and the number that the scores said.
    observed: int | None = None
    expected: float | None = None

    @classmethod
    def of(
        cls, kind: str, rule: Rule, whole: Table, measured: Table, excess: float, as_sql: AsSql
    ) -> "Segment":
        """In the `measured` rows, label 1 marks an error."""
        inside = measured.labels[holds(rule, measured.values)]
        segment = cls(
            kind=kind,
            conditions=Words(whole.schema).rule(rule),
            where=as_sql(rule),
            rows=int(holds(rule, whole.values).sum()),
            measured_rows=len(inside),
            errors=int(inside.sum()),
            error_rate=None,
            error_rate_low=None,
            error_rate_high=None,
            overall=float(measured.labels.mean()),
            excess=excess,
        )
        if len(inside):
            low, high = wilson_interval(inside.mean(), np.array(len(inside)))
            segment.error_rate = float(inside.mean())
            segment.error_rate_low = float(low)
            segment.error_rate_high = float(high)
        return segment


class Spread(Struct):
    """One kind of error. The curve passes through its segments, in the order of finding."""

    rows: int
    errors: int
    concentration: float | None = None  # 0 if the errors are spread evenly, and at most 1
    row_shares: list[float] = []
    error_shares: list[float] = []

    def fill_curve(self, rules: list[Rule], measured: Table) -> None:
        """Running shares of the rows and of the errors: none, by segment, and then the rest."""
        the_rest = len(rules) + 1
        first = first_rules(coverage(rules, measured.values))
        step = np.where(first == 0, the_rest, first)
        rows_so_far = np.bincount(step, minlength=the_rest + 1).cumsum()
        errors_so_far = np.bincount(step, measured.labels, the_rest + 1).cumsum()
        self.concentration = error_concentration(step, measured.labels == 0)
        self.row_shares = (rows_so_far / measured.n_rows).tolist()
        self.error_shares = (errors_so_far / measured.labels.sum()).tolist()


class ErrorReport(Struct):
    rows: int
    positive: str
    confusion: Confusion
    error_rate: float
    segments: list[Segment]  # worst first
    curves: dict[str, Spread]
    verdict: list[str]
    threshold: float | None = None  # there is one if the predictions are scores
    left_out: int = 0  # the rows that lack a true class or a prediction


def rows_that_can_err(table: Table, is_wrong: Flags, kind: str) -> Table:
    """Those of the class that can have this kind of error, with label 1 marking an error."""
    members = np.flatnonzero(table.labels == LABEL_OF_KIND[kind])
    return Table(table.schema, table.values[:, members], is_wrong[members].astype(np.int64))
