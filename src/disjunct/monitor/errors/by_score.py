"""Find the segments in which the outcomes differ from what a model's scores said.

True probabilities err too, and most where they are near the threshold. So with scores, errors are
not counted. A segment has to stand out more than any does in outcomes that are drawn from the
scores themselves, which lets every row serve both to find it and to confirm it.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from disjunct._arrays import Flags, Floats
from disjunct.additive.literal import literal_rule
from disjunct.additive.sample import Sample
from disjunct.additive.sizes import FOR_SEGMENTS
from disjunct.assess.calibration import HELD, LOOSE
from disjunct.metrics.calibration import logit, sigmoid
from disjunct.metrics.regression import fit_logistic
from disjunct.metrics.shares import odds_ratio
from disjunct.monitor.errors.beams import (
    LARGEST_SEGMENT,
    LEAST_ODDS_RATIO,
    MOST_SEGMENTS,
    candidates_for,
    less_for_length,
)
from disjunct.rules.conditions import Rule
from disjunct.table.table import Table

DRAWS = 39  # so that true probabilities get a segment one time in 40 at most
SUREST = 1e-4  # a score of 0 or 1 would have infinite log-odds
# Scores that are off by this factor in the odds, over all rows, were not meant as probabilities.
MOST_ODDS_RATIO = 2.0


class _Best(NamedTuple):
    gain: float
    rule: Rule
    covered: Flags


def as_probabilities(scores: Floats, labels: Floats) -> tuple[Floats, bool]:
    """The scores as they are if they can be probabilities, and whether they had to be mapped."""
    if scores.min() < 0 or scores.max() > 1:
        return _fitted((scores - scores.mean()) / (scores.std() or 1.0), labels), True
    ratio = odds_ratio(float(scores.mean()), float(labels.mean()))
    if max(ratio, 1 / ratio) < MOST_ODDS_RATIO:
        return scores, False
    return _fitted(_log_odds(scores), labels), True


def surprising_rules(
    table: Table, probabilities: Floats, random: np.random.Generator
) -> list[Rule]:
    """Each is the most surprising among the rows that the earlier ones leave."""
    sample = Sample(table, FOR_SEGMENTS)
    log_odds = _log_odds(probabilities[sample.rows]) - sample.shift
    rules: list[Rule] = []
    unclaimed = np.ones(len(log_odds), np.bool_)
    while len(rules) < MOST_SEGMENTS:
        # What is off in all rows alike belongs to no segment.
        expected = _shifted(log_odds, sample.labels, unclaimed)
        best = _best(sample, sample.labels, expected, unclaimed, said=sigmoid(log_odds))
        if best is None or not _beats_chance(best.gain, sample, expected, unclaimed, random):
            break
        rules.append(best.rule)
        unclaimed = unclaimed & ~best.covered
    return rules


def _beats_chance(
    gain: float, sample: Sample, expected: Floats, unclaimed: Flags, random: np.random.Generator
) -> bool:
    for _ in range(DRAWS):
        labels = 1.0 * (random.random(len(expected)) < expected)
        by_chance = _best(sample, labels, expected, unclaimed, said=None)
        if by_chance is not None and by_chance.gain >= gain:
            return False
    return True


def _best(
    sample: Sample, labels: Floats, expected: Floats, unclaimed: Flags, said: Floats | None
) -> _Best | None:
    """If it is given what the scores `said`, the segment must also be clearly unlike that."""
    candidates = candidates_for(sample, labels, expected, 1.0 * unclaimed)
    covered = candidates.coverage(sample.bins) * unclaimed
    rows = covered.sum(axis=1)
    whole_rows = unclaimed * sample.stands_for
    is_eligible = (rows > 0) & (covered @ whole_rows <= LARGEST_SEGMENT * whole_rows.sum())
    if said is not None:
        positives = covered @ labels
        way = np.sign(positives - covered @ expected)
        rows = rows.clip(1)
        log_ratios = logit(positives / rows) - logit(covered @ said / rows)
        is_eligible &= way * log_ratios >= np.log(LEAST_ODDS_RATIO)
    if not is_eligible.any():
        return None

    deviances = _deviances(covered, labels, expected)
    deviances += _deviances(unclaimed - covered, labels, expected)
    gains = less_for_length(deviances - candidates.penalty, candidates)
    best = int(np.where(is_eligible, gains, -np.inf).argmax())
    rule = literal_rule(sample, candidates.conjunctions()[best])
    return _Best(float(gains[best]), rule, covered[best] > 0)


def _deviances(covered: Floats, labels: Floats, expected: Floats) -> Floats:
    """[segment]: a chi-square that, unlike the search's own, holds for a handful of positives."""
    rows = covered.sum(axis=1) + 1e-6
    positives = covered @ labels
    said = covered @ expected + 1e-9
    negatives = rows - positives
    binomial = xlogy(positives, positives / said) + xlogy(negatives, negatives / (rows - said))
    # Rows with unequal probabilities vary less than rows that all have their mean.
    variances = covered @ (expected * (1 - expected)) + 1e-9
    return np.asarray(2 * binomial * said * (1 - said / rows) / variances)


def _fitted(log_odds: Floats, labels: Floats) -> Floats:
    """Probabilities from the straight line that best takes these log-odds to the labels'."""
    return _on_line(log_odds, labels, np.ones(len(labels)), slope_stiffness=LOOSE)


def _shifted(log_odds: Floats, labels: Floats, is_counted: Flags) -> Floats:
    """The same with a slope of 1. A flatter line would hide a strong rule that has failed."""
    return _on_line(log_odds, labels, 1.0 * is_counted, slope_stiffness=HELD)


def _on_line(log_odds: Floats, labels: Floats, weights: Floats, slope_stiffness: float) -> Floats:
    features = np.column_stack([np.ones(len(labels)), log_odds])
    prior = np.array([0.0, 1.0])
    stiffness = np.array([LOOSE, slope_stiffness])
    line, _ = fit_logistic(features, weights * labels, weights, prior, stiffness)
    return sigmoid(line[0] + line[1] * log_odds).clip(SUREST, 1 - SUREST)


def _log_odds(probabilities: Floats) -> Floats:
    return logit(probabilities.clip(SUREST, 1 - SUREST))
