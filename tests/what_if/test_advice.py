"""What is advised, what is never advised, and how both doors give it."""

from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from planted import drawn
from samples import ROOT, SHARED, accounts, applicants, needs_shared, split_off

from disjunct import (
    DisjunctError,
    DisjunctWarning,
    ScorecardClassifier,
    load_model,
    read_table,
    save_model,
)

pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")

X, y = split_off(applicants(3_000), "bad")
NAMED = ["debt", "income", "months", "job", "opened"]
POLICY = {
    "columns": {"sex": {"protected": True}, "debt": {"label": "the debt"}},
    "derived": {"burden": "debt / income"},
}


@pytest.fixture(scope="module")
def card():
    return ScorecardClassifier(policy=POLICY, budget=0.4).fit(X, y)


@pytest.fixture
def saved(card, cli):
    save_model(card, "m.json")
    X.to_csv("rows.csv", index=False)


def differs(before, after):
    return (before != after) & ~(before.isna() & after.isna())


@pytest.mark.slow
def test_every_change_clears_its_row_and_no_other_row_changes(card):
    changed = card.what_if(X, NAMED)
    is_changed = differs(X, changed).any(axis=1)
    assert is_changed.sum() > 1_000
    assert card.predict(X)[is_changed].all()
    assert not card.predict(changed)[is_changed].any()
    assert not differs(X, changed).drop(columns=NAMED).any(axis=None)
    assert (changed.dtypes == X.dtypes).all()


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMED)
def test_the_values_are_round_ones_of_trainings_range(card, name):
    changed = card.what_if(X, [name])[name]
    advised = changed[differs(X[name], changed)]
    assert len(advised) > 50
    assert advised.notna().all()
    if name == "job":
        assert set(advised) <= set(X.job)
    elif name == "opened":
        assert (advised == advised.dt.normalize()).all()
        assert advised.between(X.opened.min(), X.opened.max()).all()
    else:
        ordinary = X[name][X[name] != -9]
        assert advised.between(ordinary.min(), ordinary.max()).all()
        unit = {"debt": 0.1, "income": 1_000, "months": 1}[name]
        assert ((advised / unit).round(9) % 1 == 0).all()


def test_a_code_or_a_level_that_means_a_gap_is_never_advised_however_safe():
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "found": random.choice([999] * 10 + list(range(40)), 3_000),
            "declared": random.integers(12, size=3_000),
            "job": random.choice(["clerk", "driver", "Unknown"], 3_000),
        }
    )
    is_safe = (table.found == 999) | (table.declared == 11) | (table.job == "Unknown")
    policy = {"columns": {"declared": {"special": [11]}}}
    labels = drawn(1 - 5 * is_safe + 0.02 * table.found.clip(0, 40) - 0.4 * (table.job == "clerk"))
    card = ScorecardClassifier(policy=policy, positive=True).fit(table, labels)
    flagged = table[~is_safe]
    assert card.predict(flagged).all()
    for safe in ({"found": 999}, {"declared": 11}, {"job": "Unknown"}):
        assert not card.predict(flagged.assign(**safe)).all()
    with pytest.warns(DisjunctWarning, match=f"No change in .* clears {len(flagged):,} of"):
        assert card.what_if(flagged, list(table)).equals(flagged)


def test_the_advice_is_close_on_a_column_of_many_values():
    """It passes at most half a percent of the rows more than it must."""
    random = np.random.default_rng(0)
    table = pd.DataFrame({"owed": random.lognormal(8, 1, 5_000), "risk": random.normal(size=5_000)})
    card = ScorecardClassifier(positive=True).fit(
        table, drawn(np.log(table.owed) + table.risk - 10)
    )
    flagged = table[card.predict(table)]
    changed = card.what_if(flagged, ["owed"])
    changed = changed[changed.owed != flagged.owed]
    assert len(changed) > 500
    assert (changed.owed == changed.owed.map(lambda each: float(f"{each:.4g}"))).all()
    ordered = np.sort(table.owed)
    higher = ordered[(np.searchsorted(ordered, changed.owed) + 45).clip(max=4_999)]
    assert card.predict(changed.assign(owed=np.minimum(higher, flagged.owed[changed.index]))).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "keys", "is_kept_to"),
    [
        ("debt", {"can_change": "up"}, lambda old, new: new > old),
        ("debt", {"can_change": [24.5, 31]}, lambda old, new: new.between(24.5, 31)),
        (
            "opened",
            {"can_change": ["2021-01-01", "2021-02-01"]},
            lambda old, new: new.between("2021-01-01", "2021-02-01"),
        ),
        (
            "job",
            {"order": ["manager", "office", "sales", "none"], "can_change": ["office", "none"]},
            lambda old, new: new != "manager",
        ),
    ],
)
def test_it_keeps_to_can_change(name, keys, is_kept_to):
    card = ScorecardClassifier(policy={"columns": {name: keys}}, budget=0.4).fit(X, y)
    changed = card.what_if(X, [name])[name]
    is_changed = differs(X[name], changed)
    assert is_changed.sum() > 20
    assert is_kept_to(X[name], changed)[is_changed].all()
    assert "can_change" in card.export("policy")
    assert "advice" in card.to_html()


