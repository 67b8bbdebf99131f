"""Fit any treatment: its scorer, probabilities at the real balance, a threshold, and an audit."""

from dataclasses import replace

import numpy as np

from disjunct._threads import map_on_threads
from disjunct.errors import DisjunctError, Note
from disjunct.metrics.calibration import fit_platt
from disjunct.metrics.confusion import choose_threshold
from disjunct.models.learner import Fitted, RuleLearner, Treatment
from disjunct.models.model import Model
from disjunct.models.training import Training, TrainingOptions
from disjunct.table.problem import Problem
from disjunct.table.target import require_two_of_each
from disjunct.tree.sorting import sort_table

FITS_PER_MODEL = 6  # its own and, on a large table, five for the audit


def fit_treatment(treatment: Treatment, training: Training) -> Fitted:
    chain, folds, table = treatment.chain, training.inner, training.table
    learner = treatment.learner.tuned(training, chain)
    scorer, inner = learner.fit(training, chain), [learner.fit(f.training, chain) for f in folds]
    scores = np.concatenate(
        [[], *(s.scores(f.held_out) for s, f in zip(inner, folds, strict=True))]
    )
    positive = np.concatenate([[], *(fold.positive for fold in folds)]) == 1
    base_rate = float(table.labels.mean())
    if chain or learner.needs_calibration:
        neutral = 0.5 if any(step.balances for step in chain) else base_rate
        platt = fit_platt(positive, scores, scorer.span, neutral, base_rate)
        scorer, *inner = (each.calibrated(platt) for each in (scorer, *inner))
        scores = np.interp(scores, *platt.knots())

    negatives, positives = table.class_counts()
    cost_ratio = training.options.cost_ratio or negatives / positives
    if len(scorer.span) == 1 and training.options.cost_ratio is None:
        threshold = 0.5  # one rule cannot trade one rate for the other
    elif positive.any():
        threshold = choose_threshold(positive, scores, cost_ratio)
    else:
        threshold = float(1 / (1 + cost_ratio))
    return Fitted(training, chain, scorer, threshold, inner)


def rule_learner(treatment: Treatment) -> RuleLearner:
    if not isinstance(treatment.learner, RuleLearner):
        raise DisjunctError(
            f"{treatment.name} is a yardstick for studies only. Fit it with scikit-learn."
        )
    return treatment.learner


def fit_model(
    problem: Problem, treatment: Treatment, seed: int, options: TrainingOptions
) -> tuple[Model, list[Note]]:
    """The model that a user keeps, fitted on all rows and audited, and notes on how it was made."""
    learner, target = rule_learner(treatment), problem.target
    require_two_of_each(target, problem.table.labels)
    each = replace(options, thorough=True, jobs=max(1, options.jobs // FITS_PER_MODEL))
    training = Training(sort_table(problem.table, options.jobs), problem.splitter, (seed,), each)

    def prepare(rows: Training) -> None:
        """A training set keeps what was learned on it, so this is where the time goes."""
        learner.fit(rows, treatment.chain)
        if rows is not training:
            rows.keep_only([])

    map_on_threads(prepare, [training, *(fold.training for fold in training.inner)], options.jobs)
    fitted = fit_treatment(treatment, training)
    model = learner.audited(
        fitted,
        options.jobs,
        schema=problem.table.schema,
        classes=(target.negative, target.positive),
        target=target,
        treatment=treatment.name,
        threshold=fitted.threshold,
        settings={"random_state": seed, "cost_ratio": options.cost_ratio},
    )
    notes = list(training.resampling.rows(treatment.chain).notes)
    if learner.kind == "hybrid":
        notes.append(
            Note("A hybrid model holds its training rows: guard it as you would the data.")
        )
    if not training.inner:
        notes.append(Note("There are too few rows for held-out folds, so every rule is unproven."))
    return model, notes
