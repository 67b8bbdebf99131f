"""Error Concentration as a scikit-learn scorer."""

from typing import Any

import numpy as np

from disjunct._arrays import Flags, Floats
from disjunct.estimators.inputs import as_vector
from disjunct.estimators.trees import TreeView
from disjunct.metrics.concentration import error_concentration


def ec_scorer(estimator: Any, X: Any, y: Any) -> float:
    """Score a fitted tree's Error Concentration on test rows.

    Pass it as ``scoring``. It describes where the errors are, not how many, so it is nothing to
    maximise in a search.

    Parameters
    ----------
    estimator : fitted tree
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
    view = TreeView.of(estimator)
    return view.sizes()[view.leaves(X)], estimator.predict(X) == np.asarray(as_vector(y))
