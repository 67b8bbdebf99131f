"""The command, Python and a study fit from one spec, and save it."""

import json
from pathlib import Path

import pytest
from samples import customers, split_off
from sklearn.base import clone

from disjunct import (
    AlertClassifier,
    DisjunctError,
    ScorecardClassifier,
    load_model,
    load_study,
    run_study,
    save_model,
)

pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "classifier"),
    [
        ("--rules own.sql --extend", AlertClassifier(rules="own.sql", extend=True)),
        ("--treatment alerts", AlertClassifier()),
        ("--treatment scorecard", ScorecardClassifier()),
        (
            "--treatment scorecard --max-rules 4 --no-ramps --budget 10% --seed 2",
            ScorecardClassifier(4, ramps=False, budget=0.1, random_state=2),
        ),
    ],
)
def test_both_doors_save_the_same_spec_and_rules(cli, churn, flags, classifier):
    Path("own.sql").write_text("age < 30")
    cli(f"fit churn.csv --target churn {flags} --out command.json")
    save_model(classifier.fit(*split_off(churn)), "python.json")
    command, python = (
        json.loads(Path(f"{door}.json").read_text()) for door in ("command", "python")
    )
    assert command["spec"] == python["spec"]
    assert cli("rules command.json").out == classifier.export()
    assert len(classifier.rules_) > 1


def test_a_saved_card_with_the_users_ramp_refits_to_itself(tmp_path):
    X, y = split_off(customers())
    card = ScorecardClassifier(rules="age < 60 -- ramp to 20").fit(X, y)
    save_model(card, tmp_path / "card.json")
    assert clone(load_model(tmp_path / "card.json")).fit(X, y).export() == card.export()
    assert "ramp to 20" in card.export()


@pytest.mark.slow
def test_a_study_takes_the_cards_settings_and_hands_them_on(cli, churn):
    settings = "--max-rules 4 --max-conditions 1 --no-ramps"
    cli(f"study churn.csv --treatments pruned,scorecard --folds 3 --repeats 1 {settings} --out o")
    study = load_study("o")
    assert study.treatments["scorecard"]["conditions"]["mean"] == 4
    assert settings in study.settings["command"]
    cli(study.verdict["command"].removeprefix("disjunct "))
    (card,) = study.to_dict()["models"]
    conditions = [rule["conditions"] for rule in card["rules"]]
    assert conditions == load_model("model.json").rules_["conditions"].to_list()

    X, y = split_off(churn)
    same = run_study(
        X, y, "pruned,scorecard", folds=3, repeats=1, max_rules=4, max_conditions=1, ramps=False
    )
    assert same.folds == study.folds


def test_a_study_refuses_settings_that_no_treatment_takes():
    with pytest.raises(DisjunctError, match="No treatment of this study has a use for `max_rules`"):
        run_study(*split_off(customers()), "pruned", max_rules=4)


def test_alerts_are_told_to_take_a_budget_for_a_cost_ratio(cli, churn):
    error = cli("fit churn.csv --treatment alerts --cost-ratio 2 --out m.json", status=2).err
    assert "no use for --cost-ratio. Leave it out, or give --budget" in error


@pytest.mark.slow
@pytest.mark.parametrize("treatment", ["scorecard", "alerts", "soft"])
def test_threads_change_nothing(cli, churn, monkeypatch, treatment):
    monkeypatch.setattr("disjunct.models.rule_list.learner.THREADS_HELP_ABOVE_ROWS", 0)
    for jobs in (1, 3):
        cli(f"fit churn.csv --treatment {treatment} --jobs {jobs} --out {jobs}.json")
    assert Path("1.json").read_text() == Path("3.json").read_text()
