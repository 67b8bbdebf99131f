"""What an expression may do with dates: take a part, count between two, and move one."""

from disjunct.errors import DisjunctError, shortened, unknown
from disjunct.expressions import nodes
from disjunct.expressions.kinds import as_kind, whole_constant
from disjunct.expressions.nodes import Node
from disjunct.table.schema import SECONDS_PER_DAY

SECONDS_IN = {"SECOND": 1, "MINUTE": 60, "HOUR": 3_600, "DAY": SECONDS_PER_DAY}
MONTHS_IN = {"MONTH": 1, "QUARTER": 3, "YEAR": 12}
UNITS = (*SECONDS_IN, *MONTHS_IN)
PARTS = ("YEAR", "QUARTER", "MONTH", "DAY", "DOW", "HOUR", "MINUTE")
DAYS_IN_WEEK = 7


def unit_of(name: str, choices: tuple[str, ...] = UNITS) -> str:
    unit = _singular(name)
    if unit not in choices:
        raise unknown("unit of time", shortened(name.upper()), choices)
    return unit


def is_unit(name: str) -> bool:
    return _singular(name) in (*UNITS, *PARTS, "WEEK")


def day_of(date: Node) -> Node:
    date = as_kind(date, "date")
    if date.is_constant:
        return nodes.moment(date.number // SECONDS_PER_DAY * SECONDS_PER_DAY)
    return Node("DATE", "date", (date,))


def part(unit: str, date: Node) -> Node:
    return Node("EXTRACT", "number", (as_kind(date, "date"),), unit_of(unit, PARTS))


def named_part(unit: Node, date: Node) -> Node:
    return part(_name_of(unit), date)


def difference(*arguments: Node) -> Node:
    """As MySQL writes it, as DuckDB and SQL Server do, or as BigQuery does."""
    if len(arguments) == 2:
        end, start = arguments
        unit = "DAY"
    elif arguments[2].kind == "text" and is_unit(str(arguments[2].value)):
        end, start = arguments[:2]
        unit = _name_of(arguments[2])
    else:
        start, end = arguments[1:]
        unit = _name_of(arguments[0])
    return Node("DATEDIFF", "number", (as_kind(start, "date"), as_kind(end, "date")), unit_of(unit))


def added(unit: Node, count: Node, date: Node) -> Node:
    return moved(date, count, _name_of(unit))


def moved(date: Node, count: Node, unit: str, sign: int = 1) -> Node:
    steps = sign * whole_constant(count, "what is added to a date")
    if _singular(unit) == "WEEK":
        unit = "DAY"
        steps *= DAYS_IN_WEEK
    return Node("DATEADD", "date", (as_kind(date, "date"), nodes.number(steps)), unit_of(unit))


def _singular(unit: str) -> str:
    """In capitals, so that 'days' is DAY."""
    return unit.upper().removesuffix("S")


def _name_of(unit: Node) -> str:
    if not unit.is_constant or unit.kind != "text":
        raise DisjunctError("the unit of time comes first, as in DATEDIFF('day', start, finish).")
    return unit.text
