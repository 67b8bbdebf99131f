"""A log's history: its time beside DuckDB's, and what it is worth to a daily queue."""

import argparse
import subprocess
import sys
import warnings
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import polars as pl
from lightgbm import LGBMClassifier
from timing import against, heading, race, row

from disjunct import ScorecardClassifier, add_history

sys.path.append(str(Path(__file__).parents[1] / "examples"))
from make_payments import payments

WINDOWS = ["1h", "1d", "7d"]
FLAGS = f"--key card --time time --windows {','.join(WINDOWS)} --sum amount --first-seen shop"
DISJUNCT = [sys.executable, "-m", "disjunct"]


def events(n, busy_share=0.0):
    """Fifty to a card over ninety days, in no order. One card may have a share of all."""
    random = np.random.default_rng(0)
    card = np.where(random.random(n) < busy_share, 0, random.integers(n // 50, size=n))
    seconds = 1_735_689_600 + random.integers(90 * 86_400, size=n)
    columns = {
        "card": "K" + pl.Series(card).cast(pl.String),
        "time": pl.from_epoch(pl.Series(seconds)),
        "shop": random.integers(1_000, size=n),
        "amount": random.lognormal(3, 1, n).round(2),
    }
    return pl.DataFrame(columns)


def with_history(log):
    return add_history(log, "card", "time", WINDOWS, sums=["amount"], first_seen=["shop"])


def speed(n):
    heading("Job", "disjunct, s", "Against", "Its time, s", "Times as long", "Target")

    def compare(job, ours, peer, theirs, most):
        ours, theirs = (each.seconds for each in race(ours, theirs))
        ratio = ours / theirs
        row(
            job,
            f"{ours:.3g}",
            peer,
            f"{theirs:.3g}",
            f"{ratio:.2f}",
            against(f"{most}x", ratio <= most),
        )

    log = events(n)
    with TemporaryDirectory() as folder:
        for ending, write in (("parquet", log.write_parquet), ("csv", log.write_csv)):
            path, out = (f"{folder}/{name}.{ending}" for name in ("log", "out"))
            write(path)
            command = [*DISJUNCT, "history", path, *FLAGS.split()]
            query = subprocess.check_output([*command, "--sql", "--dialect", "duckdb"], text=True)
            script = f"CREATE OR REPLACE VIEW data AS FROM '{path}'; COPY ({query}) TO '{out}'"
            ours = partial(
                subprocess.run, [*command, "--out", out], check=True, capture_output=True
            )
            compare(f"{n:,} events, {ending}", ours, "DuckDB", partial(duckdb.execute, script), 2)
    tenth = partial(with_history, events(n // 10))
    compare(f"{n:,} events, a frame", partial(with_history, log), "A tenth of them", tenth, 12)
    compare("One card has a tenth", partial(with_history, events(n, 0.1)), "The same", tenth, 12)


def caught(seed, top=20):
    """The frauds that a daily queue catches in the third month, having learned from two."""
    log = with_history(payments(2_000, 90, seed)).astype({"channel": "category"})
    is_later = log["time"] >= "2025-04-30"
    old, new = log[~is_later], log[is_later]
    plain = ["channel", "amount"]
    every = [name for name in log if name not in ("time", "card", "shop", "fraud")]
    found = []
    for columns in (plain, every):
        card = ScorecardClassifier().fit(
            old[columns], old["fraud"], groups=old["card"], time=old["time"]
        )
        found.append(new["fraud"] @ card.predict(new[columns], top=top, per=new["time"]))
    peer = LGBMClassifier(n_estimators=200, learning_rate=0.04, num_leaves=15, verbose=-1)
    scored = new.assign(score=peer.fit(old[every], old["fraud"]).predict_proba(new[every])[:, 1])
    places = scored.groupby(scored["time"].dt.date)["score"].rank("first", ascending=False)
    return new["fraud"].sum(), (places <= top).sum(), *found, new["fraud"] @ (places <= top)


def worth(n_logs):
    heading("Frauds", "Reviewed", "A card without history", "With it", "LightGBM with it", "Target")
    means = np.mean([caught(seed) for seed in range(n_logs)], axis=0)
    ratio = means[3] / means[4]
    row(*(f"{each:.0f}" for each in means), against(f"{ratio:.0%}, of 90%", ratio >= 0.9))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth of the events, and one log")
    is_quick = parser.parse_args().quick
    with warnings.catch_warnings(action="ignore"):
        speed(500_000 if is_quick else 5_000_000)
        worth(1 if is_quick else 5)
