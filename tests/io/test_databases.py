"""A query as DATA, on real SQLite, PostgreSQL and MariaDB."""

import json
import sqlite3
import sys
import tempfile
import traceback
from contextlib import closing
from datetime import date, datetime
from pathlib import Path

import engines
import pandas as pd
import polars as pl
import pytest
import sqlalchemy
from samples import payments

from disjunct import DisjunctError, read_table
from disjunct.io.stores import database

pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")

PASSWORD = "hunter2-s3cret"
ROWS = payments(7_000)[["calls", "fee", "plan", "age", "day", "left"]]
ALL = "SELECT * FROM loans"


@pytest.fixture(autouse=True)
def _small_fetches(monkeypatch):
    monkeypatch.setattr(database, "FETCHED_CELLS", 6_000)


def with_loans(url):
    engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    ROWS.to_sql("loans", engine, index=False)
    return url


@pytest.fixture(scope="module")
def sqlite_url(tmp_path_factory):
    return with_loans(f"sqlite:///{tmp_path_factory.mktemp('db')}/bank.db")


@pytest.fixture(scope="module")
def postgres_url():
    """For a user who may write, and who needs a password."""
    with engines.postgres() as server:
        server.run(f"CREATE ROLE ann SUPERUSER LOGIN PASSWORD '{PASSWORD}'")
        rules = Path(server.run("SHOW hba_file").iloc[0, 0])
        rules.write_text(f"host all ann 127.0.0.1/32 scram-sha-256\n{rules.read_text()}")
        server.run("SELECT pg_reload_conf()")
        yield with_loans(server.url.replace("test@", f"ann:{PASSWORD}@"))


@pytest.fixture(scope="module")
def mariadb_url():
    with engines.mariadb() as server:
        yield with_loans(server.url)


@pytest.fixture(
    params=[
        "sqlite",
        pytest.param("postgres", marks=pytest.mark.slow),
        pytest.param("mariadb", marks=pytest.mark.slow),
    ]
)
def url(request):
    return request.getfixturevalue(f"{request.param}_url")


@pytest.fixture
def statements():
    """Those that reach any database."""
    sent = []

    def record(connection, cursor, statement, *_):
        sent.append(statement)

    sqlalchemy.event.listen(sqlalchemy.Engine, "before_cursor_execute", record)
    yield sent
    sqlalchemy.event.remove(sqlalchemy.Engine, "before_cursor_execute", record)


@pytest.mark.slow
@pytest.mark.parametrize("is_long", [False, True])
def test_a_query_runs_once_and_gives_the_model_of_a_file(cli, url, statements, shortened, is_long):
    if is_long:
        shortened()
    ROWS.to_csv("loans.csv", index=False)
    from_file = cli("fit loans.csv --treatment scorecard --out file.json")
    from_query = cli("fit --treatment scorecard --out query.json", url, "--query", ALL)
    assert statements.count(ALL) == 1
    assert ("The table is long" in from_query.err) == is_long
    assert from_query.out == from_file.out
    cli("predict file.json loans.csv --out file.csv")
    cli("predict query.json --out query.csv", url, "--query", ALL)
    assert pd.read_csv("query.csv").probability.equals(pd.read_csv("file.csv").probability)


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM loans",
        "DELETE FROM loans RETURNING age",
        "DROP TABLE loans",
        "SELECT 1; COMMIT; DELETE FROM loans; COMMIT",
        "WITH gone AS (DELETE FROM loans RETURNING age) SELECT * FROM gone",
    ],
)
def test_a_query_cannot_write(url, query):
    with pytest.raises(DisjunctError, match="The query failed"):
        read_table(url, query=query)
    assert read_table(url, query="SELECT COUNT(*) AS n FROM loans")["n"][0] == len(ROWS)


def test_a_query_is_sent_as_it_is_written(url):
    query = "SELECT age, age, ':x' AS mark FROM loans WHERE plan LIKE 'ann%';"
    found = read_table(url, query=query)
    assert found.columns == ["age", "age_2", "mark"]
    assert found.height == (ROWS.plan == "annual").sum()


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT nothing_such FROM loans", "nothing_such"),
        (f"{ALL} WHERE age < 0", "no rows"),
        (" ", "give a --query"),
    ],
)
def test_a_bad_query_is_named_and_leaves_earlier_results(cli, url, query, message):
    Path("m.json").write_text("earlier")
    assert message in cli("fit --out m.json", url, "--query", query, status=2).err
    assert Path("m.json").read_text() == "earlier"


def test_sqlite_may_change_a_columns_type_from_row_to_row(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "FETCHED_CELLS", 4)
    rows = [(None, 1), (None, 2), (1, 3), (2, 2**60 + 1), (2.5, 4), ("", 5), ("7", 6)]
    with closing(sqlite3.connect(tmp_path / "t.db")) as connection, connection:
        connection.execute("CREATE TABLE t (fee, code)")
        connection.executemany("INSERT INTO t VALUES (?, ?)", rows)
    found = read_table(f"sqlite:///{tmp_path}/t.db", query="SELECT * FROM t", nominal=["code"])
    assert found["fee"].to_list() == [None, None, 1, 2, 2.5, None, 7]
    assert found["code"][3] == str(2**60 + 1)


def test_a_sqlite_file_is_neither_made_nor_replaced(cli, sqlite_url):
    told = cli("fit sqlite:///typo.db --out m.json --query", ALL, status=2).err
    assert "no database file typo.db" in told
    assert not Path("typo.db").exists()
    file = sqlite_url.removeprefix("sqlite:///")
    assert "is an input" in cli("fit", sqlite_url, "--out", file, "--query", ALL, status=2).err
    assert f"Name it as {sqlite_url}" in cli("fit --out m.json", file, status=2).err


