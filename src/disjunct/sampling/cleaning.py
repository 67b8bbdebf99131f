"""Find the rows that Tomek links and Wilson's edited nearest neighbours remove."""

import numpy as np

from disjunct._arrays import Flags
from disjunct.errors import Note
from disjunct.neighbors.hvdm import Hvdm
from disjunct.neighbors.votes import Neighbourhood
from disjunct.sampling.resampled import NO_PARTNER, Resampled

ENN_NEIGHBOURS = 3


def neighbourhood_of(
    rows: Resampled, metric: Hvdm, k: int = ENN_NEIGHBOURS, jobs: int = 1
) -> Neighbourhood:
    """`rows` are the input's rows, all of them and in order, and then any added ones."""
    parents = rows.source, np.where(rows.partner == NO_PARTNER, rows.source, rows.partner)
    return Neighbourhood(metric.embed(rows.table.values), rows.table.labels, parents, k, jobs)


def tomek_links(rows: Resampled, near: Neighbourhood) -> Flags:
    """Mark the rows of different classes that are each other's nearest neighbour."""
    linked = np.zeros(rows.table.n_rows, np.bool_)
    # Every link has an end outside the largest class, so that class need not be searched.
    largest = rows.stages[0][1].argmax()
    for label in near.indexes.keys() - {largest}:
        ends, rivals = near.outvoted(label, 1)
        mutual = near.is_nearest(rivals, ends)
        linked[ends[mutual]] = linked[rivals[mutual]] = True
    return linked


def outvoted(
    rows: Resampled,
    near: Neighbourhood,
    k: int = ENN_NEIGHBOURS,
    classes: tuple[bool, ...] | None = None,
    by_one: bool = False,
) -> Flags:
    """Mark the rows of these classes that most of their k neighbours, or one, disagree with."""
    lost = np.zeros(rows.table.n_rows, np.bool_)
    for label in near.indexes if len(near.indexes) > 1 else ():
        if classes is None or classes[label]:
            lost[near.outvoted(label, min(k, len(lost) - 1), by_one)[0]] = True
    return lost


def without(
    rows: Resampled, marked: Flags, classes: tuple[bool, ...] | None, stage: str
) -> Resampled:
    """Remove the marked rows of these classes, but spare a class that would vanish."""
    labels, counts = rows.table.labels, rows.table.class_counts()
    marked = marked if classes is None else marked & np.array(classes)[labels]
    emptied = (np.bincount(labels[marked], minlength=len(counts)) == counts) & (counts > 0)
    notes = [
        Note(f"Cleaning would have emptied a class (all {count:,} of its rows), so it was spared.")
        for count in counts[emptied]
    ]
    return rows.keeping(np.flatnonzero(~marked | emptied[labels]), stage).noting(notes)
