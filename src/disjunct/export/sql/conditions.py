"""A rule as one condition for a WHERE clause. It reads its cells just as the query does."""

from disjunct.errors import DisjunctError
from disjunct.export.nodes.cells import Cells
from disjunct.export.sql.dialects import Dialect
from disjunct.export.sql.writer import Writer
from disjunct.expressions.nodes import Node, rewritten
from disjunct.rules.as_nodes import RuleNodes
from disjunct.rules.conditions import Rule
from disjunct.table.schema import Schema

MOST_NODES = 20_000  # about a megabyte of SQL, which is BigQuery's limit


def bare_condition(rule: Rule, schema: Schema, missing: tuple[str, ...], dialect: Dialect) -> str:
    """`missing` are the user's own codes for a gap."""
    root = RuleNodes(schema).rule(rule)
    root = Cells([root], schema, missing, widens_singles=dialect.widens_singles).bare(root)
    if root.size > MOST_NODES:
        raise DisjunctError(
            "A rule is too long to be written as one condition.", "Give {format=sql}."
        )
    return dialect.checked(Writer(dialect).write(rewritten(root, _unnamed, {})))


def _unnamed(node: Node) -> Node:
    return node.operands[0] if node.operation == "named" else node
