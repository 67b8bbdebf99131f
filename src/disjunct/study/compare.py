"""A whole study: cross-validate, reach a verdict, and audit the models that it advises."""

import numpy as np

from disjunct._text import in_words
from disjunct._threads import map_on_threads
from disjunct._version import __version__
from disjunct.assess.fairness import divided, fairness_of
from disjunct.assess.records import Gap, GroupResult
from disjunct.assess.scored import Scored
from disjunct.errors import DisjunctError, Note, Wording, unknown
from disjunct.metrics.cuts import DEFAULT_BUDGET
from disjunct.models.contributions import column_contributions
from disjunct.models.fit import fit_model
from disjunct.models.learner import ModelLearner
from disjunct.models.model import Model
from disjunct.models.registry import Treatment, make_treatment
from disjunct.models.review.on_folds import protected_groups
from disjunct.models.review.results import explained_fairness
from disjunct.models.review.sentences import sensitive_notes
from disjunct.models.spec import FitSpec
from disjunct.sampling.forecast import search_forecast
from disjunct.study.audited import audited_model
from disjunct.study.cuts import add_cut_offs, held_out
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
from disjunct.table.follow_up import uneven_notes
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
    treatments, added = _with_learners_alone(treatments, spec, problem)
    plan = make_plan(problem, treatments, design, spec, jobs)
    plan.notes.extend(added)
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
    summaries = map_on_threads(lambda each: summarise(each, folds), treatments, jobs)
    results = {each.name: summary for each, summary in zip(treatments, summaries, strict=True)}
    for measure in ("auc", "ec"):
        rank_as_the_paper({n: getattr(result, measure) for n, result in results.items()}, measure)
    eligible, policy_notes = _keeping_to_policy(treatments, spec)
    verdict = reach_verdict(results, folds, metric, spec.budget or DEFAULT_BUDGET, eligible)
    featured = _featured(problem, treatments, verdict, jobs)
    models = {each: audited_model(model, problem.table.n_rows) for each, model in featured.items()}
    for each, result in results.items():
        add_cut_offs(result, held_out(each, plan, folds), featured.get(each), plan)
    cards = [each for each in treatments if each.name == "scorecard"]
    contributions, questions = column_contributions(problem)
    chosen = verdict.use or verdict.best or verdict.baseline
    model_notes = sensitive_notes(featured[chosen]) if chosen in featured else []
    model_notes += uneven_notes(problem.unevenly_followed)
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
    fairness, gaps = _fairness(held_out(chosen, plan, folds), featured.get(chosen), problem, spec)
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


def _with_learners_alone(
    treatments: list[Treatment], spec: FitSpec, problem: Problem
) -> tuple[list[Treatment], list[Note]]:
    """Rebalancing can be judged only against the same learner without it."""
    names = [each.name for each in treatments]
    needed = [each.alone for each in treatments if each.alone and each.alone not in names]
    absent = list(dict.fromkeys(needed))
    if not absent:
        return treatments, []
    added = [make_treatment(name, spec, problem) for name in absent]
    text = f"Added {in_words(absent)}, to judge rebalancing against the same learner without it."
    return [*treatments, *added], [Note(text)]


def _fairness(
    scored: Scored, model: Model | None, problem: Problem, spec: FitSpec
) -> tuple[list[GroupResult], list[Gap]]:
    """Only a `model` of ours, fitted on all rows, can say which columns make a gap."""
    by_column = divided(scored, protected_groups(problem))
    if model is None:
        return fairness_of(by_column, spec.settled_flag_means)
    return explained_fairness(model, by_column, problem.table.values, spec.settled_flag_means)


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
        if each.alone in failures:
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
