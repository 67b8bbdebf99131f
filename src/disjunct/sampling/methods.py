"""The seven resampling methods, each an optional balancing stage and an optional cleaning."""

from dataclasses import dataclass, field

import numpy as np

from disjunct._arrays import Flags, Ints
from disjunct.data.table import Table
from disjunct.neighbors.hvdm import Hvdm
from disjunct.sampling import at_random, cleaning
from disjunct.sampling.resampled import Resampled
from disjunct.sampling.smote import SmoteSettings, smote

METHODS = ("random_over", "random_under", "smote", "tomek", "enn", "smote_tomek", "smote_enn")


@dataclass(frozen=True, eq=False)
class Sampling:
    method: str
    wanted: Ints | None = None  # rows per class after balancing; by default, equal classes
    cleaned: Flags | None = None  # the classes that cleaning may take rows from; by default, all
    smote: SmoteSettings = field(default_factory=SmoteSettings)
    enn_neighbours: int = cleaning.ENN_NEIGHBOURS


def resample(table: Table, how: Sampling, random: np.random.Generator) -> Resampled:
    counts = table.class_counts()
    equal = np.full(len(counts), counts.min() if how.method == "random_under" else counts.max())
    wanted = equal if how.wanted is None else how.wanted
    if how.method == "random_over":
        return at_random.over_sample(table, wanted, random)
    if how.method == "random_under":
        return at_random.under_sample(table, wanted, random)

    metric, stages, rows = Hvdm.fit(table), how.method.split("_"), Resampled.of(table)
    if "smote" in stages:
        rows = smote(table, wanted, metric, random, how.smote)
    if stages[-1] == "smote":
        return rows
    near = cleaning.neighbourhood_of(rows, metric, how.enn_neighbours, how.smote.jobs)
    if stages[-1] == "tomek":
        marked = cleaning.tomek_links(rows, near)
    else:
        marked = cleaning.outvoted(rows, near, how.enn_neighbours)
    if how.cleaned is not None:
        marked &= how.cleaned[rows.table.labels]
    kept, notes = cleaning.survivors(rows, marked)
    return rows.keeping(kept, stages[-1]).noting(notes)
