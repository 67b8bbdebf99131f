"""A query's rows. It runs once, and they wait in temporary Parquet files to be read from there."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from disjunct._stopping import scratch_folder
from disjunct._urls import has_bare_at_sign, shown, without_any_trace
from disjunct.errors import DisjunctError, missing_extra
from disjunct.io.formats.parquet import scanned_table
from disjunct.io.raw import RawTable
from disjunct.io.stores.parts import matched_scans, schemas_of

if TYPE_CHECKING:
    from sqlalchemy import URL, Connection

FETCHED_CELLS = 500_000  # as Python's objects, these take some tens of megabytes
# What makes the query read-only, by SQLAlchemy's name for the engine. Nothing is ever committed.
_READ_ONLY = {
    "postgresql": "SET TRANSACTION READ ONLY",
    "mysql": "SET SESSION TRANSACTION READ ONLY",
    "mariadb": "SET SESSION TRANSACTION READ ONLY",
    "oracle": "SET TRANSACTION READ ONLY",
    "sqlite": "PRAGMA query_only = ON",
}
_PACKAGES = {"psycopg": "psycopg[binary]", "psycopg2": "psycopg2-binary", "MySQLdb": "mysqlclient"}
_EXAMPLES = "postgresql://user:password@host:5432/name or sqlite:///file.db"
_KEPT_TYPES = {str, bool, float, date, datetime, time, timedelta, bytes}


@contextmanager
def query_reader(url: str, query: str | None) -> Iterator[Callable[[], RawTable]]:
    if not (query or "").strip():
        raise DisjunctError(
            f"{shown(url)} is a URL, and not a file.",
            "If it is a database's, give a {query}. If it is a file's, download that first.",
        )
    with scratch_folder() as scratch:
        header, parts = _copy_rows(url, str(query), scratch)
        scans = matched_scans(schemas_of(parts), {})
        yield partial(scanned_table, scans, scratch, set(), [], header)


def database_file(url: str) -> Path | None:
    """The file that an engine such as SQLite would open."""
    parsed = _parsed(url)
    if parsed.host or not parsed.database:
        return None
    return Path(parsed.database.removeprefix("file:") if "uri" in parsed.query else parsed.database)


def _copy_rows(url: str, query: str, folder: Path) -> tuple[list[str], list[Path]]:
    """The names of the columns, and the files. There, each column is named by its position."""
    parts: list[Path] = []
    with _connected(url) as connection:
        with _reporting(url, "The query failed", "Check the {query}, which may only read."):
            # Without parameters, a % or a colon in the query is only text.
            options = {"stream_results": True, "no_parameters": True}
            result = connection.exec_driver_sql(query, execution_options=options)
            header = list(result.keys()) if result.returns_rows else []
        while header:
            with _reporting(url, "The query stopped before its last row", "Nothing was written."):
                rows = result.fetchmany(max(1, FETCHED_CELLS // len(header)))
            if not rows:
                break
            parts.append(folder / f"{len(parts)}.parquet")
            _write(rows, parts[-1])
    if not parts:
        raise DisjunctError("The query gave no rows.", "Give a {query} that selects some.")
    return header, parts


@contextmanager
def _connected(url: str) -> Iterator["Connection"]:
    parsed = _parsed(url)
    from sqlalchemy import NullPool, create_engine
    from sqlalchemy.exc import NoSuchModuleError

    file = database_file(url)
    if parsed.get_backend_name() == "sqlite" and file and not file.is_file():
        # SQLite would make an empty one.
        raise DisjunctError(
            f"There is no database file {file}. Check the path, which follows three slashes, as "
            "in sqlite:///data.db or sqlite:////home/data.db."
        )
    with _reporting(url, f"Cannot connect to {shown(url)}", "Check the URL and the server."):
        try:
            engine = create_engine(parsed, poolclass=NullPool)
        except NoSuchModuleError:
            raise DisjunctError(
                f"SQLAlchemy knows no database called {parsed.drivername!r}. Install its dialect, "
                f"or write the URL as {_EXAMPLES}."
            ) from None
        except ImportError as error:
            package = _PACKAGES.get(error.name or "", error.name or parsed.get_driver_name())
            raise DisjunctError(f"This database needs a driver: pip install '{package}'.") from None
        connection = engine.connect()
        if statement := _READ_ONLY.get(engine.dialect.name):
            connection.exec_driver_sql(statement)
    try:
        yield connection
    finally:
        # A rollback would wait for the rest of the rows, or fail if the connection has dropped.
        connection.invalidate()


def _parsed(url: str) -> "URL":
    try:
        from sqlalchemy import make_url
        from sqlalchemy.exc import ArgumentError
    except ImportError as error:
        raise missing_extra("A database", "sql", "sqlalchemy") from error
    # The URL is not quoted, since there is no telling which part of it is the password.
    unreadable = DisjunctError(
        f"The database's URL cannot be read. Write it as {_EXAMPLES}, with %40 for any @ in the "
        "password."
    )
    if has_bare_at_sign(url):
        raise unreadable
    try:
        parsed = make_url(url)
    except (ArgumentError, ValueError):
        raise unreadable from None
    # Many hosts hand out URLs under PostgreSQL's short name, which SQLAlchemy does not know.
    return parsed.set(drivername="postgresql") if parsed.drivername == "postgres" else parsed


@contextmanager
def _reporting(url: str, what: str, advice: str) -> Iterator[None]:
    try:
        yield
    except (DisjunctError, MemoryError):
        raise
    except Exception as error:  # each driver has errors of its own, and not all are wrapped
        cause = str(getattr(error, "orig", None) or error)
        cause = without_any_trace(cause, url).strip().partition("\n")[0].rstrip(".")
        # The driver's own error may hold the password, so it is left out of any traceback.
        raise DisjunctError(f"{what}: {cause}.", advice) from None


def _write(rows: Sequence[Sequence[Any]], path: Path) -> None:
    columns = zip(*rows, strict=True)
    frame = pl.DataFrame([_series(cells).alias(str(place)) for place, cells in enumerate(columns)])
    try:
        frame.write_parquet(path, compression="lz4", statistics=False)
    except (OSError, pl.exceptions.PolarsError) as error:  # the latter is how a full disk shows
        raise DisjunctError(
            f"Cannot keep the query's rows in {path.parent} ({error}). Free some space, or set "
            "TMPDIR to another folder."
        ) from error


def _series(cells: Sequence[Any]) -> pl.Series:
    """polars' own `read_database` fails on UUIDs and JSON, and blanks some long decimals."""
    kinds = set(map(type, cells)) - {type(None)}
    if not kinds:
        return pl.Series(cells, dtype=pl.Null)
    if len(kinds) == 1 and kinds <= _KEPT_TYPES:
        return pl.Series(cells)
    if kinds <= {int, float, Decimal} and (numbers := _numbers(cells, kinds)) is not None:
        return numbers
    return pl.Series([None if cell is None else _text(cell) for cell in cells], dtype=pl.String)


def _numbers(cells: Sequence[Any], kinds: set[type]) -> pl.Series | None:
    """None if a long code would lose its last digits."""
    if kinds == {int}:
        numbers = pl.Series(cells, dtype=pl.Int64, strict=False)
        return numbers if numbers.null_count() == cells.count(None) else None
    numbers = pl.Series([None if cell is None else float(cell) for cell in cells])
    if (numbers.abs() >= 2**53).any():
        return None
    # Some engines have no other type for a count or a customer's number than a decimal.
    if kinds == {Decimal} and (numbers % 1 == 0).all():
        return numbers.cast(pl.Int64)
    return numbers


def _text(cell: object) -> str:
    """As an export to CSV would have it."""
    return json.dumps(cell, default=str) if isinstance(cell, dict | list) else str(cell)
