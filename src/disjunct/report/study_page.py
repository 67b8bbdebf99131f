"""A study's report."""

from collections.abc import Iterator
from html import escape

from msgspec.structs import asdict

from disjunct._files import Json
from disjunct._text import points
from disjunct.report.fairness import fairness_sections
from disjunct.report.lines import CURVES, curve_chart, size_chart
from disjunct.report.pages import render
from disjunct.report.palette import styles_for
from disjunct.report.readings import readings
from disjunct.report.short_answers import short_answers
from disjunct.report.study_tables import (
    amount_table,
    cut_table,
    decision_table,
    featured,
    intervals,
    recall_heading,
    shows_thresholds,
    size_table,
    undefined_folds,
)
from disjunct.report.tables import threshold_text
from disjunct.rules.records import OutlineNode, RuleRecord, by_importance
from disjunct.study.answers import QUESTIONS, learner_words
from disjunct.study.results import METRICS, AuditedModel, StudyResults

# The page stays light and quick whatever the size of the tree.
MOST_RULES, RULE_BYTES, OUTLINE_CHARACTERS = 2_000, 2_000_000, 200


def study_page(study: StudyResults) -> str:
    treatments, verdict, name = study.treatments, study.verdict, featured(study)
    sentences: dict[str, str] = {}
    for each in (*reversed(treatments), name):  # a curve that it lacks is read from another
        sentences |= readings(study, each)
    models = sorted(
        filter(None, [*study.models, study.model]), key=lambda m: m.treatment != verdict.use
    )
    # Version 1 did not name each treatment's learner.
    learners = {n: t.learner or ("c45" if t.is_c45 else n) for n, t in treatments.items()}
    order = list(learners.values())
    rival = next(
        (n for n in (verdict.best, verdict.baseline, *treatments) if n and n != name), name
    )
    metric = recall_heading(study) if verdict.metric == "recall" else METRICS[verdict.metric]
    return render(
        "study.html",
        **asdict(study),
        short_answers=short_answers(study),
        questions=QUESTIONS,
        metric=metric,
        few_folds=study.has_few_folds,
        featured=name,
        rival=rival,
        rule_sets=[(m, list(_rules_that_fit(m, study.data.positive, len(models)))) for m in models],
        outlines={m.treatment: _nested(m.outline) for m in models if m.outline},
        size_chart=size_chart(study.sizes, verdict.metric, metric) if study.sizes else None,
        size_table=size_table(study),
        amount_table=amount_table(study),
        gains={n: cut_table(study, n) for n, t in treatments.items() if t.gains},
        cuts=[_slider_stops(study, each) for each in treatments],
        learners=dict(sorted(learners.items(), key=lambda pair: order.index(pair[1]))),
        learner_words=learner_words,
        intervals=intervals(study),
        undefined_folds=undefined_folds(study),
        decisions=decision_table(study),
        fairness_sections=fairness_sections(
            study.fairness, study.fairness_gaps, f"held-out folds of {study.fairness_of}"
        ),
        styles=styles_for(treatments),
        curves=[
            (curve_chart(key, treatments), sentences[key]) for key in CURVES if key in sentences
        ],
    )


def _slider_stops(study: StudyResults, name: str) -> list[Json]:
    """What the budget's control shows at each of its stops."""
    has_thresholds = shows_thresholds(study, name)
    stops = []
    for cut in study.treatments[name].cuts:
        stop = {
            "share": cut.budget,
            "budget": f"{100 * cut.budget:g}%",
            "threshold": threshold_text(cut, "%") if has_thresholds else "-",
            "total": "" if cut.total is None else f"a total of {cut.total:g} or {cut.flagged_side}",
            "rows": f"{cut.flagged * study.data.rows:,.0f}",
        }
        for key in ("flagged", "precision", "recall"):
            share = getattr(cut, key)
            stop[key] = "-" if share is None else f"{points(share)}%"
        stop["precision_ends"] = _ends(cut.precision_low, cut.precision_high)
        stop["recall_ends"] = _ends(cut.recall_low, cut.recall_high)
        stops.append(stop)
    return stops


def _ends(low: float | None, high: float | None) -> str:
    return "" if low is None else f"{points(low)} to {points(high)}"


def _rules_that_fit(model: AuditedModel, positive: str, n_models: int) -> Iterator[RuleRecord]:
    """Of a tree's, those that matter most for the positive class come first."""
    room = RULE_BYTES // n_models
    for rule in (by_importance(model.rules, positive) if model.outline else model.rules)[
        :MOST_RULES
    ]:
        room -= len(escape(rule.conditions + rule.label).encode())
        if room < 0:
            return
        yield rule


def _nested(outline: list[OutlineNode]) -> Json:
    path: list[Json] = []
    for line in outline:
        condition = line.condition
        short = (
            condition
            if len(condition) <= OUTLINE_CHARACTERS
            else condition[:OUTLINE_CHARACTERS] + "\u2026"
        )
        path[line.depth :] = [asdict(line) | {"condition": short, "children": []}]
        if line.depth:
            path[-2]["children"].append(path[-1])
    return path[0]
