"""With an amount, the queue catches more of it, everywhere alike, and says so truly."""

import io
import json
from pathlib import Path

import engines
import numpy as np
import pandas as pd
import pytest

from disjunct import (
    AlertClassifier,
    DisjunctError,
    ScorecardClassifier,
    TreatmentClassifier,
    evaluate_model,
    load_model,
    run_study,
)
from disjunct.assess.amounts import amount_result
from disjunct.assess.records import Source
from disjunct.assess.scored import Answers, Scored

pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")


def claims(n_rows, seed):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(random.random((n_rows, 2)).round(3), columns=["a", "b"])
    rows["sum"] = random.lognormal(6, 1, n_rows).round()
    y = random.random(n_rows) < 0.02 + 0.3 * (rows.a > 0.8) + 0.5 * (rows.b > 0.9) * (
        rows["sum"] < 400
    )
    rows.loc[::50, "sum"] = np.nan
    rows.loc[1::50, "sum"] *= -1
    return rows, y.astype(int)


def share_caught(rows, y, flagged):
    amounts = rows["sum"].clip(lower=0).fillna(0) * y
    return amounts[flagged].sum() / amounts.sum()


X, y = claims(7_000, seed=0)
NEW_X, NEW_Y = claims(40_000, seed=1)
KINDS = {
    "scorecard": ScorecardClassifier,
    "alerts": AlertClassifier,
    "pruned": TreatmentClassifier,
    "smote": lambda budget: TreatmentClassifier("smote", budget=budget),
}


@pytest.fixture(scope="module", params=KINDS)
def fitted(request):
    make = KINDS[request.param]
    return make(budget=0.04).fit(X, y, amount="sum"), make(budget=0.04).fit(X, y)


@pytest.mark.slow
def test_it_catches_more_than_the_plain_model_and_the_largest_amounts_as_promised(fitted):
    by_amount, plain = (each.predict(NEW_X) == 1 for each in fitted)
    assert by_amount.mean() == pytest.approx(0.04, abs=0.008)
    largest = NEW_X["sum"].fillna(0).rank(ascending=False, method="first") <= by_amount.sum()
    caught = share_caught(NEW_X, NEW_Y, by_amount)
    assert caught > 1.2 * max(share_caught(NEW_X, NEW_Y, each) for each in (plain, largest))
    promised = fitted[0]._model.review.folds.amount.caught
    assert promised.low < caught < promised.high

    found = evaluate_model(fitted[0], NEW_X, NEW_Y)
    assert found["amount_caught"] == pytest.approx(caught)
    by_size = share_caught(NEW_X, NEW_Y, largest)
    assert found["largest_amounts_caught"] == pytest.approx(by_size, abs=0.001)


@pytest.mark.slow
def test_a_budget_moves_the_cut_and_a_threshold_is_still_a_probability(fitted):
    model = fitted[0]
    assert model.predict(NEW_X, budget="1%").mean() == pytest.approx(0.01, abs=0.004)
    by_probability = model.predict_proba(NEW_X)[:, 1] > 0.2
    assert (model.predict(NEW_X, threshold=0.2) == by_probability).all()


@pytest.mark.slow
@pytest.mark.parametrize("opening", engines.ENGINES)
def test_sql_flags_the_same_rows(fitted, opening):
    new = NEW_X[:400]
    with opening() as engine:
        engine.load(new.assign(id=range(400)), dict.fromkeys([*new, "id"], "DOUBLE"))
        theirs = engine.run(fitted[0].export("sql", dialect=engine.dialect)).sort_values("id")
    ours = fitted[0].explain(new, reasons=0)
    assert theirs.prediction.astype(int).tolist() == ours.prediction.tolist()
    assert theirs.rule.tolist() == ours.rule.tolist()
    expected = ours.probability * new["sum"].clip(lower=0).fillna(0)
    assert theirs.expected_amount.tolist() == pytest.approx(expected.tolist())
    assert ours.expected_amount.tolist() == pytest.approx(expected.tolist())


def test_weights_count_in_the_budget_and_in_the_catch():
    is_kept = (y == 1) | (X.index % 4 == 0)
    weights = np.where(y[is_kept] == 1, 1, 4)
    card = ScorecardClassifier(budget=0.04).fit(X[is_kept], y[is_kept], weights, amount="sum")
    flagged = card.predict(NEW_X) == 1
    assert flagged.mean() == pytest.approx(0.04, abs=0.008)
    promised = card._model.review.folds.amount.caught
    assert promised.low < share_caught(NEW_X, NEW_Y, flagged) < promised.high


