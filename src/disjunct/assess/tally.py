"""Any number of scored rows, added up into a few thousand entries of nearly equal score."""

from dataclasses import replace

import numpy as np
import polars as pl

from disjunct._arrays import Floats, Ints
from disjunct.assess.cuts import BUDGETS
from disjunct.assess.scored import Scored
from disjunct.metrics.cuts import Cuts

# A bin is a float32 with its lowest bits dropped. Dropping 14 of the 23 fraction bits leaves 9, so
# the ends of a bin differ by at most 1/512, or 0.2%. The ties that this makes move an AUC by less
# than a hundredth of a point, even where the scores lie close.
DROPPED_BITS = 14
LEAST_PENDING = 200_000  # entries that wait before they are merged
UNLABELLED = -1

_KEYS = ["group", "bin", "step", "label", "flagged"]
_SUMS = [
    pl.col("count", "weight", "weighted_probability", "weighted_amount").sum(),
    pl.col("score", "queue").max(),
]


class Tally:
    """For each of some groups of the rows. No entry lies across a cut-off, so those stay exact."""

    def __init__(self, cuts: Cuts) -> None:
        self._thresholds = np.unique([cuts.threshold_for(budget) for budget in BUDGETS])
        self._by_probability = _Bins()
        self._by_amount = _Bins()

    def add(self, scored: Scored, groups: Ints) -> None:
        queue = scored.compared_with_threshold
        amounts = 0.0 if scored.amounts is None else scored.amounts
        with np.errstate(divide="ignore"):
            odds = scored.probabilities / (1 - scored.probabilities)  # which keep both ends apart
        rows = pl.DataFrame(
            {
                "group": groups,
                "bin": _bins(odds),
                "step": np.searchsorted(self._thresholds, queue),
                "label": np.nan_to_num(scored.labels, nan=UNLABELLED).astype(np.int8),
                "flagged": scored.flagged == 1,
                "count": scored.counts,
                "weight": scored.weights,
                "weighted_probability": scored.weights * scored.probabilities,
                "weighted_amount": scored.weights * amounts,
                "score": scored.scores,
                "queue": queue,
            }
        )
        self._by_probability.add(rows)
        if scored.amounts is not None:
            self._by_amount.add(rows.with_columns(bin=_bins(scored.amounts), step=0, flagged=False))

    def scored(self, sample: Scored, group: int | None = None) -> Scored:
        """The rows of one group, or of all. `sample` is drawn from just those."""
        entries = _entries(self._by_probability.of(group), sample)
        if sample.amounts is None:
            return replace(entries, sample=sample, amounts=None, queue=None)
        by_amount = _entries(self._by_amount.of(group), sample)
        return replace(entries, sample=sample, by_amount=by_amount)


class _Bins:
    def __init__(self) -> None:
        self._frames: list[pl.DataFrame] = []

    def add(self, rows: pl.DataFrame) -> None:
        self._frames.append(_merged(rows))
        merged, *pending = self._frames
        if sum(frame.height for frame in pending) > max(LEAST_PENDING, merged.height):
            self._merge()

    def of(self, group: int | None) -> pl.DataFrame:
        """Each entry has the highest score of its bin."""
        self._merge()
        frame = self._frames[0]
        if group is None:
            frame = _merged(frame.with_columns(group=0))
        else:
            frame = frame.filter(pl.col("group") == group)
        return frame.with_columns(pl.col("score").max().over("bin"))

    def _merge(self) -> None:
        if len(self._frames) > 1:
            self._frames = [_merged(pl.concat(self._frames))]


def _entries(frame: pl.DataFrame, sample: Scored) -> Scored:
    labels = frame["label"].to_numpy()
    weights = frame["weight"].to_numpy()
    numbers = np.arange(frame.height)
    return Scored(
        source=sample.source,
        rows=numbers,
        labels=np.where(labels == UNLABELLED, np.nan, labels),
        scores=frame["score"].to_numpy(),
        probabilities=frame["weighted_probability"].to_numpy() / weights,
        flagged=1.0 * frame["flagged"].to_numpy(),
        weights=weights,
        counts=frame["count"].to_numpy(),
        clusters=numbers,
        folds=np.zeros_like(numbers),
        amounts=frame["weighted_amount"].to_numpy() / weights,
        queue=frame["queue"].to_numpy(),
    )


def _bins(sizes: Floats) -> Ints:
    """The bits of a float that is not negative rise as it does."""
    with np.errstate(over="ignore"):
        return np.asarray(sizes.astype(np.float32).view(np.int32) >> DROPPED_BITS)


def _merged(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.group_by(_KEYS, maintain_order=True).agg(_SUMS)
