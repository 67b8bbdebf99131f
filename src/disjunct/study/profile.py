"""How hard the positive rows are to learn, by how many of their neighbours are positive too."""

import numpy as np

from disjunct.neighbors.hvdm import Hvdm
from disjunct.neighbors.search import nearest
from disjunct.study.results import Profile
from disjunct.table.table import Table

NEIGHBOURS = 5
KINDS = {"safe": (4, 5), "borderline": (2, 3), "rare": (1,), "outlier": (0,)}
MOST_EXAMINED = 2_000


def minority_profile(table: Table, seed: int, jobs: int = 1) -> Profile:
    """Describes the whole table, and feeds no model."""
    rows = np.flatnonzero(table.labels == 1)
    if len(rows) > MOST_EXAMINED:
        rows = np.sort(np.random.default_rng(seed).choice(rows, MOST_EXAMINED, replace=False))
    space, k = Hvdm.fit(table).embed(table.values), min(NEIGHBOURS, table.n_rows - 1)
    alike = table.labels[nearest(space, np.arange(table.n_rows), k, rows, jobs)].sum(axis=1)
    shares = {kind: float(np.isin(alike, counts).mean()) for kind, counts in KINDS.items()}
    return Profile(**shares, examined=len(rows))
