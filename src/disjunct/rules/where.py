"""A rule as a SQL condition for people to read and edit, which `parse.py` can read back."""

from datetime import timedelta

from disjunct._text import without_controls
from disjunct.expressions import standard
from disjunct.expressions.nodes import Node
from disjunct.rules.as_nodes import RuleNodes
from disjunct.rules.conditions import Rule
from disjunct.table.schema import EPOCH, TRUTH_LEVELS, Column, Schema, number_text


class Where:
    def __init__(self, schema: Schema) -> None:
        self._nodes = RuleNodes(schema)
        self._written: dict[Node, str] = {}

    def rule(self, rule: Rule) -> str:
        return without_controls(self._write(self._nodes.rule(rule)))

    def _write(self, node: Node) -> str:
        word = node.operation
        if word not in ("AND", "OR"):
            if node not in self._written:
                self._written[node] = _test(node)
            return self._written[node]
        parts = [
            f"({self._write(each)})" if each.operation in ("AND", "OR") else self._write(each)
            for each in node.operands
        ]
        return f" {word} ".join(parts) or ("1 = 1" if word == "AND" else "1 = 0")


def _test(node: Node) -> str:
    sign = node.operation
    column = node.operands[0].column
    if sign in ("IS NULL", "IS NOT NULL"):
        return f"{_name(column)} {sign}"
    if sign not in ("IN", "NOT IN"):
        return f"{_name(column)} {sign} {_amount(column, node.operands[1].number, sign)}"
    if column.expression and column.expression.is_condition and len(node.listed) == 1:
        sql = column.expression.sql
        if (node.listed[0] == TRUTH_LEVELS[1]) != (sign == "IN"):
            return f"NOT ({sql})"
        return f"({sql})" if " OR " in sql else sql
    literals = [literal for each in node.listed for literal in _spellings(column, each)]
    if len(literals) == 1:
        return f"{_name(column)} {'=' if sign == 'IN' else '<>'} {literals[0]}"
    return f"{_name(column)} {sign} ({', '.join(literals)})"


def _name(column: Column) -> str:
    """The column or, if it is derived, how it is computed. A condition is 1 or 0."""
    if column.expression is None:
        return standard.without_gap_codes(column)
    sql = column.expression.sql
    return standard.one_or_zero(sql) if column.expression.is_condition else sql


def _amount(column: Column, value: float, sign: str) -> str:
    """A number or a date, as it is to stand after the comparison `sign`."""
    if not column.is_date:
        return number_text(value)
    # Either way, it compares rightly as text with dates stored with or without a time.
    moment = (EPOCH + timedelta(seconds=value)).isoformat(sep=" ")
    if sign not in ("<=", ">"):
        moment = moment.removesuffix(" 00:00:00")
    return standard.string(moment)


def _spellings(column: Column, listed: float | str) -> list[str]:
    """Each literal that stands for one level, or for one number."""
    if not isinstance(listed, str):
        return [_amount(column, listed, "=")]
    code = column.levels.index(listed)
    if column.is_condition:
        return [str(code)]
    return list(map(standard.string, standard.level_spellings(column, code)))
