"""A model keeps how its rows were read, and notices when it is shown them again."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from samples import ROOT, customers, selected

from disjunct import load_model

SPECIAL_CODE = ROOT / "tests/cases/special-code.csv"
pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")


@pytest.mark.slow
@pytest.mark.parametrize("treatment", ["scorecard", "alerts", "pruned"])
def test_a_code_for_a_gap_is_a_gap_in_new_rows(cli, treatment):
    cli(f"fit --missing 999999999 --treatment {treatment} --out m.json", SPECIAL_CODE)
    model = load_model("m.json")
    coded = pd.read_csv(SPECIAL_CODE)[["income"]]
    blank = coded.mask(coded == 999999999)
    expected = model.predict_proba(blank)[:, 1]
    np.testing.assert_array_equal(model.predict_proba(coded)[:, 1], expected)

    coded.astype(float).to_csv("floats.csv", index=False)  # the code is now 999999999.0
    coded.to_parquet("typed.parquet")
    for name in (SPECIAL_CODE, "floats.csv", "typed.parquet"):
        cli("predict --out scored.parquet m.json", name)
        np.testing.assert_array_equal(pd.read_parquet("scored.parquet")["probability"], expected)

    conditions = model.rules_["where"]
    np.testing.assert_array_equal(selected(coded, conditions), selected(blank, conditions))


def test_a_code_matches_however_its_number_is_written(cli, churn):
    churn.fillna({"income": -7777}).to_csv("t.csv", index=False)
    assert "-7777.0" in Path("t.csv").read_text(encoding="utf-8")
    cli("fit t.csv --target churn --missing -7777 --treatment pruned --out coded.json")
    cli("fit churn.csv --target churn --treatment pruned --out blank.json")
    assert cli("rules coded.json").out == cli("rules blank.json").out


def test_exported_rules_with_a_code_can_be_read_back(cli):
    cli("fit --missing 999999999 --treatment alerts --out m.json", SPECIAL_CODE)
    cli("rules m.json --format where --out own.sql")
    cli("fit --missing 999999999 --rules own.sql --out own.json", SPECIAL_CODE)
    learned, own = (load_model(name).rules_ for name in ("m.json", "own.json"))
    assert list(own["conditions"]) == list(learned["conditions"])


def test_an_earlier_models_answers_are_not_learned_from(cli, churn):
    cli("fit churn.csv --target churn --treatment scorecard --out first.json")
    cli("predict first.json churn.csv --reasons 2 --out scored.csv")
    said = cli("fit scored.csv --target churn --treatment scorecard --out second.json").err
    assert "an earlier model's answers" in said
    assert cli("rules second.json").out == cli("rules first.json").out


@pytest.mark.slow
def test_test_rows_that_training_saw_get_a_warning(cli, churn):
    fresh = customers(seed=1)
    fresh.to_csv("fresh.csv", index=False)
    pd.concat([fresh, churn[:100]]).to_csv("mixed.csv", index=False)
    fit = "fit churn.csv --target churn --treatment scorecard --out m.json --test"
    assert "flatter" not in cli(fit, "fresh.csv").err
    assert "100 of the 400 test rows are training rows" in cli(fit, "mixed.csv").err
    assert "they trained it" in cli(fit, "churn.csv").err
    assert "they trained it" in cli("rules m.json --test churn.csv").err
