"""An event's history: by hand, from files as users save them, and in real SQL engines."""

import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import ROOT
from twin_history import history_by_hand

from disjunct import DisjunctError, _memory, add_history
from disjunct.history.computing import sums_between
from disjunct.io.inference.cells import _iso_moments
from disjunct.io.inference.dates import read_date

pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")

WINDOWS = {"1m": 60, "1h": 3_600}
FLAGS = "--key key --time time --windows 1m,1h --sum amount --first-seen shop"
START = pd.Timestamp("2024-03-31")  # on which Europe's clocks went forward


def with_history(log):
    return add_history(log, "key", "time", WINDOWS, ["amount"], ["shop"])


def random_log(n_events=300, seed=0):
    """Unsorted, with ties, events just a window apart, and gaps in every column."""
    random = np.random.default_rng(seed)
    log = pd.DataFrame(
        {
            "key": random.choice(["a", "A", "007", "7", "o'hara"], n_events),
            "time": 30.0 * random.integers(400, size=n_events),
            "amount": random.normal(5, 10, n_events).round(2),
            "shop": random.choice(list("pqrstuvwxyz"), n_events),
        }
    )
    return log.mask(random.random(log.shape) < 0.04).assign(number=range(n_events))


def as_moments(log):
    return log.assign(time=START + pd.to_timedelta(log.time, "s"))


LOG = random_log()
EXPECTED = history_by_hand(LOG, WINDOWS)


def check(found, expected=EXPECTED):
    assert list(found.columns[-len(expected.columns) :]) == list(expected.columns)
    np.testing.assert_allclose(found[expected.columns].astype(float), expected, 1e-12, 1e-9)


EVENTS = st.tuples(
    st.sampled_from([1, 2, None]),
    st.sampled_from([0, 1, 59, 60, 61, 120, 3_600, 3_660, None]),
    st.sampled_from([0.1, 0.2, -3, 1e18, None]),
    st.sampled_from([1, 2, None]),
)


@pytest.mark.slow
@given(st.lists(EVENTS, min_size=1, max_size=25))
def test_against_looking_at_every_other_event(events):
    log = pd.DataFrame(
        [(1, 0, 1, 1), *events], columns=["key", "time", "amount", "shop"], dtype=float
    )
    check(with_history(log), history_by_hand(log, WINDOWS))


def test_the_compiled_sums_are_those_of_each_stretch():
    random = np.random.default_rng(0)
    amounts = random.normal(size=500)
    starts, stops = np.sort(np.sort(random.integers(501, size=(2, 300)), axis=0), axis=1)
    expected = [amounts[start:stop].sum() for start, stop in zip(starts, stops, strict=True)]
    np.testing.assert_allclose(sums_between(amounts, starts, stops), expected, atol=1e-12)


@pytest.mark.slow
@given(st.integers(0, 400), st.integers(0, 99))
def test_no_change_from_some_time_on_changes_a_row_up_to_it(step, seed):
    """That goes for the other events of the very same time too."""
    moment = 30 * step
    later = (
        random_log(seed=seed + 1)
        .query("time >= @moment")
        .assign(amount=lambda log: 1e9 * log.amount)
    )
    is_kept = LOG.time <= moment
    changed = with_history(pd.concat([LOG[is_kept], later], ignore_index=True))
    before = with_history(LOG)[is_kept].reset_index(drop=True)
    pd.testing.assert_frame_equal(
        changed[: len(before)], before, check_exact=True, check_dtype=False
    )


def test_a_sum_is_the_number_that_a_person_would_get():
    log = pd.DataFrame({"key": 1, "time": range(4), "amount": [0.1, 0.2, -0.3, 1], "shop": 1})
    assert list(with_history(log).sum_amount_1m) == [0, 0.1, 0.3, 0]


FRAMES = {
    "moments": as_moments,
    "zones": lambda log: as_moments(log).assign(
        time=lambda own: own.time.dt.tz_localize("UTC").dt.tz_convert("Europe/Berlin")
    ),
    "text": lambda log: as_moments(log).astype({"time": str, "amount": str}),
    "durations": lambda log: log.assign(time=pd.to_timedelta(log.time, "s")),
    "categories": lambda log: log.astype({"key": "category"}).set_axis([5] * len(log)),
    "long codes": lambda log: log.assign(
        key=pd.array(
            [None if pd.isna(each) else 2**60 + len(each) + ord(each[0]) for each in log.key],
            "Int64",
        )
    ),
}


@pytest.mark.parametrize("kind", FRAMES)
def test_frames(kind):
    log = FRAMES[kind](LOG)
    found = with_history(log)
    pd.testing.assert_frame_equal(found[log.columns], log)
    check(found)
    for frame in (pl.from_pandas(log), pl.from_pandas(log).lazy()):
        check(with_history(frame).to_pandas())


def in_mixed_zones(moments):
    hours = np.arange(len(moments)) % 3
    local = (moments + pd.to_timedelta(hours, "h")).dt.strftime("%Y-%m-%dT%H:%M:%S")
    return local + np.array(["Z", "+01:00", "+0200"])[hours]


WAYS_TO_SAVE = {
    "log.csv": lambda log, path: log.to_csv(path, index=False),
    "log.parquet": lambda log, path: log.to_parquet(path),
    "log.xlsx": lambda log, path: log.to_excel(path, index=False),
    "zones.csv": lambda log, path: log.assign(time=in_mixed_zones(log.time)).to_csv(
        path, index=False
    ),
    "german.csv": lambda log, path: log.assign(key=" " + log.key).to_csv(
        path, index=False, sep=";", decimal=",", date_format="%d.%m.%Y %H:%M:%S", na_rep="NULL"
    ),
}


