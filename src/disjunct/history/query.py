"""A history as SQL, with window functions. It reads its cells as a model's query does."""

from collections.abc import Mapping
from dataclasses import replace

from disjunct.errors import DisjunctError
from disjunct.export.nodes.cells import Cells
from disjunct.export.sql.dialects import Dialect
from disjunct.export.sql.query import select
from disjunct.export.sql.writer import Writer
from disjunct.expressions.inputs import value_of
from disjunct.expressions.nodes import MICROSECONDS, Node
from disjunct.history.request import SUM_SCALE, SUM_SLACK, SUM_SLACK_SHARE, Request
from disjunct.table.schema import Column


def history_query(
    request: Request,
    headers: Mapping[str, str],
    read: Mapping[str, Column],
    missing: tuple[str, ...],
    dialect: Dialect,
    table: str | None,
) -> str:
    """`headers` has every column's name in the table, and `read` the time and the amounts."""
    if dialect.name == "tsql":
        raise DisjunctError(
            "SQL Server has no windows over a range of time.", "Give {out}, and load the result."
        )
    columns = {name: replace(column, header=headers[name]) for name, column in read.items()}
    roots = [value_of(columns[name]) for name in (request.time, *request.sums)]
    for name in (request.key, *request.first_seen):
        roots.append(Node("input", "text", value=Column(name, "nominal", header=headers[name])))
    cells = Cells(roots, (), missing)
    roots = [cells.bound(root) for root in roots]
    writer = Writer(dialect, "data.", {header.lower() for header in headers.values()})
    writer.add_step("cells", cells.read_columns)
    time, *others = map(writer.write, roots)
    amounts = others[: len(request.sums)]
    key, *values = others[len(request.sums) :]

    steps = [(step.name, step.columns) for step in writer.steps]
    # A whole number of microseconds, so that "1 PRECEDING" ends a window just before its event.
    microseconds = dialect.spell("whole", f"FLOOR({time} * {MICROSECONDS:.0f} + 0.5)")
    steps.append(("moments", {"dj_moment": f"CASE WHEN {key} IS NOT NULL THEN {microseconds} END"}))
    figures = _figures(request, key, amounts, values, dialect)
    working = [f"dj_history_{number}" for number in range(len(figures))]
    steps.append(("windows", dict(zip(working, figures, strict=True))))

    source = f"{dialect.table(table)} AS data" if table else "data"
    listed = []
    for name, own in steps:
        items = ["data.*", *(f"{sql} AS {column}" for column, sql in own.items())]
        listed.append(
            f"dj_history_{name} AS (\n{select(items, source)}{dialect.spell('end of step')}\n)"
        )
        source = f"dj_history_{name} AS data"
    # The working columns stay behind, so that a model's query can have its own.
    items = [dialect.column(header, "data.") for header in headers.values()]
    for name, column in zip(request.names, working, strict=True):
        value = _snapped(column) if name.startswith("sum_") else column
        items.append(
            f"CASE WHEN dj_moment IS NOT NULL THEN {value} END AS {dialect.identifier(name)}"
        )
    return f"WITH {', '.join(listed)}\n{select(items, source)}\n"


def _figures(
    request: Request, key: str, amounts: list[str], values: list[str], dialect: Dialect
) -> list[str]:
    """In the order of the request's names."""

    def over(start: object) -> str:
        frame = f"RANGE BETWEEN {start} PRECEDING AND 1 PRECEDING"
        return f"OVER (PARTITION BY {key} ORDER BY dj_moment {frame})"

    widths = request.windows.values()
    since_last = dialect.spell("double", f"dj_moment - MAX(dj_moment) {over('UNBOUNDED')}")
    return [
        *(f"COUNT(dj_moment) {over(width)}" for width in widths),
        *(f"COALESCE(SUM({amount}) {over(width)}, 0)" for amount in amounts for width in widths),
        f"{since_last} / {MICROSECONDS:.0f}",
        *(
            f"CASE WHEN {value} IS NULL THEN NULL "
            f"WHEN dj_moment = MIN(dj_moment) OVER (PARTITION BY {key}, {value}) THEN 1 ELSE 0 END"
            for value in values
        ),
    ]


def _snapped(total: str) -> str:
    short = f"FLOOR({total} * {SUM_SCALE:.0e} + 0.5) / {SUM_SCALE:.0e}"
    slack = f"{SUM_SLACK} + {SUM_SLACK_SHARE} * ABS({total})"
    return f"CASE WHEN ABS({short} - {total}) <= {slack} THEN {short} ELSE {total} END"
