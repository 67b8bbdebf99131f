"""Estimate what exact neighbour search will cost, before it is started."""

from time import perf_counter

import numpy as np

from disjunct.errors import Note
from disjunct.sampling.resamplers import RESAMPLERS, resample
from disjunct.table.table import Table

# Tables with fewer (rows squared x columns x searches) than this are never slow enough to mention.
WORTH_TIMING = 3e11
WORTH_MENTIONING_SECONDS = 15
PROBE_WORK = 3e9


def search_forecast(table: Table, searches: float, jobs: int) -> list[Note]:
    """A note on the time that this many SMOTE + ENN passes will take, if that is long.

    How well a search prunes depends on the data, so two samples are timed and extrapolated.
    """
    n_rows, n_columns = table.n_rows, len(table.schema)
    if n_rows**2 * n_columns * searches < WORTH_TIMING:
        return []
    larger = min(n_rows // 2, int((PROBE_WORK / n_columns) ** 0.5))
    _, short, long = (_seconds(table, size) for size in (100, larger // 3, larger))  # 100 warms up
    power = float(np.clip(np.log(long / short) / np.log(3), 1.1, 2))
    seconds = long * (n_rows / larger) ** power * searches / jobs
    if seconds < WORTH_MENTIONING_SECONDS:
        return []
    span = f"{seconds:.0f} seconds" if seconds < 120 else f"{seconds / 60:,.0f} minutes"
    text = f"Exact neighbour search in {n_columns:,} columns is costly: expect roughly {span}."
    advice = "To go faster, leave out ENN, Tomek links and hybrid, use fewer columns, or raise"
    return [Note(text, advice + " {jobs}.")]


def _seconds(table: Table, size: int) -> float:
    random = np.random.default_rng(0)
    members = [np.flatnonzero(table.labels == label) for label in (0, 1)]
    drawn = [
        random.permutation(rows)[: max(2, len(rows) * size // table.n_rows)] for rows in members
    ]
    sample, start = table.take(np.concatenate(drawn)), perf_counter()
    resample(sample, RESAMPLERS["smote_enn"], 0)
    return perf_counter() - start
