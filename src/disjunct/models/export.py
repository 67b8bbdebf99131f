"""A model's rules in each format."""

from typing import NamedTuple

from disjunct._text import chance
from disjunct.errors import DisjunctError, require_whole, unknown
from disjunct.models.cards import as_card
from disjunct.models.model import Model
from disjunct.models.rule_list import RuleListModel
from disjunct.rules.conditions import quoted, ramp_of
from disjunct.rules.records import RuleRecord, by_importance
from disjunct.rules.text import as_csv, as_dot, as_text, as_tree
from disjunct.rules.trust import TRUST_WORDS
from disjunct.table.schema import level_text, loose_key, number_text

FORMATS = ("text", "tree", "dot", "csv", "sql", "where")
LONG_LIST = 20


class Choice(NamedTuple):
    """Which rules to show."""

    label: object = None
    trust: str | None = None
    top: int | None = None

    def among(self, model: Model) -> list[RuleRecord]:
        records = model.records()
        if self.label is not None:
            label, names = level_text(self.label), model.class_names
            alike = (
                [label]
                if label in names
                else [n for n in names if loose_key(n) == loose_key(label)]
            )
            if not alike:
                raise unknown("class", label, names)
            records = [record for record in records if record.label == alike[0]]
        if self.trust is not None:
            if self.trust not in TRUST_WORDS:
                raise unknown("word of trust", self.trust, TRUST_WORDS)
            records = [record for record in records if record.trust == self.trust]
        if self.top is None:
            return records
        require_whole("The number of top rules", self.top, 1)
        is_tree = model.kind == "tree"  # the other kinds have their best rules first already
        return (by_importance(records, model.target.positive) if is_tree else records)[: self.top]


def export(
    model: Model,
    form: str,
    raw: bool = False,
    choice: Choice = Choice(),  # noqa: B008
    dialect: str | None = None,
    table: str | None = None,
) -> str:
    if form not in FORMATS:
        raise unknown("format", form, FORMATS)
    if form != "sql" and (dialect or table):
        raise DisjunctError("Only SQL has a dialect and a table.", "Give {format=sql}.")
    if form in ("sql", "tree", "dot") and choice != Choice():
        raise DisjunctError(
            f"The {form} format shows the whole model, so it cannot be filtered.",
            "Give {format=where} or {format=text}.",
        )
    if form == "sql":
        from disjunct.models.sql.query import as_sql  # sqlglot is slow to import

        return as_sql(model, dialect, table)
    records = choice.among(model)
    if form in ("tree", "dot"):
        if model.kind != "tree":
            raise DisjunctError(
                f"The rules of {model.treatment} overlap, so they form no tree.",
                "Give {format=text}.",
            )
        return (as_tree if form == "tree" else as_dot)(model.outline(), records, model.observed)
    if form != "text":
        return as_csv(records, raw) if form == "csv" else _as_where(model, records)
    if not records:
        return "No rule matches.\n" if choice != Choice() else "The model has no rules.\n"
    if isinstance(model, RuleListModel):
        return as_card(model, records)
    is_long = len(records) > LONG_LIST
    return as_text(
        by_importance(records, model.target.positive) if is_long else records, model.observed
    )


def _as_where(model: Model, records: list[RuleRecord]) -> str:
    """A rules file, which can be edited and fitted again."""
    lines = ["-- One SQL condition a line. The figures in the comments are not read back."]
    for record in records:
        facts = [f"rule {record.rule}", record.trust]
        if record.points is not None:
            facts.append(f"{record.points:+} points")
        elif record.precision is not None:
            facts.append(f"{chance(record.precision)}% {quoted(record.label)}")
        if isinstance(model, RuleListModel) and (ramp := ramp_of(model.rules[record.rule - 1])):
            facts.insert(0, f"ramp to {number_text(ramp.end)}")
        lines.append(f"{record.where}  -- {', '.join(facts)}")
    return "\n".join([*lines, ""])