@pytest.mark.parametrize("name", WAYS_TO_SAVE)
@pytest.mark.parametrize("out", ["out.csv", "out.parquet"])
def test_files(cli, name, out):
    WAYS_TO_SAVE[name](as_moments(LOG), name)
    said = cli(f"history {name} {FLAGS} --out {out}").err
    found = pd.read_csv(out) if out.endswith("csv") else pd.read_parquet(out)
    assert list(found.number.astype(int)) == list(LOG.number)
    check(found)
    assert f"without a history: {EXPECTED.count_1m.isna().sum()} events" in said


@given(
    st.datetimes(pd.Timestamp("1000-01-02"), pd.Timestamp("2200-01-01")),
    st.sampled_from("T "),
    st.sampled_from(["", "Z", "+05:30", "-0800"]),
)
def test_the_quick_reading_of_iso_times_is_the_plain_one(moment, mark, zone):
    text = moment.isoformat(sep=mark) + zone
    assert _iso_moments(pl.Series([text]))[0] == pytest.approx(
        read_date(text, "dmy"), abs=1e-5, rel=0
    )


@pytest.mark.slow
@pytest.mark.parametrize("time_type", ["TIMESTAMP", "TEXT", "DOUBLE"])
def test_the_query_gives_the_same(cli, engine, time_type):
    log = LOG.assign(time=LOG.time + 0.25 * (LOG.number % 2)).replace(
        {"shop": {"p": " q", "r": "NA"}}
    )
    expected = history_by_hand(log.replace({"shop": {" q": "q", "NA": None}}), WINDOWS)
    if time_type != "DOUBLE":
        log["time"] = as_moments(log).time.dt.strftime("%Y-%m-%d %H:%M:%S.%f")
    log.to_csv("log.csv", index=False)
    cli(f"history log.csv {FLAGS} --out out.csv")
    check(pd.read_csv("out.csv"), expected)
    types = {"key": "TEXT", "time": time_type, "amount": "DOUBLE", "shop": "TEXT", "number": "INT"}
    engine.load(log, types)
    query = cli(f"history log.csv {FLAGS} --sql --table data --dialect {engine.dialect}").out
    found = engine.run(query).sort_values("number")
    assert list(found.columns[:5]) == list(log.columns)
    check(found, expected)


@pytest.mark.slow
def test_a_card_is_deployed_on_top(cli, engine):
    path = ROOT / "examples/payments.csv"
    history = "history --key card --time time --windows 1h,1d --sum amount --first-seen shop"
    cli(f"{history} --out log.csv", path)
    cli("fit log.csv --target fraud --treatment scorecard --group card --time time --out m.json")
    cli("predict m.json log.csv --out scored.csv")
    assert "count_1h" in cli("rules m.json").out

    log = pd.read_csv(path)
    engine.load(log, dict.fromkeys(log, "TEXT") | {"time": "TIMESTAMP", "amount": "DOUBLE"})
    query = cli(f"{history} --sql --dialect {engine.dialect}", path).out
    engine.run("DROP TABLE IF EXISTS with_history")
    engine.run(f"CREATE TABLE with_history AS {query}")
    found = engine.run(
        cli(f"rules m.json --format sql --table with_history --dialect {engine.dialect}").out
    )
    np.testing.assert_allclose(
        np.sort(found.probability), np.sort(pd.read_csv("scored.csv").probability)
    )


def test_the_example_is_what_its_script_writes():
    payments = runpy.run_path(str(ROOT / "examples/make_payments.py"))["payments"]
    assert (
        payments(250, 30, seed=0).to_csv(index=False)
        == (ROOT / "examples/payments.csv").read_text()
    )


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--windows 1y", "'1y' is no window"),
        ("--windows 0d", "'0d' is no window"),
        ("--time shop", "neither dates nor numbers"),
        ("--time key", "both the key and the time"),
        ("--time number", "milliseconds"),
        ("--sum shop", "'shop' does not hold numbers"),
        ("--key kee", "Did you mean 'key'"),
        ("--dialect duckdb", "Give --sql too"),
        ("--sql --dialect tsql", "SQL Server has no windows"),
        ("--out log.csv", "log.csv"),
    ],
)
def test_refusals(cli, flags, message):
    LOG.assign(number=LOG.number + 1_700_000_000_000).to_csv("log.csv", index=False)
    assert message in cli(f"history log.csv {FLAGS} {flags}", status=2).err
    assert len(pd.read_csv("log.csv").columns) == 5


def test_a_spreadsheets_day_numbers_are_not_taken_for_seconds_in_silence(cli):
    Path("days.csv").write_text("card,at\na,45717.25\na,45747.25\n")
    said = cli("history days.csv --key card --time at --windows 1d")
    assert "the whole log lasts 30 seconds" in " ".join(said.err.split())
    assert cli("history days.csv --key card --time at --windows 10s").err == ""


def test_a_history_is_not_added_twice():
    with pytest.raises(DisjunctError, match="already has 'count_1m'"):
        with_history(with_history(LOG))


def test_a_log_that_would_not_fit_is_refused_before_it_is_read(cli, monkeypatch):
    monkeypatch.setattr(_memory, "LEAST_CHECKED_BYTES", 0)
    monkeypatch.setattr(_memory, "free_bytes", lambda: 10_000)
    LOG.to_parquet("log.parquet")
    said = cli(f"history log.parquet {FLAGS} --out out.csv", status=2).err
    assert "run the query that --sql writes" in said
    assert not Path("out.csv").exists()
    assert "OVER" in cli(f"history log.parquet {FLAGS} --sql").out
