"""The resamplers: steps from rows to rows, the chains that have names, and how a chain is run."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from disjunct._arrays import Ints
from disjunct.neighbors.hvdm import Hvdm
from disjunct.neighbors.votes import Neighbourhood
from disjunct.sampling import cleaning
from disjunct.sampling.resampled import NO_PARTNER, Resampled
from disjunct.sampling.smote import smote
from disjunct.table.table import Table

Counts = tuple[int, ...] | None  # the rows wanted of each class; by default, equal classes


class Resampler(ABC):
    """One step. Steps are values, so that equal ones share their result."""

    name: ClassVar[str]
    balances: ClassVar[bool] = True  # whether it evens the classes out
    search: ClassVar[float] = 0.0  # its neighbour search over all rows, as a rough share of ENN's

    @abstractmethod
    def __call__(self, rows: Resampled, run: "Resampling") -> Resampled: ...


Chain = tuple[Resampler, ...]


class Resampling:
    """Runs chains on one table, and keeps what they share. `random` gives each step's stream."""

    def __init__(
        self, table: Table, random: Callable[[str], np.random.Generator], jobs: int = 1
    ) -> None:
        self.table, self.random, self.jobs = table, random, jobs
        self._results: dict[Chain, Resampled] = {}
        self._neighbourhoods: dict[tuple[Resampled, int], Neighbourhood] = {}
        self._metric: Hvdm | None = None

    def rows(self, chain: Chain) -> Resampled:
        if chain not in self._results:
            self._results[chain] = (
                chain[-1](self.rows(chain[:-1]), self) if chain else Resampled.of(self.table)
            )
        return self._results[chain]

    def keep_only(self, chains: set[Chain]) -> None:
        """Free the memory of every other chain's rows."""
        self._results = {chain: rows for chain, rows in self._results.items() if chain in chains}
        kept = set(self._results.values())
        self._neighbourhoods = {k: near for k, near in self._neighbourhoods.items() if k[0] in kept}

    def metric(self) -> Hvdm:
        self._metric = self._metric or Hvdm.fit(self.table)
        return self._metric

    def neighbourhood(self, rows: Resampled, k: int) -> Neighbourhood:
        if (rows, k) not in self._neighbourhoods:
            found = cleaning.neighbourhood_of(rows, self.metric(), k, self.jobs)
            self._neighbourhoods[rows, k] = found
        return self._neighbourhoods[rows, k]


def _counts(wanted: Counts, table: Table, level: Callable[[Ints], int]) -> Ints:
    return np.array(wanted or [level(table.class_counts())] * table.n_classes)


@dataclass(frozen=True)
class ClassWeights(Resampler):
    name = "weighted"

    def __call__(self, rows: Resampled, run: Resampling) -> Resampled:
        table, weights = rows.table, rows.table.row_weights()
        factors = weights.sum() / (table.n_classes * np.bincount(table.labels, weights))
        return replace(rows, table=replace(table, weights=weights * factors[table.labels]))


@dataclass(frozen=True)
class RandomOver(Resampler):
    wanted: Counts = None
    name = "random_over"

    def __call__(self, rows: Resampled, run: Resampling) -> Resampled:
        table, random = rows.table, run.random(self.name)
        missing = _counts(self.wanted, table, max) - table.class_counts()
        copies = np.concatenate(
            [random.choice(np.flatnonzero(table.labels == k), n) for k, n in enumerate(missing)]
        )
        larger = table.take(np.concatenate([np.arange(table.n_rows), copies]))
        return rows.extended(larger, copies, np.full(len(copies), NO_PARTNER), self.name)


@dataclass(frozen=True)
class RandomUnder(Resampler):
    wanted: Counts = None
    name = "random_under"

    def __call__(self, rows: Resampled, run: Resampling) -> Resampled:
        labels, random = rows.table.labels, run.random(self.name)
        kept = [
            random.choice(np.flatnonzero(labels == label), count, replace=False)
            for label, count in enumerate(_counts(self.wanted, rows.table, min))
        ]
        return rows.keeping(np.sort(np.concatenate(kept)), self.name)


@dataclass(frozen=True)
class Smote(Resampler):
    wanted: Counts = None
    k: int = 5
    round_integers: bool = True
    name = "smote"

    def __call__(self, rows: Resampled, run: Resampling) -> Resampled:
        wanted, random = _counts(self.wanted, rows.table, max), run.random(self.name)
        return smote(rows, wanted, run.metric(), random, self.k, self.round_integers, run.jobs)


@dataclass(frozen=True)
class Tomek(Resampler):
    classes: tuple[bool, ...] | None = None  # those that may lose rows; by default, all
    name, search, balances = "tomek", 0.3, False

    def __call__(self, rows: Resampled, run: Resampling) -> Resampled:
        marked = cleaning.tomek_links(rows, run.neighbourhood(rows, cleaning.ENN_NEIGHBOURS))
        return cleaning.without(rows, marked, self.classes, self.name)


@dataclass(frozen=True)
class Enn(Resampler):
    classes: tuple[bool, ...] | None = None
    k: int = cleaning.ENN_NEIGHBOURS
    name, search, balances = "enn", 1.0, False

    def __call__(self, rows: Resampled, run: Resampling) -> Resampled:
        marked = cleaning.outvoted(rows, run.neighbourhood(rows, self.k), self.k)
        return cleaning.without(rows, marked, self.classes, self.name)


RESAMPLERS: dict[str, Chain] = {
    "random_over": (RandomOver(),),
    "random_under": (RandomUnder(),),
    "smote": (Smote(),),
    "tomek": (Tomek(),),
    "enn": (Enn(),),
    "smote_tomek": (Smote(), Tomek()),
    "smote_enn": (Smote(), Enn()),
    "weighted": (ClassWeights(),),
}


def resample(table: Table, chain: Chain, seed: int, jobs: int = 1) -> Resampled:
    random = np.random.default_rng(seed)
    return Resampling(table, lambda _: random, jobs).rows(chain)
