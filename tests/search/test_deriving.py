"""The search for derived columns finds planted ones, and nothing else."""

import numpy as np
import pandas as pd
import pytest
from samples import customers, split_off
from sklearn.metrics import average_precision_score, brier_score_loss

from disjunct import AlertClassifier, DisjunctError, ScorecardClassifier, load_model, run_study
from disjunct.api.problems import python_problem
from disjunct.policy.constraints import NO_CONSTRAINTS
from disjunct.search import deriving

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")]

CAUSES = {
    "claim_per_price": lambda rows: rows.claim / rows.price > 1.5,
    "hot_minus_cold": lambda rows: rows.hot - rows.cold < 7,
    "claim_times_years": lambda rows: rows.claim * rows.years > 2_500,
    "sum_of_late": lambda rows: rows.filter(like="late").sum(axis=1) > 26,
}


def claims(cause, n_rows=3_000, seed=0):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(random.integers(9, size=(n_rows, 5))).add_prefix("late_")
    rows["claim"] = random.lognormal(5, 0.8, n_rows).round()
    rows["price"] = random.lognormal(5.7, 0.8, n_rows).round()
    rows["years"] = random.lognormal(1.5, 0.8, n_rows).round(1)
    rows["cold"] = random.normal(300, 4, n_rows).round(1)
    rows["hot"] = (rows.cold + random.normal(10, 2.5, n_rows)).round(1)
    return rows, random.random(n_rows) < np.where(cause(rows), 0.75, 0.02)


def found_in(X, y):
    found = deriving.find_derived(python_problem(X, y).table, NO_CONSTRAINTS)
    return [column.name for column in found.columns]


@pytest.mark.parametrize("name", CAUSES)
def test_a_planted_formula_is_found_alone(name):
    assert found_in(*claims(CAUSES[name])) == [name]


@pytest.mark.parametrize(
    "cause",
    [
        lambda rows: rows.index % 7 == 0,
        lambda rows: (rows.claim > 400) | (rows.years > 12),
        lambda rows: (rows.claim > 200) & (rows.price < 250),
        lambda rows: (rows.claim - 150).abs() > 120,
    ],
    ids=["noise", "two columns", "a conjunction", "a turn"],
)
def test_what_plain_columns_can_say_gets_none(cause):
    assert [found_in(*claims(cause, seed=seed)) for seed in range(3)] == [[], [], []]


X, y = claims(CAUSES["claim_per_price"], 6_500)
NEW_X, NEW_Y = claims(CAUSES["claim_per_price"], 20_000, seed=1)


@pytest.mark.parametrize("kind", [ScorecardClassifier, AlertClassifier])
def test_it_helps_on_new_rows_by_as_much_as_the_folds_promise(kind):
    """The budget is the cause's share. A smaller one would have to part rows that all tie."""
    plain, derived = (kind(derive=derive, budget=0.16).fit(X, y) for derive in (False, True))
    before, after = (
        brier_score_loss(NEW_Y, m.predict_proba(NEW_X)[:, 1]) for m in (plain, derived)
    )
    assert after < before
    is_flagged = derived.predict(NEW_X)
    promise = derived._model.baseline.promise
    assert promise.precision == pytest.approx(NEW_Y[is_flagged].mean(), abs=0.04)
    assert promise.flagged == pytest.approx(is_flagged.mean(), abs=0.02)


def test_the_promise_holds_where_the_budget_ends_among_tied_rows():
    card = ScorecardClassifier(derive=True, budget=0.12).fit(X, y)
    precision = NEW_Y[card.predict(NEW_X)].mean()
    assert card._model.baseline.promise.precision == pytest.approx(precision, abs=0.04)


def test_every_fold_searches_its_own_rows_without_the_others_finds(monkeypatch):
    searched = []
    search = deriving.find_derived

    def spy(table, constraints):
        searched.append((table.n_rows, len(table.schema)))
        return search(table, constraints)

    monkeypatch.setattr(deriving, "find_derived", spy)
    ScorecardClassifier(derive=True).fit(X, y)
    assert sorted(searched) == [(5_200, X.shape[1])] * 5 + [X.shape]


def test_the_printed_line_is_a_policys_and_the_model_needs_only_plain_columns(cli, tmp_path):
    X.assign(bad=y).to_csv("claims.csv", index=False)
    said = cli("fit claims.csv --derive --out found.json").err
    line = said.split("For a policy's [derived]: ")[1].splitlines()[0]
    (tmp_path / "kept.toml").write_text(f"[derived]\n{line}")
    cli("fit claims.csv --policy kept.toml --out kept.json")
    (tmp_path / "whole.toml").write_text(cli("rules found.json --format policy").out)
    cli("fit claims.csv --policy whole.toml --out whole.json")
    found, kept, whole = (
        load_model(f"{name}.json").predict_proba(NEW_X)[:, 1] for name in ("found", "kept", "whole")
    )
    assert whole == pytest.approx(found)
    assert average_precision_score(NEW_Y, kept) == pytest.approx(
        average_precision_score(NEW_Y, found), abs=0.01
    )


def test_a_column_that_the_policy_steers_is_in_no_formula():
    policy = {"columns": {"price": {"direction": "down"}}}
    card = ScorecardClassifier(derive=True, policy=policy).fit(X, y)
    assert "price" not in "".join(card._model.found_columns())


def test_a_study_derives_for_its_rule_models_alone():
    settings = {"folds": 2, "repeats": 1, "treatments": ["pruned", "scorecard", "alerts"]}
    plain, derived = (
        run_study(X[:2_000], y[:2_000], derive=derive, **settings).treatments
        for derive in (False, True)
    )
    assert derived["pruned"]["auc"] == plain["pruned"]["auc"]
    before, after = (each["scorecard"]["brier"]["mean"] for each in (plain, derived))
    assert after < before
    with pytest.raises(DisjunctError, match="No treatment of this study has a use for `derive`"):
        run_study(*split_off(customers()), "pruned", derive=True)
