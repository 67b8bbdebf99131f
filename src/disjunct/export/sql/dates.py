"""Dates and times as microseconds since 1970 in UTC, by arithmetic on their ISO text.

Every engine can write a date as text, but no two share a function that reads one.
"""

from datetime import date

from disjunct.table.schema import EPOCH, SECONDS_PER_DAY

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
READ_FORMS = ("aaa-99", "aaa-9999")  # beside those of padded digits

# {0} is the text. The year starts in March, which puts a leap day at its end.
_YEAR = "(CAST(SUBSTR({0}, 1, 4) AS BIGINT) - CASE WHEN SUBSTR({0}, 6, 2) < '03' THEN 1 ELSE 0 END)"
_MARCH = date(2000, 3, 1)
_DAYS_BEFORE = " ".join(
    f"WHEN '{month:02}' THEN {(date(2000 + (month < 3), month, 1) - _MARCH).days}"
    for month in range(1, 13)
)
_MEAN_YEAR = 31_556_952  # seconds; the remainders below put back the leap days that it spreads
_ORIGIN = 2000 * _MEAN_YEAR + ((EPOCH.date() - _MARCH).days + 1) * SECONDS_PER_DAY

# The end of the text that names a zone: Z, +02, +0530 or +05:30.
ZONE = (
    "CASE "
    + " ".join(
        f"WHEN {{0}} LIKE '%:%+{shape}' OR {{0}} LIKE '%:%-{shape}' "
        f"THEN SUBSTR({{0}}, LENGTH({{0}}) - {len(shape)}, 6)"
        for shape in ("__:__", "__", "____")
    )
    + " WHEN {0} LIKE '%Z' THEN 'Z' ELSE '' END"
)
# {1} is the zone.
MICROSECONDS = (
    f"1000000 * ({_MEAN_YEAR} * {_YEAR} - 21600 * ({_YEAR} % 4) + 864 * ({_YEAR} % 100) "
    f"- 216 * ({_YEAR} % 400) - {_ORIGIN} "
    f"+ 86400 * (CASE SUBSTR({{0}}, 6, 2) {_DAYS_BEFORE} END + CAST(SUBSTR({{0}}, 9, 2) AS "
    "BIGINT)) "
    "+ CASE WHEN SUBSTR({0}, 14, 1) = ':' THEN 3600 * CAST(SUBSTR({0}, 12, 2) AS BIGINT) "
    "+ 60 * CAST(SUBSTR({0}, 15, 2) AS BIGINT) ELSE 0 END "
    "- CASE WHEN LENGTH({1}) < 3 THEN 0 ELSE CASE WHEN {1} LIKE '-%' THEN -60 ELSE 60 END "
    "* (60 * CAST(SUBSTR({1}, 2, 2) AS BIGINT) "
    "+ CAST(SUBSTR(REPLACE({1}, ':', '') || '00', 4, 2) AS BIGINT)) END) "
    # A quarter more gives the same whole number whether a cast rounds or truncates.
    "+ CASE WHEN SUBSTR({0}, 17, 1) = ':' THEN CAST(1e6 * "
    "CAST(SUBSTR({0}, 18, LENGTH({0}) - LENGTH({1}) - 17) AS DOUBLE) + 0.25 AS BIGINT) ELSE 0 END"
)


def as_iso(order: str, has_month_names: bool, first_year: int) -> str:
    """ISO text as it is, other dates turned round if training had such ones, and else NULL."""
    cases = []
    if has_month_names:
        cases += _month_and_year(first_year)
    if order:
        day, month = (4, 1) if order == "mdy" else (1, 4)
        cases.append(
            "WHEN SUBSTR({0}, 3, 1) IN ('/', '.', '-') AND SUBSTR({0}, 6, 1) = SUBSTR({0}, 3, 1) "
            "AND LENGTH({0}) >= 10 THEN SUBSTR({0}, 7, 4) || '-' || "
            f"SUBSTR({{0}}, {month}, 2) || '-' || SUBSTR({{0}}, {day}, 2) || SUBSTR({{0}}, 11, 30)"
        )
    cases.append("WHEN {0} LIKE '____-__-__%' OR {0} LIKE '____/__/__%' THEN {0}")
    cases.append("WHEN {0} LIKE '____-__' THEN {0} || '-01'")
    return f"CASE {' '.join(cases)} END"


def _month_and_year(first_year: int) -> list[str]:
    """Dec-2011 and Dec-11."""
    numbers = [f"WHEN '{name}' THEN '{number:02}'" for number, name in enumerate(_MONTHS, 1)]
    rest = f"'-' || CASE LOWER(SUBSTR({{0}}, 1, 3)) {' '.join(numbers)} END || '-01'"
    century = f"CASE WHEN SUBSTR({{0}}, 5, 2) < '{first_year % 100:02}' THEN '20' ELSE '19' END"
    return [
        f"WHEN {{0}} LIKE '___-____' THEN SUBSTR({{0}}, 5, 4) || {rest}",
        f"WHEN {{0}} LIKE '___-__' THEN {century} || SUBSTR({{0}}, 5, 2) || {rest}",
    ]
