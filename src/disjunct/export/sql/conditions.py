"""A rule's bare condition, respelled for one engine. It is saved as DuckDB spells it."""

import sqlglot
from sqlglot import exp

from disjunct.export.sql.dialects import Dialect
from disjunct.expressions.dates import MONTHS_IN, SECONDS_IN

# sqlglot's own translations of these fail, or count whole periods where we count boundaries.
_DAYS_BETWEEN = {
    "sqlite": "(JULIANDAY(DATE({1})) - JULIANDAY(DATE({0})))",
    "postgres": "(CAST({1} AS DATE) - CAST({0} AS DATE))",
    "mysql": "DATEDIFF({1}, {0})",
    "spark": "DATEDIFF({1}, {0})",
}
_IN_STRFTIME = {
    "YEAR": "Y",
    "MONTH": "m",
    "DAY": "d",
    "DOW": "w",
    "HOUR": "H",
    "MINUTE": "M",
    "SECOND": "S",
}
_UNITS_OF_DAY = (("HOUR", 24), ("MINUTE", 60), ("SECOND", 60))  # each in the one before it


def in_dialect(condition: str, dialect: Dialect) -> str:
    return _Speller(dialect).write(sqlglot.parse_one(condition, "duckdb"))


class _Speller:
    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.name = dialect.name or "duckdb"

    def write(self, node: exp.Expr) -> str:
        return node.transform(self._respelled).sql(self.name)

    def _respelled(self, node: exp.Expr) -> exp.Expr:
        """A `Var` is written as it stands."""
        text = self._own_spelling(node)
        return node if text is None else exp.Var(this=text)

    def _own_spelling(self, node: exp.Expr) -> str | None:
        if isinstance(node, exp.Column):
            return self.dialect.column(node.name)
        if self.name == "mysql" and isinstance(node, exp.Literal):
            if node.is_string:
                return self.dialect.string(node.name)
            return "1e0" if node.name == "1.0" else None  # its decimals keep only four places
        if self.name not in _DAYS_BETWEEN:
            return None
        if isinstance(node, exp.Extract):
            return self._part(node.name.upper(), self._moment(node.expression))
        if isinstance(node, exp.DayOfWeek):
            return self._part("DOW", self._moment(node.this))
        if isinstance(node, exp.DateDiff):
            start = self._moment(node.expression)
            return self._between(node.text("unit").upper(), start, self._moment(node.this))
        if self.name == "sqlite" and isinstance(node.args.get("expression"), exp.Interval):
            return self._moved_in_sqlite(node)
        return None

    def _moment(self, node: exp.Expr) -> str:
        if self.name == "sqlite" and isinstance(node, exp.Cast):  # its dates are text
            return self._moment(node.this)
        return self.write(node)

    def _part(self, unit: str, moment: str) -> str:
        if self.name == "sqlite" and unit == "QUARTER":
            return f"(({self._part('MONTH', moment)} + 2) / 3)"
        if self.name == "sqlite":
            return f"CAST(STRFTIME('%{_IN_STRFTIME[unit]}', {moment}) AS INTEGER)"
        if unit == "DOW" and self.name != "postgres":
            return f"(DAYOFWEEK({moment}) - 1)"
        if self.name == "postgres":  # where a date has no hours
            moment = f"CAST({moment} AS TIMESTAMP)"
        part = f"EXTRACT({unit} FROM {moment})"
        return f"FLOOR({part})" if unit == "SECOND" else part

    def _between(self, unit: str, start: str, end: str) -> str:
        def change(part: str) -> str:
            return f"{self._part(part, end)} - {self._part(part, start)}"

        if unit == "YEAR":
            return f"({change(unit)})"
        if unit in MONTHS_IN:
            return f"({12 // MONTHS_IN[unit]} * ({change('YEAR')}) + {change(unit)})"
        count = _DAYS_BETWEEN[self.name].format(start, end)
        for finer, factor in _UNITS_OF_DAY:
            if SECONDS_IN[finer] >= SECONDS_IN[unit]:
                count = f"({factor} * {count} + {change(finer)})"
        return count

    def _moved_in_sqlite(self, node: exp.Expr) -> str:
        interval = node.expression
        unit = interval.text("unit").upper()
        count = int(interval.name) * MONTHS_IN.get(unit, 1)
        sign = "-" if isinstance(node, exp.Sub) else "+"
        unit = "months" if unit in MONTHS_IN else f"{unit.lower()}s"
        return f"DATETIME({self._moment(node.this)}, '{sign}{count} {unit}')"
