"""Use a saved model at another cut, or list only some of its rules."""

import io
import json

import pandas as pd
import pytest
from samples import customers

pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")


@pytest.mark.slow
@pytest.mark.parametrize("treatment", ["scorecard", "soft"])
def test_a_budget_or_threshold_needs_no_refit(cli, treatment):
    customers(1_500).to_csv("t.csv", index=False)
    cli(f"fit t.csv --treatment {treatment} --target churn --out m.json")
    told = cli("predict m.json t.csv --budget 10% --out s.csv").err
    share = (pd.read_csv("s.csv").prediction == "yes").mean()
    assert 0.07 < share < 0.13
    assert f"({share:.1%})" in told
    scored = pd.read_csv(io.StringIO(cli("predict m.json t.csv --threshold 0.8").out))
    assert (scored.prediction == "yes").tolist() == (scored.probability > 0.8).tolist()
    assert "or --budget" in cli("predict m.json t.csv --threshold 0.8 --budget 5%", status=2).err
    gains = json.loads(cli("evaluate m.json t.csv --json").out)["gains"]
    assert [each["budget"] for each in gains] == [0.01, 0.02, 0.05, 0.1, 0.2]


def test_rules_can_be_filtered(cli, churn):
    cli("fit churn.csv --target churn --treatment smote --out m.json")
    every, some, top = (
        pd.read_csv(io.StringIO(cli(f"rules m.json --format csv {choice}").out))
        for choice in ("", "--class no --trust solid", "--top 2")
    )
    assert list(some.rule) == list(every.rule[(every["class"] == "no") & (every.trust == "solid")])
    assert (len(some) > 0, list(top["class"])) == (True, ["yes", "yes"])
