"""The one way to fit a model, for the command, for Python and for a study's final models."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from msgspec import structs
from threadpoolctl import threadpool_limits

from disjunct._arrays import sums_by
from disjunct.additive.model import FullModel
from disjunct.assess.records import Source
from disjunct.assess.sentences import low_ratio_notes
from disjunct.errors import Note
from disjunct.models.all_rows import AllRows, RealRows
from disjunct.models.baseline import SUMMARISED_ROWS, Baseline, RowEvidence, summarise_columns
from disjunct.models.contributions import column_contributions
from disjunct.models.known_tables import how_seen
from disjunct.models.learner import Finished, ModelLearner
from disjunct.models.marks import marks_of
from disjunct.models.model import CommonFields, Model
from disjunct.models.registry import make_treatment
from disjunct.models.review.held_out import held_out_rows
from disjunct.models.review.on_folds import promise_of, review_of
from disjunct.models.review.sentences import sensitive_notes
from disjunct.models.review.trials import Trials
from disjunct.models.saved_review import Remark
from disjunct.models.scorecard.card import Card
from disjunct.models.scorer import Fitted, Scorer
from disjunct.models.spec import FitSpec
from disjunct.models.timeline import with_recency
from disjunct.models.totals import Totals
from disjunct.models.training import AUDIT_FOLDS, Training
from disjunct.models.treatments import require_fittable
from disjunct.models.usual_values import usual_values_of
from disjunct.policy.binding import labelled
from disjunct.policy.records import NO_POLICY, KnownTable
from disjunct.sampling.forecast import search_forecast
from disjunct.sampling.steps import Chain
from disjunct.table.follow_up import uneven_notes
from disjunct.table.hashes import digest_of
from disjunct.table.problem import Problem
from disjunct.table.schema import underived
from disjunct.table.table import sampled, values_on
from disjunct.table.target import require_two_of_each

FITS_PER_MODEL = 1 + AUDIT_FOLDS  # on a large table, where the folds are not repeated

# Adds to a finished model, given the rows as it learned them and any full model of just those.
LastStep = Callable[[Model, Problem, FullModel | None], Model]


def fit_model(
    problem: Problem,
    spec: FitSpec,
    jobs: int = 1,
    tell: Callable[[list[Note]], None] | None = None,
    all_rows: AllRows | None = None,
    last_step: LastStep | None = None,
) -> Model:
    """The model that a user keeps: fitted on all rows, calibrated, given a threshold and audited.

    `tell` hears whatever the user should know: before the work if it will be long, and after it.
    Without it, the further fits that only serve to inform them are spared. If the problem is a
    sample, `all_rows` is the long table that it is from.
    """
    require_fittable(spec)
    require_two_of_each(problem.target, problem.table)
    treatment = make_treatment(spec.treatment, spec, problem)
    assert isinstance(treatment.learner, ModelLearner)
    if tell:
        tell(search_forecast(problem.table, FITS_PER_MODEL * treatment.search_passes, jobs))
    return fit_with(
        treatment.learner,
        treatment.chain,
        problem,
        jobs,
        tell,
        tries_others=True,
        all_rows=all_rows,
        known=(spec.policy or NO_POLICY).learned_from,
        last_step=last_step,
    )


def fit_with(
    learner: ModelLearner,
    chain: Chain,
    problem: Problem,
    jobs: int,
    tell: Callable[[list[Note]], None] | None,
    tries_others: bool,
    all_rows: AllRows | None = None,
    known: tuple[KnownTable, ...] = (),
    last_step: LastStep | None = None,
) -> Model:
    """With `tries_others`, further fits tell what the policy costs and what each column does.

    `known` are the tables that shaped the rules which the learner starts from.
    """
    jobs = learner.useful_jobs(problem.table.n_rows, jobs)
    with threadpool_limits(1, "blas"):  # so that sums, and the rules, do not depend on the cores
        problem, prepared, training = _ready(learner, chain, problem, jobs)

        # 1. Search: all rows, and each fold's.
        fitted = learner.fit_with_folds(training, chain, jobs)

        # 2. Make the model of all rows, with choices and an audit from the folds.
        real = RealRows(problem.table, all_rows, known)
        model, final, notes, totals = _model_of(learner, fitted, problem, real, jobs)

        # 3. Judge it by the folds, with each row's choices made on other rows.
        seen = totals.seen if totals else how_seen(known, problem.table)
        source = Source("folds", problem.name, is_sample=problem.sampling is not None, seen=seen)
        held_out = held_out_rows(learner, fitted, final, source, jobs)
        review = review_of(model, held_out, prepared, totals.period if totals else None)
        if tell and tries_others and held_out and review.folds:
            trials = Trials(learner, fitted, held_out.speaking, prepared, jobs)
            trials.try_without_stand_ins(review.folds.gaps)
            if model.policy.steers and not seen:
                review.policy_cost = trials.policy_cost()
            notes += learner.held_out_notes(fitted, held_out.speaking, model)

    assert model.baseline is not None
    baseline = structs.replace(model.baseline, promise=promise_of(review.folds))
    model = replace(model, baseline=baseline, review=review)
    if seen:
        model = model.unproven()
        text = f"{seen} So no rule is called solid, and no precision or recall is promised."
        advice = "Give only new rows, or judge the rules on others with {test}."
        notes.append(Note(text, advice, "warning"))
    if tell:
        notes = [*training.resampling.rows(chain).notes, *notes, *sensitive_notes(model)]
        watched = {model.schema[column].name for column in model.watched_columns()}
        notes += uneven_notes(name for name in problem.unevenly_followed if name in watched)
        if all_rows:
            notes += [Note("Each rule's count and rate are from all rows."), *all_rows.warnings()]
        notes += low_ratio_notes(review.folds.gaps) if review.folds else [_why_no_folds(problem)]
        questions = column_contributions(problem)[1] if tries_others else []
        tell([*notes, *questions])
        told = [*problem.notes, *notes, *questions]
        review.remarks = [Remark(note.text, note.kind) for note in told if note.kind != "format"]
    if last_step is None:
        return model
    full = fitted.scorer.full if isinstance(fitted.scorer, Card) else None
    return last_step(model, prepared, full)


def _ready(
    learner: ModelLearner, chain: Chain, problem: Problem, jobs: int
) -> tuple[Problem, Problem, Training]:
    """The problem with any columns that are found; as it is trained on; and its folds."""
    prepared = problem if chain else learner.prepared(problem)
    training = _training_on(prepared, learner, jobs)
    found = learner.found_in(training)
    if not found.columns:
        return problem, prepared, training
    problem = replace(problem, table=found.in_table(problem.table))
    prepared = replace(prepared, table=found.in_table(prepared.table))
    return problem, prepared, _training_on(prepared, learner, jobs)


def _model_of(
    learner: ModelLearner, fitted: Fitted[Scorer], problem: Problem, real: RealRows, jobs: int
) -> Finished:
    fields = CommonFields(
        schema=labelled(problem.table.schema, learner.spec.policy or NO_POLICY),
        classes=(problem.target.negative, problem.target.positive),
        target=problem.target,
        spec=learner.spec,
        roles=problem.roles,
        left_out=problem.left_out,
        reading=problem.reading,
    )
    model, decided, notes, totals = learner.finish(learner.tuned(fitted), real, fields, jobs)
    if fitted.latest is not None:
        n_latest = totals.n_deciding_rows if totals else len(fitted.latest.rows)
        model, time_notes = with_recency(model, fitted.training, fitted.latest, n_latest)
        notes += time_notes
    baseline = _baseline(model, decided, learner, problem)
    if totals is not None:
        baseline = _of_all_rows(baseline, totals)
    return Finished(replace(model, baseline=baseline), decided, notes, totals)


def _training_on(problem: Problem, learner: ModelLearner, jobs: int) -> Training:
    training = Training(
        learner.sorted(problem.table, jobs),
        problem.splitter,
        (learner.spec.seed,),
        thorough=True,
        jobs=max(1, jobs // FITS_PER_MODEL),
    )
    training.is_weighted_by_class = problem.sampling is not None and problem.roles.weight is None
    return training


def _baseline(
    model: Model, fitted: Fitted[Scorer], learner: ModelLearner, problem: Problem
) -> Baseline:
    real = problem.table
    rows = sampled(real.n_rows, SUMMARISED_ROWS)
    values = values_on(real.values, rows)
    weights = real.row_weights()[rows]
    members = model.members(values, model.predict(values))
    rule_weights = sums_by(members.rules, weights[members.rows], len(model.audit.trust))
    cuts = learner.cuts(fitted).thinned()
    summaries = summarise_columns(real, model.watched_columns(), clusters=problem.splitter.clusters)
    readable = {index for index, _ in enumerate(underived(real.schema)) if summaries[index]}
    return Baseline(
        rows=real.n_rows,
        base_rate=fitted.deciding_rows.base_rate,
        promise=None,  # until it is judged
        thresholds=cuts.thresholds.tolist(),
        flagged=cuts.shares.tolist(),
        rule_shares=(rule_weights / weights.sum()).round(7).tolist(),
        columns=summaries,
        evidence=RowEvidence.of(fitted.deciding_rows),
        digest=digest_of(real, model.used_columns()),
        marks=marks_of(real, model.used_columns(), readable),
        usual=usual_values_of(model, real),
    )


def _of_all_rows(baseline: Baseline, totals: Totals) -> Baseline:
    """Its evidence stays that of the sample, on which the model was calibrated and tried."""
    return structs.replace(
        baseline,
        rows=totals.n_rows,
        base_rate=totals.rules.deciding.base_rate,
        rule_shares=totals.rules.overall.shares.round(7).tolist(),
        digest=totals.digest,
    )


def _why_no_folds(problem: Problem) -> Note:
    splitter = problem.splitter
    consequence = "for held-out folds, so the rules cannot be audited."
    if splitter.times is not None:
        n_times = len(np.unique(splitter.times))
        if n_times < 3:  # two folds need one time to train on, and two to test
            return Note(
                f"With only {n_times} distinct time(s), there are too few {consequence}",
                "Give {time} a finer column, or judge the rules on a later period with {test}.",
                "warning",
            )
    if splitter.groups is not None:
        return Note(f"A class is found in too few groups {consequence}", kind="warning")
    return Note(f"There are too few rows {consequence}")
