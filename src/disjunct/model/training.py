"""One set of training rows, and all that treatments can share on it.

Nothing here ever sees a test row: a `Training` is built from training rows alone.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import wraps
from typing import Any, NamedTuple, TypeVar, cast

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

Method = TypeVar("Method", bound=Callable[..., Any])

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


def _shared(method: Method) -> Method:
    """Compute once per training set and arguments.

    `functools.cached_property` would not do: on Python 3.11 it holds one lock for all instances.
    """

    @wraps(method)
    def once(self: "Training", *arguments: Hashable) -> Any:
        known = self._known.setdefault(method.__name__, {})
        if arguments not in known:
            known[arguments] = method(self, *arguments)
        return known[arguments]

    return cast(Method, once)


class Training:
    def __init__(
        self, data: SortedTable, splitter: Splitter, seed: tuple[int, ...], options: TrainingOptions
    ) -> None:
        self.data, self.table = data, data.table
        self.splitter, self.seed, self.options = splitter, seed, options
        self.rows: Ints = np.arange(data.table.n_rows)  # as numbered in the whole problem
        self.notes: list[str] = []  # what resampling has had to say
        self._known: dict[str, dict[Hashable, Any]] = {}

    def part(self, rows: Ints, number: int) -> "Training":
        """A training set of some of our rows."""
        seed = (*self.seed, 1 + number)
        part = Training(self.data.take(rows), self.splitter.take(rows), seed, self.options)
        part.rows = self.rows[rows]
        return part

    @property
    @_shared
    def inner(self) -> list[InnerFold]:
        """Folds for choices and audits, split as the outer ones are. Empty if rows are too few."""
        splits = self._inner_splits(self._random("inner"))
        return [
            InnerFold(self.part(train, number), self.table.take(test), (train, test))
            for number, (train, test) in enumerate(splits)
        ]

    @_shared
    def tree(self, treatment: Treatment) -> Tree:
        tree = self._grown(treatment.balance, treatment.cleaning, self._growth(treatment))
        if not treatment.prune:
            return tree
        data, weights = self._weighted_rows(treatment.balance, treatment.cleaning)
        return prune(tree, data.table, weights, DEFAULT_CONFIDENCE)

    def real_rows_used(self, treatment: Treatment) -> Table | None:
        """The real rows that the tree was grown on, or None if no rows were added to them."""
        if treatment.balance not in ("random_over", "smote"):
            return None
        if treatment.cleaning == "none":
            return self.table
        cleaned = self._cleaned(treatment.cleaning)
        return self.table.take(cleaned[cleaned < self.table.n_rows])

    def forget_resampled_rows(self) -> None:
        """Free their memory, once no more trees are to be grown."""
        for method in (self._smote, self._smote_sorted, self._neighbourhood):
            self._known.pop(method.__name__, None)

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
            data = data.take(self._under_sampled())
        elif balance == "smote":
            data = self._smote_sorted()
            data = data if cleaned == "none" else data.take(self._cleaned(cleaned))
        return data, np.ones(data.table.n_rows)

    @_shared
    def _grown(self, balance: Balance, cleaned: Cleaning, settings: GrowthSettings) -> Tree:
        return grow(*self._weighted_rows(balance, cleaned), settings, self.options.jobs)

    def _under_sampled(self) -> Ints:
        wanted = np.full(2, self.table.class_counts().min())
        return at_random.under_sample(self.table, wanted, self._random("random_under")).source

    @_shared
    def _metric(self) -> Hvdm:
        return Hvdm.fit(self.table)

    @_shared
    def _smote(self) -> Resampled:
        wanted = np.full(2, self.table.class_counts().max())
        settings = SmoteSettings(round_integers=self.options.round_integers, jobs=self.options.jobs)
        rows = smote(self.table, wanted, self._metric(), self._random("smote"), settings)
        self.notes += rows.notes
        return rows

    @_shared
    def _smote_sorted(self) -> SortedTable:
        return sort_table(self._smote().table, self.options.jobs)

    @_shared
    def _neighbourhood(self) -> Neighbourhood:
        return cleaning.neighbourhood_of(self._smote(), self._metric(), jobs=self.options.jobs)

    @_shared
    def _cleaned(self, method: Cleaning) -> Ints:
        """The SMOTE rows that survive cleaning."""
        rows, find = self._smote(), cleaning.outvoted if method == "enn" else cleaning.tomek_links
        kept, notes = cleaning.survivors(rows, find(rows, self._neighbourhood()))
        self.notes += notes
        return kept
