"""A review of columns as a flat table, and as text."""

import json

import polars as pl
from msgspec import structs

from disjunct._text import fine_percent, percent
from disjunct.columns.records import Bin, ColumnReview, TableReview
from disjunct.models.saved_review import ColumnUse
from disjunct.policy.records import Policy
from disjunct.report.tables import TextTable, number

METHOD = (
    "Information value and AUC are of each column alone, on rows that did not set its weights of "
    "evidence, so noise gets about 0 and 50. As a rule of thumb, a value of 0.02 is weak, 0.1 "
    "medium and 0.3 strong."
)
FIXED_METHOD = "Where the policy fixes the bins, they are the plain figures of all rows."
STABILITY_METHOD = (
    "Stability is the largest population stability index of any period against the first, less "
    "what chance adds. From 0.1, the values have shifted."
)
BINS_METHOD = (
    "A weight of evidence is the log of a bin's share of the negatives over its share of the "
    "positives, so a higher one is safer."
)


def flat_table(review: TableReview) -> pl.DataFrame:
    """A line a column. Its bins are JSON, so that the frame and the CSV are the same."""
    columns = review.columns
    figures = ["information_value", "auc", "missing"]
    if review.has_periods:
        figures.append("stability_index")
    series = [pl.Series("column", [each.column for each in columns])]
    series += [
        pl.Series(name, [getattr(each, name) for each in columns], pl.Float64) for name in figures
    ]
    if review.has_model:
        series.append(pl.Series("used", [each.used for each in columns]))
        series.append(pl.Series("why", [each.why for each in columns]))
    texts = {
        "notes": [" ".join(each.notes) for each in columns],
        "special_codes": [", ".join(each.special_codes) for each in columns],
        "bins": [_as_json(each.bins) for each in columns],
    }
    series += [pl.Series(name, own).replace("", None) for name, own in texts.items()]
    return pl.DataFrame(series)


def _as_json(bins: list[Bin]) -> str:
    records = [structs.asdict(each) for each in bins]
    for record in records:
        del record["is_apart"]
    return json.dumps(records, ensure_ascii=False) if records else ""


def method_of(review: TableReview) -> str:
    sentences = [METHOD]
    if any(each.has_fixed_bins for each in review.columns):
        sentences.append(FIXED_METHOD)
    if review.has_periods:
        sentences.append(STABILITY_METHOD)
    return " ".join(sentences)


def remarks_on(column: ColumnReview) -> str:
    """Its notes and its codes, and why it is used or not. Nothing is said twice."""
    codes = [f"Special codes: {', '.join(column.special_codes)}."] if column.special_codes else []
    return " ".join(filter(None, dict.fromkeys([column.why, *column.notes, *codes])))


def summary_table(review: TableReview) -> TextTable:
    columns = review.columns
    cells = {
        "information": [number(each.information_value, 3) for each in columns],
        "AUC": [percent(each.auc) for each in columns],
        "missing": [share_text(each.missing) for each in columns],
    }
    if review.has_periods:
        cells["stability"] = [number(each.stability_index, 2) for each in columns]
    if review.has_model:
        cells["used"] = ["yes" if each.used else "no" for each in columns]
    cells["remarks"] = [remarks_on(each) for each in columns]
    names = {"column": [each.column for each in columns]}
    table = TextTable.of("All columns, the strongest first", names, cells, method_of(review))
    return table._replace(ends_in_words=True)


def bin_table(column: ColumnReview) -> TextTable:
    bins = column.bins
    figures = {
        "rows": [number(each.rows) for each in bins],
        "positives": [number(each.positives) for each in bins],
        "rate": [share_text(each.rate) for each in bins],
        "weight of evidence": [weight_text(each.weight_of_evidence) for each in bins],
    }
    return TextTable.of(column.column, {"bin": [each.bin for each in bins]}, figures)


def period_table(column: ColumnReview) -> TextTable:
    periods = column.periods
    figures = {
        "Rows": [number(each.rows) for each in periods],
        "Missing": [share_text(each.missing) for each in periods],
        "Stability": [number(each.stability_index, 2) for each in periods],
        "AUC": [percent(each.auc) for each in periods],
    }
    return TextTable.of("", {"Period": [each.name for each in periods]}, figures)


def use_table(uses: list[ColumnUse], policy: Policy) -> TextTable:
    """For a model's page."""
    words = {
        "Column": [each.column for each in uses],
        "Used": ["yes" if each.used else "no" for each in uses],
        "Where, or why not": [each.why for each in uses],
    }
    figures = {
        "Information value": [number(each.information_value, 3) for each in uses],
        "AUC": [percent(each.auc) for each in uses],
    }
    has_fixed_bins = any(own.cuts or own.groups or own.points for own in policy.columns.values())
    caption = f"{METHOD} {FIXED_METHOD}" if has_fixed_bins else METHOD
    return TextTable.of("", words, figures, caption)


def share_text(share: float | None) -> str:
    return "0%" if share == 0 else fine_percent(share)


def weight_text(weight: float | None) -> str:
    return "-" if weight is None else f"{round(weight, 2) + 0.0:+.2f}"