@pytest.mark.slow
def test_can_change_leaves_the_card_as_it_is():
    policy = {"columns": {"debt": {"can_change": "down"}}}
    plain, limited = (ScorecardClassifier(policy=each).fit(X, y) for each in (None, policy))
    assert limited.export() == plain.export()


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"debt": {"can_change": "sideways"}}, 'takes "up", "down" or the two ends'),
        ({"debt": {"can_change": [40, 10]}}, "Put the lower first"),
        ({"debt": {"can_change": ["a", 10]}}, "holds numbers"),
        ({"job": {"can_change": "up"}}, "needs their order"),
        ({"burden": {"can_change": "down"}}, "It is derived"),
        ({"sex": {"protected": True, "can_change": "up"}}, "never changed"),
    ],
)
def test_a_wrong_can_change_is_refused_by_the_fit(columns, message):
    with pytest.raises(DisjunctError, match=message):
        ScorecardClassifier(policy=POLICY | {"columns": columns}).fit(X, y)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("sex", "'sex' is protected"),
        ("burden", "'burden' is derived. Name what it comes from: 'debt', 'income'"),
        ("incom", "Did you mean 'income'"),
        (",", "uses none of the named columns"),
    ],
)
def test_a_column_that_cannot_change_is_refused(cli, saved, name, message):
    assert message in cli("predict m.json rows.csv --what-if", name, status=2).err


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("v4/model-pruned", "this model is a tree"),
        ("v4/model-alerts", "this model is an alert list"),
        ("v3/model-scorecard", "saved by an earlier release"),
    ],
)
def test_other_models_are_refused(cli, model, message):
    path = ROOT / f"tests/fixtures/{model}.json"
    assert (
        message
        in cli("predict", path, path.with_name("rows.csv"), "--what-if", "age", status=2).err
    )


def test_an_earlier_card_can_be_advised_once_it_is_refreshed(cli, churn):
    old = ROOT / "tests/fixtures/v3/model-scorecard.json"
    cli("fit churn.csv --keep points --out m.json --from", old)
    assert "A change clears" in cli("predict m.json churn.csv --what-if age,income").err


@pytest.mark.slow
@pytest.mark.parametrize("out", ["scored.csv", "scored.parquet"])
def test_the_command_gives_pythons_changes(cli, card, saved, out):
    said = cli(f"predict m.json rows.csv --what-if {','.join(NAMED)} --out {out}").err
    scored = pd.read_csv(out) if out.endswith("csv") else pd.read_parquet(out)
    assert list(scored.columns[-6:]) == ["what_if", *(f"what_if_{name}" for name in NAMED)]
    expected = card.what_if(X, NAMED)
    is_cleared = differs(X, expected).any(axis=1)
    assert f"A change clears {is_cleared.sum():,} of {card.predict(X).sum():,} flagged" in said
    assert scored.filter(like="what_if")[~is_cleared].isna().all(axis=None)
    scored["what_if_opened"] = pd.to_datetime(scored.what_if_opened)
    for name in NAMED:
        assert not differs(expected[name], scored[f"what_if_{name}"])[is_cleared].any()

    only_debt = differs(X, expected).sum(axis=1).eq(1) & differs(X.debt, expected.debt)
    verbs = np.select([expected.debt > X.debt, expected.debt < X.debt], ["raise", "lower"], "set")
    words = verbs + " the debt to " + expected.debt.map("{:g}".format)
    assert len(set(verbs[only_debt])) > 1
    assert list(scored.what_if[only_debt]) == list(words[only_debt])
    assert list(scored.what_if[is_cleared].str.count("; ") + 1) == list(
        differs(X, expected).sum(axis=1)[is_cleared]
    )


def test_the_order_of_names_and_of_rows_changes_nothing(card):
    expected = card.what_if(X, NAMED)
    assert card.what_if(X[::-1], NAMED[::-1])[::-1].equals(expected)
    assert card.what_if(X[7:8], NAMED).equals(expected[7:8])


