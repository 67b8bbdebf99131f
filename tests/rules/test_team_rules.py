"""Rules as teams write them: at both doors, on new text, and with every fault named at once."""

import io
import warnings
from pathlib import Path

import pandas as pd
import pytest
from samples import customers, selected, split_off
from sklearn.base import clone

from disjunct import (
    AlertClassifier,
    DisjunctError,
    ScorecardClassifier,
    audit_rules,
    load_model,
    save_model,
)

X, y = split_off(customers(1_000))
MANY = [f"age = {age}" for age in range(50, 71)]
pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")


def said_by(model, rows=X):
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        model.fit(rows, y)
    return "\n".join(str(each.message) for each in said)


def test_every_bad_line_is_named_at_once_in_the_users_own_words(cli, churn):
    Path("mine.sql").write_text("agee > 3\nage < 30\nsoundex(city) = 'O1'\nincome >> \n")
    error = cli("fit churn.csv --target churn --rules mine.sql --out m.json", status=2).err
    listed = error[error.index("Error") :].splitlines()
    assert listed[0] == "Error: 3 lines of the rules cannot be read."
    assert "Line 1 of the rules, `agee > 3`: There is no column 'agee'" in listed[1]
    assert "Line 3 of the rules, `soundex(city) = 'O1'`" in listed[2]
    assert "Line 4 of the rules, `income >>`" in listed[3]


def test_a_level_that_training_lacks_is_warned_of_and_fires_later():
    alerts = AlertClassifier(rules="city IN ('Oslo', 'Bergen', 'Zurich')")
    said = said_by(alerts)
    assert "No row has 'Bergen' in 'city'." in said
    assert "Did you mean 'Zürich'?" in said
    new = X[:3].assign(city=["Bergen", "Paris", "Oslo"])
    assert alerts.predict(new).tolist() == ["yes", "no", "yes"]


def test_text_that_an_expression_never_meets_is_warned_of():
    rule = "CASE WHEN city = 'oslo' THEN income END > 100"
    assert "No row has 'oslo' in 'city'. Did you mean 'Oslo'?" in said_by(
        AlertClassifier(rules=rule)
    )


@pytest.mark.parametrize("treatment", ["alerts", "scorecard"])
def test_the_command_and_python_agree_on_text_that_training_never_had(cli, churn, treatment):
    rules = ["lower(city) LIKE '%york%'", "income / age < 40", "YEAR(joined) = 2024 AND member"]
    Path("mine.sql").write_text("\n".join(rules))
    cli(f"fit churn.csv --target churn --rules mine.sql --treatment {treatment} --out m.json")
    new = customers(200, seed=3).assign(city=["Yorkshire", "Lima"] * 100)
    new.to_csv("new.csv", index=False)
    finished = cli("predict m.json new.csv --reasons 3")
    scored = pd.read_csv(io.StringIO(finished.out))
    model = load_model("m.json")
    assert scored.probability.tolist() == pytest.approx(model.predict_proba(new)[:, 1])
    assert model._model.scorer.activations(model._values(new))[0].tolist() == [1, 0] * 100
    assert "has not seen" not in finished.err
    assert list(model.feature_names_in_) == list(X)


def test_a_rule_may_read_the_time_and_new_rows_must_have_it(cli, churn):
    Path("mine.sql").write_text("EXTRACT(month FROM joined) <= 3 AND age < 50")
    cli("fit churn.csv --target churn --time joined --rules mine.sql --out m.json")
    cli("predict m.json churn.csv --out scored.parquet")
    expected = (churn.joined.dt.month <= 3) & (churn.age < 50)
    assert (pd.read_parquet("scored.parquet").prediction == "yes").tolist() == expected.tolist()
    churn.drop(columns="joined").to_csv("short.csv", index=False)
    assert "lacks the column(s) 'joined'" in cli("predict m.json short.csv", status=2).err


@pytest.mark.parametrize("column", ["churn", "member"])
def test_no_expression_reads_the_target_or_a_protected_column(cli, churn, column):
    Path("mine.sql").write_text(f"LENGTH({column}) + age > 30")
    line = "fit churn.csv --target churn --protected member --rules mine.sql --out m.json"
    assert f"'{column}' is not learned from" in cli(line, status=2).err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("comment", "is_ramp"),
    [
        ("ramp to 20", True),
        ("ramp to 20, rule 3, solid, +12 points", True),
        ("ramp to 20 if the pilot goes well", False),
        ("ramp to 1,000", False),
        ("do not ramp to 20", False),
    ],
)
def test_only_the_exported_comment_makes_a_ramp(comment, is_ramp):
    card = ScorecardClassifier(rules=f"age < 60 -- {comment}")
    said = said_by(card)
    assert ("ramp to" in card.rules_["conditions"][0]) == is_ramp
    assert ("makes no ramp" in said) != is_ramp


@pytest.mark.slow
@pytest.mark.parametrize("kind", [AlertClassifier, ScorecardClassifier])
def test_more_rules_than_the_limit_are_extended_alike_at_both_doors(cli, churn, kind):
    Path("mine.sql").write_text("\n".join(MANY))
    treatment = kind._treatment
    cli(f"fit churn.csv --target churn --rules mine.sql --treatment {treatment} --extend --out m")
    from_python = kind(rules="mine.sql", extend=True).fit(*split_off(churn)).rules_["where"]
    assert len(from_python) > len(MANY)
    assert list(from_python) == list(load_model("m").rules_["where"])


def test_the_search_leaves_the_parts_of_rules_alone():
    card = ScorecardClassifier(rules="age * 2 = 44", extend=True).fit(X, y)
    assert ["age * 2" in each for each in card.rules_["conditions"]].count(True) == 1


def test_a_saved_card_is_fitted_again_as_it_was(tmp_path):
    card = ScorecardClassifier(rules=["income / age < 90 -- ramp to 20"]).fit(X, y)
    save_model(card, tmp_path / "card.json")
    loaded = load_model(tmp_path / "card.json")
    pd.testing.assert_frame_equal(loaded.rules_, card.rules_)
    pd.testing.assert_frame_equal(clone(loaded).fit(X, y).rules_, card.rules_)


def test_a_long_rule_is_no_path_and_a_mistyped_path_is_no_rule():
    rule = f"age IN ({', '.join(map(str, range(2_000)))}) AND member"
    flagged = AlertClassifier(rules=rule).fit(X, y).predict(X) == "yes"
    assert flagged.tolist() == selected(X, [rule])[0].tolist()
    with pytest.raises(DisjunctError, match=r"(?i)rulez\.sql.*no such file"):
        AlertClassifier(rules="my/rulez.sql").fit(X, y)


def test_a_card_refuses_folds_that_it_would_not_use():
    with pytest.raises(DisjunctError, match="Leave out folds and repeats"):
        audit_rules(ScorecardClassifier(), X, y, folds=3)
