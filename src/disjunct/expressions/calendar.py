"""The calendar, as nodes. A moment is in microseconds since 1970.

Everything follows from two operations on whole numbers: MONTHS, the months from 1970 to a day, and
FIRST_DAY, the day on which such a month starts. A database has functions for both. Anything else
gets them `in_arithmetic`.
"""

from disjunct.expressions.dates import DAYS_IN_WEEK, MONTHS_IN, SECONDS_IN
from disjunct.expressions.nodes import MICROSECONDS, Node, case, condition, named, operation

FIRST_YEAR = 1970
THURSDAY = 4  # 1 January 1970, where Sunday is 0
DAY = SECONDS_IN["DAY"] * MICROSECONDS
# From 1 March of the year 0 to 1970.
DAYS_BEFORE_1970 = 719_468
MONTHS_BEFORE_1970 = 12 * FIRST_YEAR - 2


def count(moment: Node, unit: str) -> Node:
    """The whole units before it. Two counts differ by the boundaries between their moments."""
    if unit in SECONDS_IN:
        return moment // (SECONDS_IN[unit] * MICROSECONDS)
    months = named(operation("MONTHS", named(moment // DAY)))
    return months if unit == "MONTH" else months // MONTHS_IN[unit]


def part(moment: Node, unit: str) -> Node:
    if unit == "DOW":
        return remainder(count(moment, "DAY") + THURSDAY, DAYS_IN_WEEK)
    whole = count(moment, unit)
    if unit == "YEAR":
        return whole + FIRST_YEAR
    if unit == "DAY":
        return named(whole) - first_day(count(moment, "MONTH")) + 1
    if unit in MONTHS_IN:
        return remainder(whole, 12 // MONTHS_IN[unit]) + 1
    return remainder(whole, 24 if unit == "HOUR" else 60)


def moved(moment: Node, steps: float, unit: str) -> Node:
    """A day that the new month lacks becomes its last."""
    if unit in SECONDS_IN:
        return moment + steps * (SECONDS_IN[unit] * MICROSECONDS)
    moment = named(moment)
    day = named(count(moment, "DAY"))
    month = count(moment, "MONTH")
    shift = steps * MONTHS_IN[unit]
    same_day = named(first_day(month + shift) + day - first_day(month))
    next_start = named(first_day(month + (shift + 1)))
    new_day = case([(condition("<", same_day, next_start), same_day)], next_start - 1)
    return moment + (new_day - day) * DAY


def first_day(months: Node) -> Node:
    return operation("FIRST_DAY", named(months))


def remainder(whole: Node, cycle: float) -> Node:
    whole = named(whole)
    return whole - whole // cycle * cycle


def in_arithmetic(node: Node) -> Node:
    """Here a year starts in March, so a leap day comes last.

    Every five months then have 153 days, four years 1,461, and four centuries 146,097.
    """
    if node.operation == "MONTHS":
        centuries, day_of_century = _in_cycles(named(node.operands[0] + DAYS_BEFORE_1970), 146_097)
        years, day_of_year = _in_cycles(day_of_century, 1_461)
        return centuries * 1_200 + years * 12 + (day_of_year * 5 + 2) // 153 - MONTHS_BEFORE_1970
    if node.operation == "FIRST_DAY":
        months = node.operands[0] + MONTHS_BEFORE_1970
        years = named(months // 12)
        leap_days = years // 4 - years // 100 + years // 400
        return years * 365 + leap_days + ((months - years * 12) * 153 + 2) // 5 - DAYS_BEFORE_1970
    return node


def _in_cycles(days: Node, days_in_four: int) -> tuple[Node, Node]:
    """The whole years or centuries in these days, and the days left over."""
    cycles = (days * 4 + 3) // days_in_four
    return cycles, named(days - cycles * days_in_four // 4)
