"""How each engine spells names, values and functions."""

import re
from functools import cache

import sqlglot
from sqlglot import exp

from disjunct.errors import DisjunctError, unknown
from disjunct.export.level_keys import ASCII_LOWER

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
_CELL_AS_TEXT = {
    # Unlike a cast, this writes a date as ISO 8601 whatever the connection's DateStyle.
    "postgres": "(TO_JSON({0}) #>> '{{}}')",
    # A BIT(1) becomes the byte 0 or 1.
    "mysql": f"REPLACE(REPLACE({_AS_TEXT['mysql']}, _utf8mb4 X'00', '0'), _utf8mb4 X'01', '1')",
}
# Without the `BLANKS` at its ends. A file with Windows line ends can leave a CR in every row.
_TRIMMED = {
    "sqlite": "TRIM({0}, CHAR(32, 9, 13, 10, 160))",
    "duckdb": "TRIM({0}, E' \\t\\r\\n' || CHR(160))",
    "postgres": "BTRIM({0}, E' \\t\\r\\n' || CHR(160))",
    "mysql": "REGEXP_REPLACE({0}, '^[[:space:]]+|[[:space:]]+$', '')",
    "spark": "BTRIM({0}, ' \\t\\r\\n\\u00a0')",
    "bigquery": "TRIM({0})",
    "snowflake": "TRIM({0}, ' \\t\\r\\n\\u00a0')",
    "tsql": "TRIM(NCHAR(32) + NCHAR(9) + NCHAR(13) + NCHAR(10) + NCHAR(160) FROM {0})",
}
_NUMBER = "'^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$'"
# NULL for a word, which a plain cast would make 0 or stop at.
_AS_NUMBER = {
    "sqlite": "CASE WHEN CAST({0} AS REAL) = {0} THEN CAST({0} AS REAL) END",
    "duckdb": "TRY_CAST({0} AS DOUBLE)",
    "postgres": f"CASE WHEN {{0}} ~ {_NUMBER} THEN CAST({{0}} AS DOUBLE PRECISION) END",
    "mysql": f"CASE WHEN {{0}} REGEXP {_NUMBER} THEN CAST({{0}} AS DOUBLE) END",
    "spark": "TRY_CAST({0} AS DOUBLE)",
    "bigquery": "SAFE_CAST({0} AS FLOAT64)",
    "snowflake": "TRY_TO_DOUBLE({0})",
    "tsql": "TRY_CAST({0} AS FLOAT)",
}
# Where SQLite and DuckDB share no spelling. Only DuckDB's comments nest, so each reads its own.
_IN_BOTH = "/*/**/ {sqlite} -- in SQLite, and in DuckDB: */ {duckdb}\n  "
NAMES = ("exact", "lower", "upper")


class Dialect:
    """Without a name, it writes what both SQLite and DuckDB run."""

    def __init__(self, name: str | None, names: str | None = None) -> None:
        """`names` is the case in which the table has its columns' names."""
        if names is not None and names not in NAMES:
            raise unknown("case for names", names, NAMES)
        self.names = names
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

    def cell_as_text(self, cell: str) -> str:
        own = _CELL_AS_TEXT.get(self.name or "")
        return own.format(cell) if own else self.as_text(cell)

    def trimmed(self, text: str) -> str:
        return self._own(_TRIMMED).format(text)

    def as_number(self, text: str) -> str:
        return self._own(_AS_NUMBER).format(text)

    def joined(self, *texts: str) -> str:
        """None of them may be NULL, which the engines treat differently."""
        if self.name in ("mysql", "tsql"):
            return f"CONCAT({', '.join(texts)})"
        return " || ".join(texts)

    def greatest(self, values: str) -> str:
        if self.name is None:
            return _IN_BOTH.format(sqlite="MAX", duckdb="GREATEST") + f"({values})"
        return f"{'MAX' if self.name == 'sqlite' else 'GREATEST'}({values})"

    def factor(self, value: float) -> str:
        """PostgreSQL takes every literal for a decimal, and multiplies those slowly."""
        return f"{double(value)}::float8" if self.name == "postgres" else double(value)

    def string(self, text: str) -> str:
        if self.name == "mysql" and not (text.isascii() and "\\" not in text):
            # A client's character set, or the server's mode, could change what these stand for.
            return f"_utf8mb4 X'{text.encode(errors='replace').hex()}'"
        literal = exp.Literal.string(text.replace("\0", "")).sql(self.name)
        return f"N{literal}" if self.name == "tsql" else literal

    def identifier(self, name: str) -> str:
        return exp.to_identifier(name.replace("\0", ""), quoted=True).sql(self.name)

    def column(self, name: str) -> str:
        """One of the user's, as their table has it."""
        return self.identifier(self.folded(name))

    def folded(self, name: str) -> str:
        if self.names == "lower":  # PostgreSQL folds only ASCII letters
            return name.translate(ASCII_LOWER) if self.name == "postgres" else name.lower()
        return name.upper() if self.names == "upper" else name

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
            else self.identifier(self.folded(bare) or quoted.replace('""', '"'))
            for quoted, bare in parts
        )

    def _own(self, templates: dict[str, str]) -> str:
        if self.name is None:
            return _IN_BOTH.format(sqlite=templates["sqlite"], duckdb=templates["duckdb"])
        return templates[self.name]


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
