"""The page of a review of columns."""

from typing import NamedTuple

from disjunct.columns.records import ColumnReview, TableReview
from disjunct.report import column_tables as tables
from disjunct.report.pages import render
from disjunct.rules.tables import LEAST_ROWS
from disjunct.table.problem import Problem

WIDTH = 120
HEIGHT = 32
WIDEST_BAR = 20
BAR_SHARE = 0.85  # of its place; the rest parts it from the next
LEAST_TOP = 2.0  # times the base rate, so that a column of noise looks flat


class Bar(NamedTuple):
    x: float
    width: float
    height: float
    is_apart: bool
    has_few_rows: bool


class SmallChart(NamedTuple):
    """The rate of each bin."""

    bars: list[Bar]
    base_height: float
    top: float  # the rate at full height


def columns_page(review: TableReview, problem: Problem, model_name: str) -> str:
    return render(
        "columns.html",
        review=review,
        problem=problem,
        model_name=model_name,
        charts={
            each.column: _chart(each, review.base_rate) for each in review.columns if each.bins
        },
        size=(WIDTH, HEIGHT),
        tables=tables,
    )


def _chart(column: ColumnReview, base_rate: float) -> SmallChart:
    rates = [each.rate or 0.0 for each in column.bins]
    top = max(*rates, min(1.0, LEAST_TOP * base_rate))
    place = min(WIDEST_BAR, WIDTH / len(rates))
    bars = []
    for index, (each, rate) in enumerate(zip(column.bins, rates, strict=True)):
        height = HEIGHT * rate / top
        is_few = each.rows < LEAST_ROWS
        bars.append(Bar(index * place, BAR_SHARE * place, height, each.is_apart, is_few))
    return SmallChart(bars, HEIGHT * base_rate / top, top)
