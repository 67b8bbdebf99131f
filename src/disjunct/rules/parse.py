"""Read the user's rules: one SQL condition a line. The text is parsed, and never evaluated.

A comparison with NULL is neither true nor false in SQL, so a gap satisfies neither it nor its
negation. Each NOT is therefore pushed down to the comparisons.
"""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import sqlglot
from msgspec.structs import replace
from sqlglot import exp

from disjunct.errors import DisjunctError, unknown
from disjunct.io.inference import dates
from disjunct.io.inference.level_codes import LevelCodes
from disjunct.rules.conditions import Either, Levels, Missing, Ramp, Range, Rule, merged
from disjunct.rules.where import inert
from disjunct.table.schema import Schema, loose_key

SUPPORTED = (
    "Compare one column with values: =, <>, <, <=, >, >=, IN, BETWEEN, IS NULL, AND, OR, NOT."
)
_SIGNS = {exp.GT: ">", exp.GTE: ">=", exp.LT: "<", exp.LTE: "<=", exp.EQ: "=", exp.NEQ: "<>"}
_NEGATED = {">": "<=", ">=": "<", "<": ">=", "<=": ">", "=": "<>", "<>": "="}
_MIRRORED = {">": "<", ">=": "<=", "<": ">", "<=": ">="}


def parse_rules(
    lines: Iterable[str], schema: Schema, left_out: Iterable[str] = (), ramps: bool = True
) -> tuple[Rule, ...]:
    """`left_out` names the table's other columns. A comment `ramp to X` makes a rule a ramp."""
    parser, rules, pending, first = _Parser(schema, list(left_out)), [], "", 1
    for number, line in enumerate(lines, start=1):
        # A quoted name or level may hold a line break.
        first, text = first if pending else number, pending + line
        try:
            tokens = sqlglot.tokenize(text, "sqlite")
        except sqlglot.TokenError:
            pending = text + "\n"
            continue
        pending, comments = "", " ".join(each for token in tokens for each in token.comments)
        try:
            found = parser.line(re.sub(r"(?i)^\s*where\s", "", text)) if tokens else []
            rules += [_as_ramp(rule, comments) if ramps else rule for rule in found]
        except DisjunctError as error:
            raise DisjunctError(
                f"Line {first} of the rules: {error.note.text}", error.note.advice
            ) from error
    if pending:
        raise DisjunctError(f"Line {first} of the rules: a quote or a comment is not closed.")
    if not rules:
        raise DisjunctError(
            "The rules are empty. Write one SQL condition a line, such as age < 30."
        )
    return tuple(rules)


