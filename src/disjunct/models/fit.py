"""Fit any treatment: its scorer, probabilities at the real balance, a threshold, and an audit."""

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from disjunct._threads import map_on_threads
from disjunct.errors import DisjunctError, Note
from disjunct.metrics.confusion import Confusion
from disjunct.metrics.ranking import auc, average_precision
from disjunct.models.baseline import (
    SAMPLE_ROWS,
    Baseline,
    Promise,
    summarise_columns,
)
from disjunct.models.decision import decided, score_cuts
from disjunct.models.learner import Fitted, Learner, RuleLearner, Treatment
from disjunct.models.model import Model
from disjunct.models.rule_list import RuleListModel
from disjunct.models.training import Training, TrainingOptions
from disjunct.table.problem import Problem
from disjunct.table.table import Table, sampled
from disjunct.table.target import require_two_of_each
from disjunct.tree.sorting import sort_table

ONE_RULE = "The tree is a single rule, so it gives every row the same answer."
FITS_PER_MODEL = 6  # its own and, on a large table, five for the audit


def fit_treatment(treatment: Treatment, training: Training) -> Fitted:
    chain, learner = treatment.chain, treatment.learner.tuned(training, treatment.chain)
    scorer, *inner = (
        learner.fit(rows, chain) for rows in (training, *(f.training for f in training.inner))
    )
    fitted = Fitted(training, chain, scorer, 0.5, inner)
    return learner.decided(fitted) or decided(learner, fitted)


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
    learner, target, real = rule_learner(treatment), problem.target, problem.table
    require_two_of_each(target, real)
    if learner.kind == "alerts" and options.cost_ratio:
        raise DisjunctError("Alert rules fill a budget.", "Give {budget}, not {cost_ratio}.")
    ready = problem if treatment.chain else learner.prepared(problem)
    each = replace(options, thorough=True, jobs=max(1, options.jobs // FITS_PER_MODEL))
    training = Training(sort_table(ready.table, options.jobs), ready.splitter, (seed,), each)

    def prepare(rows: Training) -> None:
        """A training set keeps what was learned on it, so this is where the time goes."""
        learner.fit(rows, treatment.chain)
        if rows is not training:
            rows.keep_only([])

    with threadpool_limits(1, "blas"):  # so that sums, and the rules, do not depend on the cores
        map_on_threads(prepare, [training, *(f.training for f in training.inner)], options.jobs)
        fitted = fit_treatment(treatment, training)
        settings = {"random_state": seed, "cost_ratio": options.cost_ratio}
        model = learner.audited(
            fitted,
            real,
            options.jobs,
            schema=real.schema,
            classes=(target.negative, target.positive),
            target=target,
            treatment=treatment.name,
            threshold=fitted.threshold,
            left_out=tuple(c.name for c in problem.columns if c.kind == "ignored"),
            settings=settings | ({"budget": options.budget} if options.budget else {}),
        )
        model = replace(model, baseline=_baseline(learner, fitted, model, real))
    notes = [*training.resampling.rows(treatment.chain).notes, *learner.remarks(fitted)]
    if not training.inner:
        notes.append(_why_no_folds(problem))
    if isinstance(model, RuleListModel):
        notes += model.remarks(real.values)
    elif len(fitted.scorer.span) == 1:
        notes.append(Note(ONE_RULE, "Try {treatment=scorecard}.", "warning"))
    return model, notes


def _baseline(learner: Learner, fitted: Fitted, model: Model, real: Table) -> Baseline:
    cuts, (positive, scores, _) = score_cuts(learner, fitted).thinned(), fitted.held_out()
    promise = None
    if 0 < positive.sum() < len(positive):
        flagged = fitted.scorer.probabilities(scores) > fitted.threshold
        rates = Confusion.of(positive, flagged).rates()
        figures = [auc(positive, scores), average_precision(positive, scores)]
        figures += [rates["precision"], rates["tp_rate"]]
        a, b, c, d = (None if np.isnan(each) else each for each in figures)
        promise = Promise(a, b, c, d, float(flagged.mean()))
    values = real.values[:, sampled(real.n_rows, SAMPLE_ROWS)]
    places = model.members(values, model.predict(values))[0]
    return Baseline(
        rows=real.n_rows,
        base_rate=float(real.labels.mean()),
        promise=promise,
        thresholds=cuts.thresholds.tolist(),
        flagged=cuts.shares.tolist(),
        rule_shares=(np.bincount(places, minlength=len(model.audit.trust)) / values.shape[1])
        .round(7)
        .tolist(),
        columns=summarise_columns(real, model.used_columns()),
    )


def _why_no_folds(problem: Problem) -> Note:
    splitter, text = problem.splitter, "for held-out folds, so the rules cannot be audited."
    if splitter.times is not None and (count := len(np.unique(splitter.times))) < 3:
        advice = "Give {time} a finer column, or judge the rules on a later period with {test}."
        return Note(
            f"With only {count} distinct time(s), there are too few {text}", advice, "warning"
        )
    if splitter.groups is not None:
        return Note(f"A class is found in too few groups {text}", kind="warning")
    return Note(f"There are too few rows {text}")
