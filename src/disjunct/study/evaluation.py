"""Score a finished model on new labelled rows."""

import numpy as np

from disjunct._files import Json
from disjunct.data.table import Table
from disjunct.metrics.calibration import brier_score
from disjunct.metrics.concentration import error_concentration
from disjunct.metrics.confusion import Confusion
from disjunct.metrics.ranking import auc, average_precision
from disjunct.model.model import Model
from disjunct.model.predictor import disjunct_sizes


def evaluate(model: Model, test: Table) -> Json:
    """Measures of the positive class (label 1) against the rest, and each rule's record."""
    predictions, positive = model.predict(test.values), test.labels == 1
    probability = predictions.probabilities[:, model.positive]
    predicted = predictions.classes == model.positive
    correct, confusion = predicted == positive, Confusion.of(positive, predicted)
    size, real_size = (
        disjunct_sizes(weights, model.rules.classes)[predictions.leaves]
        for weights in (model.predictor.tree.weights, model.real)
    )
    numbers, records = model.explain(test.values, predictions)[0], model.rules.records()
    rows = np.bincount(numbers, minlength=len(records) + 1)
    right = np.bincount(numbers[correct], minlength=len(records) + 1)
    return {
        "rows": test.n_rows,
        "positives": int(positive.sum()),
        "positive": model.target.positive,
        "negative": model.target.negative,
        "threshold": model.threshold,
        "confusion": confusion._asdict(),
        **confusion.rates(),
        "auc": auc(positive, probability),
        "average_precision": average_precision(positive, probability),
        "brier": brier_score(positive, probability),
        "ec": error_concentration(size, correct),
        "ec_real": error_concentration(real_size, correct),
        "rules": [r | {"rows": rows[r["rule"]], "correct": right[r["rule"]]} for r in records],
    }
