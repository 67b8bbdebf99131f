"""Cells that mean more than their type says: years, open ends, scales and codes."""

import calendar
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import ROOT, split_off

from disjunct import DisjunctError, ScorecardClassifier, load_model, read_table
from disjunct.io.inference.scales import scale_among

pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")

CASES = ROOT / "tests/cases"
CARD = "--treatment scorecard --out m.json"


def read_back(tmp_path, cells, name="x"):
    pd.DataFrame({name: cells, "y": 0}).to_csv(tmp_path / "t.csv", index=False)
    return read_table(tmp_path / "t.csv")[name]


def chances(cli, **columns):
    """What m.json gives these rows."""
    pd.DataFrame(columns).to_csv("new.csv", index=False)
    cli("predict m.json new.csv --out scored.csv")
    return list(pd.read_csv("scored.csv").probability)


def saved_column(name):
    return next(each for each in load_model("m.json")._model.schema if each.name == name)


@pytest.mark.parametrize(
    "spelling", ["28-Mar-{:02}", "28/03/{:02}", "3/28/{:02} 10:30", "Mar-{:02}"]
)
@pytest.mark.parametrize(
    ("name", "years"),
    [
        ("x", range(1931, 2000)),
        ("x", range(1928, 2006)),
        ("x", range(1995, 2020)),
        ("expires", range(2024, 2041)),
        ("matures", range(1998, 2046)),
        ("date_of_birth", range(1935, 1948)),  # only the name shows that these are past
    ],
)
def test_two_digit_years_are_one_stretch(tmp_path, spelling, name, years):
    cells = [spelling.format(year % 100) for year in years]
    assert read_back(tmp_path, cells, name).dt.year().to_list() == list(years)


def test_full_years_in_the_column_show_the_century(tmp_path):
    cells = ["01-Mar-1938", "01-Mar-1941", "01-Mar-1944", "01-Mar-40", "01-Mar-47"]
    assert read_back(tmp_path, cells).dt.year().to_list() == [1938, 1941, 1944, 1940, 1947]


def test_the_oldest_are_oldest_in_new_rows_too(cli):
    said = cli(f"fit {CASES}/birth-years.csv {CARD}").err
    assert "the earliest, '28-Jan-30', is 1930-01-28" in said
    in_full, old, young = chances(cli, date_of_birth=["1931-03-04", "04-Mar-31", "04-Mar-01"])
    assert old == in_full > 0.25
    assert young < 0.06


@pytest.mark.parametrize(
    ("ends", "step", "expected"),
    [
        (["<2", ">20"], 1, [1, 21]),
        (["<= 2", "20+"], 1, [2, 20]),
        (["under 2", "20 or more"], 1, [1, 20]),
        (["≤2", "Over 20"], 1, [2, 21]),
        (["<2", "> 20.0"], 0.5, [1.9, 20.1]),
    ],
)
def test_open_ends_are_the_ends_of_their_column(tmp_path, ends, step, expected):
    numbers = list(np.arange(2, 20, step))
    assert read_back(tmp_path, [*ends, *numbers]).to_list() == [*expected, *numbers]


def test_a_column_that_is_nearly_all_below_its_limit(tmp_path):
    numbers = [round(0.05 * step, 2) for step in range(2, 20)]
    cells = read_back(tmp_path, [*["<0.05"] * 900, *numbers])
    assert cells.to_list() == [*[0.04] * 900, *numbers]


def test_open_ends_get_their_own_risks_at_both_doors(cli):
    assert "read '<2' as 1, '>20' as 21" in cli(f"fit {CASES}/open-ends.csv {CARD}").err
    newest, oldest = chances(cli, years=["<2", ">20"])
    assert newest > 0.45
    assert oldest < 0.04
    X, y = split_off(pd.read_csv(CASES / "open-ends.csv"), "bad")
    card = ScorecardClassifier().fit(X, y)
    assert card.export() == cli("rules m.json").out
    assert card.predict_proba(X).tolist() == load_model("m.json").predict_proba(X).tolist()


def test_scored_rows_keep_their_open_ends(cli):
    cli(f"fit {CASES}/open-ends.csv {CARD}")
    cli(f"predict m.json {CASES}/open-ends.csv --out scored.parquet")
    assert pd.read_parquet("scored.parquet").years.equals(
        pd.read_csv(CASES / "open-ends.csv").years
    )


