"""Every special way to read a column, with each way to fit, check and deploy a model."""

import calendar
import json
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from deployed import as_requests, by_module
from scipy.special import expit

from disjunct import load_model

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")]

MONTHS = np.array(calendar.month_abbr[1:])
BUREAU = np.array([*(f"{low}-{low + 19}" for low in range(600, 760, 20)), "unknown"])
ZIPS = np.array([10001, 30301, 60601, 73301, 94105, 98101])


def loans(n_rows, seed):
    random = np.random.default_rng(seed)
    years, born = random.integers(25, size=n_rows), random.integers(1930, 2002, n_rows)
    bureau, month, place = (
        random.integers(len(each), size=n_rows) for each in (BUREAU, MONTHS, ZIPS)
    )
    log_odds = -2 + 1.6 * (years < 2) + 1.2 * (born < 1945) - 0.2 * (bureau % 8)
    log_odds += 1.1 * np.isin(month, [2, 8, 9]) + 1.0 * (place == 2)
    outcome = np.where(random.random(n_rows) < expit(log_odds), "bad", "good")
    return pd.DataFrame(
        {
            "years": np.select([years < 2, years > 20], ["<2", ">20"], years.astype(str)),
            "born": [f"Mar-{year % 100:02}" for year in born],
            "bureau": BUREAU[bureau],
            "month": MONTHS[month],
            "zip": ZIPS[place],
            "owed": random.integers(1, 900, n_rows),
            "status": np.where(random.random(n_rows) < 0.2, "rejected", outcome),
        }
    )


@pytest.mark.parametrize(
    "options",
    [
        "--treatment scorecard",
        "--treatment scorecard --no-ramps --derive",
        "--treatment scorecard --amount owed --budget 10%",
        "--treatment scorecard --weight owed",
        "--treatment scorecard --time born",
        "--treatment scorecard --group owed --protected month",
        "--treatment scorecard --policy pocket.toml",
        "--treatment scorecard --policy steered.toml",
        "--treatment scorecard --rules own.sql --extend",
        "--treatment alerts --budget 15%",
        "--treatment smote",
    ],
)
@pytest.mark.parametrize("is_long", [False, True])
def test_one_answer_and_a_refresh(cli, shortened, options, is_long):
    if is_long:
        shortened()
    loans(6_500 if is_long else 2_500, 0).to_csv("old.csv", index=False)
    new = loans(1_000, 1)
    new.loc[::50, ["bureau", "zip"]] = ["760-779", 20001]
    new.to_csv("new.csv", index=False)
    Path("pocket.toml").write_text("[card]\nmax_points = 5")
    Path("steered.toml").write_text(
        '[columns.bureau]\ndirection = "down"\n[columns.years]\ncuts = [2, 21]\n'
        '[columns.month]\ndirection = "up"'
    )
    Path("own.sql").write_text("years < 2 AND month IN ('Mar', 'Sep')\nzip = 60601\n")
    cli(f"fit old.csv --positive bad --negative good {options} --out m.json")
    cli("predict m.json new.csv --reasons 2 --out scored.csv")
    expected = pd.read_csv("scored.csv").probability
    assert expected.nunique() > 2

    np.testing.assert_allclose(load_model("m.json").predict_proba(new)[:, 0], expected, 0, 1e-9)
    query = cli("rules m.json --format sql --table new").out
    scored = duckdb.sql(query).df()
    np.testing.assert_allclose(scored.probability, expected, 0, 1e-9)
    checked = json.loads(cli("evaluate m.json new.csv --by month --json").out)
    assert checked["rows"] == (new.status != "rejected").sum()
    cli("report m.json --out page.html")
    if "smote" in options:
        return

    by_request = by_module(cli("rules m.json --format python").out, as_requests(new))
    np.testing.assert_allclose(by_request.probability, expected, 0, 1e-9)
    cli("fit new.csv --from m.json --out next.json")
    cli("predict next.json new.csv --out scored.csv")
    assert pd.read_csv("scored.csv").probability.corr(expected) > 0.8
