"""Numbers and dates as text, by arithmetic alone, since each engine would format them its own way.

The results equal those of `rules/reasons.py`.
"""

from disjunct.export.sql.columns import Columns
from disjunct.export.sql.dialects import Dialect, double
from disjunct.rules.reasons import LONGEST_NUMBER, TOO_LONG

MICROSECONDS_PER_DAY = 86_400e6
DAYS_BEFORE_1970 = 719_468  # from 1 March of the year 0. With March first, leap days come last


def number_text(number: str, decimals: int, dialect: Dialect) -> str:
    unit = 10.0**decimals
    whole = f"FLOOR(ABS({number}) + {double(0.5 / unit)})"
    fraction = f"FLOOR((ABS({number}) - {whole}) * {double(unit)} + 0.5e0)"
    padded = _digits(f"{fraction} + {double(unit)}", dialect)
    trimmed = dialect.spell(f"RTRIM(SUBSTRING({{0}}, 2, {decimals}), '0')", padded)
    text = dialect.joined(
        f"CASE WHEN {number} < 0 THEN '-' ELSE '' END",
        _digits(whole, dialect),
        f"CASE WHEN {fraction} > 0 THEN {dialect.joined(dialect.string('.'), trimmed)} ELSE '' END",
    )
    too_long = dialect.string(TOO_LONG)
    return f"CASE WHEN ABS({number}) >= {double(LONGEST_NUMBER)} THEN {too_long} ELSE {text} END"


def date_text(microseconds: str, columns: Columns) -> tuple[list[str], str]:
    """Working columns, each of which uses those before it; and the day, as 2024-01-31."""
    days, century, left, year, day, month, digits = (
        columns.fresh(f"{microseconds.removeprefix('dj_')} {part}")
        for part in ("days", "century", "left", "year", "day", "month", "digits")
    )
    carry = f"FLOOR({month} / 10e0)"  # January and February belong to the next year
    number = (
        f"1e8 + (100 * {century} + {year} + {carry}) * 1e4 + ({month} + 3 - 12 * {carry}) * 100 + "
        f"{day} - FLOOR((153 * {month} + 2) / 5e0) + 1"
    )
    steps = [
        f"FLOOR({microseconds} / {double(MICROSECONDS_PER_DAY)}) + {DAYS_BEFORE_1970} AS {days}",
        f"FLOOR((4 * {days} + 3) / 146097e0) AS {century}",
        f"{days} - FLOOR(146097 * {century} / 4e0) AS {left}",
        f"FLOOR((4 * {left} + 3) / 1461e0) AS {year}",
        f"{left} - FLOOR(1461 * {year} / 4e0) AS {day}",
        f"FLOOR((5 * {day} + 2) / 153e0) AS {month}",
        f"{_digits(number, columns.dialect)} AS {digits}",
    ]
    spell = columns.dialect.spell
    parts = [spell(f"SUBSTRING({{0}}, {span})", digits) for span in ("2, 4", "6, 2", "8, 2")]
    return steps, columns.dialect.joined(parts[0], "'-'", parts[1], "'-'", parts[2])


def _digits(whole_number: str, dialect: Dialect) -> str:
    return dialect.as_text(dialect.spell("CAST({0} AS BIGINT)", whole_number))
