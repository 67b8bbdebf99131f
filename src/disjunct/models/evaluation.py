"""Score a finished model on new labelled rows."""

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict

from disjunct.metrics.calibration import brier_score
from disjunct.metrics.concentration import error_concentration
from disjunct.metrics.confusion import Confusion
from disjunct.metrics.ranking import auc, average_precision
from disjunct.models.model import Model
from disjunct.rules.records import RuleRecord
from disjunct.table.table import Table


class ScoredRule(RuleRecord, kw_only=True):
    rows: int
    correct: int


class Evaluation(Struct):
    rows: int
    positives: int
    positive: str
    negative: str
    threshold: float | None
    confusion: Confusion
    tp_rate: float
    fn_rate: float
    fp_rate: float
    tn_rate: float
    precision: float
    balanced_accuracy: float
    auc: float
    average_precision: float
    brier: float
    ec: float
    ec_real: float
    rules: list[ScoredRule]


def evaluate(model: Model, test: Table) -> Evaluation:
    """Measures of the positive class (label 1) against the rest, and each rule's record."""
    predictions, positive = model.predict(test.values), test.labels == 1
    probability = predictions.probabilities[:, model.positive]
    predicted, records = predictions.classes == model.positive, model.records()
    correct, confusion = predicted == positive, Confusion.of(positive, predicted)
    rows = np.bincount(predictions.rules, minlength=len(records) + 1).tolist()
    right = np.bincount(predictions.rules[correct], minlength=len(records) + 1).tolist()
    return Evaluation(
        rows=test.n_rows,
        positives=int(positive.sum()),
        positive=model.target.positive,
        negative=model.target.negative,
        threshold=model.threshold,
        confusion=confusion,
        **confusion.rates(),
        auc=auc(positive, probability),
        average_precision=average_precision(positive, probability),
        brier=brier_score(positive, probability),
        ec=error_concentration(predictions.size, correct),
        ec_real=error_concentration(predictions.real_size, correct),
        rules=[ScoredRule(**asdict(r), rows=rows[r.rule], correct=right[r.rule]) for r in records],
    )
