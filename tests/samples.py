"""Seeded tables for the tests, and the folders that hold reference data."""

import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from disjunct.table.schema import Column
from disjunct.table.table import Table

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the ../shared folder is absent")


def random_table(seed, n_rows=120, n_classes=None):
    """Numeric and nominal columns with ties and often gaps. Labels follow them loosely."""
    random = np.random.default_rng(seed)
    n_classes = n_classes or int(random.choice([2, 2, 3, 4]))
    gap_share, schema, columns = random.choice([0, 0.1, 0.3]), [], []
    signal = random.normal(size=n_rows) * random.choice([0.3, 1.5])
    for place in range(random.integers(1, 6)):
        if n_levels := int(random.choice([0, 0, 2, 5, 12])):
            cells = random.integers(n_levels, size=n_rows) * 1.0
            signal += random.normal(size=n_levels)[cells.astype(int)]
            schema.append(
                Column(f"c{place}", "nominal", tuple(f"v{i:02}" for i in range(n_levels + 1)))
            )
        else:
            cells = random.normal(size=n_rows).round(random.choice([0, 1, 6]))
            signal += np.sin(2 * cells)
            schema.append(Column(f"c{place}"))
        columns.append(
            np.where(random.random(n_rows) < gap_share * random.integers(2), np.nan, cells)
        )
    edges = np.quantile(signal, np.linspace(random.uniform(0.3, 0.7), 0.85, n_classes - 1))
    return Table(tuple(schema), np.array(columns), np.digitize(signal, edges), n_classes)


def customers(n_rows=300, seed=0):
    """Numbers, text, a flag, a date and gaps, and a rare `churn` that depends on them."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": random.integers(18, 80, n_rows),
            "income": random.uniform(500, 9000, n_rows).round(2),
            "city": random.choice(["Zürich", "New York", "São Paulo", "Oslo"], n_rows),
            "member": random.random(n_rows) < 0.4,
            "joined": pd.Timestamp("2022-01-01")
            + pd.to_timedelta(random.integers(900, size=n_rows), "D"),
        }
    )
    risk = (
        1.5 * (frame.age < 35) + 1.5 * (frame.city == "Oslo") + (frame.income < 2500) - frame.member
    )
    risk += 1.2 * (frame.joined > "2024-01-15") + random.normal(0, 0.5, n_rows)
    frame.loc[random.random(n_rows) < 0.1, "income"] = np.nan
    frame.loc[random.random(n_rows) < 0.1, "city"] = None
    return frame.assign(churn=np.where(risk > np.quantile(risk, 0.78), "yes", "no"))


def split_off(frame, target="churn"):
    return frame.drop(columns=target), frame[target]


def noise(n_rows, share, seed=0):
    random = np.random.default_rng(seed)
    return random.normal(size=(n_rows, 5)), (np.arange(n_rows) < share * n_rows).astype(int)


def selected(frame, conditions):
    """[rule, row]: what a database makes of each SQL condition."""
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("data", database)
        tests = ", ".join(f"COALESCE({each}, 0)" for each in conditions)
        return np.array(database.execute(f"SELECT {tests} FROM data").fetchall(), bool).T


def applicants(n_rows=1_500, seed=0):
    """Loans with gaps, a code, a turn, an interaction, and a postcode that stands in for sex."""
    random = np.random.default_rng(seed)
    sex = random.choice(["F", "M"], n_rows)
    frame = pd.DataFrame(
        {
            "debt": random.uniform(0, 60, n_rows).round(1),
            "income": random.uniform(10, 90, n_rows).round() * 1_000,
            "months": random.choice([-9] * 4 + list(range(36)), n_rows),
            "job": random.choice(["office", "manager", "sales", "none"], n_rows),
            "zone": (random.normal(size=n_rows) + 1.5 * (sex == "F")).round(2),
            "opened": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(random.integers(900, size=n_rows), "D"),
            "sex": sex,
        }
    )
    log_odds = 0.08 * (frame.debt - 20).abs() - 0.02 * frame.income / 1_000 + 0.8 * frame.zone
    log_odds += 1.5 * (frame.months == -9) + 0.04 * frame.months.clip(0)
    log_odds += frame.job.map({"office": 0, "manager": -0.7, "sales": 0.7, "none": 1.4})
    log_odds += 2 * ((frame.income < 35_000) & (frame.debt > 35)) + (frame.opened > "2021-09-01")
    is_bad = log_odds + random.logistic(size=n_rows) > 4.5
    for name in ("debt", "income", "job"):
        frame[name] = frame[name].mask(random.random(n_rows) < 0.12 - 0.09 * is_bad)
    return frame.assign(bad=is_bad.astype(int))


CAUSES = {"calls": 1.5, "fee": 1.5, "plan": 1.2, "young": 1.2, "region": 0.0, "base": -4.0}


def accounts(n_rows=3_000, seed=0, **changed):
    """Rows, outcomes and true probabilities. Each cause's log-odds can be `changed`."""
    effect = CAUSES | changed
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "calls": random.poisson(1.5, n_rows),
            "fee": random.uniform(10, 110, n_rows).round(1),
            "plan": random.choice(["monthly", "annual", "two-year"], n_rows),
            "age": random.integers(18, 80, n_rows),
            "region": random.choice(["north", "south", "east", "west"], n_rows),
        }
    )
    log_odds = effect["base"] + effect["calls"] * (X.calls >= 3) + effect["fee"] * X.fee / 100
    log_odds += effect["plan"] * (X.plan == "monthly") + effect["young"] * (X.age < 35)
    log_odds += effect["region"] * (X.region == "west")
    truth = (1 / (1 + np.exp(-log_odds))).to_numpy()
    return X, pd.Series((random.random(n_rows) < truth).astype(int), name="left"), truth


def payments(n_rows=20_000, seed=0):
    """Accounts with gaps, and a column for each role: weight, group, time, amount and protected."""
    X, y, _ = accounts(n_rows, seed, base=-4.5)
    random = np.random.default_rng(seed + 1)
    return X.assign(
        fee=X["fee"].mask(random.random(n_rows) < 0.05),
        weight=random.choice([0, 1, 2, 5], n_rows, p=[0.02, 0.5, 0.3, 0.18]),
        customer=random.integers(n_rows // 4, size=n_rows),
        day=pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(180, size=n_rows), "D"),
        owed=random.lognormal(4, 1, n_rows).round(2),
        sex=random.choice(["F", "M"], n_rows),
        left=y,
    )
