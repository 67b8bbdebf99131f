"""`positive` keeps its meaning where scikit-learn recodes the labels as 0 and 1."""

import numpy as np
import pytest
from samples import accounts
from sklearn.ensemble import BaggingClassifier, StackingClassifier, VotingClassifier
from sklearn.model_selection import cross_val_predict

from disjunct import AlertClassifier, DisjunctError

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")]

X, IS_RARE, _ = accounts(600)
X = X[["calls", "fee"]].to_numpy()
# The rarer label, the other, and the one that is to be positive.
LABELS = [("bad", "good", "bad"), (1, 2, 1), (2, 1, 1), (1, 0, 1), (1, 0, 0)]


def alerts(positive):
    return AlertClassifier(rules=["x0 > 2"], positive=positive)


@pytest.mark.parametrize(("rare", "other", "positive"), LABELS)
@pytest.mark.parametrize(
    "around",
    [
        lambda model: VotingClassifier([("ours", model)], voting="soft"),
        lambda model: StackingClassifier([("ours", model)], cv=2),
        lambda model: BaggingClassifier(model, n_estimators=1, random_state=0),
    ],
    ids=["voting", "stacking", "bagging"],
)
def test_an_ensemble_flags_the_class_that_was_named(around, rare, other, positive):
    ensemble = around(alerts(positive)).fit(X, np.where(IS_RARE, rare, other))
    flagged = ensemble.estimators_[0].predict(X[X[:, 0] > 2])
    assert set(ensemble.classes_[flagged]) == {positive}


@pytest.mark.parametrize(("rare", "other", "positive"), LABELS)
def test_cross_val_predict_gives_what_a_plain_fit_does(rare, other, positive):
    y = np.where(IS_RARE, rare, other)
    halves = [(np.arange(300), np.arange(300, 600)), (np.arange(300, 600), np.arange(300))]
    model = AlertClassifier("20%", positive=positive)
    found = cross_val_predict(model, X, y, cv=halves, method="predict_proba")
    np.testing.assert_allclose(found[300:], model.fit(X[:300], y[:300]).predict_proba(X[300:]))


def test_a_worker_that_cannot_see_the_labels_refuses():
    y = np.where(IS_RARE, 1, 2)
    with pytest.raises(DisjunctError, match="recoded the labels as 0 and 1 in another process"):
        cross_val_predict(alerts(1), X, y, cv=2, method="predict_proba", n_jobs=2)
    assert set(cross_val_predict(alerts(1), X, y - 1, cv=2, n_jobs=2)) == {0, 1}
