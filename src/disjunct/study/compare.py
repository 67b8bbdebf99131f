"""A whole study: cross-validate, reach a verdict, and audit the models that it advises."""

import numpy as np

from disjunct._text import in_words
from disjunct._threads import map_on_threads
from disjunct._version import __version__
from disjunct.errors import DisjunctError, Note, Wording, unknown
from disjunct.metrics.gains import DEFAULT_BUDGET
from disjunct.models.contributions import column_contributions
from disjunct.models.fit import fit_model
from disjunct.models.learner import ModelLearner, Treatment
from disjunct.models.model import Model
from disjunct.models.review.sentences import sensitive_notes
from disjunct.models.spec import FitSpec
from disjunct.sampling.forecast import search_forecast
from disjunct.study.audited import audited_model
from disjunct.study.cuts import fitted_gains, slider_budgets, table_budgets
from disjunct.study.fairness import study_fairness
from disjunct.study.outcome import FoldResult
from disjunct.study.plan import Design, make_plan
from disjunct.study.profile import minority_profile
from disjunct.study.results import (
    METRICS,
    ColumnFacts,
    DataFacts,
    Profile,
    Settings,
    StudyResults,
    Verdict,
)
from disjunct.study.runner import Execution, run_plan
from disjunct.study.summary import by_size, rank_as_the_paper, summarise
from disjunct.study.verdict import reach_verdict
from disjunct.table.problem import Problem


def compare_treatments(
    problem: Problem,
    treatments: list[Treatment],
    design: Design,
    spec: FitSpec,
    execution: Execution,
    name: str,
    wording: Wording,
    metric: str = "auc",
) -> StudyResults:
    """`name` is what to call the data, and `wording` is that of the notes that are kept."""
    if metric not in METRICS:
        raise unknown("metric", metric, METRICS)
    jobs = execution.jobs
    plan = make_plan(problem, treatments, design, spec, jobs)
    passes = len(plan.folds) * sum({t.chain: t.search_passes for t in treatments}.values())
    forecast = [
        note._replace(kind="warning") for note in search_forecast(problem.table, passes, jobs)
    ]
    execution.tell([*plan.notes, *forecast])
    folds = run_plan(plan, execution)
    treatments, failures = _without_failed(treatments, folds)
    execution.tell(failures)
    fold_notes = list(dict.fromkeys(n for f in folds for t in treatments for n in f.notes[t.name]))[
        :5
    ]
    execution.tell([Note(f"In some folds: {note.text}") for note in fold_notes])
    summaries = map_on_threads(lambda each: summarise(each, folds, spec.budget), treatments, jobs)
    results = {each.name: summary for each, summary in zip(treatments, summaries, strict=True)}
    for measure in ("auc", "ec"):
        rank_as_the_paper({n: getattr(result, measure) for n, result in results.items()}, measure)
    eligible, policy_notes = _keeping_to_policy(treatments, spec)
    verdict = reach_verdict(results, folds, metric, spec.budget or DEFAULT_BUDGET, eligible)
    featured = _featured(problem, treatments, verdict, jobs)
    models = {}
    for treatment, model in featured.items():
        models[treatment] = audited_model(model, problem.table.n_rows)
        result = results[treatment]
        result.gains = fitted_gains(model, treatment, plan, folds, table_budgets(spec.budget))
        result.cuts = fitted_gains(model, treatment, plan, folds, slider_budgets(spec.budget))
        result.is_fitted = True
    cards = [each for each in treatments if each.name == "scorecard"]
    contributions, questions = column_contributions(problem)
    chosen = verdict.use or verdict.best or verdict.baseline
    model_notes = sensitive_notes(featured[chosen]) if chosen in featured else []
    execution.tell([*policy_notes, *model_notes, *questions])
    notes = [
        *problem.notes,
        *plan.notes,
        *failures,
        *fold_notes,
        *policy_notes,
        *model_notes,
        *questions,
    ]
    fairness, gaps = study_fairness(chosen, featured.get(chosen), problem, plan, folds)
    profile, ran = minority_profile(problem.table, design.seed, jobs), plan.design
    return StudyResults(
        data=_data_facts(problem, name, notes, wording, profile, contributions),
        settings=Settings(
            ran.folds,
            ran.repeats or 1,
            ran.seed,
            problem.splitter.kind,
            spec.cost_ratio,
            __version__,
            budget=spec.budget,
        ),
        treatments=results,
        verdict=verdict,
        model=models.pop(verdict.recommended or "", None),
        folds=[
            {"treatment": each, "repeat": fold.repeat, "fold": fold.fold, **fold.measures[each]}
            for each in results
            for fold in folds
        ],
        models=list(models.values()),
        sizes=by_size([*cards, *plan.sizes], folds) if plan.sizes else [],
        fairness=fairness,
        fairness_gaps=gaps,
        fairness_of=chosen if fairness else None,
    )


