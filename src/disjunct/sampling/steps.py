"""A resampler is a step from rows to rows. Steps chain, and chains share their results."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar

import numpy as np

from disjunct._arrays import Ints
from disjunct.neighbors.hvdm import Hvdm
from disjunct.neighbors.votes import Neighbourhood
from disjunct.sampling import cleaning
from disjunct.sampling.resampled import Resampled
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


def counts_wanted(wanted: Counts, table: Table, level: Callable[[Ints], int]) -> Ints:
    return np.array(wanted or [level(table.class_counts())] * table.n_classes)
