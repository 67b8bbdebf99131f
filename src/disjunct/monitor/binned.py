"""Any number of scored rows, added up into a few thousand entries of nearly equal score."""

import numpy as np
import polars as pl

from disjunct._arrays import Floats, Ints
from disjunct.models.review.scored import Scored

# A bin is a float32 with its lowest bits dropped. Dropping 15 of the 23 fraction bits leaves 8, so
# the ends of a bin differ by at most 1/256, or 0.4%. The ties that this makes move an AUC by less
# than a hundredth of a point, even where the scores lie close.
DROPPED_BITS = 15
LEAST_PENDING = 200_000  # entries that wait before they are merged
UNLABELLED = -1

_KEYS = ["group", "bin", "label", "flagged"]
_SUMS = [
    pl.col("count", "weight", "weighted_probability", "weighted_amount").sum(),
    pl.col("score").max(),
]


class BinnedScores:
    def __init__(self) -> None:
        self._frames: list[pl.DataFrame] = []

    def add(self, scored: Scored, groups: Ints, scores: Floats | None = None) -> None:
        """The rows are binned by their probabilities, or else by these `scores` of 0 or more."""
        if scores is None:
            scores = scored.probabilities
            with np.errstate(divide="ignore"):
                bins = _bins(scores / (1 - scores))  # by the odds, which keep both ends apart
        else:
            bins = _bins(scores)
        amounts = 0.0 if scored.amounts is None else scored.amounts
        rows = pl.DataFrame(
            {
                "group": groups,
                "bin": bins,
                "label": np.nan_to_num(scored.labels, nan=UNLABELLED).astype(np.int8),
                "flagged": scored.flagged == 1,
                "count": np.ones(len(bins), np.int64),
                "weight": scored.weights,
                "weighted_probability": scored.weights * scored.probabilities,
                "weighted_amount": scored.weights * amounts,
                "score": scores,
            }
        )
        self._frames.append(_merged(rows))
        merged, *pending = self._frames
        if sum(frame.height for frame in pending) > max(LEAST_PENDING, merged.height):
            self._merge()

    def scored(self, group: int | None = None) -> Scored:
        """The entries of one group, or of all. Each has the highest score of its bin."""
        self._merge()
        frame = self._frames[0]
        if group is None:
            frame = _merged(frame.with_columns(group=0))
        else:
            frame = frame.filter(pl.col("group") == group)
        frame = frame.with_columns(pl.col("score").max().over("bin"))
        labels = frame["label"].to_numpy()
        weights = frame["weight"].to_numpy()
        entries = np.arange(frame.height)
        return Scored(
            rows=entries,
            labels=np.where(labels == UNLABELLED, np.nan, labels),
            scores=frame["score"].to_numpy(),
            probabilities=frame["weighted_probability"].to_numpy() / weights,
            flagged=1.0 * frame["flagged"].to_numpy(),
            weights=weights,
            clusters=entries,
            amounts=frame["weighted_amount"].to_numpy() / weights,
            counts=frame["count"].to_numpy(),
        )

    def _merge(self) -> None:
        if len(self._frames) > 1:
            self._frames = [_merged(pl.concat(self._frames))]


def _bins(sizes: Floats) -> Ints:
    """The bits of a float that is not negative rise as it does."""
    with np.errstate(over="ignore"):
        return np.asarray(sizes.astype(np.float32).view(np.int32) >> DROPPED_BITS)


def _merged(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.group_by(_KEYS, maintain_order=True).agg(_SUMS)
