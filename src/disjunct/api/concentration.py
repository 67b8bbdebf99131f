"""Error Concentration of a fitted estimator, on test rows."""

from typing import Any

import numpy as np

from disjunct._arrays import Flags, Floats
from disjunct.api.arguments import as_vector
from disjunct.api.auditing import has_overlapping_rules
from disjunct.metrics.concentration import error_concentration
from disjunct.models.sklearn.estimators import transformed, unwrap
from disjunct.models.sklearn.tree_view import view_of


def ec_scorer(estimator: Any, X: Any, y: Any) -> float:
    """Score a fitted model's Error Concentration on test rows.

    Pass it as ``scoring``. It describes where the errors are, not how many, so it is nothing to
    maximise in a search.

    Parameters
    ----------
    estimator : fitted tree, scorecard or alert list
        Ours or scikit-learn's, or a pipeline or search that ends in one.
    X, y : test rows and their classes

    Returns
    -------
    float
        From -1 to 1; NaN if there are no errors, or no correct rows.

    Examples
    --------
    >>> from sklearn.model_selection import cross_validate
    >>> from disjunct import C45Classifier, load_dataset
    >>> scores = cross_validate(C45Classifier(), *load_dataset("pima"), scoring={"ec": ec_scorer})
    >>> bool(scores["test_ec"].mean() > 0)
    True
    """
    return error_concentration(*sizes_and_outcomes(estimator, X, y))


def sizes_and_outcomes(estimator: Any, X: Any, y: Any) -> tuple[Floats, Flags]:
    """For each test row, the size of its disjunct and whether it is classified correctly."""
    y = np.asarray(as_vector(y))
    if has_overlapping_rules(estimator):
        steps, classifier = unwrap(estimator)
        predictions = classifier._model.predict(classifier._values(transformed(steps, X)))
        return predictions.size, classifier._labels(predictions.classes) == y
    view = view_of(estimator)
    return view.sizes()[view.leaves(X)], estimator.predict(X) == y