@pytest.mark.slow
def test_a_file_as_users_save_it(cli):
    """Its cells have decimal commas, currency signs and dates. The advice is in plain numbers."""
    table = ROOT / "examples/churn.csv"
    cli("fit --target churn --treatment scorecard --out m.json", table)
    named = ["monthly fee", "plan", "signed up", "region"]
    said = cli("predict m.json --out s.csv", table, "--what-if", ",".join(named)).err
    assert "Not on the card, so never changed: 'region'" in said
    advised = pd.read_csv("s.csv", dtype=str).dropna(subset="what_if")
    assert len(advised) > 100
    assert advised.what_if_region.equals(advised.region)
    advised[named] = advised[[f"what_if_{name}" for name in named]]
    advised.to_csv("again.csv", index=False)
    assert "Flagged 0 of" in cli("predict m.json again.csv --what-if plan --out t.csv").err
    assert "input_what_if_plan" in pd.read_csv("t.csv")
    assert "what_if" not in cli("fit s.csv --target churn --out n.json").out


def as_polars(table):
    return pl.DataFrame({name: cells.to_numpy() for name, cells in table.items()})


KINDS_OF_X = {
    "categories": lambda table: table.astype({"plan": "category", "calls": "int8"}),
    "nullable": lambda table: table.convert_dtypes().astype({"fee": "float32"}),
    "objects": lambda table: table.astype(object),
    "polars": as_polars,
    "enum": lambda table: as_polars(table).with_columns(
        pl.col("plan").cast(pl.Enum(sorted(set(table.plan))))
    ),
    "array": lambda table: table.to_numpy(),
    "text": lambda table: table.astype(str),
}


@pytest.fixture(scope="module")
def accounts_card():
    table, labels, _ = accounts()
    table = table.assign(young=table.pop("age") < 35, zone=table.calls.clip(0, 3) * 100)
    return ScorecardClassifier(nominal=["zone"], budget=0.5).fit(table, labels), table


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS_OF_X)
@pytest.mark.parametrize("name", ["fee", "plan", "young", "calls"])
def test_x_comes_back_as_it_came(accounts_card, kind, name):
    card, table = accounts_card
    table = table[table.plan == "monthly"].set_axis(range(5, 5 + (table.plan == "monthly").sum()))
    named = [name, "zone"]
    expected = card.what_if(table, named)
    assert not expected.equals(table)
    given = KINDS_OF_X[kind](table)
    before = repr(given)
    changed = card.what_if(given, named)
    assert (type(changed), changed.shape, repr(given)) == (type(given), given.shape, before)
    np.testing.assert_allclose(card.predict_proba(changed), card.predict_proba(expected))
    if hasattr(given, "index"):
        assert changed.index.equals(given.index)
    if name != "plan" and kind != "array":
        assert list(changed.dtypes) == list(given.dtypes)


def test_rule_points_add_up(cli, churn):
    Path("p.toml").write_text("[scale]\n[columns.age]\ncuts = [35]\npoints = [10, 45]\n")
    cli("fit churn.csv --policy p.toml --out m.json")
    cli("predict m.json churn.csv --rule-points --out s.csv")
    scored = pd.read_csv("s.csv")
    card = load_model("m.json")
    by_rule = scored.filter(regex=r"^points_\d+$")
    assert list(by_rule) == [f"points_{number}" for number in card.rules_["rule"]]
    assert list(scored.points_1) == list(np.where(churn.age < 35, 10, 45))
    start = float(card.export().split("Start from ")[1].split(",")[0])
    np.testing.assert_allclose(start + by_rule.sum(axis=1), scored.points)
    np.testing.assert_allclose(card.points(churn, by_rule=True), by_rule)
    cli("fit churn.csv --treatment pruned --out tree.json")
    assert "Only a scorecard" in cli("predict tree.json churn.csv --rule-points", status=2).err


@needs_shared
@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "target"),
    [("real/hmeq", "BAD"), ("more/heloc", "RiskPerformance"), ("more/loans", "bad")],
)
def test_on_public_tables(file, target):
    table, labels = split_off(read_table(SHARED / f"data/{file}.csv.gz", library="pandas"), target)
    card = ScorecardClassifier().fit(table, labels)
    changed = card.what_if(table, list(table))
    is_flagged = card.predict(table) == card._model.classes[1]
    assert list(differs(table, changed).any(axis=1)) == list(is_flagged)
    assert (card.predict(changed) == card._model.classes[0]).all()
    assert not (differs(table, changed) & changed.isin([-9, -8, -7])).any(axis=None)