SCALES = [
    ["600-609", "630-639", "800-809"],
    ["< 1 year", "1 year", "2 years", "10+ years"],
    ["[0-10)", "[70-80)", "[90-100)"],
    ["(-inf, 0.5]", "(0.5, 2.0]", "(2.0, 10.0]", "(10.0, inf]"],
    ["Under $25,000", "$25,000 - $49,999", "$100,000 or more"],
    ["0-500", "500-1k", "1k-5k", "10-20k"],
    ["7 days", "1 to 2 months", "6 months", "1 year", "more than 2 years"],
    ["Monday", "Tuesday", "Friday", "Sunday"],
    ["jan", "apr", "aug", "dec"],
    ["Low", "Medium", "High", "very_high"],
    ["never", "sometimes", "always"],
]


@given(
    st.sampled_from(SCALES).flatmap(lambda scale: st.tuples(st.just(scale), st.permutations(scale)))
)
def test_a_scale_is_found_in_any_order(drawn):
    scale, shuffled = drawn
    assert scale_among(tuple(shuffled)) == scale
    assert scale_among(("unknown", *shuffled)) == scale


@pytest.mark.parametrize(
    "levels",
    [
        ["01", "02", "10"],
        ["A-1", "B-2", "C-3"],
        ["555-0199", "555-0123", "800-0100"],
        ["1.2.3", "1.10.0", "2.0.1"],
        ["3 kg", "4 litres", "5 boxes"],
        ["may", "april", "june", "rose", "lily", "violet"],
        ["low", "high"],
    ],
)
def test_other_levels_have_no_order(levels):
    assert scale_among(tuple(levels)) == []


def bureau_lines(cli):
    """The first score of each level, for each line of the card."""
    lines = [line for line in cli("rules m.json").out.splitlines() if "bureau in {" in line]
    levels = [line.partition("{")[2].rstrip("}").split(", ") for line in lines]
    return [[int(level[:3]) for level in line] for line in levels]


def test_ranges_are_cut_in_their_order_at_both_doors(cli):
    assert "'bureau' from '600-609' to '830-839'" in cli(f"fit {CASES}/ranges.csv {CARD}").err
    lines = bureau_lines(cli)
    assert len(lines) > 1
    assert [score for line in lines for score in line] == list(range(600, 840, 10))
    card = ScorecardClassifier().fit(*split_off(pd.read_csv(CASES / "ranges.csv"), "bad"))
    assert card.export() == cli("rules m.json").out


def test_months_stand_in_order_but_their_risk_need_not_follow_it(cli):
    months = [name.lower() for name in calendar.month_abbr[1:]]
    random = np.random.default_rng(0)
    month = random.choice(months, 6_000)
    rates = {name: 0.3 if name in ("mar", "sep", "oct", "dec") else 0.05 for name in months}
    bad = 1 * (random.random(6_000) < [rates[name] for name in month])
    pd.DataFrame({"month": month, "bad": bad}).to_csv("t.csv", index=False)
    fitted = cli(f"fit t.csv {CARD}")
    assert "'month' from 'jan' to 'dec'" in fitted.err
    assert re.findall(rf"\b(?:{'|'.join(months)})\b", fitted.out) == months
    assert chances(cli, month=months) == pytest.approx(list(rates.values()), abs=0.03)
    Path("p.toml").write_text(cli("rules m.json --format policy").out)
    cli(f"fit t.csv --policy p.toml {CARD}")
    assert chances(cli, month=months) == pytest.approx(list(rates.values()), abs=0.03)


def test_the_user_may_give_another_order_or_none(cli):
    days = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"]
    random = np.random.default_rng(0)
    day = random.integers(7, size=4_000)
    bad = 1 * (random.random(4_000) < 0.03 + 0.06 * day)
    pd.DataFrame({"day": np.array(days)[day], "bad": bad}).to_csv("t.csv", index=False)
    Path("p.toml").write_text(f'[columns.day]\norder = {json.dumps(days)}\ndirection = "up"')
    cli(f"fit t.csv --policy p.toml {CARD}")
    by_day = chances(cli, day=days)
    assert by_day == sorted(by_day)
    assert by_day[0] < 0.1 < 0.3 < by_day[-1]
    assert "in order" not in cli(f"fit t.csv --nominal day {CARD}").err
    assert not saved_column("day").is_ordered


