"""How much the new rows tell, beside the rows that the earlier model learned from."""

from typing import NamedTuple

import numpy as np

from disjunct.metrics.evidence import WeightedRows
from disjunct.metrics.shares import Share
from disjunct.models.baseline import RowEvidence
from disjunct.models.model import Model
from disjunct.models.training import Training

# The share of rows flagged is off its budget beyond this factor in the odds, and beyond chance.
OFF_BUDGET = 1.25
BUDGET_ALPHA = 0.005


class Evidence(NamedTuple):
    design_effect: float  # by which a chi-square of the new rows is too large, as groups are alike
    new_to_old: float  # the information in the new rows, over that in the earlier ones
    old_rows: float  # the ordinary rows that the earlier ones were worth, for a rate
    new_rows: float

    @classmethod
    def of(cls, old: Model, rows: WeightedRows) -> "Evidence":
        facts = old.training_facts()
        old_rows = facts.evidence.rows_for_rate(facts.base_rate)
        new_rows = RowEvidence.of(rows).rows_for_rate(rows.base_rate)
        old_information = old_rows * facts.base_rate * (1 - facts.base_rate)
        new_information = new_rows * rows.base_rate * (1 - rows.base_rate)
        alike = rows.base_rate_design_effect()
        return cls(alike, new_information / old_information, old_rows, new_rows)

    def of_change(self, gain: float) -> float:
        """From a fall in the deviance, the chi-square that an effect has changed.

        It is less than the fall, since groups are alike and the earlier points were an estimate.
        """
        return gain / self.design_effect / (1 + self.new_to_old)


def flagged_share(old: Model, training: Training) -> float:
    is_flagged = old.classify(training.table.values) == old.positive
    return float(np.average(is_flagged, weights=training.evidence.weights))


def is_off_budget(old: Model, training: Training) -> bool:
    """Whether the earlier model had a budget, and flags clearly more or fewer rows than it did."""
    promise = old.baseline.promise if old.baseline else None
    if old.spec is None or old.spec.budget is None or promise is None:
        return False
    now = Share(flagged_share(old, training), RowEvidence.of(training.evidence).rows)
    old_rows = old.training_facts().evidence.rows
    return all(
        now.differs_from(Share(share, old_rows), OFF_BUDGET, BUDGET_ALPHA)
        for share in (promise.flagged, old.spec.budget)
    )
