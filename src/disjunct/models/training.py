"""One set of training rows, and all that learners can share on it.

Nothing here ever sees a test row's label: a `Training` is built from training rows alone.
"""

import math
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeVar, cast

import numpy as np

from disjunct._arrays import Flags, Floats, Ints
from disjunct.metrics.evidence import WeightedRows
from disjunct.sampling.steps import Chain, Resampling
from disjunct.table.splits import Split, Splitter
from disjunct.table.table import Table, Unlabelled
from disjunct.tree.sorting import SortedTable, sort_table

Value = TypeVar("Value")

# Each use of chance has its own stream, so that no treatment depends on which others run.
STREAMS = ("random_over", "random_under", "smote", "inner", "borderline_smote", "adasyn", "oss")

# A model that is to be kept gets enough folds for an audit, repeated while that is cheap.
AUDIT_FOLDS = 5
SMALL_TABLE_REPEATS = 3
SMALL_TABLE_ROWS = 6_000
# A long table runs only as many as hold out this much, which fixes a rate to about a point.
ENOUGH_HELD_OUT = 40_000
ENOUGH_RARE_HELD_OUT = 2_000
LEAST_AUDIT_FOLDS = 2
# Inside a study's fold, they only calibrate and set a threshold. So there are fewer, and a larger
# table makes do with one split of a sample that has this many rows of the rarer class.
STUDY_FOLDS = 3
STUDY_RARE_ROWS = 300


class InnerFold(NamedTuple):
    training: "Training"
    held_out: Unlabelled
    positive: Flags  # the held-out rows' labels
    training_rows: Ints  # as numbered in the `Training` that this is a fold of
    held_out_rows: Ints

    def among(self, is_kept: Flags) -> "InnerFold":
        """With only some of its held-out rows. `is_kept` is by row of the whole."""
        kept = np.flatnonzero(is_kept[self.held_out_rows])
        if len(kept) == len(self.held_out_rows):
            return self
        held_out = Unlabelled(self.held_out.values.take(kept, axis=1), self.held_out.rows[kept])
        return self._replace(
            held_out=held_out, positive=self.positive[kept], held_out_rows=self.held_out_rows[kept]
        )


class Weighing(NamedTuple):
    """The rows as evidence: each by itself, as C4.5 takes them, and with copies as one case."""

    by_row: WeightedRows
    by_case: WeightedRows

    @classmethod
    def of(cls, table: Table, splitter: Splitter) -> "Weighing":
        by_row = WeightedRows.of(table.labels, table.weights, groups=splitter.groups)
        if splitter.copies is None or splitter.groups is not None:
            return cls(by_row, by_row)
        return cls(by_row, WeightedRows.of(table.labels, table.weights, splitter.copies))

    def take(self, rows: Ints) -> "Weighing":
        by_row = self.by_row.take(rows)
        return Weighing(by_row, by_row if self.by_case is self.by_row else self.by_case.take(rows))


def as_sample(table: Table, rows: WeightedRows) -> Table:
    """The table with weights that count evidence, which are None where they would all be 1."""
    if rows.is_plain or np.allclose(rows.sample_weights, 1):
        return replace(table, weights=None)
    return replace(table, weights=rows.sample_weights)


