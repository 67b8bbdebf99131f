"""A model's page: what a validator needs to approve it, in one file."""

from typing import NamedTuple

import numpy as np
from msgspec import structs

from disjunct._text import fine_percent, percent
from disjunct.assess.records import Results
from disjunct.export.text import change_lines, layout_of
from disjunct.models.model import Model
from disjunct.models.review.sentences import cost_sentence
from disjunct.models.saved_review import Remark
from disjunct.monitor.tested import Tested
from disjunct.report import model_tables as tables
from disjunct.report.column_tables import use_table
from disjunct.report.fairness import fairness_sections
from disjunct.report.lines import Chart
from disjunct.report.model_limits import limits_of
from disjunct.report.pages import render
from disjunct.report.policy_words import card_sentences, column_table, origin_sentence
from disjunct.report.tables import TextTable, gains_table
from disjunct.rules.records import by_importance
from disjunct.study.audited import audited_model

MOST_RULES = 60  # of a tree; they fill about two sheets, and `disjunct rules` lists the rest


class _Figures(NamedTuple):
    """What is shown of the leading results."""

    calibration: tuple[Chart, str] | None
    decision_curve: Chart
    grades: TextTable
    cuts: TextTable


def model_page(model: Model, tested: Tested | None, name: str = "") -> str:
    review = model.review
    every = _every_result(model, tested)
    leading = _leading(every)
    audited = audited_model(model)
    rules = audited.rules
    if audited.outline:
        rules = by_importance(rules, model.target.positive)[:MOST_RULES]
    rates_from = _source_of_rates(model, every)
    cost = review.policy_cost if review else None
    return render(
        "model.html",
        name=name,
        model=model,
        facts=model.training_facts(),
        audited=audited,
        rules=rules,
        rates_from=rates_from,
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
        tests=[each for each in every if each.source.kind != "folds"],
        results=leading,
        remarks=_remarks(model, tested),
        uses=use_table(review.columns, model.policy) if review and review.columns else None,
        origin=origin_sentence(model),
        policy_sentences=card_sentences(model.policy),
        policy_table=column_table(model.policy),
        policy_cost=cost_sentence(cost, model.headline_measures) if cost else "",
        measures=tables.measure_table(every) if every else None,
        old_promise=_old_promise(model),
        figures=_figures(leading) if leading else None,
        periods=[
            (structs.replace(each.source, since=""), tables.segment_table(each.periods, "Period"))
            for each in every
            if each.periods
        ],
        fairness=[
            section
            for each in every
            for section in fairness_sections(each.fairness, each.gaps, each.source.brief)
        ],
        stability=tables.stability_table(rules, rates_from, tested.check if tested else None),
        limits=limits_of(model, every),
    )


def _every_result(model: Model, tested: Tested | None) -> list[Results]:
    """Of the folds, the fit's test file and this one. A file that was given twice stands once."""
    review = model.review
    if tested is None:
        return review.results() if review else []
    every = [review.folds] if review and review.folds else []
    if review and review.test and review.test_digest != tested.test.digest:
        source = structs.replace(review.test.source, kind="earlier test")
        every.append(structs.replace(review.test, source=source))
    return [*every, tested.results]


def _leading(every: list[Results]) -> Results | None:
    """The sternest: a test file, since training has not touched it at all, unless it has."""
    unseen = [each for each in every if not each.source.seen]
    return (unseen or every)[-1] if every else None


def _source_of_rates(model: Model, every: list[Results]) -> str:
    """Those of the rules."""
    review = model.review
    if model.observed:
        if review is None or review.test is None or len(every) > len(review.results()):
            return "the fit's test file"
        return review.test.source.brief
    if review is None or review.folds is None:
        return "the training rows" if np.isnan(model.audit.stability).all() else "the folds"
    # Unless rates changed over time, a rule's rate is from the early rows too.
    since = review.folds.source.since if model.recency else ""
    # The rules of a long table are counted on all of it.
    return structs.replace(review.folds.source, since=since, is_sample=False).brief


def _figures(results: Results) -> _Figures:
    calibration = None
    if results.calibration:
        sentence = tables.calibration_sentence(results.calibration)
        if results.source.kind == "folds":
            sentence += (
                " Each row's calibration was set on other rows of the same table, so a test file "
                "is sterner."
            )
        calibration = tables.calibration_chart(results.calibration), sentence
    cuts = gains_table(results.cuts, "")
    return _Figures(
        calibration=calibration,
        decision_curve=tables.decision_chart(results),
        grades=tables.segment_table(results.grades, "Grade"),
        cuts=cuts._replace(header=[each.capitalize() for each in cuts.header]),
    )


def _remarks(model: Model, tested: Tested | None) -> list[Remark]:
    saved = model.review.remarks if model.review else []
    later = tested.test.remarks() if tested else []
    return [*saved, *(remark for remark in later if remark not in saved)]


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
