"""The audit of overlapping rules, on tables whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from samples import selected
from scipy.special import expit, logit

from disjunct import AlertClassifier, DisjunctWarning, ScorecardClassifier

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning"),
    pytest.mark.xdist_group("audit"),  # so that one worker fits the models
]


def one_cause(n_rows, seed, faint=0.0):
    """One column raises the rate from 10% to 40%. Thirty others give a search room to overfit."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.random((n_rows, 30))).add_prefix("x")
    log_odds = faint * (X - 0.5).sum(axis=1)
    X["cause"] = random.random(n_rows) < 0.15
    log_odds += logit(np.where(X["cause"], 0.4, 0.1))
    return X, 1 * (random.random(n_rows) < expit(log_odds))


def audit_of(classifier, faint=0.0, n_rows=1_000):
    """The rules of eight tables, each with its precision in training and on many new rows."""
    new_x, new_y = one_cause(8_000, 99, faint)
    tables = []
    for seed in range(8):
        rules = classifier.fit(*one_cause(n_rows, seed, faint)).rules_
        pairs = zip(selected(new_x, rules["where"]), rules["class"], strict=True)
        rules["truth"] = [(new_y[rows] == label).mean() for rows, label in pairs]
        tables.append(rules.assign(trained=rules["real_size"] / rules["real_rows"]))
    return pd.concat(tables, ignore_index=True)


@pytest.fixture(scope="module", params=["scorecard", "alerts"])
def audited(request):
    """The budget is more than the cause fills, so the rest is spent on faint columns."""
    if request.param == "alerts":
        return audit_of(AlertClassifier(budget=0.25), faint=0.5)
    return audit_of(ScorecardClassifier(), faint=0.5)


def test_the_optimism_is_taken_off():
    alerts = audit_of(AlertClassifier(budget=0.25), faint=0.7, n_rows=600)

    def flattery(figure):
        return np.average(alerts[figure] - alerts["truth"], weights=alerts["real_rows"])

    assert flattery("trained") > 0.1  # so there is some to take off
    assert abs(flattery("precision")) < 0.025


def test_the_intervals_cover_the_truth(audited):
    covered = audited["truth"].between(audited["precision_low"], audited["precision_high"])
    assert covered.mean() > 0.85


def test_rules_on_the_cause_are_solid_and_stable_and_those_on_faint_columns_are_less_so(audited):
    is_clear = audited["conditions"].str.contains("cause")
    is_solid = audited["trust"] == "solid"
    assert is_solid[is_clear].sum() >= 5
    assert is_solid[~is_clear].mean() < 0.15
    assert audited["stability"][is_clear].mean() > audited["stability"][~is_clear].mean() + 0.2


def test_a_card_calls_the_cause_solid_and_no_rule_on_pure_noise():
    rules = audit_of(ScorecardClassifier())
    is_real = rules["conditions"].str.contains("cause")
    assert not is_real.all()
    assert ((rules["trust"] == "solid") == is_real).all()


def test_no_rule_is_spent_on_pure_noise_and_the_unused_budget_is_said():
    with pytest.warns(DisjunctWarning, match="under the budget of 25%"):
        alerts = AlertClassifier(budget=0.25).fit(*one_cause(1_000, 0))
    assert list(alerts.rules_["conditions"]) == ["cause = True"]
