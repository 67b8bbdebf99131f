"""Real SQL engines for the tests. Servers are started on loopback, in a scratch folder."""

import os
import shutil
import socket
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pandas as pd
import psycopg
import pymysql
import pytest
from sqlglot import exp


class Engine:
    def __init__(self, dialect, connection, mark, url=None):
        self.dialect, self.connection, self.mark = dialect, connection, mark
        self.url = url  # of a server, as SQLAlchemy writes it

    def load(self, frame, types):
        """Make the table `data`. `types` are standard SQL, by column."""
        columns = ", ".join(
            f"{exp.to_identifier(name, quoted=True).sql(self.dialect)} {self._type(types[name])}"
            for name in frame
        )
        rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
        self.run("DROP TABLE IF EXISTS data")
        self.run(f"CREATE TABLE data ({columns})")
        marks = ", ".join([self.mark] * frame.shape[1])
        self.connection.cursor().executemany(f"INSERT INTO data VALUES ({marks})", rows)

    def import_csv(self, path, types, quoted=True):
        """Make the table `data` by the engine's own import, with as few options as will do.

        DuckDB chooses the types itself and SQLite makes all text, so only the servers take `types`.
        """
        self.run("DROP TABLE IF EXISTS data")
        if self.dialect == "duckdb":
            self.run(f"CREATE TABLE data AS FROM '{path}'")
            return
        if self.dialect == "sqlite":
            shell = [
                _program("sqlite3", "SQLite's shell"),
                ":memory:",
                f".import --csv '{path}' data",
            ]
            self.connection.executescript(subprocess.check_output([*shell, ".dump"]).decode())
            return
        columns = [
            f"{exp.to_identifier(name, quoted=quoted).sql(self.dialect)} {self._type(kind)}"
            for name, kind in types.items()
        ]
        self.run(f"CREATE TABLE data ({', '.join(columns)})")
        if self.dialect == "postgres":
            with self.connection.cursor().copy("COPY data FROM STDIN CSV HEADER") as copy:
                copy.write(Path(path).read_bytes())
        else:
            self.run(
                f"LOAD DATA LOCAL INFILE '{path}' INTO TABLE data FIELDS TERMINATED BY ',' "
                "OPTIONALLY ENCLOSED BY '\"' IGNORE 1 LINES"
            )

    def run(self, sql):
        (cursor := self.connection.cursor()).execute(sql)
        if cursor.description:
            return pd.DataFrame(cursor.fetchall(), columns=[each[0] for each in cursor.description])
        return None

    def _type(self, name):
        if self.dialect == "mysql" and name.startswith("TIMESTAMP"):
            return "DATETIME(6)"
        if name in ("DATE", "TIME", "BIT(1)"):
            return name
        return exp.DataType.build(name, "duckdb").sql(self.dialect)


@contextmanager
def sqlite():
    with closing(sqlite3.connect(":memory:")) as connection:
        yield Engine("sqlite", connection, "?")


@contextmanager
def duck():
    with duckdb.connect() as connection:
        connection.execute("SET GLOBAL TimeZone = 'Asia/Kolkata'")
        yield Engine("duckdb", connection, "?")


