"""One set of training rows, and all that treatments can share on it.

Nothing here ever sees a test row: a `Training` is built from training rows alone.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.data.folds import Split, Splitter
from disjunct.data.table import Table
from disjunct.errors import DisjunctError
from disjunct.model.treatments import Balance, Cleaning, Treatment
from disjunct.neighbors.hvdm import Hvdm
from disjunct.neighbors.votes import Neighbourhood
from disjunct.sampling import at_random, cleaning
from disjunct.sampling.resampled import Resampled
from disjunct.sampling.smote import SmoteSettings, smote
from disjunct.tree.grow import GrowthSettings, grow
from disjunct.tree.prune import DEFAULT_CONFIDENCE, prune
from disjunct.tree.sorting import SortedTable, sort_table
from disjunct.tree.structure import Tree

Shared = TypeVar("Shared")

# Each use of chance has its own stream, so that no treatment depends on which others run.
STREAMS = ("random_over", "random_under", "smote", "inner")
# A study's inner choices use a sample of a large table, with about this many rows and positives.
SAMPLE_ROWS, SAMPLE_POSITIVES = 6_000, 300


@dataclass(frozen=True)
class TrainingOptions:
    round_integers: bool = True
    cost_ratio: float | None = None  # of a miss to a false alarm; None balances the two rates
    thorough: bool = False  # more inner folds, on all rows: for a model that is to be kept
    jobs: int = 1

    def __post_init__(self) -> None:
        if self.cost_ratio is not None and not 0 < self.cost_ratio < np.inf:
            raise DisjunctError(f"The cost ratio must be a positive number, not {self.cost_ratio}.")


class InnerFold(NamedTuple):
    training: "Training"
    held_out: Table
    split: Split


class Training:
    def __init__(
        self, data: SortedTable, splitter: Splitter, seed: tuple[int, ...], options: TrainingOptions
    ) -> None:
        self.data, self.table = data, data.table
        self.rows: Ints = np.arange(data.table.n_rows)  # as numbered in the whole problem
        self.splitter, self.seed, self.options = splitter, seed, options
        self.notes: list[str] = []  # what resampling has had to say
        self._shared: dict[Hashable, Any] = {}

    def part(self, rows: Ints, number: int) -> "Training":
        """A training set of some of our rows."""
        seed = (*self.seed, 1 + number)
        part = Training(self.data.take(rows), self.splitter.take(rows), seed, self.options)
        part.rows = self.rows[rows]
        return part

    @cached_property
    def metric(self) -> Hvdm:
        return Hvdm.fit(self.table)

    @cached_property
    def inner(self) -> list[InnerFold]:
        """Folds for choices and audits, split as the outer ones are. Empty if rows are too few."""
        splits = self._inner_splits(self._random("inner"))
        return [
            InnerFold(self.part(train, number), self.table.take(test), (train, test))
            for number, (train, test) in enumerate(splits)
        ]

    def tree(self, treatment: Treatment) -> Tree:
        recipe = (treatment.balance, treatment.cleaning, treatment.growth)

        def build() -> Tree:
            data, weights = self._weighted_rows(treatment.balance, treatment.cleaning)
            return grow(data, weights, self._growth(treatment), self.options.jobs)

        def build_pruned() -> Tree:
            data, weights = self._weighted_rows(treatment.balance, treatment.cleaning)
            return prune(grown, data.table, weights, DEFAULT_CONFIDENCE)

        grown = self._once(("grown", *recipe), build)
        return self._once(("pruned", *recipe), build_pruned) if treatment.prune else grown

    def real_rows_used(self, treatment: Treatment) -> Table | None:
        """The real rows that the tree was grown on, or None if no rows were added to them."""
        if treatment.balance not in ("random_over", "smote"):
            return None
        if treatment.cleaning == "none":
            return self.table
        cleaned = self._cleaned(treatment.cleaning)
        return self.table.take(cleaned[cleaned < self.table.n_rows])

    def _once(self, key: Hashable, build: Callable[[], Shared]) -> Shared:
        if key not in self._shared:
            self._shared[key] = build()
        shared: Shared = self._shared[key]
        return shared

    def _random(self, stream: str) -> np.random.Generator:
        key = (STREAMS.index(stream), len(self.seed))
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=key))

    def _inner_splits(self, random: np.random.Generator) -> list[Split]:
        n_rows, rarest = self.table.n_rows, self.table.class_counts().min()
        n_folds = min(5 if self.options.thorough else 3, self.splitter.most_folds())
        if n_folds < 2:
            return []
        if self.options.thorough:
            repeats = 3 if n_rows <= SAMPLE_ROWS and self.splitter.times is None else 1
            return [s for _ in range(repeats) for s in self.splitter.split(n_folds, random)]
        kept = max(SAMPLE_ROWS / n_rows, SAMPLE_POSITIVES / rarest)
        if kept >= 1:
            return self.splitter.split(n_folds, random)
        rows = np.flatnonzero(random.random(n_rows) < kept)
        last = self.splitter.take(rows).split(n_folds, random)[-1:]
        return [(rows[train], rows[test]) for train, test in last]

    def _growth(self, treatment: Treatment) -> GrowthSettings:
        if treatment.growth == "coarse_hellinger":
            # Leaves grow with the rare class, which keeps a large table's tree readable.
            return GrowthSettings("hellinger", max(2.0, self.table.class_counts().min() ** 0.5 / 3))
        return GrowthSettings("hellinger" if treatment.growth == "hellinger" else "gain_ratio")

    def _weighted_rows(self, balance: Balance, cleaned: Cleaning) -> tuple[SortedTable, Floats]:
        data, labels, counts = self.data, self.table.labels, self.table.class_counts()
        if balance == "weights":
            return data, (len(labels) / (2 * counts))[labels]
        if balance == "random_over":  # a copy is one more unit of weight
            copies = at_random.draw_copies(labels, np.full(2, counts.max()), self._random(balance))
            return data, 1.0 + np.bincount(copies, minlength=len(labels))
        if balance == "random_under":
            data = data.take(self._under_sampled.source)
        elif balance == "smote":
            data = self._smote_sorted
            data = data if cleaned == "none" else data.take(self._cleaned(cleaned))
        return data, np.ones(data.table.n_rows)

    @cached_property
    def _under_sampled(self) -> Resampled:
        wanted = np.full(2, self.table.class_counts().min())
        return at_random.under_sample(self.table, wanted, self._random("random_under"))

    @cached_property
    def _smote(self) -> Resampled:
        wanted = np.full(2, self.table.class_counts().max())
        settings = SmoteSettings(round_integers=self.options.round_integers, jobs=self.options.jobs)
        rows = smote(self.table, wanted, self.metric, self._random("smote"), settings)
        self.notes += rows.notes
        return rows

    @cached_property
    def _smote_sorted(self) -> SortedTable:
        return sort_table(self._smote.table, self.options.jobs)

    @cached_property
    def _neighbourhood(self) -> Neighbourhood:
        return cleaning.neighbourhood_of(self._smote, self.metric, jobs=self.options.jobs)

    def _cleaned(self, method: Cleaning) -> Ints:
        """The SMOTE rows that survive cleaning."""

        def clean() -> Ints:
            find = cleaning.outvoted if method == "enn" else cleaning.tomek_links
            kept, notes = cleaning.survivors(self._smote, find(self._smote, self._neighbourhood))
            self.notes += notes
            return kept

        return self._once(("cleaned", method), clean)
