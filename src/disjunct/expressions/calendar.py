"""The calendar by arithmetic alone, since no two engines share its functions.

A moment is in microseconds since 1970. Inside, a year starts in March, so a leap day comes last:
every five months then have 153 days, four years 1,461, and four centuries 146,097.
"""

from disjunct.expressions.dates import DAYS_IN_WEEK, MONTHS_IN, SECONDS_IN
from disjunct.expressions.engine import MICROSECONDS, Layers, Sql, filled

DAYS_BEFORE_1970 = 719_468  # from 1 March of the year 0
THURSDAY = 4  # 1 January 1970, where Sunday is 0


class Calendar:
    def __init__(self, layers: Layers) -> None:
        self.named = layers.named
        self.floor_of = layers.floor_of
        self.number = layers.number

    def count(self, moment: Sql, unit: str) -> Sql:
        """The whole units before it. Two counts differ by the boundaries between their moments."""
        if unit in SECONDS_IN:
            return self.floor_of(moment, SECONDS_IN[unit] * MICROSECONDS)
        return self.floor_of(self._months(moment), MONTHS_IN[unit])

    def midnight(self, moment: Sql) -> Sql:
        return filled("({0} * {1})", self.count(moment, "DAY"), self._length_of("DAY"))

    def part(self, moment: Sql, unit: str) -> Sql:
        moment = self.named(moment)
        if unit == "DOW":
            days = filled(f"({{0}} + {THURSDAY})", self.count(moment, "DAY"))
            return self._remainder(days, DAYS_IN_WEEK)
        count = self.count(moment, unit)
        if unit == "YEAR":
            return count
        if unit == "DAY":
            return filled("({0} - {1} + 1)", count, self._first_day(self._months(moment)))
        if unit in MONTHS_IN:
            return filled("({0} + 1)", self._remainder(count, 12 // MONTHS_IN[unit]))
        return self._remainder(count, 24 if unit == "HOUR" else 60)

    def moved(self, moment: Sql, count: float, unit: str) -> Sql:
        """A day that the new month lacks becomes its last."""
        if unit in SECONDS_IN:
            return filled("({0} + {1} * {2})", moment, self.number(count), self._length_of(unit))
        moment = self.named(moment)
        days = self.count(moment, "DAY")
        month = self._months(moment)
        shift = count * MONTHS_IN[unit]
        start = self._first_day(filled("{0} + {1}", month, self.number(shift)))
        next_start = self._first_day(filled("{0} + {1}", month, self.number(shift + 1)))
        same_day = self.named(filled("{0} + {1} - {2}", start, days, self._first_day(month)))
        day = filled("CASE WHEN {0} < {1} THEN {0} ELSE {1} - 1 END", same_day, next_start)
        return filled("({0} + ({1} - {2}) * {3})", moment, day, days, self._length_of("DAY"))

    def _length_of(self, unit: str) -> Sql:
        return self.number(SECONDS_IN[unit] * MICROSECONDS)

    def _remainder(self, count: Sql, cycle: int) -> Sql:
        return filled(f"({{0}} - {cycle} * {{1}})", count, self.floor_of(count, cycle))

    def _months(self, moment: Sql) -> Sql:
        """The whole months since January of the year 0."""
        days = self.named(filled(f"{{0}} + {DAYS_BEFORE_1970}", self.count(moment, "DAY")))
        centuries, day_of_century = self._in_cycles(days, 146_097)
        years, day_of_year = self._in_cycles(day_of_century, 1_461)
        months = self.floor_of(filled("5 * {0} + 2", day_of_year), 153)
        return self.named(filled("1200 * {0} + 12 * {1} + {2} + 2", centuries, years, months))

    def _in_cycles(self, days: Sql, days_in_four: int) -> tuple[Sql, Sql]:
        """The whole years or centuries in these days, and the days left over."""
        cycles = self.floor_of(filled("4 * {0} + 3", days), days_in_four)
        taken = self.floor_of(filled(f"{days_in_four} * {{0}}", cycles), 4)
        return cycles, self.named(filled("{0} - {1}", days, taken))

    def _first_day(self, months: Sql) -> Sql:
        """The inverse of `_months`, in days since 1970."""
        years = self.named(self.floor_of(filled("{0} - 2", months), 12))
        leap_days = filled("{0} - {1} + {2}", *(self.floor_of(years, n) for n in (4, 100, 400)))
        days = self.floor_of(filled("153 * ({0} - 2 - 12 * {1}) + 2", months, years), 5)
        template = f"365 * {{0}} + {{1}} + {{2}} - {DAYS_BEFORE_1970}"
        return self.named(filled(template, years, leap_days, days))
