"""A model's page: what a validator needs to approve it, in one file."""

from typing import NamedTuple

from disjunct._text import fine_percent, percent
from disjunct.export.text import change_lines, layout_of
from disjunct.models.model import Model
from disjunct.models.review.records import Remark, Results
from disjunct.models.review.sentences import cost_sentence
from disjunct.monitor.tested import Tested
from disjunct.report import model_tables as tables
from disjunct.report.fairness import FairnessSection, fairness_sections
from disjunct.report.lines import Chart
from disjunct.report.model_limits import limits_of
from disjunct.report.pages import render
from disjunct.report.policy_words import card_sentences, column_table
from disjunct.report.tables import TextTable, gains_table
from disjunct.rules.records import by_importance
from disjunct.study.audited import audited_model

FOLDS = "the folds"
TEST = "the test file"
MOST_RULES = 60  # of a tree; they fill about two sheets, and `disjunct rules` lists the rest


class _Figures(NamedTuple):
    """What is shown of one source of results."""

    source: str
    calibration: tuple[Chart, str] | None
    decision_curve: Chart
    grades: TextTable
    cuts: TextTable


def model_page(model: Model, tested: Tested | None, name: str = "") -> str:
    review = model.review
    sources = {}
    if review and review.folds:
        sources[FOLDS] = review.folds
    if tested:
        sources[TEST] = tested.results
    # Where only one source is shown, it is the test file: training has not touched it at all.
    leading = TEST if tested else FOLDS

    audited = audited_model(model)
    rules = audited.rules
    if audited.outline:
        rules = by_importance(rules, model.target.positive)[:MOST_RULES]
    cost = review.policy_cost if review else None
    return render(
        "model.html",
        name=name,
        model=model,
        facts=model.training_facts(),
        audited=audited,
        rules=rules,
        target={
            "target": model.target.name,
            "positive": model.target.positive,
            "negative": model.target.negative,
            "amount": model.roles.amount,
        },
        decision=layout_of(model).decision(),
        review=review,
        changes=change_lines(model.refresh) if model.refresh else [],
        tested=tested,
        leading=leading,
        results=sources.get(leading),
        remarks=_remarks(model, tested),
        policy_sentences=card_sentences(model.policy),
        policy_table=column_table(model.policy),
        policy_cost=cost_sentence(cost, model.headline_measures) if cost else "",
        measures=tables.measure_table({f"From {key}": each for key, each in sources.items()})
        if sources
        else None,
        old_promise=_old_promise(model),
        figures=_figures(leading, sources[leading]) if sources else None,
        periods={
            key: tables.segment_table(each.periods, "Period")
            for key, each in sources.items()
            if each.periods
        },
        fairness=_fairness(sources),
        stability=tables.stability_table(rules, tested.check if tested else None),
        limits=limits_of(model, tested),
    )


def _figures(source: str, results: Results) -> _Figures:
    calibration = None
    if results.calibration:
        sentence = tables.calibration_sentence(results.calibration)
        if source == FOLDS:
            sentence += " These folds also set the probabilities, so a test file is sterner."
        calibration = tables.calibration_chart(results.calibration), sentence
    cuts = gains_table(results.cuts, "")
    return _Figures(
        source=source,
        calibration=calibration,
        decision_curve=tables.decision_chart(results),
        grades=tables.segment_table(results.grades, "Grade"),
        cuts=cuts._replace(header=[each.capitalize() for each in cuts.header]),
    )


def _fairness(sources: dict[str, Results]) -> list[FairnessSection]:
    return [
        section
        for source, results in sources.items()
        for section in fairness_sections(results.fairness, results.gaps, source)
    ]


def _remarks(model: Model, tested: Tested | None) -> list[Remark]:
    remarks = list(model.review.remarks) if model.review else []
    for note in tested.notes if tested else []:
        if note.kind != "format":
            remarks.append(Remark(f"In the test file: {note.text}", note.kind))
    return remarks


def _old_promise(model: Model) -> str:
    """What a model without a review kept of its folds."""
    promise = model.baseline.promise if model.baseline else None
    if model.review is not None or promise is None:
        return ""
    return (
        f"From the folds, without intervals: AUC {percent(promise.auc)}, average precision "
        f"{percent(promise.average_precision)}, rows flagged {fine_percent(promise.flagged)}, "
        f"precision {fine_percent(promise.precision)} and recall {fine_percent(promise.recall)}."
    )
