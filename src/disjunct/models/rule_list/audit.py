"""The audit of rules that overlap: each one's precision on new rows, and its stability.

Whether a rule is solid depends on the kind of model, which has its own `audit.py` for that.
"""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.models.rule_list.counts import AuditedRows
from disjunct.models.rule_list.optimism import FoldRules, corrected_rates, measure_optimism
from disjunct.models.rule_list.score_tests import Z_BEATS_CHANCE, ranking_z
from disjunct.models.rule_list.scorer import RuleScorer
from disjunct.models.scorer import Fitted
from disjunct.rules.trust import Audit, judge

ROWS_FOR_CORRELATIONS = 100_000  # gives them to two decimals
# The optimism is a mean. Single rules scatter about it, by about this share of it.
OPTIMISM_SPREAD = 0.5


class Trial(NamedTuple):
    """One inner fold's rules, applied to all of the audited rows."""

    scorer: RuleScorer
    activations: Floats  # [rule, row]
    training_rows: Ints
    held_out_rows: Ints


def trials_of(fitted: Fitted[RuleScorer]) -> list[Trial]:
    values = fitted.training.table.values
    trials = []
    for scorer, fold in zip(fitted.inner, fitted.training.inner, strict=True):
        activations = scorer.activations(values).astype(np.float32)  # halves the memory
        trials.append(Trial(scorer, activations, fold.training_rows, fold.held_out_rows))
    return trials


def similarities(scorer: RuleScorer, activations: Floats, trials: list[Trial]) -> list[Floats]:
    """For each trial, [final rule, its rule]: their correlation, negated if they point apart."""
    return [
        correlations(activations, trial.activations) * np.outer(scorer.signs, trial.scorer.signs)
        for trial in trials
    ]


def audit_rates(
    scorer: RuleScorer,
    activations: Floats,
    trials: list[Trial],
    similar: list[Floats],
    rows: AuditedRows,
) -> Audit:
    """Judge the final rules by how those of the folds fared. Any with enough rows is left solid."""
    folds = (
        FoldRules(
            covered=trial.activations > 0,
            signs=trial.scorer.signs * trial.scorer.is_learned,
            training_rows=trial.training_rows,
            held_out_rows=trial.held_out_rows,
        )
        for trial in trials
    )
    optimism = measure_optimism(folds, rows) * scorer.is_learned
    counts = rows.counts(activations > 0)
    rates = corrected_rates(counts, scorer.signs, optimism)
    is_positive = scorer.signs > 0

    stability = np.full(len(rates), np.nan)
    if similar:
        stability = np.mean([each.max(axis=1, initial=0).clip(0, 1) for each in similar], axis=0)
    return judge(
        precision=np.where(is_positive, rates, 1 - rates),
        effective_rows=counts.rows / (1 + (OPTIMISM_SPREAD * optimism) ** 2),
        evidence=counts.of_class(is_positive),
        stability=stability,
        bar=np.zeros(len(rates)),
    )


def beats_chance(trials: list[Trial], rows: AuditedRows) -> bool:
    """Whether the folds' rules, taken together, rank their held-out rows better than chance."""
    folds = []
    for trial in trials:
        scores = trial.scorer.from_activations(trial.activations[:, trial.held_out_rows])
        folds.append((scores, trial.held_out_rows))
    return ranking_z(folds, rows) > Z_BEATS_CHANCE


def correlations(ours: Floats, theirs: Floats) -> Floats:
    """[our rule, their rule], from two sets of activations on the same rows."""
    step = ours.shape[1] // ROWS_FOR_CORRELATIONS + 1
    first = ours[:, ::step] - ours[:, ::step].mean(axis=1, keepdims=True)
    second = theirs[:, ::step] - theirs[:, ::step].mean(axis=1, keepdims=True)
    norms = np.sqrt(np.outer((first * first).sum(axis=1), (second * second).sum(axis=1)))
    return np.asarray(first @ second.T / (norms + 1e-9))