def _without_failed(
    treatments: list[Treatment], folds: list[FoldResult]
) -> tuple[list[Treatment], list[Note]]:
    """One that failed in any fold goes, and so do those that were to be compared with it."""
    failures: dict[str, Note] = {}
    for each in treatments:
        failed_folds = [fold for fold in folds if each.name not in fold.outcomes]
        if failed_folds:
            failures[each.name] = failed_folds[0].notes[each.name][0]

    kept = []
    notes = []
    for each in treatments:
        if each.name != each.family and each.family in failures:
            continue  # the note on its learner stands for it too
        if each.name in failures:
            notes.append(failures[each.name])
        else:
            kept.append(each)
    if not kept:
        raise DisjunctError(f"No treatment is left. {notes[0].text}")
    return kept, notes


def _keeping_to_policy(treatments: list[Treatment], spec: FitSpec) -> tuple[list[str], list[Note]]:
    """The names of those that may be advised, and a note if that is not all of them."""
    names = [each.name for each in treatments]
    bound = [each.name for each in treatments if each.learner.spec.policy is not None]
    if spec.policy is None or spec.policy.only_protects or bound == names:
        return names, []
    text = (
        f"The policy binds only {in_words(bound)}, so no other model is advised. The others are "
        "there for comparison, and only leave out the protected columns."
    )
    return bound, [Note(text)]


def _featured(
    problem: Problem, treatments: list[Treatment], verdict: Verdict, jobs: int
) -> dict[str, Model]:
    """The models that the report shows, fitted on all rows as `fit` would."""
    models = {}
    for each in treatments:
        is_featured = each.name in (verdict.use, verdict.recommended, "scorecard")
        if is_featured and isinstance(each.learner, ModelLearner):
            models[each.name] = fit_model(problem, each.learner.spec, jobs)
    return models


def _data_facts(
    problem: Problem,
    name: str,
    notes: list[Note],
    wording: Wording,
    profile: Profile,
    contributions: dict[str, float],
) -> DataFacts:
    warnings = [note.worded(wording) for note in notes if note.kind == "warning"]
    weighted_rate = None
    if problem.table.weights is not None:
        weighted_rate = float(np.average(problem.table.labels, weights=problem.table.weights))
    return DataFacts(
        name=name,
        rows=problem.table.n_rows,
        positives=int(problem.table.labels.sum()),
        target=problem.target.name,
        positive=problem.target.positive,
        negative=problem.target.negative,
        columns=[
            ColumnFacts(c.name, c.kind, len(c.levels) if c.kind == "nominal" else None, c.is_date)
            for c in problem.columns
        ],
        notes=[note.worded(wording) for note in notes if note.kind in ("format", "note")]
        + warnings,
        warnings=warnings,
        profile=profile,
        questions=[note.worded(wording) for note in notes if note.kind == "question"],
        contributions=contributions,
        weight=problem.roles.weight,
        weighted_rate=weighted_rate,
        amount=problem.roles.amount,
    )