class _Parser:
    def __init__(self, schema: Schema, left_out: list[str]) -> None:
        self.schema, self.left_out = schema, left_out

    def line(self, text: str) -> list[Rule]:
        try:
            nodes = sqlglot.parse(text, "sqlite")
            return [self.rule(n, False) for n in nodes if n and not isinstance(n, exp.Semicolon)]
        except sqlglot.ParseError as error:
            near = "".join(each.get("highlight") or "" for each in error.errors[:1])
            raise DisjunctError(
                f"it is not a SQL condition, near {near[:40]!r}. {SUPPORTED} Put a name that has "
                "spaces in \"double quotes\", and text in 'single' ones."
            ) from error
        except RecursionError as error:
            raise DisjunctError("it is nested too deeply. Split it into several lines.") from error

    def rule(self, node: exp.Expr, negated: bool) -> Rule:
        """The rows where the node is true or, if `negated`, false."""
        node = node.unnest()
        negated ^= bool(node.args.get("negate"))
        if isinstance(node, exp.Not):
            return self.rule(node.this, not negated)
        if isinstance(node, exp.And | exp.Or):
            parts = [self.rule(part, negated) for part in node.flatten()]
            return _all(parts) if isinstance(node, exp.And) != negated else _any(parts)
        if isinstance(node, exp.Between):
            ends = ((">=", node.args["low"]), ("<=", node.args["high"]))
            parts = [self._compared(node.this, sign, end, negated) for sign, end in ends]
            return _any(parts) if negated else _all(parts)
        if isinstance(node, exp.In) and node.expressions:
            return (self._listed(node.this, node.expressions, negated),)
        if isinstance(node, exp.Is) and isinstance(node.expression, exp.Null):
            return (Missing(self._place(node.this), present=negated),)
        if isinstance(node, exp.Is):  # unlike =, it is false of a gap
            return (replace(self._listed(node.this, [node.expression], negated), gaps=negated),)
        if isinstance(node, exp.Column):
            return (self._listed(node, [exp.true()], negated),)
        if type(node) not in _SIGNS:
            raise _unsupported(node)
        left, sign, right = node.this.unnest(), _SIGNS[type(node)], node.expression.unnest()  # type: ignore[index]
        if left.find(exp.Column) is None:
            left, sign, right = right, _MIRRORED.get(sign, sign), left
        return self._compared(left, sign, right, negated)

    def _compared(self, left: exp.Expr, sign: str, right: exp.Expr, negated: bool) -> Rule:
        sign, place = _NEGATED[sign] if negated else sign, self._place(left)
        if sign in ("=", "<>"):
            return (self._listed(left, [right], sign == "<>"),)
        if (column := self.schema[place]).kind == "nominal":
            raise DisjunctError(
                f"{column.name!r} holds levels, which have no order. Use = or IN.",
                "If they are numbers, name it in {numeric}.",
            )
        value = self._value(place, right)
        if sign[0] == ">":
            return (Range(place, low=value, includes_low=sign == ">="),)
        return (Range(place, high=value, includes_high=sign == "<="),)

    def _listed(self, left: exp.Expr, items: list[exp.Expr], excluded: bool) -> Levels:
        place = self._place(left)
        return Levels(place, frozenset(self._value(place, item) for item in items), excluded)

    def _place(self, node: exp.Expr) -> int:
        if not isinstance(node := node.unnest(), exp.Column):
            raise _unsupported(node)
        names = [column.name for column in self.schema]
        alike = [
            name for name in names if loose_key(node.name) in map(loose_key, (name, inert(name)))
        ]
        if node.name in names or len(alike) == 1:
            return names.index(node.name if node.name in names else alike[0])
        if loose_key(node.name) in map(loose_key, self.left_out):
            raise DisjunctError(
                f"{node.name!r} is not learned from: it is the target, an identifier, ignored, "
                "or sets the folds. Remove the condition.",
                "To keep an identifier, name it in {keep=nominal}.",
            )
        raise unknown("column", node.name, names)

    def _value(self, place: int, node: exp.Expr) -> float:
        column, text = self.schema[place], self._text(node.unnest())
        if column.kind == "nominal":
            text = next((level for level in column.levels if inert(level) == text), text)
            if (code := LevelCodes(column).find(text)) is None:
                raise unknown(f"level of {column.name!r} called", text, column.levels)
            return code
        if column.is_date:
            readings = {dates.read_date(text, order) for order in ("dmy", "mdy")} - {None}
            if len(readings) != 1:
                raise DisjunctError(f"{column.name!r} holds dates. Write {text!r} as '2024-01-31'.")
            return float(readings.pop() or 0)
        try:
            value = float({"true": "1", "false": "0"}.get(text, text))
        except ValueError:
            value = np.nan
        if not np.isfinite(value):
            raise DisjunctError(f"{column.name!r} holds numbers, and {text!r} is not one.")
        return value

    def _text(self, node: exp.Expr) -> str:
        if isinstance(node, exp.Null):
            raise DisjunctError("a comparison with NULL is never true. Write IS NULL.")
        if isinstance(node, exp.Cast | exp.Date | exp.Timestamp) and node.this.is_string:
            return str(node.this.name)  # DATE '2024-01-31' and the like
        if isinstance(node, exp.Neg) and node.this.is_number:
            return f"-{node.this.name}"
        if isinstance(node, exp.Boolean):
            return str(node.this).lower()
        if isinstance(node, exp.Column):
            if loose_key(node.name) in (loose_key(column.name) for column in self.schema):
                raise DisjunctError(f"two columns cannot be compared. {SUPPORTED}")
            if not node.this.quoted:
                raise DisjunctError(f"text needs single quotes. Write '{node.name}'.")
        elif not isinstance(node, exp.Literal):
            raise _unsupported(node)
        return str(node.name)


def _all(parts: list[Rule]) -> Rule:
    return merged(condition for part in parts for condition in part)


def _any(parts: list[Rule]) -> Rule:
    """An IS NULL joins another option on its column, as that option's `or missing`."""
    options: list[Rule] = []
    for part in parts:
        options += part[0].options if len(part) == 1 and isinstance(part[0], Either) else [part]
    for place, option in enumerate(options):
        is_simple = len(option) == 1 and isinstance(option[0], Range | Levels)
        own: Any = option[0]
        if is_simple and (gap := (Missing(own.column),)) in options:
            options[place] = (replace(own, gaps=True),)
            options.remove(gap)
            return _any(options)
    return options[0] if len(options) == 1 else (Either(tuple(options)),)


def _as_ramp(rule: Rule, comments: str) -> Rule:
    """What a gap gets is left for the fit to fill in."""
    if not (stated := re.search(r"(?i)\bramp to (-?\d*\.?\d+(?:e[-+]?\d+)?)", comments)):
        return rule
    if len(rule) == 1 and isinstance(own := rule[0], Range) and len(own.bounds()) == 1:
        end, start = float(stated[1]), own.bounds()[0][1]
        if own.low < end < own.high:
            return (Ramp(own.column, start, end, np.nan if own.gaps else 0.0),)
    raise DisjunctError(
        "a ramp is one comparison with its end beyond it, as in: age > 30 -- ramp to 60"
    )


def _unsupported(node: exp.Expr) -> DisjunctError:
    return DisjunctError(
        f"{node.sql('sqlite', comments=False)[:60]!r} is not supported. {SUPPORTED}"
    )
