"""How each engine spells names, values and functions."""

import re
from functools import cache

import sqlglot
from sqlglot import exp

from disjunct.errors import DisjunctError, unknown

DIALECTS = ("sqlite", "duckdb", "postgres", "mysql", "spark", "bigquery", "snowflake", "tsql")
_OTHER_NAMES = {"postgresql": "postgres", "mariadb": "mysql", "sqlserver": "tsql", "mssql": "tsql"}
_EVERY_ROW = "LIMIT 4611686018427387903"
# Without these, an engine pastes a subquery's columns into every place that names them.
_FENCES = {
    None: f"{_EVERY_ROW} OFFSET 0",
    "sqlite": "LIMIT -1 OFFSET 0",
    "postgres": "OFFSET 0",
    "mysql": _EVERY_ROW,
}
# By default, these two take `a`, `A` and `á` for one letter. Style 127 writes times as ISO 8601.
_AS_TEXT = {
    "mysql": "CAST({0} AS CHAR CHARACTER SET utf8mb4) COLLATE utf8mb4_bin",
    "tsql": "CONVERT(NVARCHAR(MAX), {0}, 127) COLLATE Latin1_General_BIN2",
}
# SQLite and DuckDB share no name for it. Only DuckDB's comments nest, so each reads its own.
_GREATEST_IN_BOTH = "/*/**/ MAX -- in SQLite, and in DuckDB: */ GREATEST\n  ({0})"


class Dialect:
    """Without a name, it writes what both SQLite and DuckDB run."""

    def __init__(self, name: str | None) -> None:
        key = name and re.sub(r"[\W_]", "", name.lower())
        self.name = _OTHER_NAMES.get(key, key) if key else None
        if name and self.name not in DIALECTS:
            raise unknown("dialect", name, DIALECTS)
        self.fence = _FENCES.get(self.name, "")

    def spell(self, template: str, *parts: str) -> str:
        """Standard SQL in this dialect, with finished `parts` in place of {0}, {1} and so on."""
        return _translated(template, self.name).format(*parts)

    def as_text(self, value: str) -> str:
        own = _AS_TEXT.get(self.name or "")
        return own.format(value) if own else self.spell("CAST({0} AS TEXT)", value)

    def joined(self, *texts: str) -> str:
        """None of them may be NULL, which the engines treat differently."""
        if self.name in ("mysql", "tsql"):
            return f"CONCAT({', '.join(texts)})"
        return " || ".join(texts)

    def greatest(self, values: str) -> str:
        name = "MAX" if self.name == "sqlite" else "GREATEST"
        return f"{name}({values})" if self.name else _GREATEST_IN_BOTH.format(values)

    def factor(self, value: float) -> str:
        """PostgreSQL takes every literal for a decimal, and multiplies those slowly."""
        return f"{double(value)}::float8" if self.name == "postgres" else double(value)

    def string(self, text: str) -> str:
        literal = exp.Literal.string(text.replace("\0", "")).sql(self.name)
        return f"N{literal}" if self.name == "tsql" else literal

    def identifier(self, name: str) -> str:
        return exp.to_identifier(name.replace("\0", ""), quoted=True).sql(self.name)

    def table(self, name: str) -> str:
        """Dots part a schema from a table, unless they are inside double quotes."""
        parts = re.findall(r'"((?:[^"]|"")+)"|([^.]+)', name)
        if not parts:
            raise DisjunctError(f"{name!r} names no table.", "Give {table=schema.name}.")
        keywords = sqlglot.Dialect.get_or_raise(self.name).tokenizer_class.KEYWORDS
        reserved = {word for keyword in keywords for word in keyword.lower().split()} | {"user"}
        # A plain name stays bare, so that each engine folds its case as it did at CREATE TABLE.
        return ".".join(
            bare
            if re.fullmatch("[a-z_][a-z0-9_]*", bare) and bare not in reserved
            else self.identifier(bare or quoted.replace('""', '"'))
            for quoted, bare in parts
        )


def double(value: float) -> str:
    """A literal with an exponent, which every engine reads as a double and not as a decimal."""
    text = repr(float(value) + 0.0)
    return text if "e" in text else f"{text.removesuffix('.0')}e0"


@cache
def _translated(template: str, dialect: str | None) -> str:
    if dialect is None:
        return template
    translated = sqlglot.transpile(re.sub(r"\{(\d)\}", r"part_\1", template), write=dialect)[0]
    return re.sub(r"\bpart_(\d)", r"{\1}", translated)
