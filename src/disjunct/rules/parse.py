"""Read one line of SQL as rules. The text is parsed, and never evaluated.

A comparison with NULL is neither true nor false in SQL, so a missing value satisfies neither it nor
its negation. Each NOT is therefore pushed down to the comparisons.
"""

from difflib import get_close_matches

from msgspec.structs import replace
from sqlglot import exp

from disjunct.errors import DisjunctError, Note, shortened
from disjunct.expressions import syntax
from disjunct.expressions.checking import Checker
from disjunct.expressions.nodes import TOO_COMPLEX
from disjunct.expressions.scope import Scope
from disjunct.rules.computed import computed_rule, unmatched_texts
from disjunct.rules.conditions import Levels, Missing, Rule
from disjunct.rules.joining import all_of, any_of
from disjunct.rules.values import cell_value, could_be_new_level


class Parser:
    """A column that is compared with values is read by its own levels. The rest is computed.

    It adds to the scope the columns and the levels that the rules need.
    """

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.notes: list[Note] = []
        self._checker = Checker(scope)

    def line(self, text: str) -> list[Rule]:
        """A rule for each part of the line between semicolons."""
        try:
            return [self._rule(parsed, negated=False) for parsed in syntax.statements(text)]
        except RecursionError as error:
            raise DisjunctError(TOO_COMPLEX) from error

    def _rule(self, parsed: exp.Expr, negated: bool) -> Rule:
        """The rows where it is true or, if `negated`, false."""
        parsed = parsed.unnest()
        if parsed.args.get("negate"):
            parsed.set("negate", None)
            negated = not negated
        if isinstance(parsed, exp.Not):
            return self._rule(parsed.this, not negated)
        if isinstance(parsed, exp.Between) and not parsed.args.get("symmetric"):
            parsed = _as_two_comparisons(parsed)
        if isinstance(parsed, exp.And):
            parts = [self._rule(part, negated) for part in _without_filler(parsed)]
            return any_of(parts) if negated else all_of(parts)
        if isinstance(parsed, exp.Or):
            parts = [self._rule(part, negated) for part in parsed.flatten()]
            return all_of(parts) if negated else any_of(parts)

        if condition := self._on_levels(parsed, negated):
            return (condition,)
        node = self._checker.condition(parsed)
        for column, text in unmatched_texts(node, self.scope):
            self._warn_of_level(column, text, "Inside an expression, its case matters too.")
        return computed_rule(node, negated, self.scope)

    def _on_levels(self, parsed: exp.Expr, negated: bool) -> Levels | Missing | None:
        """If it only says that a column is, or is not, among some values."""
        if isinstance(parsed, exp.In) and parsed.expressions:
            return self._levels(parsed.this, parsed.expressions, negated)
        if isinstance(parsed, exp.Is):
            return self._identity(parsed, negated)
        if isinstance(parsed, exp.Column):
            return self._truth(parsed, negated)
        if not isinstance(parsed, exp.EQ | exp.NEQ):
            return None
        excluded = isinstance(parsed, exp.NEQ) != negated
        if parsed.this.find(exp.Column) is None:
            return self._levels(parsed.expression, [parsed.this], excluded)
        return self._levels(parsed.this, [parsed.expression], excluded)

    def _identity(self, parsed: exp.Is, negated: bool) -> Levels | Missing | None:
        if isinstance(parsed.expression, exp.Null):
            column = self._column(parsed.this)
            return None if column is None else Missing(column, present=negated)
        if isinstance(parsed.expression, exp.Boolean):
            is_false = not parsed.expression.this
            levels = self._truth(parsed.this, negated != is_false)
        else:
            levels = self._levels(parsed.this, [parsed.expression], negated)
        if levels is None:
            return None
        # Unlike =, IS is false of a missing value, so its negation is true of one.
        return replace(levels, or_missing=negated)

    def _truth(self, parsed: exp.Expr, negated: bool) -> Levels | None:
        """As in the engines that allow it, a number is true unless it is 0."""
        column = self._column(parsed)
        if column is None or self.scope.columns[column].is_date:
            return None
        if self.scope.columns[column].kind == "numeric":
            return Levels(column, frozenset([0.0]), excluded=not negated)
        return Levels(column, frozenset([cell_value(self.scope.columns[column], "true")]), negated)

    def _levels(self, left: exp.Expr, items: list[exp.Expr], excluded: bool) -> Levels | None:
        column = self._column(left)
        if column is None:
            return None
        values = []
        for item in items:
            text = self._literal_text(item.unnest(), column)
            if text is None:
                return None
            values.append(self._value(column, text))
        return Levels(column, frozenset(values), excluded)

    def _column(self, parsed: exp.Expr) -> int | None:
        return self.scope.position_of(self._checker.node(parsed))

    def _value(self, position: int, text: str) -> float:
        """A literal, encoded as the column's cells are."""
        column = self.scope.columns[position]
        if not could_be_new_level(column, text):
            return cell_value(column, text)
        self._warn_of_level(position, text, "The rule will know it in new rows.")
        return self.scope.add_level(position, text)

    def _warn_of_level(self, position: int, text: str, consequence: str) -> None:
        column = self.scope.columns[position]
        close = get_close_matches(text, column.levels, n=1, cutoff=0.7)
        hint = f" Did you mean {close[0]!r}?" if close else ""
        text = f"No row has {shortened(text)!r} in {column.name!r}.{hint} {consequence}"
        self.notes.append(Note(text, kind="warning"))

    def _literal_text(self, parsed: exp.Expr, position: int) -> str | None:
        """As it was typed, since a code such as 01234 is not the number that it looks like."""
        is_nominal = self.scope.columns[position].kind == "nominal"
        if isinstance(parsed, exp.Neg) and isinstance(parsed.this, exp.Literal):
            return f"-{parsed.this.name}"
        if isinstance(parsed, exp.Boolean):
            return str(parsed.this).lower()
        if isinstance(parsed, exp.Literal | exp.National):
            return str(parsed.name)
        if is_nominal and isinstance(parsed, exp.Cast) and parsed.this.is_string:
            return str(parsed.this.name)
        if not is_nominal or not isinstance(parsed, exp.Column) or self.scope.has(parsed.name):
            return None
        if not parsed.this.args.get("quoted"):
            raise DisjunctError(f"text needs single quotes. Write '{parsed.name}'.")
        return str(parsed.name)  # SQLite and MySQL take "text" that names no column for 'text'


def _as_two_comparisons(between: exp.Between) -> exp.And:
    from_low = exp.GTE(this=between.this.copy(), expression=between.args["low"])
    to_high = exp.LTE(this=between.this.copy(), expression=between.args["high"])
    return exp.And(this=from_low, expression=to_high)


def _without_filler(conjunction: exp.And) -> list[exp.Expr]:
    """Generated SQL often starts with 1 = 1."""
    filler = exp.EQ(this=exp.Literal.number(1), expression=exp.Literal.number(1))
    parts = list(conjunction.flatten())
    return [part for part in parts if part != filler] or parts
