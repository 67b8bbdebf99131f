"""Real SQL engines for the tests. The two servers are started on loopback, in a scratch folder."""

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
        own += ["--bind-address=127.0.0.1", f"--port={port}", f"--socket={folder}/socket"]
        with _serving(
            [server, *own, "--skip-grant-tables"],
            run_as,
            lambda: pymysql.connect(
                host="127.0.0.1", port=int(port), autocommit=True, local_infile=True
            ),
        ) as connection:
            connection.cursor().execute("CREATE DATABASE scores CHARACTER SET utf8mb4")
            connection.select_db("scores")
            yield Engine("mysql", connection, "%s", f"mysql+pymysql://root@127.0.0.1:{port}/scores")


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


ENGINES = [spark] if os.environ.get("DISJUNCT_TEST_SPARK") else [sqlite, duck, postgres, mariadb]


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
        if os.geteuid() == 0:
            shutil.chown(folder, user)
        yield folder, port, {"cwd": folder} | ({"user": user} if os.geteuid() == 0 else {})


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
