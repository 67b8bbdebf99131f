"""How each engine spells the few things in an expression on which the engines differ."""

from collections.abc import Callable
from itertools import count

from disjunct.export.sql.dialects import Dialect
from disjunct.expressions.patterns import ESCAPE, respelled
from disjunct.table.schema import Column

# Without these, text would be ordered by the engine's locale, or compared without its case.
_BY_CHARACTER = {
    "postgres": '({0} COLLATE "C")',
    "mysql": "(CONVERT({0} USING utf8mb4) COLLATE utf8mb4_bin)",
    "tsql": "({0} COLLATE Latin1_General_BIN2)",
}


class SqlEngine:
    """An `Engine`, as `expressions/engine.py` describes it."""

    def __init__(
        self, dialect: Dialect, fresh: Callable[[str], str], read: Callable[[Column], str]
    ) -> None:
        self.dialect = dialect
        self._fresh = fresh
        self._read = read
        self._numbers = count(1)

    def fresh(self, stem: str) -> str:
        return self._fresh(f"{stem} {next(self._numbers)}")

    def read(self, column: Column) -> str:
        return self._read(column)

    def number(self, value: float) -> str:
        literal = self.dialect.factor(value)
        return f"({literal})" if value < 0 else literal  # two minus signs would start a comment

    def string(self, text: str) -> str:
        return self.dialect.string(text)

    def spell(self, template: str, *parts: str) -> str:
        return self.dialect.spell(template, *parts)

    def divisor(self, value: str) -> str:
        return value

    def joined(self, *texts: str) -> str:
        return f"({self.dialect.joined(*texts)})"

    def comparable(self, text: str) -> str:
        return _BY_CHARACTER.get(self.dialect.name or "", "{0}").format(text)

    def like(self, text: str, pattern: str) -> str:
        # SQLite's LIKE ignores case, and its GLOB does not.
        by_glob = f"{text} GLOB {self.string(respelled(pattern, '*', '?', _plain_in_glob))}"
        if self.dialect.name == "sqlite":
            return by_glob
        if self.dialect.name == "bigquery":  # whose escape is always a backslash
            return f"{text} LIKE {self.string(respelled(pattern, '%', '_', _plain_in_bigquery))}"
        if self.dialect.name == "tsql":
            pattern = pattern.replace("[", f"{ESCAPE}[")
        by_like = f"{self.comparable(text)} LIKE {self.string(pattern)} ESCAPE '{ESCAPE}'"
        if self.dialect.name is None:
            return f"CASE WHEN TYPEOF('') = 'text' THEN {by_glob} ELSE {by_like} END"
        return by_like


def _plain_in_glob(character: str) -> str:
    return f"[{character}]" if character in "*?[" else character


def _plain_in_bigquery(character: str) -> str:
    return f"\\{character}" if character in "%_\\" else character
