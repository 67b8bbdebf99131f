"""The pages of `evaluate` and `errors`. Each says enough for someone who is sent it alone."""

from collections.abc import Sequence
from typing import NamedTuple

from disjunct.errors import Note
from disjunct.export.text import layout_of
from disjunct.models.model import Model
from disjunct.monitor.errors.records import LABEL_OF_KIND, ErrorReport
from disjunct.monitor.records import Evaluation
from disjunct.monitor.verdict import comparison_sentences
from disjunct.report import monitor_tables as tables
from disjunct.report import segment_tables
from disjunct.report.fairness import fairness_sections
from disjunct.report.lines import OWN, Chart, CurveKind
from disjunct.report.pages import render
from disjunct.report.period_charts import period_charts

MOST_RULES = 2_000  # a browser is slow to sort more
MOST_PRINTED_RULES = 60  # as in the style sheet
MOST_TROUBLES = 12  # a year's months


class Subject(NamedTuple):
    """What a page is about, by the names that the user knows."""

    data: str
    model: str = ""
    against: str = ""
    notes: Sequence[Note] = ()  # that the user was told


def evaluation_page(found: Evaluation, model: Model, subject: Subject) -> str:
    rules = found.rules
    if len(rules) > MOST_PRINTED_RULES:  # so that paper has those that matter
        rules = tables.decayed_first(found)[:MOST_RULES]
    names = (subject.model, subject.against)
    return render(
        "evaluation.html",
        found=found,
        model=model,
        subject=subject,
        decision=layout_of(model).decision() or "It flags a row if any rule holds.",
        comparison=tables.comparison_table(found, names) if found.against else None,
        compared=comparison_sentences(found.against) if found.against else [],
        troubles=tables.trouble_lines(found, MOST_TROUBLES),
        groups=tables.group_table(found),
        charts=period_charts(found),
        measures=tables.measure_tables(found),
        fairness=fairness_sections(found.fairness, found.fairness_gaps, found.rows_words),
        rules=rules,
        most_printed=MOST_PRINTED_RULES,
    )


def errors_page(report: ErrorReport, subject: Subject) -> str:
    return render(
        "errors.html",
        report=report,
        subject=subject,
        method=segment_tables.method(report),
        findings=[segment_tables.finding(each) for each in report.segments],
        charts=_concentration_charts(report) if report.threshold is None else [],
        confusion=tables.confusion_table(
            report.confusion, report.positive, f"not {report.positive}"
        ),
    )


def _concentration_charts(report: ErrorReport) -> list[Chart]:
    charts = []
    for kind, spread in report.curves.items():
        if spread.row_shares:
            rows = "positive" if LABEL_OF_KIND[kind] else "negative"
            x_label = f"Share of the {rows} rows, segments first"
            chart = Chart(CurveKind(kind.capitalize(), x_label, f"Share of the {kind}"), dots=True)
            charts.append(chart.add(kind, OWN, spread.row_shares, spread.error_shares))
    return charts
