"""The registry of output formats. A new one is a function and an entry in `FORMATS`."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec.structs import astuple

from disjunct._text import chance, csv_text
from disjunct.errors import DisjunctError, Note, require_whole, unknown
from disjunct.export.choice import EVERY_RULE, Choice
from disjunct.export.doubts import pmml_doubts, sql_doubts
from disjunct.export.policy import card_as_policy
from disjunct.export.text import layout_of
from disjunct.export.tree_text import as_dot, as_outline
from disjunct.models.model import Model
from disjunct.rules.formulas import LeafScores, SumOfPoints
from disjunct.rules.records import OutlineNode, RuleRecord
from disjunct.rules.words import quoted

USUAL_REASONS = 3  # as `explain` gives
_OPTIONS = {
    "dialect": "SQL has a dialect",
    "names": "SQL has names to fold",
    "table": "SQL has a table to score",
    "columns": "SQL yields a table's columns",
    "reasons": "SQL, PMML and the Python module give each row's reasons",
}


class Request(NamedTuple):
    """The user's options for an export."""

    choice: Choice = EVERY_RULE
    raw: bool = False  # whether to leave text as it is that a spreadsheet would run as a formula
    dialect: str | None = None
    table: str | None = None
    reasons: int | None = None  # by default none in SQL, and `USUAL_REASONS` elsewhere
    names: str | None = None  # the case in which the table has its columns' names
    columns: tuple[str, ...] | None = None  # the table's columns that a query is to yield


class Export(NamedTuple):
    text: str
    notes: Sequence[Note] = ()  # what its user should check


class Format(NamedTuple):
    write: Callable[[Model, Request], Export]
    options: tuple[str, ...]  # the fields of a `Request` that it takes, beside `raw`


def export(model: Model, name: str, request: Request) -> Export:
    if name not in FORMATS:
        raise unknown("format", name, FORMATS)
    write, options = FORMATS[name]
    if request.choice != EVERY_RULE and "choice" not in options:
        raise DisjunctError(
            f"The {name} format shows the whole model, so it cannot be filtered.",
            "Give {format=where} or {format=text}.",
        )
    for option, what in _OPTIONS.items():
        is_given = getattr(request, option) not in (None, "", 0)
        if is_given and option not in options:
            raise DisjunctError(f"Only {what}.", "Give {format=sql}.")
    return write(model, request)


def _text(model: Model, request: Request) -> Export:
    if records := request.choice.among(model):
        return Export(layout_of(model).text(records))
    if request.choice == EVERY_RULE:
        return Export("The model has no rules.\n")
    return Export("No rule matches.\n")


def _tree(model: Model, request: Request) -> Export:
    return Export(as_outline(_outline(model), model.records(), model.observed))


def _dot(model: Model, request: Request) -> Export:
    return Export(as_dot(_outline(model), model.records(), model.observed))


def _outline(model: Model) -> list[OutlineNode]:
    if outline := model.outline():
        return outline
    raise DisjunctError(
        f"The rules of {model.treatment} overlap, so they form no tree.", "Give {format=text}."
    )


def _csv(model: Model, request: Request) -> Export:
    rows = [astuple(record) for record in request.choice.among(model)]
    return Export(csv_text(RuleRecord.__struct_encode_fields__, rows, request.raw))


def _sql(model: Model, request: Request) -> Export:
    from disjunct.export.sql.dialects import Dialect  # sqlglot is slow to import
    from disjunct.export.sql.query import Target, as_sql

    dialect = Dialect(request.dialect, request.names)
    query = as_sql(model, Target(dialect, request.table, request.columns), request.reasons or 0)
    return Export(query, sql_doubts(model, dialect.name, request.names, query))


def _where(model: Model, request: Request) -> Export:
    """A rules file, which can be edited and fitted again."""
    records = request.choice.among(model)
    conditions = [record.where or "" for record in records]
    notes = []
    if request.dialect or request.names:
        from disjunct.export.sql.conditions import bare_condition
        from disjunct.export.sql.dialects import Dialect

        dialect = Dialect(request.dialect or "duckdb", request.names)
        schema = model.sources.schema
        rules = [model.rules[record.rule - 1] for record in records]
        conditions = [
            bare_condition(each, schema, model.reading.missing, dialect) for each in rules
        ]
        notes = sql_doubts(model, dialect.name, request.names, max(conditions, key=len, default=""))

    comments = layout_of(model).comments()
    lines = ["-- One SQL condition a line. The figures in the comments are not read back."]
    for record, condition in zip(records, conditions, strict=True):
        facts = [f"rule {record.rule}", record.trust]
        if comment := comments[record.rule - 1]:
            facts.insert(0, comment)
        if record.points is not None:
            facts.append(f"{record.points:+} points")
        elif record.precision is not None:
            facts.append(f"{chance(record.precision)}% {quoted(record.label)}")
        lines.append(f"{condition}  -- {', '.join(facts)}")
    return Export("\n".join([*lines, ""]), notes)


def _policy(model: Model, request: Request) -> Export:
    return Export(card_as_policy(model))


def _pmml(model: Model, request: Request) -> Export:
    from disjunct.export.pmml.document import as_pmml, code_doubts

    n_reasons, notes = _reasons_to_give(model, request, "PMML")
    shared_codes = code_doubts(model) if n_reasons else []
    return Export(as_pmml(model, n_reasons), [*pmml_doubts(model), *shared_codes, *notes])


def _python(model: Model, request: Request) -> Export:
    from disjunct.export.python.module import as_python

    n_reasons, notes = _reasons_to_give(model, request, "a Python module")
    return Export(as_python(model, n_reasons), notes)


def _reasons_to_give(model: Model, request: Request, what: str) -> tuple[int, list[Note]]:
    formula = model.formula()
    if isinstance(formula, LeafScores):
        raise DisjunctError(
            f"Only a scorecard or an alert list can be written as {what}.",
            "For a tree, give {format=sql}.",
        )
    count = USUAL_REASONS if request.reasons is None else request.reasons
    require_whole("The number of reasons", count, 0)
    if not count or not isinstance(formula, SumOfPoints) or model.reasons_by_column():
        return count, []
    text = "This card is from an earlier release, and lacks the average row that reasons need."
    advice = "To have them, write it out with {format=policy}, and fit that on its training rows."
    return 0, [Note(text, advice, "warning")]


FORMATS = {
    "text": Format(_text, ("choice",)),
    "tree": Format(_tree, ()),
    "dot": Format(_dot, ()),
    "csv": Format(_csv, ("choice",)),
    "sql": Format(_sql, ("dialect", "names", "table", "columns", "reasons")),
    "where": Format(_where, ("choice", "dialect", "names")),
    "policy": Format(_policy, ()),
    "pmml": Format(_pmml, ("reasons",)),
    "python": Format(_python, ("reasons",)),
}
