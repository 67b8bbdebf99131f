"""The reasons that `explain` gives for trees and alerts."""

import re

import pytest
from samples import customers, selected, split_off

from disjunct import (
    TreatmentClassifier,
)

X, y = split_off(customers(2_000))
NEW_X, NEW_Y = split_off(customers(6_000, seed=1))
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")]


@pytest.mark.parametrize("treatment", ["alerts", "soft", "smote"])
def test_every_reason_is_true_of_its_row(treatment):
    model = TreatmentClassifier(treatment).fit(X[:500], y[:500])
    rules, told = model.rules_.set_index("rule"), model.explain(NEW_X[:400])
    met = dict(zip(rules.index, selected(NEW_X[:400], rules["where"]), strict=True))
    by_words, checked = dict(zip(rules["conditions"], rules.index, strict=True)), 0
    for row, answer in told.iterrows():
        assert answer.trust != "solid" or met[answer.rule][row]
        for reason in answer.filter(like="reason").dropna():
            if rule := by_words.get(re.sub(r" \([-+][\d.]+\)$", "", reason)):
                checked += 1
                assert met[rule][row]
            else:  # a tree's row with a gap is told only what it does meet
                assert treatment in ("soft", "smote")
                assert NEW_X.loc[row].isna().any() or answer.trust == "unproven"
    assert checked > 10
