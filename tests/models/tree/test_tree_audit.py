"""The audit of a tree's leaves."""

import numpy as np
import pandas as pd
import pytest
from imblearn.pipeline import make_pipeline
from samples import noise
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from disjunct import (
    SMOTE,
    C45Classifier,
    DisjunctError,
    RandomOverSampler,
    audit_rules,
    ec_scorer,
    error_concentration,
    load_dataset,
)


@pytest.mark.slow
@pytest.mark.parametrize(
    "estimator",
    [
        make_pipeline(SMOTE(random_state=0), C45Classifier(prune=False)),
        make_pipeline(
            StandardScaler(),
            RandomOverSampler(random_state=0),
            DecisionTreeClassifier(random_state=0),
        ),
        GridSearchCV(DecisionTreeClassifier(random_state=0), {"max_depth": [9, 12]}, cv=2),
    ],
    ids=["ours", "cart", "search"],
)
def test_the_audit_foretells_held_out_precision(estimator):
    X, y = load_dataset("satimage", library="pandas")
    train = np.random.default_rng(0).random(len(y)) < 0.4
    rules = audit_rules(estimator, X[train], y[train], repeats=1)
    tested = audit_rules(
        estimator, X[train], y[train], repeats=1, X_test=X[~train], y_test=y[~train]
    )
    fitted = estimator.fit(X[train], y[train])
    if hasattr(fitted, "steps"):
        leaves = fitted[-1].apply(fitted[0].transform(X[~train]) if len(fitted) == 3 else X[~train])
        assert rules.synthetic_share.max() > 0.8
    else:
        leaves = fitted.best_estimator_.apply(X[~train])
    own = rules.set_index("leaf").loc[leaves]
    correct, positive, solid = (
        own["class"].to_numpy() == y[~train],
        own["class"] == 1,
        own.trust == "solid",
    )
    assert (own["class"] == fitted.predict(X[~train])).all()
    assert own.precision[positive].mean() == pytest.approx(correct[positive].mean(), abs=0.07)
    assert (~correct[~solid]).mean() > 2 * (~correct[solid]).mean()
    assert rules.precision.between(rules.precision_low, rules.precision_high).all()
    assert rules.conditions.str.startswith(("pixel", *"-0123456789")).all()
    observed = pd.Series(correct).groupby(leaves).mean()
    np.testing.assert_allclose(tested.set_index("leaf").precision[observed.index], observed)
    assert ec_scorer(fitted, X[~train], y[~train]) == pytest.approx(
        error_concentration(own["size"], correct)
    )


def test_no_positive_rule_of_noise_is_solid():
    rules = audit_rules(
        make_pipeline(SMOTE(random_state=0), C45Classifier(prune=False)), *noise(1_000, 0.1)
    )
    positive = rules.filter(rules["class"] == 1)
    assert len(positive) > 10
    assert "solid" not in set(positive["trust"])
    assert positive["precision"].mean() < 0.2


def test_only_single_trees_can_be_audited():
    with pytest.raises(DisjunctError, match="no leaves"):
        audit_rules(make_pipeline(StandardScaler()), *noise(50, 0.3))
