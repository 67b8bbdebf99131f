"""Which of a scorecard's rules are solid: those whose points are shown to point the right way."""

from statistics import NormalDist

import numpy as np

from disjunct._arrays import Flags, Floats, Ints
from disjunct.metrics.calibration import sigmoid
from disjunct.metrics.evidence import WeightedRows
from disjunct.models.rule_list.audit import Auditor, correlations
from disjunct.models.rule_list.score_tests import ScoreTests
from disjunct.models.scorecard.card import Card
from disjunct.rules.trust import Z_95

# The correlation from which two rules count as versions of one. Nearby cuts on a column pass it.
SAME_RULE = 0.6
# Folds share their training rows, so a rule that all of them found by chance looks better on their
# held-out rows than a normal z allows. Random labels pass this z on one table in 100.
Z_LEARNED = 3.0
# Among many columns it takes more: the z that one of them, all noise, would pass with this chance.
FALSE_SOLID = 0.005
# After a change over time, a rule must also show itself on the latest rows. One in a hundred that
# have stopped working passes this.
Z_LATEST = 2.33
# A rule is tested given at most so many others, the most alike. The rest hardly bear on it, and the
# work grows with the square of this.
MOST_COMPARED = 25
# Newton's steps toward the base of a card that lacks one rule. More change nothing.
BASE_STEPS = 4
LARGEST_STEP = 2.0  # in log-odds, so that a step cannot overshoot


def shown_by_folds(card: Card, auditor: Auditor, similar: list[Floats]) -> Flags:
    """[rule]: whether the folds' own versions of it point its way on their held-out rows."""
    needed_if_learned = np.inf
    if auditor.beats_chance:
        n_columns = len(auditor.values)
        needed_if_learned = max(Z_LEARNED, -NormalDist().inv_cdf(FALSE_SOLID / n_columns))
    needed = np.where(card.is_learned, needed_if_learned, Z_95)
    is_shown = _held_out_z(card, auditor, similar, among=None) > needed
    if latest := auditor.fitted.latest:
        is_shown &= _held_out_z(card, auditor, similar, among=latest.rows) > Z_LATEST
    return is_shown


def _held_out_z(card: Card, auditor: Auditor, similar: list[Floats], among: Ints | None) -> Floats:
    """[rule]: on all held-out rows, or only on those `among` some rows."""
    tests = ScoreTests(len(card.factors), auditor.rows)
    for trial, similarity in zip(auditor.trials, similar, strict=True):
        assert isinstance(trial.scorer, Card)
        held_out = trial.held_out_rows
        if among is not None:
            held_out = np.intersect1d(held_out, among)
        if not len(held_out):
            continue
        # Unlike an index, `take` keeps a rule's cells together in memory.
        activations = trial.activations.take(held_out, axis=1)
        _test_factors(tests, _versions(similarity), trial.scorer, activations, held_out)
    return tests.z()


def _versions(similarity: Floats) -> dict[int, int]:
    """Pair final rules with a fold's, the most alike first.

    Each is used once, or a rule would share the credit of a stronger one that it only resembles.
    """
    versions: dict[int, int] = {}
    rules, candidates = np.nonzero(similarity >= SAME_RULE)
    for pair in np.argsort(-similarity[rules, candidates], kind="stable"):
        rule, version = int(rules[pair]), int(candidates[pair])
        if rule not in versions and version not in versions.values():
            versions[rule] = version
    return versions


def shown_by_test_rows(card: Card, activations: Floats, rows: WeightedRows) -> Flags:
    """[rule]: whether it points its way on rows that training never saw."""
    tests = ScoreTests(len(card.factors), rows)
    themselves = {rule: rule for rule in range(len(card.factors))}
    _test_factors(tests, themselves, card, activations, np.arange(len(rows.labels)))
    return tests.z() > Z_95


def _test_factors(
    tests: ScoreTests, factor_of_test: dict[int, int], card: Card, activations: Floats, rows: Ints
) -> None:
    """Add to each test whether its factor points its way on these rows, given the card's others."""
    likeness = correlations(activations, activations)
    strength = np.abs(card.points)
    totals = card.constant + card.points @ activations
    weights = tests.rows.sample_weights[rows]
    labels = tests.rows.labels[rows]
    for test, factor in factor_of_test.items():
        # A weaker version of the factor would explain it away, and leave neither any credit.
        is_dropped = (likeness[factor] >= SAME_RULE) & (strength <= strength[factor])
        is_dropped[factor] = True
        log_odds = card.log_odds(totals - card.points[is_dropped] @ activations[is_dropped])
        in_sample = log_odds - np.log(tests.rows.odds_scale)
        probabilities = _with_base_refitted(in_sample, labels, weights)

        kept = np.flatnonzero(~is_dropped)
        most_alike = kept[np.argsort(-np.abs(likeness[factor, kept]))[:MOST_COMPARED]]
        others = np.vstack([np.ones(len(rows)), activations[most_alike]])
        tests.add(test, rows, card.signs[factor] * activations[factor], others, probabilities)


def _with_base_refitted(log_odds: Floats, labels: Ints, weights: Floats) -> Floats:
    """Probabilities from these log-odds, shifted so that they add up to the positives."""
    for _ in range(BASE_STEPS):
        probabilities = sigmoid(log_odds)
        gradient = weights @ (labels - probabilities)
        hessian = weights @ (probabilities - probabilities * probabilities) + 1
        log_odds = log_odds + np.clip(gradient / hessian, -LARGEST_STEP, LARGEST_STEP)
    return sigmoid(log_odds)
