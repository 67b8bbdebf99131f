"""The tables that the benchmarks run on."""

import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import polars as pl
from sklearn.datasets import make_classification

from disjunct import load_dataset


def synthetic(n, d):
    X, y = make_classification(
        n, d, n_informative=d // 2, weights=[0.95], flip_y=0.01, random_state=0
    )
    return (X - X.mean(axis=0)) / X.std(axis=0), y


def satimage():
    X, y = load_dataset("satimage")
    return np.ascontiguousarray(X.to_numpy(), np.float64), y


def mixed(n, d):
    """(Frame, y, the same encoded and imputed for a peer, the positions of the text columns).

    A quarter of the columns are binned into 8 text levels, and three have 5% of their cells blank.
    """
    X, y = synthetic(n, d)
    text = list(range(d // 4))
    for column in text:
        X[:, column] = np.digitize(X[:, column], np.quantile(X[:, column], np.arange(1, 8) / 8))
    frame = pd.DataFrame(X.copy()).add_prefix("x")
    for column in text:
        frame[f"x{column}"] = "level " + frame[f"x{column}"].astype(int).astype(str)
    random = np.random.default_rng(0)
    for column in (0, d // 2, d - 1):
        blank = random.random(n) < 0.05
        frame.loc[blank, f"x{column}"] = None
        X[blank, column] = 0.0
    return frame, y, X, text


def write_synthetic(path, n, d):
    X, y = synthetic(n, d)
    frame = pl.DataFrame(X, orient="row").with_columns(y=y)
    (frame.write_csv if path.endswith(".csv") else frame.write_parquet)(path)


def write_long_table(path, n, d=20, part_rows=500_000):
    """A CSV or Parquet file with about 5% positives. A shorter one is the start of a longer one."""
    path = Path(path)
    random = np.random.default_rng(0)
    with TemporaryDirectory(dir=path.parent) as folder:
        for start in range(0, n, part_rows):
            long_part(random, min(part_rows, n - start), d).write_parquet(
                Path(folder, f"{start:012}.parquet")
            )
        scan = pl.scan_parquet(folder)
        (scan.sink_csv if path.suffix == ".csv" else scan.sink_parquet)(path)


def copy_long_table(parquet_file, path, part_rows=500_000):
    """Into a Delta table, or the table `data` of a SQLite file."""
    for part in pl.scan_parquet(parquet_file).collect_batches(chunk_size=part_rows):
        if path.endswith(".delta"):
            part.write_delta(path, mode="append")
            continue
        with closing(sqlite3.connect(path)) as database, database:
            database.execute(f"CREATE TABLE IF NOT EXISTS data ({', '.join(part.columns)})")
            marks = ", ".join("?" * part.width)
            database.executemany(f"INSERT INTO data VALUES ({marks})", part.iter_rows())


def long_part(random, n, d=20):
    """Normal columns to four decimals, of which eight matter, and one of text."""
    X = random.normal(size=(n, d - 1)).round(4)
    kind = random.integers(8, size=n)
    log_odds = -5 + X[:, :5] @ [0.9, -0.7, 0.5, 0.4, -0.3] + 0.6 * np.abs(X[:, 5])
    log_odds += 1.5 * ((X[:, 6] > 0.5) & (X[:, 7] < 0)) + 0.8 * (kind < 2)
    y = random.random(n) < 1 / (1 + np.exp(-log_odds))
    kinds = pl.Series([f"level {each}" for each in range(8)]).gather(kind)
    return pl.DataFrame(X).with_columns(kind=kinds, y=y.astype(int))
