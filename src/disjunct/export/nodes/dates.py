"""A date's text in seconds since 1970, in the spellings that `read_date` takes.

SQLite and SQL Server have no regular expressions. So the text is taken apart from its start, a run
of digits or letters at a time, and put together again as ISO text, which every engine can read.
"""

from string import ascii_lowercase, digits

from disjunct.export.nodes.answers import lookup
from disjunct.expressions.nodes import Node, among, case, condition, joined, named, operation
from disjunct.expressions.plain import like, on_text
from disjunct.io.inference.dates import MONTH_NUMBERS, WEEKDAYS
from disjunct.table.schema import MARK_OF_A_WORD, SECONDS_PER_DAY, Column

_ANY_MONTH = "(?:0[1-9]|1[0-2])"
_LEAP_YEAR = "(?:[0-9][0-9](?:0[48]|[2468][048]|[13579][26])|(?:[02468][048]|[13579][26])00)"
# The start of ISO text whose day exists, for engines that would stop at another, or roll it over.
REAL_DAY = (
    f"^(?!0000|.....(?:02-3|(?:0[469]|11)-31))(?:{_LEAP_YEAR}-02-29"
    f"|(?!.....02-29)[0-9]+-{_ANY_MONTH}-(?:0[1-9]|[12][0-9]|3[01]))"
)
HALF_A_DAY = SECONDS_PER_DAY / 2
_AROUND_A_NAME = "-/., "


def seconds_in(text: Node, column: Column) -> Node:
    """It takes only the steps that training's marks call for, so that a condition stays short."""
    if not column.form and not column.notation:
        return _seconds(Node("if text", "text", (_nearly_iso(text),), column), column)

    text = named(Node("if text", "text", (on_text("LOWER", text),), column))
    day, rest = _day_in_digits(text, column)
    if MARK_OF_A_WORD in column.form:
        day_by_name, rest_by_name, name = _day_with_month_name(text, column)
        day = case([(like(name, ""), day)], day_by_name)
        rest = case([(like(name, ""), rest)], rest_by_name)
    if ":" in column.form:
        time, shift = _any_time(named(rest))
        return _seconds(on_text("||", day, time), column) + shift
    time = case([(_is_iso_time(rest), on_text("UPPER", rest))])
    return _seconds(on_text("||", day, time), column)


class _Scanner:
    """Goes through a text from its start."""

    def __init__(self, text: Node) -> None:
        self.rest = text

    def take(self, characters: str, then_skip: str = "") -> Node:
        """The run of these characters that comes next, which may be empty."""
        run = named(on_text("LEADING", self.rest, characters))
        self.rest = on_text("SKIP", self.rest, characters)
        if then_skip:
            self.rest = on_text("SKIP", self.rest, then_skip)
        return run


def _seconds(iso: Node, column: Column) -> Node:
    return operation("SECONDS", named(iso, f"iso {column.name}"))


def _is_iso_time(text: Node) -> Node:
    """Or nothing at all. An engine might pass over a remark such as (est.), or stop at it."""
    return like(on_text("SKIP", text, f"{digits} :.+tzucTZUC-"), "")


def _nearly_iso(text: Node) -> Node:
    dashed = on_text("REPLACE", text, "/", "-")
    is_day = joined("AND", [like(dashed, "____-__-__%"), _is_iso_time(dashed)])
    return case([(is_day, dashed), (like(text, "____-__"), on_text("||", text, "-01"))])


def _day_in_digits(text: Node, column: Column) -> tuple[Node, Node]:
    """Of 2024.1.31, 2024-01 or 1/31/24: the ISO day, and the text that follows it."""
    scanner = _Scanner(text)
    first = scanner.take(digits, then_skip="-/.")
    second = scanner.take(digits, then_skip="-/.")
    third = scanner.take(digits)
    last = case([(like(text, "____-__"), "01")], _padded(third))
    whens = [(like(first, "____"), _iso_day(first, _padded(second), last))]
    if not column.notation:
        return case(whens), named(scanner.rest)
    month, day = (first, second) if column.notation == "mdy" else (second, first)
    year_last = _iso_day(_full_year(third, column), _padded(month), _padded(day))
    return case(whens, year_last), named(scanner.rest)


def _day_with_month_name(text: Node, column: Column) -> tuple[Node, Node, Node]:
    """The same of 31JAN2024, 2024 Jan 31, Jan-24 or Wed, January 31st, 2024; and last that name."""
    scanner = _Scanner(_without_weekday_or_ordinal(text, column))
    name_before = scanner.take(ascii_lowercase, then_skip=_AROUND_A_NAME)
    first = scanner.take(digits, then_skip=_AROUND_A_NAME)
    name_between = scanner.take(ascii_lowercase, then_skip=_AROUND_A_NAME)
    second = scanner.take(digits)

    is_month = like(on_text("||", name_between, second), "")
    is_year_first = like(first, "____")
    year = case([(joined("OR", [is_month, is_year_first]), first)], second)
    day = case([(is_month, "1"), (is_year_first, second)], first)
    name = on_text("||", name_before, name_between)
    month = lookup(name, [(each, f"{number:02}") for each, number in MONTH_NUMBERS.items()])
    return _iso_day(_full_year(year, column), month, _padded(day)), named(scanner.rest), name


def _without_weekday_or_ordinal(text: Node, column: Column) -> Node:
    if " " in column.form:  # as there is after a weekday
        after_weekday = on_text("SKIP", on_text("SKIP", text, ascii_lowercase), ", ")
        text = case([(among(on_text("SUBSTR", text, 1, 3), WEEKDAYS), after_weekday)], text)
    for ordinal, plain in (("1st", "1"), ("2nd", "2"), ("3rd", "3"), ("th", "")):
        text = on_text("REPLACE", text, ordinal, plain)
    return named(text)


def _iso_day(year: Node, month: Node, day: Node) -> Node:
    return on_text("||", year, "-", month, "-", day)


def _padded(number: Node) -> Node:
    """To two digits. A gap if it has none, or more."""
    n_digits = operation("LENGTH", number)
    zero = lookup(n_digits, [(1.0, "0"), (2.0, "00")])
    return on_text("RIGHT", on_text("||", zero, number), 2)


def _full_year(year: Node, column: Column) -> Node:
    is_late = condition("<", year, f"{column.first_year % 100:02}")
    century = case([(like(year, "____"), ""), (like(year, "__"), case([(is_late, "20")], "19"))])
    return on_text("||", century, year)


def _any_time(rest: Node) -> tuple[Node, Node]:
    """What follows an ISO day, and the seconds to add: 1 pm is 13:00, and 12 am is 0:00."""
    scanner = _Scanner(on_text("SKIP", rest, "t, "))
    hour = named(_padded(scanner.take(digits)))
    minutes = scanner.rest  # and any seconds and zone
    for word in (" ", "am", "pm", "utc", "gmt", "z"):
        minutes = on_text("REPLACE", minutes, word, "")
    minutes = named(on_text("REPLACE", minutes, ",", "."))
    is_time = joined("AND", [like(minutes, ":__%"), _is_iso_time(minutes)])
    time = case([(like(rest, ""), ""), (is_time, on_text("||", " ", hour, minutes))])

    is_afternoon = joined("AND", [like(rest, "%pm%"), condition("<", hour, "12")])
    is_night = joined("AND", [like(rest, "%am%"), condition(">=", hour, "12")])
    return time, case([(is_afternoon, HALF_A_DAY), (is_night, -HALF_A_DAY)], 0)
