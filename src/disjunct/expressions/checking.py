"""Turn parsed SQL into nodes. Whatever is not named here is refused."""

from collections.abc import Callable, Iterable
from typing import Protocol

from sqlglot import exp

from disjunct.errors import DisjunctError
from disjunct.expressions import comparisons, dates, functions, nodes, syntax
from disjunct.expressions.inputs import column_node
from disjunct.expressions.kinds import as_kind
from disjunct.expressions.nodes import MIRRORED, MOST_DEPTH, MOST_NODES, TOO_COMPLEX, Node
from disjunct.table.schema import Column, Expression

MOST_NESTING = 16  # SQLite's parser runs out of stack soon after
SIGNS: dict[type[exp.Expr], str] = {
    exp.GT: ">",
    exp.GTE: ">=",
    exp.LT: "<",
    exp.LTE: "<=",
    exp.EQ: "=",
    exp.NEQ: "<>",
}
_ARITHMETIC: dict[type[exp.Expr], str] = {
    exp.Add: "+",
    exp.Sub: "-",
    exp.Mul: "*",
    exp.Div: "/",
    exp.Mod: "MOD",
}
_TAKE_UNITS = ("DATEDIFF", "DATEADD", "DATE_PART")
_CLOCKS = ("CURRENT_DATE", "CURRENT_TIME", "NOW(", "GETDATE(", "TODAY(", "SYSDATE")


class Names(Protocol):
    def has(self, name: str) -> bool: ...

    def node(self, name: str) -> Node:
        """Raises if the name is of no column that may be used."""


def node_of(expression: Expression) -> Node:
    """A saved expression, checked again."""
    names = _SavedNames({column.table_name: column for column in expression.inputs})
    # What we write has guards that the user's text lacked, so it may be nested more deeply.
    return Checker(names, most_nesting=4 * MOST_NESTING).node(syntax.one_statement(expression.sql))


class _SavedNames:
    def __init__(self, inputs: dict[str, Column]) -> None:
        self.inputs = inputs

    def has(self, name: str) -> bool:
        return name in self.inputs

    def node(self, name: str) -> Node:
        if name not in self.inputs:
            raise DisjunctError(f"an expression names the unknown column {name!r}.")
        return column_node(self.inputs[name])


