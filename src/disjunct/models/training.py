"""One set of training rows, and all that learners can share on it.

Nothing here ever sees a test row's label: a `Training` is built from training rows alone.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from itertools import starmap
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from disjunct._arrays import Flags, Floats, Ints
from disjunct.errors import DisjunctError
from disjunct.sampling.steps import Chain, Resampling
from disjunct.table.splits import Split, Splitter
from disjunct.table.table import Unlabelled
from disjunct.tree.sorting import SortedTable, sort_table

Value = TypeVar("Value")

# Each use of chance has its own stream, so that no treatment depends on which others run.
STREAMS = ("random_over", "random_under", "smote", "inner", "borderline_smote", "adasyn", "oss")
# A study's inner choices use a sample of a large table, with about this many rows and positives.
SAMPLE_ROWS, SAMPLE_POSITIVES = 6_000, 300


@dataclass(frozen=True)
class TrainingOptions:
    cost_ratio: float | None = None  # of a miss to a false alarm; None balances the two rates
    budget: float | None = None  # the share of rows to flag, in place of a cost ratio
    thorough: bool = False  # more inner folds, on all rows: for a model that is to be kept
    jobs: int = 1

    def __post_init__(self) -> None:
        if self.cost_ratio is not None and not 0 < self.cost_ratio < np.inf:
            raise DisjunctError(f"The cost ratio must be a positive number, not {self.cost_ratio}.")
        if self.cost_ratio is not None and self.budget is not None:
            raise DisjunctError(
                "Each sets the threshold, so give only one of", "{budget} and {cost_ratio}."
            )


class InnerFold(NamedTuple):
    training: "Training"
    held_out: Unlabelled
    positive: Flags  # the held-out rows' labels
    split: Split


class Training:
    def __init__(
        self, data: SortedTable, splitter: Splitter, seed: tuple[int, ...], options: TrainingOptions
    ) -> None:
        self.data, self.table = data, data.table
        self.splitter, self.seed, self.options = splitter, seed, options
        self.rows: Ints = np.arange(data.table.n_rows)  # as numbered in the whole problem
        self.resampling = Resampling(self.table, partial(_random_stream, seed), options.jobs)
        self.is_inner = False
        self._sorted: dict[Chain, SortedTable] = {}
        self._known: dict[Hashable, Any] = {}

    def part(self, rows: Ints, number: int) -> "Training":
        """A training set of some of our rows."""
        seed = (*self.seed, 1 + number)
        part = Training(self.data.take(rows), self.splitter.take(rows), seed, self.options)
        part.rows = self.rows[rows]
        return part

    def once(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """Make something once per training set, for every learner that asks for it."""
        if key not in self._known:
            self._known[key] = make()
        return cast(Value, self._known[key])

    @property
    def inner(self) -> list[InnerFold]:
        """Folds for choices and audits, split as the outer ones are. Empty if rows are too few."""
        return self.once("inner", lambda: list(starmap(self._fold, enumerate(self._splits()))))

    def weighted_rows(self, chain: Chain) -> tuple[SortedTable, Floats]:
        """The resampled rows, sorted, where a copy is one more unit of weight."""
        rows = self.resampling.rows(chain)
        if rows.is_interpolated:
            return self._sorted_rows(chain), rows.table.row_weights()
        weights = 1.0 * np.bincount(rows.source, rows.table.row_weights(), self.table.n_rows)
        used = np.flatnonzero(weights)
        return self.data if len(used) == len(weights) else self.data.take(used), weights[used]

    def keep_only(self, chains: list[Chain]) -> None:
        """Free the resampled rows that none of these chains will need."""
        prefixes = {chain[:end] for chain in chains for end in range(len(chain) + 1)}
        self.resampling.keep_only(prefixes)
        self._sorted = {chain: data for chain, data in self._sorted.items() if chain in prefixes}
        for chain in [
            key[1] for key in self._known if isinstance(key, tuple) and key[0] == "sample"
        ]:
            if chain not in prefixes:
                del self._known["sample", chain]
        for fold in self._known.get("inner", ()):
            fold.training.keep_only(chains)

    def _sorted_rows(self, chain: Chain) -> SortedTable:
        rows = self.resampling.rows(chain)
        if rows.kept is not None:
            return self._sorted_rows(chain[:-1]).take(rows.kept)
        if chain not in self._sorted:
            self._sorted[chain] = sort_table(rows.table, self.options.jobs)
        return self._sorted[chain]

    def _fold(self, number: int, split: Split) -> InnerFold:
        train, test = split
        held_out = Unlabelled(self.table.values.take(test, axis=1), self.rows[test])
        part = self.part(train, number)
        part.is_inner = True
        return InnerFold(part, held_out, self.table.labels[test] == 1, split)

    def _splits(self) -> list[Split]:
        n_rows, random = self.table.n_rows, self.resampling.random("inner")
        if self.options.thorough:
            return self.splitter.repeated(5, 3 if n_rows <= SAMPLE_ROWS else 1, random)
        kept = max(SAMPLE_ROWS / n_rows, SAMPLE_POSITIVES / self.table.class_counts().min())
        if kept >= 1:
            return self.splitter.repeated(3, 1, random)
        rows = np.flatnonzero(random.random(n_rows) < kept)
        last = self.splitter.take(rows).repeated(3, 1, random)[-1:]
        return [(rows[train], rows[test]) for train, test in last]


def _random_stream(seed: tuple[int, ...], name: str) -> np.random.Generator:
    key = (STREAMS.index(name), len(seed))
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))
