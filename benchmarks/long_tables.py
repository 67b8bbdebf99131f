"""Fit and evaluate on tables of two and twenty million rows. They need about 12 GB of disk."""

import argparse
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from processes import call_apart, run
from timing import against, heading, row

MOST_MEGABYTES = 1_000
MOST_GROWTH = 10  # in time, for ten times the rows
MOST_LOST_AUC = 0.2
NEW_ROWS = 1_000_000
SUFFIXES = {"Parquet": ".parquet", "CSV": ".csv", "Delta": ".delta", "SQLite": ".db"}


def stored(folder, n_rows, source):
    """Write the table, and give what names it in a command."""
    path = Path(folder, f"{n_rows}{SUFFIXES[source]}")
    if source in ("Parquet", "CSV"):
        call_apart("write_long_table", str(path), n_rows)
    else:
        call_apart("copy_long_table", str(path.with_suffix(".parquet")), str(path))
    return f"sqlite:///{path} --query 'SELECT * FROM data'" if source == "SQLite" else path


def commands(folder, n, source):
    """Print what each costs on n rows and on ten times as many. The latter's models are kept."""
    tables = [stored(folder, n_rows, source) for n_rows in (n, 10 * n)]
    jobs = {
        "`fit`, scorecard": f"fit {{}} --treatment scorecard --out {folder}/scorecard.json",
        "`fit`, alerts": f"fit {{}} --treatment alerts --out {folder}/alerts.json",
        "`evaluate`": f"evaluate {folder}/scorecard.json {{}}",
    }
    for job, line in jobs.items():
        short, long = (run("-m disjunct " + line.format(table)) for table in tables)
        growth = long.seconds / short.seconds
        is_met = growth <= MOST_GROWTH and long.megabytes < MOST_MEGABYTES
        target = against(f"{MOST_GROWTH}x, {MOST_MEGABYTES:,} MB", is_met)
        row(job, source, short, long, f"{growth:.1f}", target)
    if source in ("CSV", "SQLite"):  # the largest on disk
        Path(folder, f"{10 * n}{SUFFIXES[source]}").unlink()


def accuracy(folder, n):
    """The models of the longer file, beside those fitted on all n rows of the shorter at once."""
    import numpy as np  # only now, since a command's peak memory starts from ours
    import polars as pl
    from sklearn.metrics import roc_auc_score
    from workloads import long_part

    import disjunct
    from disjunct.table import long_tables

    training = pl.read_parquet(Path(folder, f"{n}.parquet"))
    new = long_part(np.random.default_rng(1), NEW_ROWS)
    for name in ("scorecard", "alerts"):
        streamed = disjunct.load_model(Path(folder, f"{name}.json"))
        with patch.object(long_tables, "LONG_ROWS", n):
            held = disjunct.TreatmentClassifier(name).fit(training, "y")
        ours, theirs = (
            100 * roc_auc_score(new["y"], model.predict_proba(new)[:, 1])
            for model in (streamed, held)
        )
        target = against(f"within {MOST_LOST_AUC}", ours >= theirs - MOST_LOST_AUC)
        row(name, f"{ours:.2f}", f"{theirs:.2f}", target)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth of the rows")
    n = 200_000 if parser.parse_args().quick else 2_000_000
    warnings.simplefilter("ignore")
    with TemporaryDirectory() as folder:
        heading("Job", "Source", f"{n:,} rows", f"{10 * n:,} rows", "Times as long", "Target")
        for source in SUFFIXES:
            commands(folder, n, source)
        heading("AUC on new rows", f"{10 * n:,} rows, streamed", f"{n:,} rows, held", "Target")
        accuracy(folder, n)
