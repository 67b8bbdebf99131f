"""The steps that add rows."""

from dataclasses import dataclass, replace

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.errors import Note
from disjunct.neighbors.search import nearest
from disjunct.sampling.resampled import NO_PARTNER, Resampled
from disjunct.sampling.smote import Recipe, evenly, smote
from disjunct.sampling.steps import Counts, Resampler, Resampling, counts_wanted
from disjunct.table.table import Table


@dataclass(frozen=True)
class RandomOver(Resampler):
    wanted: Counts = None
    shrinkage: tuple[float, ...] | None = None  # by class: how far copies are jittered
    name = "random_over"

    def __call__(self, rows: Resampled, run: Resampling) -> Resampled:
        table, random = rows.table, run.random(self.name)
        missing = counts_wanted(self.wanted, table, max) - table.class_counts()
        copies = np.concatenate(
            [random.choice(np.flatnonzero(table.labels == k), n) for k, n in enumerate(missing)]
        )
        larger = table.take(np.concatenate([np.arange(table.n_rows), copies]))
        for label, shrinkage in enumerate(self.shrinkage or ()):
            new = table.n_rows + np.flatnonzero(table.labels[copies] == label)
            widths = shrinkage * _bandwidths(table.take(np.flatnonzero(table.labels == label)))
            larger.values[:, new] += widths[:, None] * random.normal(size=(len(widths), len(new)))
        return rows.extended(larger, copies, np.full(len(copies), NO_PARTNER), self.name)


def _bandwidths(table: Table) -> Floats:
    """Silverman's rule, as in Menardi and Torelli's smoothed bootstrap. Levels are not jittered."""
    is_numeric = table.n_levels == 0
    d = int(is_numeric.sum())
    return np.asarray(
        (4 / ((d + 2) * table.n_rows)) ** (1 / (d + 4)) * table.spreads() * is_numeric
    )


@dataclass(frozen=True)
class Smote(Resampler):
    wanted: Counts = None
    k: int = 5
    round_integers: bool = True
    name, falls_back = "smote", True

    def __call__(self, rows: Resampled, run: Resampling) -> Resampled:
        wanted, random = counts_wanted(self.wanted, rows.table, max), run.random(self.name)
        notes: list[Note] = []

        def seeding(members: Ints, needed: int) -> Ints:
            if (weights := self.weights(members, rows.table, run)) is not None and weights.any():
                edges = np.floor(np.cumsum(weights) / weights.sum() * needed + random.random())
                return np.searchsorted(edges, np.arange(needed), side="right").clip(
                    max=np.flatnonzero(weights)[-1]
                )
            if weights is not None:
                outcome = "works as plain SMOTE" if self.falls_back else "adds none to it"
                notes.append(
                    Note(f"No row of a class lies near the border, so {self.name} {outcome}.")
                )
            return evenly(len(members), needed * (weights is None or self.falls_back), random)

        return smote(rows, wanted, run.metric(), random, self.recipe(), seeding, run.jobs).noting(
            notes
        )

    def recipe(self) -> Recipe:
        return Recipe(self.name, self.k, self.round_integers)

    def weights(self, members: Ints, table: Table, run: Resampling) -> Floats | None:
        """How many new rows each of a class's rows should seed, if not all alike."""
        return None


@dataclass(frozen=True)
class BorderlineSmote(Smote):
    """Han, Wang and Mao (2005): only rows with at least half, but not only, rivals around them."""

    m: int = 10
    toward_rivals: bool = False
    name, search, falls_back = "borderline_smote", 0.1, False

    def recipe(self) -> Recipe:
        return super().recipe()._replace(toward_rivals=self.toward_rivals)

    def weights(self, members: Ints, table: Table, run: Resampling) -> Floats:
        share = _rival_share(members, table, self.m, run)
        return 1.0 * ((share >= 0.5) & (share < 1))


@dataclass(frozen=True)
class Adasyn(Smote):
    """He, Bai, Garcia and Li (2008): each row in proportion to the rivals around it."""

    name, search = "adasyn", 0.1

    def weights(self, members: Ints, table: Table, run: Resampling) -> Floats:
        return _rival_share(members, table, self.k, run)


def _rival_share(members: Ints, table: Table, k: int, run: Resampling) -> Floats:
    space, every = run.metric().embed(table.values), np.arange(table.n_rows)
    found = nearest(space, every, min(k, table.n_rows - 1), members, run.jobs)
    return np.asarray((table.labels[found] != table.labels[members, None]).mean(axis=1))


@dataclass(frozen=True)
class ClassWeights(Resampler):
    name = "weighted"

    def __call__(self, rows: Resampled, run: Resampling) -> Resampled:
        table, weights = rows.table, rows.table.row_weights()
        factors = weights.sum() / (table.n_classes * np.bincount(table.labels, weights))
        return replace(rows, table=replace(table, weights=weights * factors[table.labels]))
