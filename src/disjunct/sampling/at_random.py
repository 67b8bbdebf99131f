"""Random over- and under-sampling. `wanted` is the number of rows that each class should have."""

import numpy as np

from disjunct._arrays import Ints
from disjunct.data.table import Table
from disjunct.sampling.resampled import NO_PARTNER, Resampled


def draw_copies(labels: Ints, wanted: Ints, random: np.random.Generator) -> Ints:
    """The rows to add, drawn with replacement."""
    members = [np.flatnonzero(labels == label) for label in range(len(wanted))]
    copies = [random.choice(rows, n - len(rows)) for rows, n in zip(members, wanted, strict=True)]
    return np.concatenate(copies)


def over_sample(table: Table, wanted: Ints, random: np.random.Generator) -> Resampled:
    copies = draw_copies(table.labels, wanted, random)
    larger = table.take(np.concatenate([np.arange(table.n_rows), copies]))
    partners = np.full(len(copies), NO_PARTNER)
    return Resampled.of(table).extended(larger, copies, partners, "random_over")


def under_sample(table: Table, wanted: Ints, random: np.random.Generator) -> Resampled:
    kept = [
        random.choice(np.flatnonzero(table.labels == label), count, replace=False)
        for label, count in enumerate(wanted)
    ]
    return Resampled.of(table).keeping(np.sort(np.concatenate(kept)), "random_under")
