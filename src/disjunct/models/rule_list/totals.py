"""The second pass over a long table: count the rules that were found on its sample."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from disjunct._arrays import Flags, Floats
from disjunct.errors import among_rows
from disjunct.metrics.evidence import Counts, Pairs
from disjunct.metrics.sums import RunningSums
from disjunct.models.all_rows import Part, RealRows
from disjunct.models.rule_list.census import Census
from disjunct.models.scorer import Fitted, Scorer
from disjunct.table.hashes import Digest
from disjunct.table.problem import require_filled
from disjunct.table.schema import Column
from disjunct.table.table import Table
from disjunct.table.weights import require_usable_weights

if TYPE_CHECKING:
    from disjunct.models.rule_list.model import RuleListModel

EARLIER = 0
DECIDING = 1  # all rows or, if rates changed over time, the latest


class AllCounts(NamedTuple):
    """Some segments, counted on a long table."""

    overall: Counts
    deciding: Counts

    @classmethod
    def of(cls, sums: RunningSums) -> "AllCounts":
        return cls(sums.of().counts(), sums.of(DECIDING).counts())


class Totals(NamedTuple):
    """What takes the place of the sample's figures."""

    rules: AllCounts
    credited: AllCounts  # see `RuleScorer.credited_rows`
    lines: AllCounts
    n_rows: int
    n_deciding_rows: int
    period: tuple[float, float] | None
    digest: str


def count_rules(
    model: "RuleListModel", fitted: Fitted[Scorer], real: RealRows
) -> tuple[Census, Totals | None]:
    table = real.table
    if real.all_rows is None:
        return model.census(table, model.scorer.activations(table.values)), None
    counter = _Counter(model, fitted, table)
    for part in real.all_rows.parts():
        with among_rows(part.place):
            counter.add(part)
    return counter.finish()


class _Counter:
    def __init__(self, model: "RuleListModel", fitted: Fitted[Scorer], sample: Table) -> None:
        self.model = model
        self.time_column = fitted.training.splitter.time_column
        self.since = fitted.latest.since if fitted.latest else -np.inf
        no_rows = sample.take(np.empty(0, np.int64))
        self.census = model.census(no_rows, model.scorer.activations(no_rows.values))
        self.rules = RunningSums(len(model.rules), n_groups=2)
        self.credited = RunningSums(len(model.rules), n_groups=2)
        self.lines = RunningSums(len(self.census.line_rows), n_groups=2)
        self.digest = Digest(model.used_columns())
        self.first_time = np.inf
        self.last_time = -np.inf

    def add(self, part: Part) -> None:
        table, is_usable = self._usable_rows(part)
        periods = np.full(table.n_rows, DECIDING)
        if self.time_column is not None:
            times = self._times(part, self.time_column, is_usable)
            periods[times < self.since] = EARLIER

        activations = self.model.scorer.activations(table.values)
        self.census = self.census.plus(self.model.census(table, activations))
        self.digest.add(table)
        for sums, covered in (
            (self.rules, activations > 0),
            (self.credited, self.model.scorer.credited_rows(activations)),
            (self.lines, self.model.rows_of_lines(table.values)),
        ):
            sums.add(Pairs.of(covered), table.labels, table.weights, periods)

    def finish(self) -> tuple[Census, Totals]:
        totals = Totals(
            rules=AllCounts.of(self.rules),
            credited=AllCounts.of(self.credited),
            lines=AllCounts.of(self.lines),
            n_rows=self.digest.n_rows,
            n_deciding_rows=int(self.rules.of(DECIDING).rows[-1].sum()),
            period=(self.first_time, self.last_time) if self.time_column else None,
            digest=str(self.digest),
        )
        return self.census, totals

    def _usable_rows(self, part: Part) -> tuple[Table, Flags]:
        """Those that have a target and some weight, and which of the part's they are."""
        values = part.values(self.model)
        labels = part.labels(self.model).values
        is_usable = ~np.isnan(labels)
        weights = None
        if name := self.model.roles.weight:
            weights = part.cells(self.model, Column(name))
            require_usable_weights(name, weights[is_usable])
            is_usable &= weights > 0
        table = Table(self.model.schema, values, (labels == 1).astype(np.int64), weights=weights)
        if not is_usable.all():
            table = table.take(np.flatnonzero(is_usable))
        return table, is_usable

    def _times(self, part: Part, column: Column, is_usable: Flags) -> Floats:
        times = part.cells(self.model, column)[is_usable]
        require_filled(column, times)
        self.first_time = times.min(initial=self.first_time)
        self.last_time = times.max(initial=self.last_time)
        return times
