"""The findings of `errors`, in words and tables."""

from disjunct._text import percent, with_interval
from disjunct.errors import counted
from disjunct.monitor.errors.records import MISSES, ErrorReport, Segment
from disjunct.report.tables import TextTable


def method(report: ErrorReport) -> str:
    text = "They were found on half of the rows, and measured on the other half."
    if report.threshold is not None:
        text = (
            "Each stands out more than any does in outcomes drawn from the scores. It was chosen "
            "on these rows, so expect a somewhat smaller gap on new ones."
        )
    if report.left_out:
        text += (
            f" The counts leave out {counted(report.left_out, 'row')} without a true class or a "
            "prediction, which a segment's SQL may select too."
        )
    return text


def finding(segment: Segment) -> str:
    if segment.expected is None:
        return segment.kind
    return "scores too low" if segment.kind == MISSES else "scores too high"


def segment_lines(report: ErrorReport) -> list[tuple[str, str]]:
    return [
        (f"{finding(each).capitalize()}: {each.conditions}", _figures(each))
        for each in report.segments
    ]


def _figures(segment: Segment) -> str:
    rows = counted(segment.rows, "row")
    if segment.expected is not None:
        return (
            f"{segment.observed:,} of its {rows} are positive, where the scores expected "
            f"{segment.expected:,.1f}."
        )
    what = "negative rows here are flagged"
    if segment.kind == MISSES:
        what = "positive rows here are missed"
    rate = with_interval(segment.error_rate, segment.error_rate_low, segment.error_rate_high)
    return f"{rate} of the {what}, against {percent(segment.overall, 0)}% overall. It has {rows}."


def curve_table(report: ErrorReport) -> TextTable:
    rows = [
        [kind, str(count), percent(x, 0), percent(y, 0)]
        for kind, spread in report.curves.items()
        for count, (x, y) in enumerate(
            zip(spread.row_shares[1:-1], spread.error_shares[1:-1], strict=True), start=1
        )
    ]
    caption = (
        "Running totals on the held-out half. If the errors were spread evenly, the two shares "
        "would be equal."
    )
    return TextTable(
        "The concentration curve",
        ["errors", "segments", "% of the class's rows", "% of its errors"],
        rows,
        caption,
    )