def test_a_few_huge_amounts_make_no_solid_rule_and_no_narrow_interval():
    rows = X.assign(odd=0)
    huge = np.flatnonzero(y)[:3]
    rows.loc[huge, ["odd", "sum"]] = 1, 1e9
    alerts = AlertClassifier(budget=0.04).fit(rows, y, amount="sum")
    solid = alerts.rules_[alerts.rules_["trust"] == "solid"]
    assert solid["real_rows"].min() > 20
    caught = alerts._model.review.folds.amount.caught
    assert caught.high - caught.low > 0.4


@pytest.mark.slow
@pytest.mark.parametrize("spread", [0.5, 1.5, 2.0])
def test_the_interval_covers_the_true_share(spread):
    def scored(n_rows, random):
        amounts = random.lognormal(0, spread, n_rows)
        flagged = 1.0 * (amounts * random.random(n_rows) > np.exp(spread))
        ones = np.ones(n_rows)
        rows = np.arange(n_rows)
        answers = Answers(ones, ones, flagged, amounts, amounts)
        return amount_result(Scored.of(answers, Source("new"), rows, ones, ones), "sum")

    random = np.random.default_rng(0)
    truth = scored(2_000_000, random).caught.value
    draws = [scored(200, random).caught for _ in range(2_000)]
    assert np.mean([each.low <= truth <= each.high for each in draws]) > 0.9


@pytest.mark.slow
def test_the_command_shows_it_from_the_fit_to_the_page(cli):
    X.assign(bad=y).to_csv("claims.csv", index=False)
    NEW_X.assign(bad=NEW_Y)[:3_000].to_csv("new.csv", index=False)
    fit = cli("fit claims.csv --amount sum --budget 4% --treatment scorecard --out m.json")
    assert "'sum' is negative or missing in 280 rows, and counts as 0" in fit.err
    assert "where the probability times sum is above" in fit.out
    assert "As many of the largest amounts hold" in fit.out
    assert "flagged at a total" not in " ".join(fit.out.split())

    scored = pd.read_csv(io.StringIO(cli("predict m.json new.csv --points").out))
    assert list(scored)[-3:] == ["points", "band", "expected_amount"]
    assert scored.prediction.tolist() == list(map(int, load_model("m.json").predict(NEW_X[:3_000])))
    assert "amount caught" in cli("evaluate m.json new.csv").out
    cli("report m.json --test new.csv --out page.html")
    assert "sum caught" in Path("page.html").read_text()
    refusal = cli("predict m.json new.csv --reasons 2 --reasons-from cutoff", status=2).err
    assert "flags by expected amount" in refusal


def test_a_trees_page_says_that_the_amount_decides():
    page = TreatmentClassifier(budget=0.04).fit(X, y, amount="sum").to_html()
    assert "A row is flagged by its expected amount instead" in page


@pytest.mark.slow
def test_a_study_sets_it_beside_the_largest_amounts_and_resumes(cli):
    X.assign(bad=y).to_csv("claims.csv", index=False)
    line = "study claims.csv --amount sum --budget 4% --folds 3 --treatments scorecard,logistic"
    first = cli(line)
    assert "for the largest amounts." in " ".join(first.out.split())
    assert "--amount sum" in first.out.splitlines()[-1]
    assert "The amount caught" in Path("claims-study/report.html").read_text()
    card = json.loads(Path("claims-study/study.json").read_text())["treatments"]["scorecard"]
    assert card["amount_caught"]["mean"] > 1.2 * card["largest_amounts_caught"]["mean"]
    gain = next(each for each in card["gains"] if each["budget"] == 0.04)
    assert gain["amount_caught"] == pytest.approx(card["amount_caught"]["mean"], abs=0.03)
    again = cli(line)
    assert "Resuming" in again.err
    assert again.out == first.out


@pytest.mark.parametrize(
    ("rows", "roles", "message"),
    [
        (X, {"amount": X["sum"]}, "the name of a column of X"),
        (X.assign(sum=-1.0), {"amount": "sum"}, "never above 0"),
        (X.assign(sum="a"), {"amount": "sum"}, "does not hold numbers"),
        (X, {"amount": "a", "time": "a"}, "Give it no other role"),
    ],
)
def test_an_amount_that_cannot_be_is_refused(rows, roles, message):
    with pytest.raises(DisjunctError, match=message):
        run_study(rows, y, "pruned", **roles)
