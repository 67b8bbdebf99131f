"""How well one column tells the classes apart, on rows that did not set its weights of evidence.

Counts are arrays by [class, bin], or by [part of the rows, class, bin]. Their weights count
evidence, as a learner's do. A weight of evidence is the same on any scale of the two classes.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from disjunct._arrays import Floats, Ints, sums_by
from disjunct.metrics.evidence import WeightedRows
from disjunct.metrics.ranking import AUC_OF_A_GUESS, auc

LEAST_PRIOR_ROWS = 1.0  # keeps the weight of a bin with one class finite


class Parts(NamedTuple):
    """The rows, divided into folds or periods."""

    evidence: WeightedRows
    numbers: Ints  # [row]: its part

    def counts(self, bins: Ints) -> Floats:
        n_parts = self.numbers.max() + 1
        n_bins = bins.max() + 1
        cells = (2 * self.numbers + self.evidence.labels) * n_bins + bins
        sums = sums_by(cells, self.evidence.sample_weights, n_parts * 2 * n_bins)
        return sums.reshape(n_parts, 2, n_bins)


class Strength(NamedTuple):
    information_value: float
    auc: float
    p_value: float  # of the chi-square of its bins
    weights: Floats  # [bin]: of evidence, shrunk


def strength_of(counts: Floats, design_effect: float, is_fixed: bool) -> Strength:
    """Nothing has flattered bins that the user fixed, so their figures are the plain ones."""
    whole = counts.sum(axis=0)
    p_value = _p_value(whole, design_effect)
    weights = shrunk_weights(whole, design_effect)
    if is_fixed:
        return Strength(*_plain_figures(whole), p_value, weights)

    learned = np.array([shrunk_weights(whole - own, design_effect) for own in counts])
    shares = counts / whole.sum(axis=1, keepdims=True)
    information_value = float(((shares[:, 0] - shares[:, 1]) * learned).sum())
    aucs = np.array([auc_by_weights(*each) for each in zip(counts, learned, strict=True)])
    pairs = counts.sum(axis=2).prod(axis=1)
    mean_auc = float(np.nansum(aucs * pairs) / pairs.sum()) if pairs.any() else 0.0
    # Only chance can make a column do worse than none.
    return Strength(max(0.0, information_value), max(AUC_OF_A_GUESS, mean_auc), p_value, weights)


def plain_weights(counts: Floats) -> Floats:
    """[bin]: NaN where it lacks a class."""
    shares = counts / counts.sum(axis=1, keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(shares.all(axis=0), np.log(shares[0] / shares[1]), np.nan)


def shrunk_weights(counts: Floats, design_effect: float) -> Floats:
    """Each bin's rate is drawn toward the base rate, the more the less the bins differ.

    How far they differ beyond chance is read from their chi-square, as for a beta-binomial.
    """
    rows = counts.sum(axis=0)
    if not counts.sum(axis=1).all():
        return np.zeros(len(rows))
    base_rate = counts[1].sum() / rows.sum()
    chi_square, freedom = chi_square_of(counts)
    beyond_chance = chi_square - design_effect * freedom
    if beyond_chance <= 0 or not freedom:
        return np.zeros(len(rows))
    if_all_were_pure = rows.sum() - rows @ rows / rows.sum() - freedom
    prior_rows = max(LEAST_PRIOR_ROWS, if_all_were_pure / beyond_chance - 1)
    odds = (counts[0] + prior_rows * (1 - base_rate)) / (counts[1] + prior_rows * base_rate)
    return np.asarray(np.log(odds * base_rate / (1 - base_rate)))


def auc_by_weights(counts: Floats, weights: Floats) -> float:
    """NaN without both classes. A higher weight is safer."""
    is_positive = np.repeat([False, True], len(weights))
    return auc(is_positive, np.tile(-weights, 2), counts.ravel())


def design_effect_of(bins: Ints, evidence: WeightedRows) -> float:
    """How many times as far the bins' rates stray by chance, because a group's rows are alike."""
    if evidence.groups is None:
        return 1.0
    weights = evidence.sample_weights
    residuals = weights * (evidence.labels - np.average(evidence.labels, weights=weights))
    scaled = residuals / np.sqrt(sums_by(bins, weights)[bins])
    _, cells = np.unique(evidence.groups * (bins.max() + 1) + bins, return_inverse=True)
    by_cell = sums_by(cells, scaled)
    return max(1.0, float(by_cell @ by_cell / (scaled @ scaled)))


def chi_square_of(counts: Floats) -> tuple[float, int]:
    """Pearson's, of two sets of counts by bin; and its degrees of freedom."""
    filled = counts[:, counts.any(axis=0)]
    expected = np.outer(filled.sum(axis=1), filled.sum(axis=0)) / filled.sum()
    return float(((filled - expected) ** 2 / expected).sum()), filled.shape[1] - 1


def _p_value(counts: Floats, design_effect: float) -> float:
    """Where bins expect few positives, a chi-square varies more. It is scaled to allow for that."""
    chi_square, freedom = chi_square_of(counts)
    if not freedom:
        return 1.0
    rows = counts.sum(axis=0)[counts.any(axis=0)]
    variance = counts.sum(axis=1).prod() / rows.sum() ** 2
    kurtosis = max(0.0, 1 / variance - 6)
    scale = 1 + kurtosis * (1 / rows - 1 / rows.sum()).sum() / (2 * freedom)
    return float(chdtrc(freedom / scale, chi_square / design_effect / scale))


def _plain_figures(counts: Floats) -> tuple[float, float]:
    """As is usual, a bin of one class adds nothing to the information value."""
    shares = counts / counts.sum(axis=1, keepdims=True)
    information_value = np.nansum((shares[0] - shares[1]) * plain_weights(counts))
    safety = counts[0] / counts.sum(axis=0).clip(1e-300)
    return float(information_value), auc_by_weights(counts, safety)