def test_a_level_off_the_scale_has_its_own_risk_and_no_direction(cli):
    levels = ["low", "medium", "high", "unknown"]
    random = np.random.default_rng(0)
    step = random.integers(4, size=4_000)
    bad = 1 * (random.random(4_000) < np.array([0.03, 0.15, 0.4, 0.03])[step])
    pd.DataFrame({"grade": np.array(levels)[step], "bad": bad}).to_csv("t.csv", index=False)
    Path("p.toml").write_text('[columns.grade]\ndirection = "up"')
    for policy in ("", "--policy p.toml"):
        assert "with 'unknown' apart" in cli(f"fit t.csv {policy} {CARD}").err
        assert chances(cli, grade=levels) == pytest.approx([0.03, 0.15, 0.4, 0.03], abs=0.04)


def firms(name):
    random = np.random.default_rng(0)
    codes = np.sort(random.choice(np.arange(111_110, 930_000), 12, replace=False))
    place = random.integers(12, size=3_000)
    bad = 1 * (random.random(3_000) < np.where(place % 3 == 1, 0.3, 0.05))
    return pd.DataFrame({name: codes[place], "bad": bad})


@pytest.mark.slow
@pytest.mark.parametrize("name", ["NAICS", "naics_code", "Zip", "BorrowerZipCode", "postal code"])
def test_numbers_named_as_codes_are_levels_at_both_doors(cli, name):
    table = firms(name)
    table.to_csv("t.csv", index=False)
    table.to_parquet("t.parquet")
    card = ScorecardClassifier().fit(*split_off(table, "bad"))
    for file in ("t.csv", "t.parquet"):
        fitted = cli(f"fit {file} {CARD}")
        assert f"the numbers are codes: {name!r}" in fitted.err
        assert " in {" in fitted.out
        assert cli("rules m.json").out == card.export()
    assert chances(cli, **{name: table[name]}) == pytest.approx(card.predict_proba(table)[:, 1])


@pytest.mark.parametrize("name", ["income_by_zip", "lines_of_code", "zip_population", "classic"])
def test_amounts_that_only_mention_a_code_stay_amounts(cli, name):
    firms(name).to_csv("t.csv", index=False)
    cli("fit t.csv --treatment pruned --out m.json")
    assert saved_column(name).kind == "numeric"


@pytest.mark.slow
def test_codes_can_be_kept_as_amounts(cli):
    table = firms("NAICS")
    table.to_csv("t.csv", index=False)
    card = ScorecardClassifier(keep=["NAICS"]).fit(*split_off(table, "bad"))
    cli(f"fit t.csv --numeric NAICS {CARD}")
    assert cli("rules m.json").out == card.export()
    assert saved_column("NAICS").kind == "numeric"


@pytest.mark.slow
@pytest.mark.parametrize("is_shuffled", [False, True])
def test_words_in_the_last_rows_of_a_long_table_are_gaps(cli, shortened, is_shuffled):
    shortened()
    random = np.random.default_rng(0)
    fee = random.integers(100, size=70_000)
    bad = 1 * (random.random(len(fee)) < 0.02 + 0.2 * (fee > 80))
    table = pd.DataFrame({"fee": fee.astype(str), "bad": bad})
    table.loc[65_000:, "fee"] = "unknown"
    if is_shuffled:
        table = table.sample(frac=1, random_state=0)
    table.to_parquet("t.parquet")
    assert "5,000" in cli(f"fit t.parquet {CARD}").err
    assert json.loads(cli("evaluate m.json t.parquet --json").out)["rows"] == 70_000
    cli("predict m.json t.parquet --out scored.parquet")
    card = ScorecardClassifier().fit(pl.scan_parquet("t.parquet"), "bad")
    assert list(card.predict_proba(table)[:, 1]) == list(
        pd.read_parquet("scored.parquet").probability
    )


def test_a_column_that_mostly_does_not_fit_is_still_refused(cli):
    cli(f"fit {CASES}/open-ends.csv {CARD}")
    new = pd.DataFrame({"years": ["3", "one", "two", "three", "four", "five"], "balance": 0})
    new.to_csv("new.csv", index=False)
    refused = cli("predict m.json new.csv", status=2)
    assert "Most of a column does not fit" in refused.err
    assert not refused.out
    with pytest.raises(DisjunctError, match="Most of a column does not fit"):
        load_model("m.json").predict(new)
