"""Tomek links and Wilson's edited nearest neighbours. Only the `cleaned` classes lose rows."""

import numpy as np

from disjunct._arrays import Flags
from disjunct.neighbors.hvdm import Hvdm
from disjunct.neighbors.votes import Neighbourhood
from disjunct.sampling.resampled import Resampled

DEFAULT_ENN_NEIGHBOURS = 3


def neighbourhood_of(rows: Resampled, metric: Hvdm, k: int, jobs: int = 1) -> Neighbourhood:
    return Neighbourhood(metric.embed(rows.table.values), rows.table.labels, k, jobs)


def remove_tomek_links(rows: Resampled, near: Neighbourhood, cleaned: Flags) -> Resampled:
    """Remove the rows of different classes that are each other's nearest neighbour."""
    doomed = np.zeros(rows.table.n_rows, np.bool_)
    # Every link has an end outside the largest class, so that class need not be searched.
    largest = rows.stages[0][1].argmax()
    for label in near.indexes.keys() - {largest}:
        ends, rivals = near.outvoted(label, 1)
        mutual = near.is_nearest(rivals, ends)
        doomed[ends[mutual]] = doomed[rivals[mutual]] = True
    return _remove(rows, doomed & cleaned[rows.table.labels], "tomek")


def edit_neighbours(
    rows: Resampled, near: Neighbourhood, cleaned: Flags, k: int = DEFAULT_ENN_NEIGHBOURS
) -> Resampled:
    """Remove the rows that most of their k nearest neighbours disagree with."""
    doomed = np.zeros(rows.table.n_rows, np.bool_)
    for label in near.indexes:
        if cleaned[label] and rows.table.n_rows > 1:
            doomed[near.outvoted(label, min(k, rows.table.n_rows - 1))[0]] = True
    return _remove(rows, doomed, "enn")


def _remove(rows: Resampled, doomed: Flags, stage: str) -> Resampled:
    labels, counts = rows.table.labels, rows.table.class_counts()
    emptied = (np.bincount(labels[doomed], minlength=len(counts)) == counts) & (counts > 0)
    notes = [
        f"Cleaning would have emptied a class (all {count:,} of its rows), so it was spared."
        for count in counts[emptied]
    ]
    return rows.keeping(np.flatnonzero(~doomed | emptied[labels]), stage).noting(notes)
