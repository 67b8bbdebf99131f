"""Which of a scorecard's rules are solid: those whose points are shown to point the right way."""

import numpy as np

from disjunct._arrays import Flags, Floats, Ints
from disjunct.metrics.calibration import sigmoid
from disjunct.models.rule_list.audit import Trial, beats_chance, correlations
from disjunct.models.rule_list.counts import AuditedRows
from disjunct.models.rule_list.score_tests import ScoreTests
from disjunct.models.scorecard.card import Card
from disjunct.rules.formulas import POINTS_PER_LOG_ODDS
from disjunct.rules.trust import Z_95

# The correlation from which two rules count as versions of one. Nearby cuts on a column pass it.
SAME_RULE = 0.6
# Folds share their training rows, so a rule that all of them found by chance looks better on their
# held-out rows than a normal z allows. From this z, no rule of random labels was seen to pass.
Z_LEARNED = 3.0
# Newton's steps toward the base of a card that lacks one rule. More change nothing.
BASE_STEPS = 4
LARGEST_STEP = 2.0  # in log-odds, so that a step cannot overshoot


def shown_by_folds(
    card: Card, trials: list[Trial], similar: list[Floats], rows: AuditedRows
) -> Flags:
    """[rule]: whether the folds' own versions of it point its way on their held-out rows."""
    tests = ScoreTests(len(card.factors), rows)
    for trial, similarity in zip(trials, similar, strict=True):
        assert isinstance(trial.scorer, Card)
        held_out = trial.held_out_rows
        activations = trial.activations[:, held_out]
        tests.start_fold(held_out)
        has_version = similarity.max(axis=1, initial=0) >= SAME_RULE
        for rule in np.flatnonzero(has_version).tolist():
            version = int(similarity[rule].argmax())
            _test_factor(tests, rule, trial.scorer, version, activations, held_out)
    needed_if_learned = Z_LEARNED if beats_chance(trials, rows) else np.inf
    return tests.z() > np.where(card.is_learned, needed_if_learned, Z_95)


def shown_by_test_rows(card: Card, activations: Floats, rows: AuditedRows) -> Flags:
    """[rule]: whether it points its way on rows that training never saw."""
    tests = ScoreTests(len(card.factors), rows)
    every_row = np.arange(len(rows.labels))
    for rule in range(len(card.factors)):
        _test_factor(tests, rule, card, rule, activations, every_row)
    return tests.z() > Z_95


def _test_factor(
    tests: ScoreTests, test: int, card: Card, factor: int, activations: Floats, rows: Ints
) -> None:
    """Add to a test whether one factor points its way on these rows, given the card's others."""
    # A weaker version of the factor would explain it away, and leave neither any credit.
    strength = np.abs(card.points)
    is_different = correlations(activations[[factor]], activations)[0] < SAME_RULE
    is_kept = is_different | (strength > strength[factor])
    is_kept[factor] = False

    log_odds = (card.base + card.points[is_kept] @ activations[is_kept]) / POINTS_PER_LOG_ODDS
    probabilities = _with_base_refitted(log_odds, tests.rows.labels[rows], tests.rows.weights[rows])
    others = np.vstack([np.ones(len(rows)), activations[is_kept]])
    tests.add(test, rows, card.signs[factor] * activations[factor], others, probabilities)


def _with_base_refitted(log_odds: Floats, labels: Ints, weights: Floats) -> Floats:
    """Probabilities from these log-odds, shifted so that they add up to the positives."""
    for _ in range(BASE_STEPS):
        probabilities = sigmoid(log_odds)
        gradient = weights @ (labels - probabilities)
        hessian = weights @ (probabilities - probabilities * probabilities) + 1
        log_odds = log_odds + np.clip(gradient / hessian, -LARGEST_STEP, LARGEST_STEP)
    return sigmoid(log_odds)
