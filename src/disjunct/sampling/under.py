"""The steps that remove rows."""

from dataclasses import dataclass

import numpy as np

from disjunct._arrays import Flags
from disjunct.neighbors.search import nearest
from disjunct.sampling import cleaning
from disjunct.sampling.resampled import Resampled
from disjunct.sampling.steps import Counts, Resampler, Resampling, counts_wanted
from disjunct.table.table import rarest

Classes = tuple[bool, ...] | None  # those that may lose rows


@dataclass(frozen=True)
class RandomUnder(Resampler):
    wanted: Counts = None
    replacement: bool = False
    name = "random_under"

    def __call__(self, rows: Resampled, run: Resampling) -> Resampled:
        labels, random, kept = rows.table.labels, run.random(self.name), []
        for label, count in enumerate(counts_wanted(self.wanted, rows.table, min)):
            members = np.flatnonzero(labels == label)
            kept.append(random.choice(members, count, self.replacement and count < len(members)))
        return rows.keeping(np.sort(np.concatenate(kept)), self.name)


@dataclass(frozen=True)
class Tomek(Resampler):
    classes: Classes = None  # by default, all
    name, search, balances = "tomek", 0.3, False

    def __call__(self, rows: Resampled, run: Resampling) -> Resampled:
        marked = cleaning.tomek_links(rows, run.neighbourhood(rows, cleaning.ENN_NEIGHBOURS))
        return cleaning.without(rows, marked, self.classes, self.name)


@dataclass(frozen=True)
class Enn(Resampler):
    classes: Classes = None  # by default, all
    k: int = cleaning.ENN_NEIGHBOURS
    unanimous: bool = False  # whether one rival among the neighbours is enough to remove a row
    name, search, balances = "enn", 1.0, False

    def __call__(self, rows: Resampled, run: Resampling) -> Resampled:
        return cleaning.without(rows, self.marked(rows, run), self.classes, self.name)

    def marked(self, rows: Resampled, run: Resampling) -> Flags:
        near = run.neighbourhood(rows, self.k)
        return cleaning.outvoted(rows, near, self.k, self.classes, self.unanimous)


@dataclass(frozen=True)
class NeighbourhoodCleaning(Resampler):
    """Laurikkala (2001): ENN on the common classes, and the rivals that outvote a rare row."""

    classes: Classes = None
    k: int = cleaning.ENN_NEIGHBOURS
    least_size: float = 0.5  # of a class that loses such rivals, against the rarest
    editing: Enn | None = None  # where the first part has settings of its own
    name, search, balances = "ncr", 1.0, False

    def __call__(self, rows: Resampled, run: Resampling) -> Resampled:
        labels, counts = rows.table.labels, rows.table.class_counts()
        classes, near = _common(self.classes, rows), run.neighbourhood(rows, self.k)
        marked = (self.editing or Enn(classes, self.k)).marked(rows, run)
        rare, k = rarest(counts), min(self.k, len(labels) - 1)
        if len(lost := np.sort(near.outvoted(rare, k)[0])):
            around = nearest(near.space, np.arange(len(labels)), k, lost, run.jobs).ravel()
            is_large = counts[labels[around]] >= self.least_size * counts[rare]
            marked[around[is_large & (labels[around] != rare)]] = True
        return cleaning.without(rows, marked, classes, self.name)


@dataclass(frozen=True)
class OneSided(Resampler):
    """Kubat and Matwin (1997): condense the common rows, then remove those in Tomek links."""

    classes: Classes = None
    k: int = 1
    n_seeds: int = 1
    name, search, balances = "oss", 0.4, False

    def __call__(self, rows: Resampled, run: Resampling) -> Resampled:
        table, random, classes = rows.table, run.random(self.name), _common(self.classes, rows)
        space, rare = run.metric().embed(table.values), rarest(table.class_counts())
        kept: Flags = ~np.array(classes)[table.labels] | (table.labels == rare)
        for label in np.unique(table.labels[~kept]):
            members = np.flatnonzero(table.labels == label)
            seeds = random.choice(members, min(self.n_seeds, len(members)), replace=False)
            store, others = (
                np.union1d(seeds, np.flatnonzero(table.labels == rare)),
                np.setdiff1d(members, seeds),
            )
            kept[seeds] = True
            if len(others):
                found = nearest(space, store, min(self.k, len(store)), others, run.jobs)
                kept[others] = (table.labels[found] == rare).mean(axis=1) >= 0.5
        condensed = Resampled.of(table.take(left := np.flatnonzero(kept)))
        marked, near = ~kept, cleaning.neighbourhood_of(condensed, run.metric(), jobs=run.jobs)
        linked = cleaning.tomek_links(condensed, near)
        # A class that the links would empty keeps its condensed rows, and not all of its rows.
        survives = np.bincount(table.labels[left[~linked]], minlength=table.n_classes) > 0
        marked[left] = linked & survives[table.labels[left]]
        return cleaning.without(rows, marked, classes, self.name)


def _common(classes: Classes, rows: Resampled) -> tuple[bool, ...]:
    """By default, every class but the rarest."""
    rare = rarest(rows.table.class_counts())
    return classes or tuple(label != rare for label in range(rows.table.n_classes))
