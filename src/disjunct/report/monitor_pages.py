"""The pages of `evaluate` and `errors`."""

from disjunct.monitor.evaluation import Evaluation
from disjunct.monitor.segments import ErrorReport
from disjunct.report import monitor_tables as tables
from disjunct.report.fairness import fairness_sections
from disjunct.report.lines import Chart, CurveKind
from disjunct.report.pages import render
from disjunct.report.palette import STYLES

MOST_RULES, MOST_TROUBLES = 2_000, 10


def evaluation_page(found: Evaluation, name: str) -> str:
    return render(
        "evaluation.html",
        found=found,
        name=name,
        troubles=tables.trouble_lines(found, MOST_TROUBLES),
        groups=tables.group_table(found),
        measures=tables.measure_tables(found),
        fairness=fairness_sections(found.fairness, found.fairness_gaps, "these rows"),
        rules=tables.leading_rules(found, MOST_RULES),
    )


def errors_page(report: ErrorReport, name: str) -> str:
    charts = [
        Chart(
            CurveKind(
                kind.capitalize(),
                f"Share of the {rows} rows, segments first",
                f"Share of the {kind}",
            ),
            dots=True,
        ).add(kind, STYLES["scorecard"], spread.row_shares, spread.error_shares)
        for (kind, spread), rows in zip(
            report.curves.items(), ("positive", "negative"), strict=True
        )
        if spread.row_shares
    ]
    confusion = tables.confusion_table(report.confusion, report.positive, f"not {report.positive}")
    return render("errors.html", report=report, name=name, charts=charts, confusion=confusion)
