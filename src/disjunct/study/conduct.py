"""A whole study: cross-validate, reach a verdict, and audit the recommended tree."""

import shlex
from dataclasses import asdict, dataclass, replace

from disjunct._files import Json
from disjunct._threads import map_on_threads
from disjunct._version import __version__
from disjunct.data.problem import Problem
from disjunct.model.training import TrainingOptions
from disjunct.model.treatments import TREATMENTS
from disjunct.results import formats
from disjunct.results.folds import FoldResult
from disjunct.results.ranking import paper_ranks
from disjunct.results.study import Study
from disjunct.results.summary import summarise
from disjunct.results.verdict import reach_verdict
from disjunct.rules.text import trust_summary
from disjunct.study.final import fit_model
from disjunct.study.forecast import search_forecast
from disjunct.study.learners import Learner, TreeLearner
from disjunct.study.plan import Design, Plan, make_plan
from disjunct.study.profile import minority_profile
from disjunct.study.runner import Execution, run_plan

# study.json keeps the rules and outline nodes that cover the most rows.
MOST_RULES, MOST_OUTLINE_NODES, DEEPEST_OUTLINE = 5_000, 1_500, 60


@dataclass(frozen=True)
class Origin:
    """What to call the data, and the arguments with which the command reads it."""

    name: str
    arguments: tuple[str, ...]


def conduct_study(
    problem: Problem,
    learners: list[Learner],
    design: Design,
    options: TrainingOptions,
    execution: Execution,
    origin: Origin,
) -> Study:
    plan = make_plan(problem, learners, design, options, execution.jobs)
    for note in plan.notes:
        execution.on_note(note)
    if forecast := _forecast(plan, execution.jobs):
        execution.on_forecast(forecast)
    folds = run_plan(plan, execution)
    fold_notes = list(dict.fromkeys(note for fold in folds for note in fold.notes))[:5]
    for note in fold_notes:
        execution.on_note(f"In some folds: {note}")

    treatments = _treatments(learners, folds, execution.jobs)
    verdict = reach_verdict(treatments, folds)
    chosen, model = verdict["recommended"], None
    shared = [
        *origin.arguments,
        *_option("--seed", design.seed),
        *_option("--cost-ratio", options.cost_ratio),
    ]
    if chosen:
        model = _audited(problem, chosen, design.seed, replace(options, jobs=execution.jobs))
    fit = ["disjunct", "fit", *shared, "--treatment", chosen, "--out", "model.json"]
    again = ["disjunct", "study", *shared, "--treatments", ",".join(treatments)]
    again += ["--folds", str(plan.design.folds), "--repeats", str(plan.design.repeats)]
    splitter = problem.splitter
    split = (
        "time"
        if splitter.times is not None
        else "stratified"
        if splitter.groups is None
        else "group"
    )
    return Study(
        {
            **formats.stamp(formats.STUDY),
            "data": _data(problem, origin.name, [*plan.notes, *fold_notes])
            | {"profile": minority_profile(problem.table, design.seed, execution.jobs)},
            "settings": asdict(plan.design)
            | {
                "split": split,
                "cost_ratio": options.cost_ratio,
                "disjunct": __version__,
                "command": shlex.join(again) if origin.arguments else None,
            },
            "treatments": treatments,
            "verdict": verdict
            | {"command": shlex.join(fit) if chosen and origin.arguments else None},
            "model": model,
            "folds": [
                {"treatment": name, "repeat": fold.repeat, "fold": fold.fold} | fold.measures[name]
                for name in treatments
                for fold in folds
            ],
        }
    )


def _option(flag: str, value: float | None) -> list[str]:
    return [flag, str(value)] if value else []


def _forecast(plan: Plan, jobs: int) -> str | None:
    ours = [learner.treatment for learner in plan.learners if isinstance(learner, TreeLearner)]
    passes = sum(treatment.search_passes for treatment in ours)
    return search_forecast(plan.data.table, passes * len(plan.folds), jobs)


def _treatments(learners: list[Learner], folds: list[FoldResult], jobs: int) -> Json:
    summaries = map_on_threads(lambda learner: summarise(learner.name, folds), learners, jobs)
    treatments = {
        learner.name: {
            "summary": learner.summary,
            "kind": learner.kind,
            "rebalances": isinstance(learner, TreeLearner) and learner.treatment.balance != "none",
            **summary,
        }
        for learner, summary in zip(learners, summaries, strict=True)
    }
    for measure in ("auc", "ec"):
        means = {name: summary[measure]["mean"] for name, summary in treatments.items()}
        ranks = paper_ranks(means, higher_is_better=measure == "auc")
        for name, summary in treatments.items():
            summary[measure]["rank"] = ranks.get(name)
    return treatments


def _data(problem: Problem, name: str, notes: list[str]) -> Json:
    return {
        "name": name,
        "rows": problem.table.n_rows,
        "positives": int(problem.table.labels.sum()),
        "target": problem.target.name,
        "positive": problem.target.positive,
        "negative": problem.target.negative,
        "columns": [
            {"name": column.name, "kind": column.kind}
            | ({"levels": len(column.levels)} if column.kind == "nominal" else {})
            | ({"date": True} if column.is_date else {})
            for column in problem.columns
        ],
        "notes": [*problem.notes, *notes, *problem.warnings],
        "warnings": problem.warnings,
    }


def _audited(problem: Problem, name: str, seed: int, options: TrainingOptions) -> Json:
    model, _ = fit_model(
        problem.table, problem.target, problem.splitter, TREATMENTS[name], seed, options
    )
    records = model.rules.records()
    outline = [line for line in model.rules.outline() if line["depth"] <= DEEPEST_OUTLINE]
    shown = ("depth", "condition", "rows", "rule", "class", "trust", "precision")
    return {
        "treatment": name,
        "threshold": model.threshold,
        "rule_count": len(records),
        "trust": trust_summary(records),
        "rules": _largest(records, "real_rows", MOST_RULES),
        "outline": [
            {key: line[key] for key in shown if key in line}
            for line in _largest(outline, "rows", MOST_OUTLINE_NODES)
        ],
    }


def _largest(records: list[Json], key: str, most: int) -> list[Json]:
    """The largest records in their own order. Ties go to the earlier, so a parent is kept first."""
    kept = sorted(range(len(records)), key=lambda place: -records[place][key])[:most]
    return [records[place] for place in sorted(kept)]
