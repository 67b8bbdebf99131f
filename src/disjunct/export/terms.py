"""An expression as a few plain operations, for the exports that are not SQL.

They come from the portable SQL that `predict` itself runs, so all give one answer. A term is a
number, a text, or an operation on terms. As in SQL, a condition may be unknown.
"""

import re
from typing import NamedTuple

import sqlglot
from sqlglot import exp

from disjunct.expressions.inputs import kind_of
from disjunct.expressions.patterns import respelled
from disjunct.expressions.standalone import Standalone, input_name
from disjunct.expressions.standard import string
from disjunct.table.schema import Column, Expression


class Input(NamedTuple):
    """Text, or a number: a date in microseconds, and yes or no as 1 or 0."""

    column: Column


class Step(NamedTuple):
    """The result of an earlier step."""

    number: int


class Operation(NamedTuple):
    name: str  # a value of `_NAMES`, or one that `_term` gives
    operands: "tuple[Term, ...]"


Term = float | str | Input | Step | Operation

_NAMES: dict[type[exp.Expr], str] = {
    exp.Add: "+",
    exp.Sub: "-",
    exp.Mul: "*",
    exp.Div: "/",
    exp.EQ: "=",
    exp.NEQ: "<>",
    exp.LT: "<",
    exp.LTE: "<=",
    exp.GT: ">",
    exp.GTE: ">=",
    exp.And: "and",
    exp.Or: "or",
    exp.Not: "not",
    exp.In: "in",
    exp.Nullif: "nullif",
    exp.Coalesce: "coalesce",
    exp.Abs: "abs",
    exp.Floor: "floor",
    exp.Sqrt: "sqrt",
    exp.Exp: "exp",
}
ON_TEXT = ("lower", "upper", "substring", "replace", "trim", "ltrim", "rtrim", "concat")
OPPOSITES = {"=": "<>", "<>": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_SPELLED = re.compile(r"\b(LN|LOWER|UPPER|LENGTH|SUBSTRING|REPLACE|[LR]?TRIM)\(")


def steps_of(expression: Expression) -> list[Term]:
    """The last is the result: text, or a number, with a condition as 1 or 0."""
    layers, result = _Plain(expression).written()
    named = [pair for layer in layers for pair in layer.items()]
    known: dict[str, Term] = {name: Step(number) for number, (name, _) in enumerate(named)}
    known |= {input_name(index): Input(each) for index, each in enumerate(expression.inputs)}
    texts = [*(sql for _, sql in named), result]
    return [_term(sqlglot.parse_one(sql), known) for sql in texts]


def _term(node: exp.Expr, known: dict[str, Term]) -> Term:
    def operation(name: str, *parts: exp.Expr) -> Operation:
        return Operation(name, tuple(_term(part, known) for part in parts))

    match node:
        case exp.Paren():
            return _term(node.this, known)
        case exp.Column():
            return known[node.name]
        case exp.Literal():
            return node.name if node.is_string else float(node.name)
        case exp.Neg():  # only ever of a constant
            return -float(node.this.name)
        case exp.Is():
            is_null = operation("is null", node.this)
            return Operation("not", (is_null,)) if node.args.get("negate") else is_null
        case exp.Case():
            # Each test with its result, and perhaps last the result where none holds.
            parts = [part for each in node.args["ifs"] for part in (each.this, each.args["true"])]
            return operation("case", *parts, *filter(None, [node.args.get("default")]))
        case exp.Anonymous():
            return operation(node.name.removeprefix("OWN_").lower(), *node.expressions)
        case exp.Pow():
            return operation("power", node.this, node.expression)
    return operation(_NAMES[type(node)], *node.iter_expressions())


class _Plain(Standalone):
    """Its functions have names of their own, so that sqlglot leaves them alone."""

    def spell(self, template: str, *parts: str) -> str:
        return _SPELLED.sub(r"OWN_\1(", template).format(*parts)

    def joined(self, *texts: str) -> str:
        return f"OWN_CONCAT({', '.join(texts)})"

    def like(self, text: str, pattern: str) -> str:
        regular = respelled(pattern, ".*", ".", escaped)
        return f"OWN_MATCHES({text}, {string(f'(?s)^{regular}$')})"


def escaped(text: str) -> str:
    """For a regular expression, in Python or in Java."""
    return re.sub(r"[\\.^$|?*+()\[\]{}]", r"\\\g<0>", text)


def is_text(term: Term, steps: list[Term]) -> bool:
    """Of a term that is no condition."""
    match term:
        case Input(column):
            return kind_of(column) == "text"
        case Step(number):
            return is_text(steps[number], steps)
        case Operation("case", operands):
            return is_text(operands[1], steps)
        case Operation("nullif" | "coalesce", operands):
            return is_text(operands[0], steps)
        case Operation(name, _):
            return name in ON_TEXT
    return isinstance(term, str)