@pytest.mark.slow
def test_a_query_goes_to_whichever_table_is_a_database(cli, sqlite_url):
    ROWS[:3_000].to_csv("early.csv", index=False)
    later = ("--query", f"{ALL} LIMIT 4000 OFFSET 3000")
    cli("fit early.csv --out m.json --test", sqlite_url, *later)
    cli("fit --test early.csv --out m.json", sqlite_url, *later)
    assert "needs a database" in cli("fit early.csv --out m.json", *later, status=2).err
    both = (sqlite_url, "--test", sqlite_url)
    assert "as the test rows too" in cli("fit --out m.json", *both, *later, status=2).err


def test_what_is_missing_is_named(cli, sqlite_url, monkeypatch):
    def error(url):
        return cli("fit --out m.json", url, "--query", ALL, status=2).err

    monkeypatch.setitem(sys.modules, "psycopg", None)
    assert "pip install 'psycopg[binary]'" in error("postgres://127.0.0.1:1/bank")
    assert "no database called 'postgers'" in error("postgers://127.0.0.1:1/bank")
    monkeypatch.setitem(sys.modules, "sqlalchemy", None)
    assert "pip install sqlalchemy" in error(sqlite_url)


@pytest.mark.slow
class TestPostgres:
    def test_its_own_types(self, cli, postgres_url):
        query = """SELECT n::numeric(12) AS customer, n / 4.0 AS share, 'NaN'::numeric AS unknown,
            123456789012345678901234567890 + n AS long_code, md5(n::text)::uuid AS uuid,
            '{"a": [1]}'::jsonb AS extra, ARRAY[n] AS list, n > 1 AS flag, 0.3::real AS single,
            DATE '2024-03-05' AS day, TIMESTAMPTZ '2024-03-05 12:00+02' AS moment,
            INTERVAL '90 minutes' AS wait, 2 * n AS calls, 50 AS fee, 'annual' AS plan, 30 AS age
            FROM generate_series(1, 2) AS n"""
        cli("fit --out m.json", postgres_url, "--query", ALL)
        cli("predict m.json --out s.parquet", postgres_url, "--query", query)
        scored = pl.read_parquet("s.parquet")
        assert scored["customer"].dtype == pl.Int64
        assert scored["long_code"][0] == "123456789012345678901234567891"
        assert scored["uuid"][0] == "c4ca4238-a0b9-2382-0dcc-509a6f75849b"
        assert json.loads(scored["extra"][0]) == {"a": [1]}
        found = read_table(postgres_url, query=query)
        assert found.select("share", "flag", "single", "day", "moment", "wait").row(0) == (
            *(0.25, "false", 0.3),
            *(date(2024, 3, 5), datetime(2024, 3, 5, 10), 5_400),
        )

    def test_no_command_shows_or_saves_the_password(self, cli, postgres_url):
        url = f"{postgres_url}?sslpassword={PASSWORD}"
        lines = [
            "fit {} --treatment scorecard --out m.json",
            "fit {} --from m.json --out new.json",
            "study {} --treatments pruned --folds 2 --repeats 1",
            "predict m.json {} --out s.csv",
            "evaluate m.json {} --out checked.html",
            "report m.json --test {}",
            "rules m.json --test {}",
            "errors {} --target left --prediction fee --threshold 90 --out errors.html",
            "resample {} --method random_under --out fewer.csv",
        ]
        for line in lines:
            assert PASSWORD not in str(cli(line.format(url), "--query", f"{ALL} LIMIT 1500"))
        for path in Path().rglob("*"):
            assert PASSWORD not in path.name
            assert path.is_dir() or PASSWORD.encode() not in path.read_bytes()
        command = json.loads(Path("postgres-study/study.json").read_text())["settings"]["command"]
        assert "ann:***@127.0.0.1" in command
        assert f"--query '{ALL} LIMIT 1500'" in command

    @pytest.mark.parametrize(
        ("old", "new", "message"),
        [
            ("@127", "!@127", "password authentication failed"),
            ("@127", "@hunter2@127", "%40"),
            ("@127.0.0.1:", "/", "cannot be read"),
            ("/postgres", "/absent", 'database "absent" does not exist'),
            ("/postgres", f"/{PASSWORD}", "does not exist"),
            ("://", ":/", "needs a database"),
            ("postgresql://", "", "needs a database"),
        ],
    )
    def test_a_bad_url_is_explained_without_it(self, cli, postgres_url, old, new, message):
        url = postgres_url.replace(old, new)
        told = cli("fit --out m.json", url, "--query", ALL, status=2).err
        assert message in told
        with pytest.raises(DisjunctError) as caught:
            read_table(url, query=ALL)
        told += "".join(traceback.format_exception(caught.value))
        if new != f"/{PASSWORD}":  # there it is the database's name too
            told += cli("fit --out m.json", url, status=2).err
            told += cli("predict", url, "haberman", status=2).err
            told += cli("fit haberman --out m.json", url, status=2).err
            assert "hunter2" not in told
        assert f'"{PASSWORD}"' not in told

    def test_a_connection_that_drops_leaves_everything_as_it_was(
        self, cli, postgres_url, tmp_path, monkeypatch
    ):
        (tmp_path / "scratch").mkdir()
        monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
        cli("fit --out m.json", postgres_url, "--query", ALL)
        Path("s.csv").write_text("earlier")
        query = """SELECT *, CASE WHEN row_number() OVER () = 5000
            THEN pg_terminate_backend(pg_backend_pid()) END FROM loans"""
        told = cli("predict m.json --out s.csv", postgres_url, "--query", query, status=2).err
        assert "stopped before its last row" in told
        assert Path("s.csv").read_text() == "earlier"
        assert not any((tmp_path / "scratch").iterdir())
