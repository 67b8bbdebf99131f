"""The second pass over a long table: add up all that `evaluate` counts, for each group of rows."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Flags, Ints
from disjunct.assess.fairness import ByGroup
from disjunct.assess.scored import Scored
from disjunct.assess.tally import Tally
from disjunct.errors import among_rows
from disjunct.metrics.evidence import Pairs
from disjunct.metrics.sums import ClassSums, RunningSums
from disjunct.models.all_rows import AllRows, Part, UsedRows
from disjunct.models.known_tables import Recogniser
from disjunct.models.model import Members, Model
from disjunct.scoring.new_rows import NewRows
from disjunct.scoring.roles import scored_rows
from disjunct.table.groups import Placing
from disjunct.table.problem import ColumnCells


class GroupTotals(NamedTuple):
    """Of one group's rows, or of all."""

    tally: Tally
    group: int | None
    rules: ClassSums  # of all of those rows, where one without a label counts as negative
    labelled_rules: ClassSums
    correct: ClassSums  # each rule's rows of which what it says is true
    lines: ClassSums  # of the labelled rows


class Watched(NamedTuple):
    """A model, and what tells whether the rows are any that it knows."""

    model: Model
    recogniser: Recogniser


class SecondPass:
    """`sample` tells how the rows are weighted. The columns are the sample's too."""

    def __init__(
        self,
        own: Watched,
        rival: Watched | None,
        sample: NewRows,
        by: ColumnCells | None,
        protected: tuple[ColumnCells, ...],
    ) -> None:
        self._own = own
        self._rival = rival
        self._sample = sample
        self._by = Placing(*by) if by else None
        n_groups = self._by.nowhere + 1 if self._by else 1
        n_rules = len(own.model.rules)
        n_lines = sum(len(lines) for lines in own.model.tables().values())

        cuts = own.model.queue_cuts()
        self._tally = Tally(cuts)
        self._rules = RunningSums(n_rules, n_groups)
        self._labelled_rules = RunningSums(n_rules, n_groups)
        self._correct = RunningSums(n_rules, n_groups)
        self._lines = RunningSums(n_lines, n_groups)
        self._protected = {each.column.name: (Placing(*each), Tally(cuts)) for each in protected}
        self._rival_tally = Tally(cuts)  # in two groups, by whether our model flags the row

    def read(self, all_rows: AllRows, queued: Flags | None) -> None:
        """`queued` are the flags of all rows, where a queue decides them."""
        start = 0
        for part in all_rows.parts():
            with among_rows(part.place):
                self._add(part, None if queued is None else queued[start : start + part.n_rows])
            start += part.n_rows

    def of(self, group: int | None = None) -> GroupTotals:
        """By its position among the groups. By default, of all rows."""
        return GroupTotals(
            tally=self._tally,
            group=group,
            rules=self._rules.of(group),
            labelled_rules=self._labelled_rules.of(group),
            correct=self._correct.of(group),
            lines=self._lines.of(group),
        )

    @property
    def n_unplaced(self) -> int:
        """The rows of groups that are too small to be in the sample."""
        return int(self._rules.of(self._by.nowhere).rows[-1].sum()) if self._by else 0

    def by_protected(self, samples: dict[str, ByGroup]) -> dict[str, ByGroup]:
        """All rows of each group, given its sampled ones."""
        return {
            column: {
                name: tally.scored(sample, number)
                for number, (name, sample) in enumerate(samples[column].items())
            }
            for column, (_, tally) in self._protected.items()
        }

    def of_rival(self, sample: Scored, we_flag: bool | None = None) -> Scored:
        """Its answers on all rows, or on those that our model flags, or does not."""
        return self._rival_tally.scored(sample, None if we_flag is None else int(we_flag))

    def _add(self, part: Part, queued: Flags | None) -> None:
        model, recogniser = self._own
        columns = recogniser.columns & self._sample.present
        used = UsedRows.of(part, model, self._sample.weight_name, columns, needs_labels=False)
        if not len(used.labels):
            return
        recogniser.add(used.labelled(model))
        new = NewRows(used.values, set(), [], used.labels, used.weights)
        if queued is not None:
            new = new._replace(queued=queued[used.kept])

        def groups_by(placing: Placing) -> Ints:
            return placing.numbers(part.cells(model, placing.column)[used.kept])

        predictions = model.predict(new.values)
        scored = scored_rows(model, new, predictions)
        groups = groups_by(self._by) if self._by else np.zeros(len(scored.rows), np.int64)
        self._tally.add(scored, groups)
        self._add_rules(used, model.members(new.values, predictions), groups)
        for placing, tally in self._protected.values():
            tally.add(scored, groups_by(placing))
        if self._rival is not None:
            rival, recogniser = self._rival
            values = part.values(rival)[:, used.kept]
            recogniser.add(used._replace(values=values).labelled(rival))
            theirs = scored_rows(rival, new._replace(values=values))
            self._rival_tally.add(theirs, scored.flagged.astype(np.int64))

    def _add_rules(self, used: UsedRows, members: Members, groups: Ints) -> None:
        model = self._own.model
        n_rules = len(model.rules)
        labels = used.labels
        classes = (labels == 1).astype(np.int64)
        pairs = Pairs(members.rules, members.rows, n_rules, len(labels))
        self._rules.add(pairs, classes, used.weights, groups)

        is_correct = labels[members.rows] == members.says_positive
        correct = Pairs(members.rules[is_correct], members.rows[is_correct], n_rules, len(labels))
        self._correct.add(correct, classes, None, groups)

        lines = Pairs.of(model.rows_of_lines(used.values))
        weights = used.weights
        if np.isnan(labels).any():
            rows = np.flatnonzero(~np.isnan(labels))
            pairs = pairs.take(rows)
            lines = lines.take(rows)
            classes = classes[rows]
            groups = groups[rows]
            weights = None if weights is None else weights[rows]
        self._labelled_rules.add(pairs, classes, weights, groups)
        self._lines.add(lines, classes, weights, groups)