class Training:
    """With `thorough`, the inner folds are those for a model that is to be kept.

    `table` has the population's weights, and is for figures. Learners take their rows from
    `resampling`, where the weights count evidence: see `metrics/evidence.py`.
    """

    def __init__(
        self,
        data: SortedTable,
        splitter: Splitter,
        seed: tuple[int, ...],
        thorough: bool = False,
        jobs: int = 1,
        weighing: Weighing | None = None,
    ) -> None:
        self.data = data
        self.table = data.table
        self.splitter = splitter
        self.seed = seed
        self.thorough = thorough
        self.jobs = jobs
        self.is_inner = False
        # As the sample of a long table is. Each row is then a whole row of evidence.
        self.is_weighted_by_class = False
        self.rows: Ints = np.arange(data.table.n_rows)  # as numbered in the whole problem
        self._weighing = weighing or Weighing.of(self.table, splitter)
        self.evidence = self._weighing.by_case
        learned = as_sample(self.table, self._weighing.by_row)
        self.resampling = Resampling(learned, partial(_random_stream, seed), jobs)
        self._inner: list[InnerFold] | None = None
        self._results: dict[Hashable, object] = {}
        self._row_data: dict[tuple[Chain, Hashable], object] = {}

    def part(self, rows: Ints, number: int, weighing: Weighing | None = None) -> "Training":
        """A training set of some of our rows. `number` gives it streams of its own."""
        seed = (*self.seed, 1 + number)
        splitter = self.splitter.take(rows)
        part = Training(self.data.take(rows), splitter, seed, self.thorough, self.jobs, weighing)
        part.rows = self.rows[rows]
        return part

    @property
    def inner(self) -> list[InnerFold]:
        """Folds for choices and audits, split as the outer ones are. Empty if rows are too few."""
        if self._inner is None:
            self._inner = [self._fold(number, split) for number, split in enumerate(self._splits())]
        return self._inner

    def parts(self) -> list[Flags]:
        """The rows, dealt out as the first folds are, but never forward in time."""
        dealer = replace(self.splitter, times=None)
        splits = dealer.repeated(AUDIT_FOLDS, 1, self.resampling.random("inner"))
        return [np.bincount(rows, minlength=self.table.n_rows) > 0 for _, rows in splits]

    def once(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """Make something small, such as a tree, once for all who share it."""
        if key not in self._results:
            self._results[key] = make()
        return cast(Value, self._results[key])

    def once_per_chain(self, chain: Chain, key: Hashable, make: Callable[[], Value]) -> Value:
        """The same for something as large as a chain's rows, which is freed along with them."""
        if (chain, key) not in self._row_data:
            self._row_data[chain, key] = make()
        return cast(Value, self._row_data[chain, key])

    def weighted_rows(self, chain: Chain) -> tuple[SortedTable, Floats]:
        """The resampled rows, sorted, and their weights. A copy adds to its original's weight."""
        rows = self.resampling.rows(chain)
        if rows.is_interpolated:
            return self._sorted_rows(chain), rows.table.row_weights()
        weights = 1.0 * np.bincount(rows.source, rows.table.row_weights(), self.table.n_rows)
        used = np.flatnonzero(weights)
        if len(used) == len(weights):
            return self.data, weights
        return self.data.take(used), weights[used]

    def keep_only(self, chains: list[Chain]) -> None:
        """Free the resampled rows that none of these chains will need."""
        prefixes = {chain[:end] for chain in chains for end in range(len(chain) + 1)}
        self.resampling.keep_only(prefixes)
        for chain, key in list(self._row_data):
            if chain not in prefixes:
                del self._row_data[chain, key]
        for fold in self._inner or ():
            fold.training.keep_only(chains)

    def _sorted_rows(self, chain: Chain) -> SortedTable:
        rows = self.resampling.rows(chain)
        if rows.kept is not None:  # cleaning only removes rows, so the earlier sort still serves
            return self._sorted_rows(chain[:-1]).take(rows.kept)
        return self.once_per_chain(chain, "sorted", lambda: sort_table(rows.table, self.jobs))

    def _fold(self, number: int, split: Split) -> InnerFold:
        train, test = split
        part = self.part(train, number, self._weighing.take(train))
        part.is_inner = True
        held_out = Unlabelled(self.table.values.take(test, axis=1), self.rows[test])
        return InnerFold(part, held_out, self.table.labels[test] == 1, train, test)

    def _folds_needed(self) -> int | None:
        """How many of an audit's folds hold out enough rows, if not all of them."""
        n_rare = self.table.class_counts().min()
        share = max(ENOUGH_HELD_OUT / self.table.n_rows, ENOUGH_RARE_HELD_OUT / n_rare)
        are_rows_equal = self.table.weights is None or self.is_weighted_by_class
        if share >= 1 or not are_rows_equal or self.splitter.clusters is not None:
            return None
        return max(LEAST_AUDIT_FOLDS, math.ceil(share * AUDIT_FOLDS))

    def _splits(self) -> list[Split]:
        n_rows = self.table.n_rows
        random = self.resampling.random("inner")
        if self.thorough:
            repeats = SMALL_TABLE_REPEATS if n_rows <= SMALL_TABLE_ROWS else 1
            splits = self.splitter.repeated(AUDIT_FOLDS, repeats, random)
            return splits if self.splitter.times is not None else splits[: self._folds_needed()]
        n_rare = self.table.class_counts().min()
        sampled_share = max(SMALL_TABLE_ROWS / n_rows, STUDY_RARE_ROWS / n_rare)
        if sampled_share >= 1:
            return self.splitter.repeated(STUDY_FOLDS, 1, random)
        rows = np.flatnonzero(random.random(n_rows) < sampled_share)
        last_split = self.splitter.take(rows).repeated(STUDY_FOLDS, 1, random)[-1:]
        return [(rows[train], rows[test]) for train, test in last_split]


def _random_stream(seed: tuple[int, ...], name: str) -> np.random.Generator:
    key = (STREAMS.index(name), len(seed))
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))
