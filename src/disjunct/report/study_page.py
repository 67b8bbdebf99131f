"""A study's report."""

from collections.abc import Iterator
from html import escape

from msgspec.structs import asdict

from disjunct._files import Json
from disjunct.report import charts
from disjunct.report.pages import render
from disjunct.report.palette import styles_for
from disjunct.report.readings import readings
from disjunct.report.study_tables import decision_table, gain, undefined_folds
from disjunct.rules.records import OutlineNode, RuleRecord
from disjunct.study.results import StudyResults

# The page stays light and quick whatever the size of the tree.
MOST_RULES, RULE_BYTES, OUTLINE_CHARACTERS = 2_000, 2_000_000, 200


def study_page(study: StudyResults) -> str:
    treatments, verdict, model = study.treatments, study.verdict, study.model
    featured = verdict.recommended or verdict.baseline
    sentences = readings(study, featured)
    for other in treatments:  # a curve that the featured one lacks is read from another
        sentences = readings(study, other) | sentences
    with charts.house_style():
        comparisons = {
            "gain": charts.inline(charts.gain_chart(study), "AUC differences with intervals"),
            "trade_off": charts.inline(
                charts.trade_off_chart(study), "AUC against Error Concentration"
            ),
        }
        curves = [
            (
                kind.title,
                charts.inline(charts.curve_chart(key, treatments), kind.title),
                sentences[key],
            )
            for key, kind in charts.CURVES.items()
            if key in sentences
        ]
    inflated = next((name for name in ("smote", "random_over") if name in treatments), None)
    return render(
        "study.html",
        **asdict(study),
        styles=styles_for(treatments),
        gains={name: gain(study, name) for name in treatments},
        undefined_folds=undefined_folds(study),
        decisions=decision_table(study),
        comparisons=comparisons,
        curves=curves,
        featured=featured,
        opened=(featured, inflated),
        rules=list(_rules_that_fit(model.rules)) if model else [],
        outline=_nested(model.outline) if model else None,
    )


def _rules_that_fit(rules: list[RuleRecord]) -> Iterator[RuleRecord]:
    """Those that cover the most real rows first."""
    room = RULE_BYTES
    for rule in sorted(rules, key=lambda rule: -rule.real_rows)[:MOST_RULES]:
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
