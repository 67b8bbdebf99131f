"""Find columns that know the answer: filled in after the outcome, or naming a case."""

import re
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints, sums_by
from disjunct.errors import Note, listing
from disjunct.table.long_tables import Sampling
from disjunct.table.schema import Column
from disjunct.table.table import Table, rarest, sampled

NAMED_AS_ID = re.compile(r"(?i:(^|[\W_])(id|index|uuid|row|rownum))$|[a-z]I[dD]$|^(?i:id[\W_])")
SAMPLE_ROWS = 20_000  # of each class
GIVE_AWAY, NEARLY = 0.99, 0.92  # the balanced accuracy of one column alone
# A condition is suspect if it is this pure, and holds this share and number of the rarer class.
PURE, REAL_SHARE, LEAST_PURE_ROWS = 0.97, 0.1, 20
LEAST_GROUPS, ALIKE = 20, 0.4
LARGEST_GROUP = 0.2  # of the rows. A value that fills a fold, such as a loss of 0, names no case


class Tally(NamedTuple):
    """One column's distinct values, the gaps last, and the rows [value, class] that have each."""

    column: Column
    values: Floats
    counts: Floats

    @classmethod
    def of(cls, column: Column, cells: Floats, labels: Ints) -> "Tally":
        values, codes = np.unique(cells, return_inverse=True)
        counts = np.bincount(2 * codes + labels, minlength=2 * len(values)).reshape(-1, 2)
        return cls(column, values, 1.0 * counts)

    def conditions(self) -> Floats:
        """[condition, class]: the rows of each level or side of a cut, and of the gaps."""
        if self.column.kind == "nominal":
            return np.vstack([self.counts, self.counts.sum(axis=0) - self.counts])
        known = ~np.isnan(self.values)
        below, gaps = np.cumsum(self.counts[known], axis=0), self.counts[~known]
        return np.vstack(
            [below, self.counts[known].sum(axis=0) - below, gaps, self.counts[known].sum(axis=0)]
        )

    def balanced_accuracy(self) -> float:
        shares = self.counts / self.counts.sum(axis=0)
        if self.column.kind == "nominal":
            repeated = self.counts.sum(axis=1) >= 3  # a level seen once or twice predicts anything
            return float(shares[repeated].max(axis=1).sum() / 2)
        gaps = shares[-1] if np.isnan(self.values[-1]) else np.zeros(2)
        below = np.cumsum(shares[~np.isnan(self.values)], axis=0)
        right = np.maximum(*below.T) + np.maximum(*(1 - gaps - below).T) + gaps.max()
        return float(right.max(initial=0) / 2)

    def kinship(self) -> float:
        """How alike the labels of rows with one value are, beyond what near values explain."""
        is_known = ~np.isnan(self.values)
        counts = self.counts[is_known]
        rows = counts.sum(axis=1)
        if (self.values[is_known] % 1).any() or not counts.sum(axis=0).all():
            return 0.0
        if (rows > 1).sum() < LEAST_GROUPS or rows.sum() < 1.5 * len(rows):
            return 0.0
        if rows.max() > LARGEST_GROUP * rows.sum():
            return 0.0
        rate = counts[:, 1].sum() / rows.sum()
        excess, variance = counts[:, 1] - rate * rows, rate * (1 - rate)
        squares = counts @ np.array([rate**2, (1 - rate) ** 2])
        within = (excess**2 - squares).sum() / (rows * (rows - 1)).sum() / variance
        if NAMED_AS_ID.search(self.column.name):
            return float(2 * within)
        between = excess[1:] @ excess[:-1] / (rows[1:] @ rows[:-1]) / variance
        return float(within - max(0, between))


def leak_warnings(table: Table, is_grouped: bool, sampling: Sampling | None) -> list[Note]:
    members = [np.flatnonzero(table.labels == label) for label in (0, 1)]
    drawn = [rows[sampled(len(rows), SAMPLE_ROWS)] for rows in members]
    if (n_rare := min(map(len, drawn))) < 5:
        return []
    class_rows = sums_by(table.labels, sampling.stands_for if sampling else None)
    rare = rarest(class_rows.round().astype(np.int64))
    rows = np.concatenate(drawn)
    stands_for = class_rows / [len(some) for some in drawn]
    labels, notes, pure, kin = table.labels[rows], [], {}, {}
    for column, cells in zip(table.schema, table.values, strict=True):
        tally = Tally.of(column, cells[rows], labels)
        if not is_grouped and (alike := tally.kinship()) > ALIKE:
            kin[column.name] = alike, len(tally.values)
            continue
        accuracy, counts = tally.balanced_accuracy(), tally.conditions() * stands_for
        caught = counts[counts[:, rare] >= PURE * counts.sum(axis=1), rare].max(initial=0)
        if accuracy >= GIVE_AWAY or (
            accuracy >= NEARLY and n_rare >= LEAST_PURE_ROWS and len(column.levels) < LEAST_GROUPS
        ):
            text = (
                f"Column {column.name!r} alone {'nearly ' * (accuracy < GIVE_AWAY)}gives the "
                "target away."
            )
            advice = "If it is only known after the outcome, {leave_out}."
            notes.append(Note(text, advice, suspects=(column.name,)))
        elif (
            caught >= max(LEAST_PURE_ROWS, REAL_SHARE * class_rows[rare])
            and class_rows[rare] < 0.4 * class_rows.sum()
        ):
            pure[column.name] = caught / class_rows[rare]
    if pure:
        notes.append(
            Note(
                "Possible leak in "
                f"{listing(sorted(pure, key=pure.__getitem__, reverse=True), 12)}: one condition "
                "on "
                f"{'each' if len(pure) > 1 else 'it'} picks out up to {max(pure.values()):.0%} of "
                "the rare class, "
                "and almost nothing else.",
                "If such a column is only known after the outcome, {leave_out}.",
                suspects=tuple(pure),
            )
        )
    if kin:
        name = max(kin, key=kin.__getitem__)
        text = (
            f"Rows that share one of the {kin[name][1]:,} values of {name!r} mostly share their "
            "class, as the rows of one person or case would. A model can then score well by "
            "recognising them."
        )
        advice = (
            "To keep each one's rows in one fold, name that column in {group}. If it is only known "
            "after the outcome, {leave_out}."
        )
        notes.append(Note(text, advice, suspects=(name,)))
    return notes
