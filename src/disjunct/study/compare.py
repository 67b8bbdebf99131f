"""A whole study: cross-validate, reach a verdict, and audit the recommended tree."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from disjunct._threads import map_on_threads
from disjunct._version import __version__
from disjunct.errors import Note, Wording
from disjunct.models.fit import fit_model
from disjunct.models.learner import Treatment
from disjunct.models.model import Model
from disjunct.models.training import TrainingOptions
from disjunct.rules.records import trust_summary
from disjunct.sampling.forecast import search_forecast
from disjunct.study.plan import Design, make_plan
from disjunct.study.profile import minority_profile
from disjunct.study.results import (
    AuditedModel,
    ColumnFacts,
    DataFacts,
    Profile,
    Settings,
    StudyResults,
)
from disjunct.study.runner import Execution, run_plan
from disjunct.study.summary import rank_as_the_paper, summarise
from disjunct.study.verdict import reach_verdict
from disjunct.table.problem import Problem

Item = TypeVar("Item")
# study.json keeps the rules and outline nodes that cover the most rows.
MOST_RULES, MOST_OUTLINE_NODES, DEEPEST_OUTLINE = 5_000, 1_500, 60


def compare_treatments(
    problem: Problem,
    treatments: list[Treatment],
    design: Design,
    options: TrainingOptions,
    execution: Execution,
    name: str,
    wording: Wording,
) -> StudyResults:
    """`name` is what to call the data, and `wording` is that of the notes that are kept."""
    plan, jobs = make_plan(problem, treatments, design, options, execution.jobs), execution.jobs
    passes = len(plan.folds) * sum(treatment.search_passes for treatment in treatments)
    forecast = [
        note._replace(kind="warning") for note in search_forecast(problem.table, passes, jobs)
    ]
    execution.tell([*plan.notes, *forecast])
    folds = run_plan(plan, execution)
    fold_notes = list(dict.fromkeys(note for fold in folds for note in fold.notes))[:5]
    execution.tell([Note(f"In some folds: {note.text}") for note in fold_notes])

    summaries = map_on_threads(lambda treatment: summarise(treatment, folds), treatments, jobs)
    results = {each.name: summary for each, summary in zip(treatments, summaries, strict=True)}
    for measure in ("auc", "ec"):
        rank_as_the_paper({n: getattr(result, measure) for n, result in results.items()}, measure)
    verdict, model = reach_verdict(results, folds), None
    for treatment in treatments:
        if treatment.name == verdict.recommended:
            model = fit_model(problem, treatment, design.seed, replace(options, jobs=jobs))[0]
    notes = [*problem.notes, *plan.notes, *fold_notes]
    return StudyResults(
        _data_facts(
            problem, name, notes, wording, minority_profile(problem.table, design.seed, jobs)
        ),
        Settings(
            plan.design.folds,
            plan.design.repeats or 1,
            design.seed,
            problem.splitter.kind,
            options.cost_ratio,
            __version__,
        ),
        results,
        verdict,
        _audited(model) if model else None,
        [
            {"treatment": each, "repeat": fold.repeat, "fold": fold.fold, **fold.measures[each]}
            for each in results
            for fold in folds
        ],
    )


def _data_facts(
    problem: Problem, name: str, notes: list[Note], wording: Wording, profile: Profile
) -> DataFacts:
    warnings = [note.worded(wording) for note in notes if note.kind == "warning"]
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
        notes=[note.worded(wording) for note in notes if note.kind != "warning"] + warnings,
        warnings=warnings,
        profile=profile,
    )


def _audited(model: Model) -> AuditedModel:
    records = model.records()
    outline = [line for line in model.outline() if line.depth <= DEEPEST_OUTLINE]
    return AuditedModel(
        treatment=model.treatment or "",
        threshold=model.threshold,
        rule_count=len(records),
        trust=trust_summary(records),
        rules=_largest(records, lambda record: record.real_rows, MOST_RULES),
        outline=_largest(outline, lambda line: line.rows, MOST_OUTLINE_NODES),
    )


def _largest(items: list[Item], size: Callable[[Item], float], most: int) -> list[Item]:
    """The largest items in their own order. Ties go to the earlier, so a parent is kept first."""
    kept = sorted(range(len(items)), key=lambda place: -size(items[place]))[:most]
    return [items[place] for place in sorted(kept)]