@contextmanager
def postgres():
    initdb = _program("initdb", "PostgreSQL", *Path("/usr/lib/postgresql").glob("*/bin"))
    with _scratch("postgres") as (folder, port, run_as):
        setup = [initdb, "-D", folder, "-U", "test", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run([*setup, "--locale=C.UTF-8"], check=True, capture_output=True, **run_as)
        serve = [initdb.with_name("postgres"), "-D", folder, "-h", "127.0.0.1", "-p", port]
        address = f"host=127.0.0.1 port={port} user=test dbname=postgres"
        with _serving(
            [*serve, "-k", folder, "-F"], run_as, lambda: psycopg.connect(address, autocommit=True)
        ) as connection:
            connection.execute("SET TIME ZONE 'Asia/Kolkata'")
            yield Engine(
                "postgres", connection, "%s", f"postgresql://test@127.0.0.1:{port}/postgres"
            )


@contextmanager
def mariadb():
    server = _program("mariadbd", "MariaDB", "/usr/sbin")
    with _scratch("mysql") as (folder, port, run_as):
        # A server that starts deletes the temporary tables that it finds, even another server's.
        own = ["--no-defaults", f"--datadir={folder}", f"--tmpdir={folder}"]
        subprocess.run(["mariadb-install-db", *own], check=True, capture_output=True, **run_as)
        with _serving_mysql([server, *own, "--skip-grant-tables"], folder, port, run_as) as engine:
            yield engine


@contextmanager
def mysql():
    server = _program("mysqld", "MySQL", os.environ["DISJUNCT_TEST_MYSQL"])
    with _scratch(None) as (folder, port, run_as):
        own = ["--no-defaults", f"--datadir={folder}/data", f"--tmpdir={folder}"]
        own += ["--user=root"] if os.geteuid() == 0 else []
        subprocess.run([server, *own, "--initialize-insecure"], check=True, capture_output=True)
        own += ["--mysqlx=OFF", "--local-infile", "--skip-log-bin"]
        with _serving_mysql([server, *own], folder, port, run_as) as engine:
            assert "MariaDB" not in engine.connection.get_server_info()
            yield engine


@contextmanager
def _serving_mysql(command, folder, port, run_as):
    address = ["--bind-address=127.0.0.1", f"--port={port}", f"--socket={folder}/socket"]
    with _serving(
        [*command, *address],
        run_as,
        lambda: pymysql.connect(
            host="127.0.0.1", port=int(port), user="root", autocommit=True, local_infile=True
        ),
    ) as connection:
        connection.cursor().execute("CREATE DATABASE scores CHARACTER SET utf8mb4")
        connection.select_db("scores")
        yield Engine("mysql", connection, "%s", f"mysql+pymysql://root@127.0.0.1:{port}/scores")


class ZetaSql(Engine):
    """The reference evaluator of BigQuery's language. It stores nothing, so rows are constants."""

    def import_csv(self, path, types, quoted=True):
        self.load(pd.read_csv(path, dtype=str, keep_default_na=False, na_values=[""]), types)

    def load(self, frame, types):
        def constant(cell):
            return "NULL" if pd.isna(cell) else exp.Literal.string(str(cell)).sql("bigquery")

        rows = [f"[{', '.join(map(constant, row))}, '']" for row in frame.astype(object).to_numpy()]
        casts = [
            f"CAST(cells[OFFSET({place})] AS {self._type(types[name])}) "
            f"AS {exp.to_identifier(name, quoted=True).sql('bigquery')}"
            for place, name in enumerate(frame)
        ]
        structs = ", ".join(f"STRUCT({row} AS cells)" for row in rows)
        self.table = (
            f"SELECT {', '.join(casts)} FROM UNNEST([{structs}]) WITH OFFSET AS o ORDER BY o"
        )

    def run(self, sql):
        from zetasql.api import PreparedQuery

        if not sql.startswith(("SELECT", "WITH")):
            pytest.skip("ZetaSQL runs only queries")
        options, catalog = self.connection
        builder = PreparedQuery.builder().set_analyzer_options(options).set_catalog(catalog)
        with builder.set_sql(f"WITH data AS ({self.table}) ({sql}\n)").prepare() as query:
            rows = query.execute().to_proto().content.table_data.row
            return pd.DataFrame(
                [[_python_value(cell) for cell in row.cell] for row in rows],
                columns=[column.name for column in query.columns],
            )

    def _type(self, name):
        # BigQuery has no float32, and its decimals take no sizes in a cast.
        return {"REAL": "FLOAT64", "TIMESTAMP": "DATETIME"}.get(name) or super()._type(
            name
        ).partition("(")[0]


def _python_value(cell):
    fields = cell.ListFields()
    return fields[0][1] if fields else None


@contextmanager
def zetasql():
    from zetasql.api import CatalogBuilder
    from zetasql.types import (
        AnalyzerOptions,
        LanguageOptions,
        ProductMode,
        ZetaSQLBuiltinFunctionOptions,
    )

    language = LanguageOptions.maximum_features()
    language.product_mode = ProductMode.PRODUCT_EXTERNAL  # as BigQuery has it
    functions = ZetaSQLBuiltinFunctionOptions(language_options=language)
    catalog = CatalogBuilder("test").with_builtin_functions(functions).build()
    options = AnalyzerOptions(language_options=language, default_timezone="UTC")
    yield ZetaSql("bigquery", (options, catalog), "")


class Spark(Engine):
    def import_csv(self, path, types, quoted=True):
        rows = self.connection.read.csv(str(path), header=True, inferSchema=True)
        rows.createOrReplaceTempView("data")

    def load(self, frame, types):
        rows = (
            frame.astype(object)
            .where(frame.notna(), None)
            .map(lambda cell: None if cell is None else str(cell))
        )
        places = [f"c{place}" for place in range(frame.shape[1])]
        texts = self.connection.createDataFrame(
            rows.astype(object).where(rows.notna(), None).to_numpy().tolist(),
            ", ".join(f"{each} string" for each in places),
        )
        casts = [
            f"CAST({each} AS {self._type(types[name])})"
            for each, name in zip(places, frame, strict=True)
        ]
        texts.selectExpr(*casts).toDF(*frame).createOrReplaceTempView("data")

    def run(self, sql):
        result = self.connection.sql(sql)
        return pd.DataFrame(map(tuple, result.collect()), columns=result.columns)


@contextmanager
def spark():
    from pyspark.sql import SparkSession

    settings = {
        "spark.sql.session.timeZone": "UTC",
        "spark.driver.memory": "8g",  # to plan a large tree's query
        "spark.ui.enabled": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
    }
    with SparkSession.builder.master("local[1]").config(map=settings).getOrCreate() as session:
        yield Spark("spark", session, "")


# The others are large to install, so each has a target in the Makefile.
_ON_REQUEST = {"SPARK": spark, "MYSQL": mysql, "ZETASQL": zetasql}
ENGINES = [each for name, each in _ON_REQUEST.items() if os.environ.get(f"DISJUNCT_TEST_{name}")]
ENGINES = ENGINES or [sqlite, duck, postgres, mariadb]


def _program(name, product, *folders):
    path = shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    if path is None:
        (pytest.fail if os.environ.get("DISJUNCT_TEST_SERVERS") else pytest.skip)(
            f"{product} is not installed"
        )
    return Path(path)


@contextmanager
def _scratch(user):
    """A folder, a free port, and how to run a server that refuses to be root."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = str(probe.getsockname()[1])
    with TemporaryDirectory() as folder:
        changes_user = user and os.geteuid() == 0
        if changes_user:
            shutil.chown(folder, user)
        yield folder, port, {"cwd": folder} | ({"user": user} if changes_user else {})


@contextmanager
def _serving(command, run_as, connect):
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **run_as) as server:
        try:
            with _when_ready(server, connect) as connection:
                yield connection
        finally:
            server.terminate()


def _when_ready(server, connect):
    for _ in range(600):
        try:
            return connect()
        except (psycopg.OperationalError, pymysql.OperationalError):
            assert server.poll() is None, "The server stopped."
            time.sleep(0.1)
    return connect()
