"""How each engine spells names and values."""

import re
from itertools import accumulate

import sqlglot
from sqlglot import TokenType, exp

from disjunct.errors import DisjunctError, unknown
from disjunct.export.nodes.levels import ASCII_LOWER
from disjunct.export.sql.spellings import SPELLINGS, USUAL
from disjunct.expressions.patterns import in_regular

DIALECTS = tuple(filter(None, SPELLINGS))
NAMES = ("exact", "lower", "upper")
DEEPEST_CASE_IN_TSQL = 10
_OTHER_NAMES = {"postgresql": "postgres", "mariadb": "mysql", "sqlserver": "tsql", "mssql": "tsql"}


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
        self.spellings = USUAL | SPELLINGS[self.name]
        self.widens_singles = "stored" in self.spellings

    def spell(self, operation: str, *parts: str) -> str:
        if operation not in self.spellings:
            return f"{operation}({', '.join(parts)})"
        return self.spellings[operation].format(*parts)

    def checked(self, sql: str) -> str:
        if self.name == "tsql" and _deepest_case(sql) > DEEPEST_CASE_IN_TSQL:
            raise DisjunctError(
                f"SQL Server nests only {DEEPEST_CASE_IN_TSQL} CASEs, and a rule needs more.",
                "Give {format=sql}, which works in steps.",
            )
        return sql

    def string(self, text: str) -> str:
        if self.name == "mysql" and not (text.isascii() and "\\" not in text):
            # A client's character set, or the server's mode, could change what these stand for.
            return f"_utf8mb4 X'{text.encode(errors='replace').hex()}'"
        literal = exp.Literal.string(text.replace("\0", "")).sql(self.name)
        return f"N{literal}" if self.name == "tsql" else literal

    def identifier(self, name: str) -> str:
        return exp.to_identifier(name.replace("\0", ""), quoted=True).sql(self.name)

    def column(self, name: str, prefix: str = "") -> str:
        """One of the user's, as their table has it."""
        own = prefix + self.identifier(self.folded(name))
        could_end_comment = re.search(r"/\*|\*/|[\r\n]", own)  # in which the pattern may stand
        if name == name.strip() or could_end_comment:
            return own
        return self.spell("padded name", own, self.string(f"(?i)^ *{in_regular(name.strip())} *$"))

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


def _deepest_case(sql: str) -> int:
    steps = {TokenType.CASE: 1, TokenType.END: -1}
    tokens = sqlglot.tokenize(sql, "tsql")
    return max(accumulate(steps.get(token.token_type, 0) for token in tokens))
