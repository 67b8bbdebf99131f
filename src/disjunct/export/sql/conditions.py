"""A rule as one condition for a WHERE clause. It reads its cells just as the query does.

A WHERE clause has no working columns, so each named part is written out wherever it is used. With
dates that grows fast, and an engine that allows it gets the steps in a subquery instead.
"""

from disjunct.errors import DisjunctError
from disjunct.export.nodes.cells import Cells
from disjunct.export.sql.dialects import Dialect
from disjunct.export.sql.writer import Writer
from disjunct.expressions.nodes import Node, in_order, rewritten
from disjunct.rules.as_nodes import RuleNodes
from disjunct.rules.conditions import Rule
from disjunct.table.schema import Schema

MOST_NODES = 20_000  # about a megabyte of SQL, which is BigQuery's limit
DEEPEST_IN_SQLITE = 20  # its parser has room for 100 tokens, and a function keeps three open
WORTH_A_SUBQUERY = 3  # times shorter. A subquery is slower, and not allowed in a constraint
_TAKE_STEPS = (None, "sqlite", "duckdb", "postgres")  # whose inner WITH can read the outer row


def bare_condition(rule: Rule, schema: Schema, missing: tuple[str, ...], dialect: Dialect) -> str:
    """`missing` are the user's own codes for a gap."""
    root = RuleNodes(schema).rule(rule)
    root = Cells([root], schema, missing, widens_singles=dialect.widens_singles).bare(root)
    root = Writer(dialect).prepared(root)
    written_out = ""
    whole = rewritten(root, _unnamed, {})
    if root.size <= MOST_NODES:
        written_out = dialect.checked(Writer(dialect).write(whole))
    is_too_deep = dialect.name in (None, "sqlite") and whole.depth > DEEPEST_IN_SQLITE
    # DuckDB finds a padded name by a pattern, which cannot reach out of a subquery.
    names = [each.column.table_name for each in in_order([root]) if each.operation == "text"]
    if dialect.name in _TAKE_STEPS and all(name == name.strip() for name in names):
        in_steps = _in_steps(root, Writer(dialect, taken={each.name.lower() for each in schema}))
        if not written_out or is_too_deep or len(written_out) > WORTH_A_SUBQUERY * len(in_steps):
            return in_steps
    if not written_out:
        raise DisjunctError(
            "A rule is too long to be written as one condition.", "Give {format=sql}."
        )
    return written_out


def _unnamed(node: Node) -> Node:
    return node.operands[0] if node.operation == "named" else node


def _in_steps(root: Node, writer: Writer) -> str:
    test = writer.write(root)
    steps = []
    source = ""
    for step in writer.steps:
        items = ["*"] if source else []
        items += [f"{sql} AS {name}" for name, sql in step.columns.items()]
        steps.append(f"dj_{step.name} AS (SELECT {', '.join(items)}{source})")
        source = f" FROM dj_{step.name}"
    return f"EXISTS (WITH {', '.join(steps)} SELECT 1{source} WHERE {test})"
