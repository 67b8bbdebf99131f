"""The second pass over a long table: add up all that `evaluate` counts, for each group of rows."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.errors import among_rows
from disjunct.metrics.evidence import Pairs
from disjunct.metrics.sums import ClassSums, RunningSums
from disjunct.models.all_rows import AllRows, Part
from disjunct.models.model import Members, Model
from disjunct.models.review.scored import Scored
from disjunct.monitor.binned import BinnedScores
from disjunct.scoring.new_rows import NewRows
from disjunct.scoring.roles import scored_rows
from disjunct.table.groups import Placing
from disjunct.table.problem import ColumnCells
from disjunct.table.schema import Column
from disjunct.table.weights import require_usable_weights


class GroupTotals(NamedTuple):
    """Of one group's rows, or of all."""

    scored: Scored  # in bins of probability
    by_queue: Scored | None  # with an amount: in bins of the expected amount
    by_amount: Scored | None
    rules: ClassSums  # of all of those rows, where one without a label counts as negative
    labelled_rules: ClassSums
    correct: ClassSums  # each rule's rows of which what it says is true
    lines: ClassSums  # of the labelled rows


class Totals:
    """`sample` tells how the rows are weighted. The columns are the sample's too."""

    def __init__(
        self,
        model: Model,
        sample: NewRows,
        by: ColumnCells | None,
        protected: tuple[ColumnCells, ...],
        rival: Model | None,
    ) -> None:
        self._model = model
        self._weight_name = sample.weight_name
        self._rival = rival
        self._by = Placing(*by) if by else None
        n_groups = self._by.nowhere + 1 if self._by else 1
        n_rules = len(model.rules)
        n_lines = sum(len(lines) for lines in model.tables().values())

        self._scores = BinnedScores()
        self._queue = BinnedScores()
        self._amounts = BinnedScores()
        self._rules = RunningSums(n_rules, n_groups)
        self._labelled_rules = RunningSums(n_rules, n_groups)
        self._correct = RunningSums(n_rules, n_groups)
        self._lines = RunningSums(n_lines, n_groups)
        self._protected = {each.column.name: (Placing(*each), BinnedScores()) for each in protected}
        self._rival_scores = BinnedScores()  # in two groups, by whether our model flags the row

    def read(self, all_rows: AllRows) -> None:
        for part in all_rows.parts():
            with among_rows(part.place):
                self._add(part)

    def of(self, group: int | None = None) -> GroupTotals:
        """By its position among the groups. By default, of all rows."""
        has_amount = self._model.amount is not None
        return GroupTotals(
            scored=self._scores.scored(group),
            by_queue=self._queue.scored(group) if has_amount else None,
            by_amount=self._amounts.scored(group) if has_amount else None,
            rules=self._rules.of(group),
            labelled_rules=self._labelled_rules.of(group),
            correct=self._correct.of(group),
            lines=self._lines.of(group),
        )

    @property
    def n_unplaced(self) -> int:
        """The rows of groups that are too small to be in the sample."""
        return self._scores.scored(self._by.nowhere).n_rows if self._by else 0

    def by_protected(self) -> dict[str, dict[str, Scored]]:
        """By the name of the column, and then of its group."""
        return {
            column: {
                name: scores.scored(number) for number, name in enumerate(placing.groups.members)
            }
            for column, (placing, scores) in self._protected.items()
        }

    def of_rival(self, we_flag: bool | None = None) -> Scored:
        """Its answers on all rows, or on those that our model flags, or does not."""
        return self._rival_scores.scored(None if we_flag is None else int(we_flag))

    def _add(self, part: Part) -> None:
        model = self._model
        labels, is_left_out = part.labels(model)
        new = NewRows(part.values(model), set(), [], labels)
        is_used = ~is_left_out
        if self._weight_name is not None:
            weights = part.cells(model, Column(self._weight_name))
            require_usable_weights(self._weight_name, weights[is_used])
            is_used &= weights > 0
            new = new._replace(weights=weights)
        kept: Ints | slice = slice(None)
        if not is_used.all():
            kept = np.flatnonzero(is_used)
            new = new.take(kept)
        if not new.values.shape[1]:
            return

        def groups_by(placing: Placing) -> Ints:
            return placing.numbers(part.cells(model, placing.column)[kept])

        predictions = model.predict(new.values)
        scored = scored_rows(model, new, predictions)
        groups = groups_by(self._by) if self._by else np.zeros(len(scored.rows), np.int64)
        self._scores.add(scored, groups)
        if model.amount:
            self._queue.add(scored, groups, scored.queue)
            self._amounts.add(scored, groups, scored.amounts)
        self._add_rules(new, scored.labels, model.members(new.values, predictions), groups)
        for placing, scores in self._protected.values():
            scores.add(scored, groups_by(placing))
        if self._rival is not None:
            theirs = new._replace(values=part.values(self._rival)[:, kept])
            self._rival_scores.add(
                scored_rows(self._rival, theirs), scored.flagged.astype(np.int64)
            )

    def _add_rules(self, new: NewRows, labels: Floats, members: Members, groups: Ints) -> None:
        n_rules = len(self._model.rules)
        classes = (labels == 1).astype(np.int64)
        pairs = Pairs(members.rules, members.rows, n_rules, len(labels))
        self._rules.add(pairs, classes, new.weights, groups)

        is_correct = labels[members.rows] == members.says_positive
        correct = Pairs(members.rules[is_correct], members.rows[is_correct], n_rules, len(labels))
        self._correct.add(correct, classes, None, groups)

        lines = Pairs.of(self._model.rows_of_lines(new.values))
        weights = new.weights
        if np.isnan(labels).any():
            rows = np.flatnonzero(~np.isnan(labels))
            pairs = pairs.take(rows)
            lines = lines.take(rows)
            classes = classes[rows]
            groups = groups[rows]
            weights = None if weights is None else weights[rows]
        self._labelled_rules.add(pairs, classes, weights, groups)
        self._lines.add(lines, classes, weights, groups)
