"""A model's rules in each format."""

from disjunct._text import csv_text
from disjunct.errors import DisjunctError, unknown
from disjunct.model.model import Model
from disjunct.rules.sql import as_sql
from disjunct.rules.text import as_dot, as_text, as_tree

_FOR_READING = {"text": as_text, "tree": as_tree, "dot": as_dot}
FORMATS = (*_FOR_READING, "csv", "sql")


def export(model: Model, form: str, raw: bool = False) -> str:
    if form in _FOR_READING:
        return _FOR_READING[form](model.rules)
    if form == "csv":
        records = model.rules.records()
        return csv_text(list(records[0]), [list(record.values()) for record in records], raw)
    if form != "sql":
        raise unknown("format", form, FORMATS)
    if model.predictor.fallback is not None:
        raise DisjunctError(
            "A hybrid model has no SQL form, because it searches its training rows. "
            "Use `disjunct predict`, or fit another treatment."
        )
    predictor = model.predictor
    return as_sql(
        model.rules, predictor.scores[:, model.positive], predictor.gates, predictor.knots
    )
