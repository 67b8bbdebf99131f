"""The registry of output formats. A new one is a function and an entry in `FORMATS`."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import astuple

from disjunct._text import chance, csv_text
from disjunct.errors import DisjunctError, unknown
from disjunct.export.choice import EVERY_RULE, Choice
from disjunct.export.policy import card_as_policy
from disjunct.export.text import layout_of
from disjunct.export.tree_text import as_dot, as_outline
from disjunct.models.model import Model
from disjunct.rules.records import OutlineNode, RuleRecord
from disjunct.rules.words import quoted


class Request(NamedTuple):
    """The user's options for an export."""

    choice: Choice = EVERY_RULE
    raw: bool = False  # whether to leave text as it is that a spreadsheet would run as a formula
    dialect: str | None = None
    table: str | None = None
    reasons: int = 0


class Format(NamedTuple):
    write: Callable[[Model, Request], str]
    options: tuple[str, ...]  # what it takes of "choice", "dialect" (with the table), and "reasons"


def export(model: Model, name: str, request: Request) -> str:
    if name not in FORMATS:
        raise unknown("format", name, FORMATS)
    write, options = FORMATS[name]
    if (request.dialect or request.table) and "dialect" not in options:
        raise DisjunctError("Only SQL has a dialect and a table.", "Give {format=sql}.")
    if request.reasons and "reasons" not in options:
        raise DisjunctError("Only SQL gives each row's reasons.", "Give {format=sql}.")
    if request.choice != EVERY_RULE and "choice" not in options:
        raise DisjunctError(
            f"The {name} format shows the whole model, so it cannot be filtered.",
            "Give {format=where} or {format=text}.",
        )
    return write(model, request)


def _text(model: Model, request: Request) -> str:
    if records := request.choice.among(model):
        return layout_of(model).text(records)
    return "The model has no rules.\n" if request.choice == EVERY_RULE else "No rule matches.\n"


def _tree(model: Model, request: Request) -> str:
    return as_outline(_outline(model), model.records(), model.observed)


def _dot(model: Model, request: Request) -> str:
    return as_dot(_outline(model), model.records(), model.observed)


def _outline(model: Model) -> list[OutlineNode]:
    if outline := model.outline():
        return outline
    raise DisjunctError(
        f"The rules of {model.treatment} overlap, so they form no tree.", "Give {format=text}."
    )


def _csv(model: Model, request: Request) -> str:
    rows = [astuple(record) for record in request.choice.among(model)]
    return csv_text(RuleRecord.__struct_encode_fields__, rows, request.raw)


def _sql(model: Model, request: Request) -> str:
    from disjunct.export.sql.query import as_sql  # sqlglot is slow to import

    return as_sql(model, request.dialect, request.table, request.reasons)


def _where(model: Model, request: Request) -> str:
    """A rules file, which can be edited and fitted again."""
    comments = layout_of(model).comments()
    lines = ["-- One SQL condition a line. The figures in the comments are not read back."]
    for record in request.choice.among(model):
        facts = [f"rule {record.rule}", record.trust]
        if comment := comments[record.rule - 1]:
            facts.insert(0, comment)
        if record.points is not None:
            facts.append(f"{record.points:+} points")
        elif record.precision is not None:
            facts.append(f"{chance(record.precision)}% {quoted(record.label)}")
        lines.append(f"{record.where}  -- {', '.join(facts)}")
    return "\n".join([*lines, ""])


def _policy(model: Model, request: Request) -> str:
    return card_as_policy(model)


FORMATS = {
    "text": Format(_text, ("choice",)),
    "tree": Format(_tree, ()),
    "dot": Format(_dot, ()),
    "csv": Format(_csv, ("choice",)),
    "sql": Format(_sql, ("dialect", "reasons")),
    "where": Format(_where, ("choice",)),
    "policy": Format(_policy, ()),
}
