"""Read one line of SQL as rules. The text is parsed, and never evaluated.

A comparison with NULL is neither true nor false in SQL, so a missing value satisfies neither it nor
its negation. Each NOT is therefore pushed down to the comparisons.
"""

import sqlglot
from msgspec.structs import replace
from sqlglot import exp

from disjunct.errors import DisjunctError, unknown
from disjunct.rules.conditions import Either, Levels, Missing, Range, Rule, merged
from disjunct.rules.values import cell_value
from disjunct.rules.where import without_controls
from disjunct.table.schema import Schema, loose_key

SUPPORTED = (
    "Compare one column with values: =, <>, <, <=, >, >=, IN, BETWEEN, IS NULL, AND, OR, NOT."
)
_SIGNS: dict[type[exp.Expr], str] = {
    exp.GT: ">",
    exp.GTE: ">=",
    exp.LT: "<",
    exp.LTE: "<=",
    exp.EQ: "=",
    exp.NEQ: "<>",
}
_NEGATED = {">": "<=", ">=": "<", "<": ">=", "<=": ">", "=": "<>", "<>": "="}
_MIRRORED = {">": "<", ">=": "<=", "<": ">", "<=": ">=", "=": "=", "<>": "<>"}


class Parser:
    """Reads conditions on one schema. `left_out` names the table's other columns, for errors."""

    def __init__(self, schema: Schema, left_out: list[str]) -> None:
        self.schema = schema
        self.left_out = left_out

    def line(self, text: str) -> list[Rule]:
        """A rule for each part of the line between semicolons."""
        try:
            nodes = sqlglot.parse(text, "sqlite")
            statements = [node for node in nodes if node and not isinstance(node, exp.Semicolon)]
            return [self._rule(node, negated=False) for node in statements]
        except sqlglot.ParseError as error:
            near = "".join(each.get("highlight") or "" for each in error.errors[:1])
            raise DisjunctError(
                f"it is not a SQL condition, near {near[:40]!r}. {SUPPORTED} Put a name that has "
                "spaces in \"double quotes\", and text in 'single' ones."
            ) from error
        except RecursionError as error:
            raise DisjunctError("it is nested too deeply. Split it into several lines.") from error

    def _rule(self, node: exp.Expr, negated: bool) -> Rule:
        """The rows where the node is true or, if `negated`, false."""
        node = node.unnest()
        if node.args.get("negate"):
            negated = not negated
        if isinstance(node, exp.Not):
            return self._rule(node.this, not negated)
        if isinstance(node, exp.And):
            parts = [self._rule(part, negated) for part in node.flatten()]
            return _any_of(parts) if negated else _all_of(parts)
        if isinstance(node, exp.Or):
            parts = [self._rule(part, negated) for part in node.flatten()]
            return _all_of(parts) if negated else _any_of(parts)
        if isinstance(node, exp.Between):
            parts = [
                self._comparison(node.this, ">=", node.args["low"], negated),
                self._comparison(node.this, "<=", node.args["high"], negated),
            ]
            return _any_of(parts) if negated else _all_of(parts)
        if isinstance(node, exp.In) and node.expressions:
            return (self._levels(node.this, node.expressions, negated),)
        if isinstance(node, exp.Is) and isinstance(node.expression, exp.Null):
            return (Missing(self._column(node.this), present=negated),)
        if isinstance(node, exp.Is):
            # Unlike =, IS is false of a missing value, so its negation is true of one.
            levels = self._levels(node.this, [node.expression], negated)
            return (replace(levels, or_missing=negated),)
        if isinstance(node, exp.Column):
            return (self._levels(node, [exp.true()], negated),)
        if type(node) not in _SIGNS:
            raise _unsupported(node)

        sign = _SIGNS[type(node)]
        left = node.this.unnest()
        right = node.expression.unnest()
        if left.find(exp.Column) is None:
            return self._comparison(right, _MIRRORED[sign], left, negated)
        return self._comparison(left, sign, right, negated)

    def _comparison(self, left: exp.Expr, sign: str, right: exp.Expr, negated: bool) -> Rule:
        if negated:
            sign = _NEGATED[sign]
        if sign in ("=", "<>"):
            return (self._levels(left, [right], excluded=sign == "<>"),)
        column = self._column(left)
        if self.schema[column].kind == "nominal":
            raise DisjunctError(
                f"{self.schema[column].name!r} holds levels, which have no order. Use = or IN.",
                "If they are numbers, name it in {numeric}.",
            )
        value = self._value(column, right)
        if sign in (">", ">="):
            return (Range(column, low=value, includes_low=sign == ">="),)
        return (Range(column, high=value, includes_high=sign == "<="),)

    def _levels(self, left: exp.Expr, items: list[exp.Expr], excluded: bool) -> Levels:
        column = self._column(left)
        return Levels(column, frozenset(self._value(column, item) for item in items), excluded)

    def _column(self, node: exp.Expr) -> int:
        """The index of the column with this very name, or of the only one with a like name."""
        node = node.unnest()
        if isinstance(node, exp.Nullif):
            return self._column_with_code(node)
        if not isinstance(node, exp.Column):
            raise _unsupported(node)
        names = [column.name for column in self.schema]
        if node.name in names:
            return names.index(node.name)
        key = loose_key(node.name)
        alike = [n for n in names if key in (loose_key(n), loose_key(without_controls(n)))]
        if len(alike) == 1:
            return names.index(alike[0])
        if any(key == loose_key(name) for name in self.left_out):
            raise DisjunctError(
                f"{node.name!r} is not learned from: it is the target, protected, an identifier, "
                "ignored, or sets the folds. Remove the condition.",
                "To keep an identifier, name it in {keep=nominal}.",
            )
        raise unknown("column", node.name, names)

    def _column_with_code(self, node: exp.Nullif) -> int:
        """NULLIF(column, code) is the column itself, once that code is read as missing."""
        column = self._column(node.this)
        code = self._literal_text(node.expression.unnest())
        if code not in self.schema[column].gap_codes:
            raise DisjunctError(
                f"no {code!r} in {self.schema[column].name!r} is read as missing.",
                "Declare it with {missing}, or remove the NULLIF.",
            )
        return column

    def _value(self, column: int, node: exp.Expr) -> float:
        """A literal, encoded as the column's cells are."""
        return cell_value(self.schema[column], self._literal_text(node.unnest()))

    def _literal_text(self, node: exp.Expr) -> str:
        if isinstance(node, exp.Null):
            raise DisjunctError("a comparison with NULL is never true. Write IS NULL.")
        if isinstance(node, exp.Cast | exp.Date | exp.Timestamp) and node.this.is_string:
            return str(node.this.name)  # DATE '2024-01-31' and the like
        if isinstance(node, exp.Neg) and node.this.is_number:
            return f"-{node.this.name}"
        if isinstance(node, exp.Boolean):
            return str(node.this).lower()
        if isinstance(node, exp.Literal):
            return str(node.name)
        if not isinstance(node, exp.Column):
            raise _unsupported(node)
        if any(loose_key(node.name) == loose_key(column.name) for column in self.schema):
            raise DisjunctError(f"two columns cannot be compared. {SUPPORTED}")
        if not node.this.quoted:
            raise DisjunctError(f"text needs single quotes. Write '{node.name}'.")
        return str(node.name)  # SQLite and MySQL take "text" that names no column for 'text'


def _all_of(parts: list[Rule]) -> Rule:
    return merged(condition for part in parts for condition in part)


def _any_of(parts: list[Rule]) -> Rule:
    """An IS NULL joins another option on its column, as that option's "or missing"."""
    options: list[Rule] = []
    for part in parts:
        if len(part) == 1 and isinstance(part[0], Either):
            options += part[0].options
        else:
            options.append(part)
    for index, option in enumerate(options):
        condition = option[0]
        if len(option) > 1 or not isinstance(condition, Range | Levels):
            continue
        is_null: Rule = (Missing(condition.column),)
        if is_null in options:
            options[index] = (replace(condition, or_missing=True),)
            options.remove(is_null)
            return _any_of(options)
    if len(options) == 1:
        return options[0]
    return (Either(tuple(options)),)


def _unsupported(node: exp.Expr) -> DisjunctError:
    text = node.sql("sqlite", comments=False)
    return DisjunctError(f"{text[:60]!r} is not supported. {SUPPORTED}")
