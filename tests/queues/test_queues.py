"""A queue for each day, in `predict` and `evaluate`."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from samples import payments, split_off

from disjunct import TreatmentClassifier, evaluate_model, load_model, save_model

pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")

FEATURES = ["calls", "fee", "plan", "age", "owed"]
TRAINING = payments(3_000)
NEW = payments(7_000, seed=5).drop(columns="weight")
NEW["day"] += pd.to_timedelta(NEW.index % 86_400 * 997 % 86_400, "s")


def fitted(treatment, amount=None):
    return TreatmentClassifier(treatment).fit(TRAINING[FEATURES], TRAINING.left, amount=amount)


@pytest.fixture(scope="module")
def card():
    return fitted("scorecard")


@pytest.fixture
def saved(cli, card):
    save_model(card, "m.json")
    NEW.to_csv("new.csv", index=False)


@pytest.mark.slow
@pytest.mark.parametrize("treatment", ["scorecard", "alerts", "pruned"])
@pytest.mark.parametrize("amount", [None, "owed"])
def test_each_day_gets_its_riskiest_rows(cli, treatment, amount):
    model = fitted(treatment, amount)
    save_model(model, "m.json")
    NEW.to_csv("new.csv", index=False)
    said = cli("predict m.json new.csv --top 30 --per day --reasons 1 --out s.csv").err
    scored = pd.read_csv("s.csv")
    priority = scored.expected_amount if amount else scored.probability
    days = NEW.day.dt.date
    sizes = days.value_counts()
    assert scored.prediction.groupby(days).sum().to_dict() == sizes.clip(upper=30).to_dict()
    lowest_taken = priority[scored.prediction == 1].groupby(days).min()
    highest_left = priority[scored.prediction == 0].groupby(days).max()
    assert (highest_left <= lowest_taken[highest_left.index]).all()
    assert "Each of 180 queues, by 'day', takes its top 30." in said
    assert f"With fewer rows than that: {(sizes < 30).sum()}." in said
    assert list(model.predict(NEW, top=30, per="day")) == list(scored.prediction)


def test_a_cards_rule_is_the_one_toward_the_queues_decision(cli, saved):
    cli("predict m.json new.csv --top 5000 --out s.csv")
    scored = pd.read_csv("s.csv")
    assert scored.prediction.sum() == 5_000
    lowest = scored.probability[scored.prediction == 1].min()
    cli(f"predict m.json new.csv --threshold {lowest * 0.999999} --out t.csv")
    by_threshold = pd.read_csv("t.csv")
    is_same = by_threshold.prediction == scored.prediction
    assert is_same.mean() > 0.95
    assert scored.rule[is_same].equals(by_threshold.rule[is_same])


def test_ties_fall_alike_in_any_format_and_in_parts_and_never_by_the_label(cli, shortened):
    model = TreatmentClassifier("scorecard").fit(TRAINING[["plan"]], TRAINING.left)
    save_model(model, "m.json")
    table = NEW.sort_values("left", ascending=False)
    expected = model.predict(table, top=500)
    assert table.left[expected == 1].mean() < 1.5 * table.left[table.plan == "monthly"].mean()
    table.drop(columns="left").to_parquet("new.parquet", row_group_size=1_000)
    cli("predict m.json new.parquet --top 500 --out s.csv")
    assert list(pd.read_csv("s.csv").prediction) == list(expected)
    shortened()
    found = evaluate_model(model, *split_off(table, "left"), top=500)
    assert found.confusion["tp"] == table.left @ expected


def test_the_order_of_rows_does_not_matter_where_the_model_can_tell_them_apart():
    model = fitted("pruned", "owed")
    flags = model.predict(NEW, top=3, per="day")
    assert list(model.predict(NEW[::-1], top=3, per="day")[::-1]) == list(flags)


@pytest.mark.parametrize(
    ("cells", "queues"),
    [
        (["2024-01-02T00:30:00+11:00", "2024-01-02 23:30:00-05:00", "2024-1-2", "2024-01-03"], 2),
        (["01/02/2024 9:00 am", "01/02/2024 11:00 pm", "02/01/2024", "01/13/2024"], 3),
        (["gate 10:30", "gate 11:30", " north", "north"], 3),
        ([None, "", "NULL", "x"], 2),
        (
            pd.to_datetime(["2024-01-02 00:30", "2024-01-02 23:30"] * 2).tz_localize(
                "Australia/Sydney"
            ),
            1,
        ),
        ([1, 2, 2, np.nan], 3),
    ],
)
def test_a_time_counts_by_its_day_as_written_and_gaps_have_a_queue(card, cells, queues):
    assert card.predict(NEW[:4], top=1, per=pd.Series(cells)).sum() == queues


@pytest.mark.parametrize("is_long", [False, True])
def test_evaluate_judges_the_rows_that_predict_flags(cli, saved, shortened, is_long):
    if is_long:
        shortened()
    flags = load_model("m.json").predict(NEW, top=4, per="day") == 1
    line = "evaluate m.json new.csv --top 4 --per day --by sex --protected region"
    found = json.loads(cli(f"{line} --json --out page.html").out)
    in_python = evaluate_model("m.json", *split_off(NEW, "left"), top=4, per="day", by="sex")
    for door in (found, in_python):
        assert (door["flagged"], door["precision"]) == pytest.approx(
            (flags.mean(), NEW.left[flags].mean())
        )
        assert door["recall"] == pytest.approx(flags[NEW.left == 1].mean())
        assert door["groups"][0]["flagged"] == pytest.approx(flags[NEW.sex == "F"].mean())
        assert (door["threshold"], door["queue"]["queues"]) == (None, 180)
    assert found["fairness"][0]["flagged"] == pytest.approx(flags[NEW.region == "east"].mean())
    assert found["verdict"][1].count("promised") == 1  # of its AUC, which no cut changes
    assert "Its threshold" not in Path("page.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("predict --per day", "Give --top with --per"),
        ("predict --top 5 --budget 5%", "--top or --budget"),
        ("predict --top 5 --threshold 0.2", "--top or --threshold"),
        ("predict --top 5 --what-if fee", "--top or --what-if"),
        ("predict --top 5 --reasons-from cutoff", "--top or --reasons-from"),
        ("predict --top 5 --per dya", "Did you mean 'day'"),
        ("evaluate --top 5 --against m.json", "--top or --against"),
    ],
)
def test_refusals(cli, saved, line, message):
    assert message in cli(f"{line} m.json new.csv", status=2).err
