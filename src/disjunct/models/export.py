"""A model's rules in each format."""

from disjunct.errors import unknown
from disjunct.models.model import Model
from disjunct.models.tree_model import TreeModel
from disjunct.models.tree_sql import as_sql
from disjunct.rules.text import as_csv, as_dot, as_text, as_tree

FORMATS = ("text", "tree", "dot", "csv", "sql")


def export(model: Model, form: str, raw: bool = False) -> str:
    if form not in FORMATS:
        raise unknown("format", form, FORMATS)
    if form == "sql" and isinstance(model, TreeModel):
        return as_sql(model)
    if form in ("tree", "dot"):
        return (as_tree if form == "tree" else as_dot)(model.outline(), model.records())
    return as_csv(model.records(), raw) if form == "csv" else as_text(model.records())
