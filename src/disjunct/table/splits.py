"""Split rows into training and test parts: stratified, by group, or forward in time."""

from dataclasses import dataclass, replace

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.table.copies import IdenticalRows
from disjunct.table.schema import Column

Split = tuple[Ints, Ints]  # ascending training rows, ascending test rows


@dataclass(frozen=True, eq=False)
class Splitter:
    """How the rows of one table may be divided."""

    labels: Ints
    groups: Ints | None = None
    times: Floats | None = None
    time_column: Column | None = None  # which knows how to show a time
    together: Ints | None = None  # rows that share a number are identical, and stay in one fold
    copies: Ints | None = None  # rows that share a number are copies of one case

    @property
    def kind(self) -> str:
        if self.times is not None:
            return "time"
        return "stratified" if self.groups is None else "group"

    @property
    def clusters(self) -> Ints | None:
        """Rows that share a number are not independent evidence."""
        return self.copies if self.groups is None else self.groups

    @property
    def _undivided(self) -> Ints | None:
        return self.together if self.groups is None else self.groups

    def since_text(self, time: float) -> str:
        """The rows from this time on, as a condition."""
        assert self.time_column is not None
        return f"{self.time_column.name} >= {self.time_column.show(time)}"

    def with_identical_rows(self, found: IdenticalRows) -> "Splitter":
        return replace(self, together=found.together, copies=found.copies)

    def take(self, rows: Ints) -> "Splitter":
        return replace(
            self,
            labels=self.labels[rows],
            groups=None if self.groups is None else self.groups[rows],
            times=None if self.times is None else self.times[rows],
            together=None if self.together is None else self.together[rows],
            copies=None if self.copies is None else self.copies[rows],
        )

    def numbered_by_position(self) -> "Splitter":
        """With identical rows numbered by the first of them, and not by a hash of their columns."""
        together, copies = (
            None if each is None else _first_rows(each) for each in (self.together, self.copies)
        )
        return replace(self, together=together, copies=copies)

    def most_folds(self) -> int:
        """The most folds that can each be given a row of each class."""
        rarest = int(np.bincount(self.labels, minlength=2).min())
        if self.times is not None:
            return min(len(np.unique(self.times)) - 1, rarest)
        if self._undivided is None:
            return rarest
        return min(len(np.unique(self._undivided[self.labels == label])) for label in (0, 1))

    def repeated(self, n_folds: int, repeats: int, random: "np.random.Generator") -> list[Split]:
        """As many of the folds as the rows allow; none if that is fewer than two."""
        n_folds = min(n_folds, self.most_folds())
        if n_folds < 2:
            return []
        if self.times is not None:
            repeats = 1  # there is no chance in them
        return [split for _ in range(repeats) for split in self.split(n_folds, random)]

    def split(self, n_folds: int, random: "np.random.Generator") -> list[Split]:
        """The folds, less any that has no test rows or only one class to train on."""
        if self.times is not None:
            block = blocks_in_time(self.times, n_folds + 1)
            masks = [(block < fold, block == fold) for fold in range(1, n_folds + 1)]
        else:
            if self._undivided is not None:
                block = _deal_groups(self.labels, self._undivided, n_folds, random)
            else:
                block = _deal_rows(self.labels, n_folds, random)
            masks = [(block != fold, block == fold) for fold in range(n_folds)]
        if self.copies is not None and self.kind != "stratified":
            # A case may recur in another group or at another time, and would then not be new.
            masks = [
                (train & ~np.isin(self.copies, self.copies[test]), test) for train, test in masks
            ]
        return [
            (np.flatnonzero(train).astype(np.int32), np.flatnonzero(test).astype(np.int32))
            for train, test in masks
            if test.any() and 0 < self.labels[train].sum() < train.sum()
        ]


def _first_rows(sets: Ints) -> Ints:
    """[row]: the first row of its set."""
    _, first_rows, numbers = np.unique(sets, return_index=True, return_inverse=True)
    return np.asarray(first_rows[numbers])


def _deal_rows(labels: Ints, n_folds: int, random: "np.random.Generator") -> Ints:
    """Shuffle each class, and deal the rows out like cards."""
    shuffled = random.permutation(len(labels))
    folds = np.empty(len(labels), np.int64)
    folds[shuffled[np.argsort(labels[shuffled], kind="stable")]] = np.arange(len(labels)) % n_folds
    return folds


def _deal_groups(labels: Ints, groups: Ints, n_folds: int, random: "np.random.Generator") -> Ints:
    """Give each group, those with most positives first, to the fold that needs it most."""
    _, groups = np.unique(groups, return_inverse=True)
    positives, sizes = np.bincount(groups, labels), np.bincount(groups)
    shuffled = random.permutation(len(sizes))
    # Sizes count only roughly, so that repeats differ even when no two groups are alike.
    order = shuffled[np.argsort(-np.ceil(np.log2(1 + positives[shuffled])), kind="stable")]
    fold_of = np.empty(len(sizes), np.int64)
    held = [[0.0] * n_folds, [0.0] * n_folds]  # negatives and positives per fold
    for group, size, count in zip(
        order, sizes[order].tolist(), positives[order].tolist(), strict=True
    ):
        scarce = held[count > 0]
        fold = fold_of[group] = scarce.index(min(scarce))
        held[0][fold] += size - count
        held[1][fold] += count
    return fold_of[groups]


def blocks_in_time(times: Floats, n_blocks: int) -> Ints:
    """Consecutive blocks of about equal size; rows of the same moment stay together."""
    _, moment, counts = np.unique(times, return_inverse=True, return_counts=True)
    middles = (np.cumsum(counts) - counts / 2) / len(times)
    blocks = (middles * n_blocks).astype(np.int64)
    return np.asarray(np.unique(blocks, return_inverse=True)[1][moment])
