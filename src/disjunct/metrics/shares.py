"""Whether a share has moved, when the earlier one is an estimate too."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Flags, Floats
from disjunct.metrics.evidence import Pairs, WeightedRows, scale_odds

MOST_ROWS = 5_000  # beyond this many, any change that matters is plain anyway


def chance_of_so_few(hits: float, rows: float, expected: float, earlier_rows: float) -> float:
    """The chance of at most `hits`, if the share was `expected` in so many `earlier_rows`.

    This is the beta-binomial's lower tail. Its prior leans toward few, as Fisher's test does.
    """
    if rows > MOST_ROWS:
        hits, rows = hits * MOST_ROWS / rows, MOST_ROWS
    a, b = expected * earlier_rows + 1e-3, (1 - expected) * earlier_rows + 1
    counts = np.arange(rows)
    steps = np.log((rows - counts) / (counts + 1) * (counts + a) / (rows - counts - 1 + b))
    logs = np.concatenate([[0.0], np.cumsum(steps)])
    chances = np.exp(logs - logs.max())
    return float(chances[: round(hits) + 1].sum() / chances.sum())


def chance_of_such_a_change(
    hits: float, rows: float, expected: float, earlier_rows: float
) -> float:
    """Two-sided."""
    if hits > expected * rows:
        hits, expected = rows - hits, 1 - expected
    return min(1.0, 2 * chance_of_so_few(hits, rows, expected, earlier_rows))


def odds_ratio(share: float, other: float) -> float:
    share, other = (min(max(each, 1e-6), 1 - 1e-6) for each in (share, other))
    return share * (1 - other) / (other * (1 - share))


def with_odds_times(share: float, ratio: float) -> float:
    return float(scale_odds(np.array(share), ratio))


class Share(NamedTuple):
    """An estimate, with the ordinary rows that would make it as sure as it is."""

    value: float
    rows: float

    @classmethod
    def from_interval(cls, value: float, low: float, high: float) -> "Share":
        """Wilson's interval solved for its rows, from the end that lies toward a half."""
        end = low if value > 0.5 else high
        rows = NormalDist().inv_cdf(0.975) ** 2 * end * (1 - end) / max(1e-9, (value - end) ** 2)
        return cls(value, rows)

    @classmethod
    def of_positives(cls, rows: WeightedRows, is_counted: Flags) -> "Share":
        """The positive rate among some of the rows."""
        counts = rows.independent_counts(Pairs.of(is_counted[None]))
        return cls(float(counts.rates[0]), float(counts.rows_for(counts.rates)[0]))

    def complement(self) -> "Share":
        return Share(1 - self.value, self.rows)

    def chance_of_so_low(self, earlier: "Share") -> float:
        n_rows = max(1, round(self.rows))
        return chance_of_so_few(self.value * n_rows, n_rows, earlier.value, earlier.rows)

    def chance_of_so_high(self, earlier: "Share") -> float:
        return self.complement().chance_of_so_low(earlier.complement())

    def differs_from(self, earlier: "Share", least_odds_ratio: float, alpha: float) -> bool:
        """By enough to matter, and by more than chance."""
        ratio = odds_ratio(self.value, earlier.value)
        if max(ratio, 1 / ratio) < least_odds_ratio:
            return False
        n_rows = max(1, round(self.rows))
        hits = self.value * n_rows
        return chance_of_such_a_change(hits, n_rows, earlier.value, earlier.rows) < alpha


def stability_index(now: Floats, before: Floats) -> float:
    """The population stability index of two sets of counts, less what chance adds to it."""
    shares_now = (now + 0.5) / now.sum()
    shares_before = (before + 0.5) / before.sum()
    index = ((shares_now - shares_before) * np.log(shares_now / shares_before)).sum()
    return float(index - (len(now) - 1) * (1 / now.sum() + 1 / before.sum()))