class Checker:
    def __init__(self, names: Names, most_nesting: int = MOST_NESTING) -> None:
        self.names = names
        self.most_nesting = most_nesting
        self._nesting = 0
        self._readers: dict[type[exp.Expr], Callable[[exp.Expr], Node]] = {
            **dict.fromkeys(SIGNS, self._comparison),
            **dict.fromkeys(_ARITHMETIC, self._arithmetic),
            **dict.fromkeys([exp.Literal, exp.National, exp.Boolean, exp.Null], _constant),
            **dict.fromkeys([exp.And, exp.Or], self._connective),
            **dict.fromkeys([exp.Like, exp.ILike, exp.Escape], self._like),
            **dict.fromkeys([exp.Is, exp.NullSafeEQ, exp.NullSafeNEQ], self._identity),
            **dict.fromkeys([exp.Cast, exp.TryCast], self._cast),
            exp.Anonymous: self._call,
            exp.Between: self._between,
            exp.Case: self._case,
            exp.Column: lambda parsed: self.names.node(parsed.name),
            exp.DPipe: lambda parsed: self._function("CONCAT", parsed.flatten()),
            exp.Extract: lambda parsed: dates.part(parsed.this.name, self.node(parsed.expression)),
            exp.In: self._in,
            exp.Neg: self._negative,
            exp.Not: lambda parsed: nodes.negation(self.condition(parsed.this)),
            exp.Timestamp: lambda parsed: as_kind(self.node(parsed.this), "date"),
            exp.Substring: lambda parsed: self._function("SUBSTR", parsed.iter_expressions()),
        }

    def node(self, parsed: exp.Expr) -> Node:
        while isinstance(parsed, exp.Paren):
            parsed = parsed.this
        if type(parsed) not in self._readers:
            raise unsupported(parsed)
        self._nesting += 1
        try:
            if self._nesting > self.most_nesting:
                raise DisjunctError(TOO_COMPLEX)
            node = self._readers[type(parsed)](parsed)
        finally:
            self._nesting -= 1
        if node.size > MOST_NODES or node.depth > MOST_DEPTH:
            raise DisjunctError(TOO_COMPLEX)
        return nodes.negation(node) if parsed.args.get("negate") else node

    def condition(self, parsed: exp.Expr) -> Node:
        return as_kind(self.node(parsed), "condition")

    def beside(self, other: Node, parsed: exp.Expr) -> Node:
        """What is compared with `other`. As in SQLite, "text" that names no column is 'text'."""
        is_name = isinstance(parsed, exp.Column) and not self.names.has(parsed.name)
        if is_name and other.kind in ("text", "condition") and parsed.this.args.get("quoted"):
            return nodes.text(parsed.name)
        return self.node(parsed)

    def _comparison(self, parsed: exp.Expr) -> Node:
        sign = SIGNS[type(parsed)]
        left = parsed.this.unnest()
        right = parsed.expression.unnest()
        if isinstance(left, exp.Interval):
            return self._elapsed(right, MIRRORED[sign], left)
        if isinstance(right, exp.Interval):
            return self._elapsed(left, sign, right)
        first = self.node(left)
        return comparisons.compared(first, sign, self.beside(first, right))

    def _elapsed(self, difference: exp.Expr, sign: str, interval: exp.Interval) -> Node:
        """`end - start < INTERVAL '2 hours'` is `end < start + INTERVAL '2 hours'`."""
        if not isinstance(difference, exp.Sub):
            raise unsupported(interval)
        limit = self._moved(self.node(difference.expression), interval, sign=1)
        return comparisons.compared(self.node(difference.this), sign, limit)

    def _arithmetic(self, parsed: exp.Expr) -> Node:
        # A long sum is a deep tree, so its left side is walked in a loop.
        steps = []
        while type(parsed) in _ARITHMETIC:
            steps.append((_ARITHMETIC[type(parsed)], parsed.expression.unnest()))
            parsed = parsed.this
        result = self.node(parsed)
        for sign, operand in reversed(steps):
            if result.depth > MOST_DEPTH:
                raise DisjunctError(TOO_COMPLEX)
            result = self._combined(result, sign, operand)
        return result

    def _combined(self, left: Node, sign: str, parsed: exp.Expr) -> Node:
        direction = {"+": 1, "-": -1}.get(sign)
        if direction and isinstance(parsed, exp.Interval):
            return self._moved(left, parsed, direction)
        right = self.node(parsed)
        if direction and left.kind == "date" and right.kind == "number":
            return dates.moved(left, right, "DAY", direction)
        if sign == "-" and "date" in (left.kind, right.kind):
            return dates.difference(left, right)
        return functions.arithmetic(sign, left, right)

    def _moved(self, date: Node, interval: exp.Interval, sign: int) -> Node:
        if not interval.text("unit"):
            raise DisjunctError("an INTERVAL has one number and one unit, as in '90 minutes'.")
        count = as_kind(self.node(interval.this), "number")
        return dates.moved(date, count, interval.text("unit"), sign)

    def _negative(self, parsed: exp.Expr) -> Node:
        operand = as_kind(self.node(parsed.this), "number")
        if operand.is_constant:
            return nodes.number(-operand.number)
        return Node("negative", "number", (operand,))

    def _connective(self, parsed: exp.Expr) -> Node:
        word = "AND" if isinstance(parsed, exp.And) else "OR"
        return nodes.joined(word, [self.condition(part) for part in parsed.flatten()])

    def _between(self, parsed: exp.Expr) -> Node:
        operand = self.node(parsed.this)
        low = self.node(parsed.args["low"])
        high = self.node(parsed.args["high"])
        inside = comparisons.between(operand, low, high)
        if not parsed.args.get("symmetric"):
            return inside
        return nodes.joined("OR", [inside, comparisons.between(operand, high, low)])

    def _in(self, parsed: exp.Expr) -> Node:
        if not parsed.expressions:
            raise unsupported(parsed)
        operand = self.node(parsed.this)
        items = [self.beside(operand, item) for item in parsed.expressions]
        return comparisons.among(operand, items)

    def _identity(self, parsed: exp.Expr) -> Node:
        left = self.node(parsed.this)
        if isinstance(parsed.expression, exp.Boolean):
            is_true = as_kind(left, "condition")
            return comparisons.surely(
                is_true if parsed.expression.this else nodes.negation(is_true)
            )
        same = comparisons.same(left, self.beside(left, parsed.expression))
        return nodes.negation(same) if isinstance(parsed, exp.NullSafeNEQ) else same

    def _like(self, parsed: exp.Expr) -> Node:
        like = parsed.this if isinstance(parsed, exp.Escape) else parsed
        if not isinstance(like, exp.Like | exp.ILike):
            raise unsupported(parsed)
        operand = as_kind(self.node(like.this), "text")
        pattern = self.beside(operand, like.expression)
        escape = None if like is parsed else parsed.expression.name
        node = comparisons.like(operand, pattern, escape, any_case=isinstance(like, exp.ILike))
        return nodes.negation(node) if like is not parsed and like.args.get("negate") else node

    def _case(self, parsed: exp.Expr) -> Node:
        subject = self.node(parsed.this) if parsed.this else None
        whens = []
        for branch in parsed.args["ifs"]:
            if subject is None:
                test = self.node(branch.this)
            else:
                test = comparisons.compared(subject, "=", self.beside(subject, branch.this))
            whens.append((test, self.node(branch.args["true"])))
        otherwise = parsed.args.get("default")
        return functions.case(whens, self.node(otherwise) if otherwise else nodes.NULL)

    def _cast(self, parsed: exp.Expr) -> Node:
        operand = self.node(parsed.this)
        to = parsed.args["to"]
        if to.is_type("date"):
            return dates.day_of(operand)
        if to.is_type("timestamp", "timestamptz", "timestampntz", "datetime", "datetime2"):
            return as_kind(operand, "date")
        if to.is_type("boolean"):
            return as_kind(operand, "condition")
        if to.is_type("decimal") and len(to.expressions) == 2:
            return functions.call("ROUND", [operand, self.node(to.expressions[1].this)])
        if to.is_type(*exp.DataType.REAL_TYPES, *exp.DataType.TEXT_TYPES) and not to.expressions:
            return as_kind(operand, "text" if to.is_type(*exp.DataType.TEXT_TYPES) else "number")
        if to.is_type(*exp.DataType.INTEGER_TYPES) and operand.kind == "condition":
            return as_kind(operand, "number")
        raise DisjunctError(
            f"engines differ on {syntax.shown(parsed)!r}. Use FLOOR or ROUND for a whole number, "
            "and LEFT for a shorter text."
        )

    def _call(self, parsed: exp.Expr) -> Node:
        name = syntax.function_name(parsed)
        if name is None:
            raise unsupported(parsed)
        arguments = list(parsed.expressions)
        if name in _TAKE_UNITS and len(arguments) == functions.FUNCTIONS[name].most_arguments:
            self._quote_unit(arguments)
        return self._function(name, arguments)

    def _quote_unit(self, arguments: list[exp.Expr]) -> None:
        """SQL Server writes a bare unit first, and BigQuery last. A column may be named `day`."""
        places = [place for place in (0, -1) if dates.is_unit(arguments[place].name)]
        places.sort(key=lambda place: self._is_column(arguments[place]))
        if places and isinstance(arguments[places[0]], exp.Column):
            arguments[places[0]] = exp.Literal.string(arguments[places[0]].name)

    def _is_column(self, parsed: exp.Expr) -> bool:
        return isinstance(parsed, exp.Column) and self.names.has(parsed.name)

    def _function(self, name: str, arguments: Iterable[exp.Expr]) -> Node:
        return functions.call(name, [self.node(argument) for argument in arguments])


def _constant(parsed: exp.Expr) -> Node:
    if isinstance(parsed, exp.Null):
        return nodes.NULL
    if isinstance(parsed, exp.Boolean):
        return nodes.number(parsed.this)
    if parsed.is_string or isinstance(parsed, exp.National):
        return nodes.text(parsed.name)
    return as_kind(nodes.text(parsed.name), "number")


def unsupported(parsed: exp.Expr) -> DisjunctError:
    text = syntax.shown(parsed)
    if parsed.find(exp.Query):
        return DisjunctError("a subquery is not supported. A rule sees one row's own columns.")
    if text.upper().startswith(_CLOCKS):
        return DisjunctError(
            f"{text!r} would give another answer each day. Use a column of dates, or a fixed one."
        )
    if isinstance(parsed, exp.Func):
        allowed = ", ".join(sorted([*functions.FUNCTIONS, "CAST", "EXTRACT"]))
        return DisjunctError(f"{text!r} is not supported. The functions are {allowed}.")
    return DisjunctError(
        f"{text!r} is not supported. Use arithmetic, comparisons, IN, BETWEEN, LIKE, IS NULL, "
        "CASE, AND, OR and NOT."
    )
