"""A policy's derived columns are like any other, and keep the promises made of their inputs."""

import engines
import numpy as np
import pytest
from samples import applicants, split_off

from disjunct import DisjunctError, ScorecardClassifier, load_model, run_study, save_model

pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")

X = split_off(applicants(), applicants().columns[-1])[0]
BURDEN = 1_000 * X.debt / X.income
y = np.random.default_rng(0).random(len(X)) < np.where(BURDEN > 1.2, 0.6, 0.05) + 0.2 * (
    X.job == "sales"
)
DERIVED = {
    "burden": "1000 * debt / income",
    "stretched": "burden > 1 AND months < 20",
    "initial": "UPPER(LEFT(job, 1))",
    "review": "opened + INTERVAL '1 year'",
}
UP = {"direction": "up"}
REQUIRED = {name: {"required": True} for name in DERIVED}
TYPES = dict.fromkeys(X, "DOUBLE") | {"job": "TEXT", "sex": "TEXT", "opened": "DATE", "id": "INT"}


@pytest.fixture(scope="module")
def card():
    return ScorecardClassifier(policy={"derived": DERIVED, "columns": REQUIRED}).fit(X, y)


def test_the_card_uses_them_and_says_what_they_are(card):
    assert set(DERIVED) <= set(card.rules_["factor"])
    assert card.rules_["factor"][0] == "burden"
    assert "burden is 1000 * debt / income." in " ".join(card.export().split())
    assert card.n_features_in_ == X.shape[1]


@pytest.mark.slow
@pytest.mark.parametrize("opening", engines.ENGINES)
def test_sql_gives_the_same_probabilities_and_reasons(card, opening):
    new = X[:200].assign(income=lambda rows: rows.income.mask(rows.index % 9 == 0, 0))
    new.loc[::7, "job"] = "pilot"
    with opening() as engine:
        engine.load(new.assign(id=range(200), opened=new.opened.dt.strftime("%Y-%m-%d")), TYPES)
        theirs = engine.run(card.export("sql", dialect=engine.dialect, reasons=2)).sort_values("id")
    ours = card.explain(new, reasons=2)
    assert theirs.probability.astype(float).tolist() == pytest.approx(
        ours.probability.tolist(), abs=1e-9
    )
    assert theirs.reason_1.fillna("").tolist() == ours.reason_1.fillna("").tolist()


@pytest.mark.slow
def test_where_is_on_the_tables_own_columns(card):
    with engines.duck() as duck:
        duck.load(X.assign(id=0, opened=X.opened.dt.strftime("%Y-%m-%d")), TYPES)
        for where, rows in zip(card.rules_["where"], card.rules_["real_rows"], strict=True):
            assert duck.run(f"SELECT COUNT(*) AS n FROM data WHERE {where}").n[0] == rows


def test_they_survive_saving_and_the_policy_format(card, tmp_path):
    save_model(card, tmp_path / "card.json")
    (tmp_path / "card.toml").write_text(card.export("policy"))
    again = ScorecardClassifier(policy=tmp_path / "card.toml").fit(X, y)
    for other in (load_model(tmp_path / "card.json"), again):
        assert other.predict_proba(X) == pytest.approx(card.predict_proba(X))


def test_a_direction_holds_through_a_ratio():
    """The data say that risk rises with the burden, which the policy forbids."""
    policy = {"derived": {"burden": "debt / (1 + income)"}, "columns": {"income": UP}}
    card = ScorecardClassifier(policy=policy).fit(X, y)
    richer = X.assign(income=2 * X.income)
    assert (card.predict_proba(richer)[:, 1] >= card.predict_proba(X)[:, 1] - 1e-12).all()


def test_a_gap_stays_the_worst_through_a_ratio():
    policy = {"derived": {"burden": "debt / income"}, "columns": {"debt": {"missing": "worst"}}}
    card = ScorecardClassifier(policy=policy).fit(X, y)
    blank = X.assign(debt=np.nan)
    assert (card.predict_proba(blank)[:, 1] >= card.predict_proba(X)[:, 1] - 1e-12).all()


@pytest.mark.slow
def test_a_study_has_them_in_every_fold():
    settings = {"folds": 3, "repeats": 1, "max_conditions": 1}
    plain = run_study(X, y, "scorecard", **settings)
    derived = run_study(X, y, "scorecard", policy={"derived": DERIVED}, **settings)
    before, after = (each.treatments["scorecard"]["auc"]["mean"] for each in (plain, derived))
    assert after > before


@pytest.mark.parametrize(
    ("derived", "columns", "message"),
    [
        ({"debt": "income / 2"}, {}, r"\[derived\] debt: There is a column called 'debt' already"),
        ({"a": "debt / incme"}, {}, r"\[derived\] a: .*Did you mean 'income'"),
        ({"a": "b + 1", "b": "debt"}, {}, "no column 'b'"),
        ({"a": 3}, {}, "SQL in quotes"),
        ({"a": "sex || job"}, {"sex": {"protected": True}}, "'sex' is not learned from"),
        (
            {"a": "debt / income"},
            {"debt": UP, "income": UP},
            "direction at .columns.income",
        ),
        ({"a": "ABS(debt - 30)"}, {"debt": UP}, "direction at .columns.debt"),
        ({"a": "COALESCE(debt, 0)"}, {"debt": {"missing": "worst"}}, "missing at .columns.debt"),
    ],
)
def test_a_derived_column_that_cannot_be_is_refused(derived, columns, message):
    with pytest.raises(DisjunctError, match=message):
        ScorecardClassifier(policy={"derived": derived, "columns": columns}).fit(X, y)
