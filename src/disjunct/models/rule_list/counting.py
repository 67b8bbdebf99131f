"""Count the rules on the training rows: for a long table, in a second pass."""

import numpy as np

from disjunct._arrays import Floats
from disjunct.errors import among_rows
from disjunct.metrics.evidence import Pairs
from disjunct.metrics.sums import RunningSums
from disjunct.models.all_rows import Part, RealRows, UsedRows
from disjunct.models.known_tables import Recogniser
from disjunct.models.rule_list.census import Census
from disjunct.models.rule_list.model import RuleListModel
from disjunct.models.scorer import Fitted, Scorer
from disjunct.models.totals import AllCounts, Totals
from disjunct.table.hashes import Digest
from disjunct.table.problem import require_filled
from disjunct.table.schema import Column
from disjunct.table.table import Table

EARLIER = 0
DECIDING = 1  # all rows or, if rates changed over time, the latest


def count_rules(
    model: RuleListModel, fitted: Fitted[Scorer], real: RealRows
) -> tuple[Census, Totals | None]:
    table = real.table
    if real.all_rows is None:
        return _census_of(model, table), None
    counter = _Counter(model, fitted, real)
    for part in real.all_rows.parts():
        with among_rows(part.place):
            counter.add(part)
    return counter.finish()


class _Counter:
    def __init__(self, model: RuleListModel, fitted: Fitted[Scorer], real: RealRows) -> None:
        self.model = model
        self.sample = real.table
        self.time_column = fitted.training.splitter.time_column
        self.since = fitted.latest.since if fitted.latest else -np.inf
        no_rows = real.table.take(np.empty(0, np.int64))
        self.census = _census_of(model, no_rows)
        self.rules = RunningSums(len(model.rules), n_groups=2)
        self.credited = RunningSums(len(model.rules), n_groups=2)
        self.lines = RunningSums(len(self.census.line_rows), n_groups=2)
        self.digest = Digest(sorted(model.used_columns()))
        self.recogniser = Recogniser(real.known, model.schema)
        self.first_time = np.inf
        self.last_time = -np.inf

    def add(self, part: Part) -> None:
        model = self.model
        columns = self.recogniser.columns
        used = UsedRows.of(part, model, model.roles.weight, columns, needs_labels=True)
        table = used.labelled(model)
        periods = np.full(table.n_rows, DECIDING)
        if self.time_column is not None:
            times = part.cells(model, self.time_column)[used.kept]
            self._see_times(self.time_column, times)
            periods[times < self.since] = EARLIER

        activations = model.scorer.activations(table.values)
        on_lines = model.rows_of_lines(table.values)
        self.census = self.census.plus(model.census(table, activations, on_lines))
        self.digest.add(table)
        self.recogniser.add(table)
        for sums, covered in (
            (self.rules, activations > 0),
            (self.credited, model.scorer.credited_rows(activations)),
            (self.lines, on_lines),
        ):
            sums.add(Pairs.of(covered), table.labels, table.weights, periods)

    def finish(self) -> tuple[Census, Totals]:
        totals = Totals(
            rules=_all_counts(self.rules),
            credited=_all_counts(self.credited),
            lines=_all_counts(self.lines),
            n_rows=self.digest.n_rows,
            n_deciding_rows=int(self.rules.of(DECIDING).rows[-1].sum()),
            period=(self.first_time, self.last_time) if self.time_column else None,
            digest=str(self.digest),
            seen=self.recogniser.how_seen(self.sample),
        )
        return self.census, totals

    def _see_times(self, column: Column, times: Floats) -> None:
        require_filled(column, times)
        self.first_time = times.min(initial=self.first_time)
        self.last_time = times.max(initial=self.last_time)


def _census_of(model: RuleListModel, table: Table) -> Census:
    activations = model.scorer.activations(table.values)
    return model.census(table, activations, model.rows_of_lines(table.values))


def _all_counts(sums: RunningSums) -> AllCounts:
    return AllCounts(sums.of().counts(), sums.of(DECIDING).counts())
