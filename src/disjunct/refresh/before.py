"""Whether a pattern in the new rows was already there in the earlier ones.

A card is never perfect, and new rows will show that. But an imperfection that was approved is no
reason for a change. The earlier rows are gone, so the test is on what the model kept of them: the
positive rate in each bin of each column, and in each rule.
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from disjunct._arrays import Floats, sums_by
from disjunct.metrics.evidence import WeightedRows, scale_odds
from disjunct.metrics.shares import Share, odds_ratio, with_odds_times
from disjunct.models.model import Model
from disjunct.refresh.evidence import Evidence
from disjunct.refresh.slots import Slot
from disjunct.rules.conditions import columns_of, holds

# A pattern is tested because it stands out among many in the new rows, and did not in the earlier.
# That alone passes this test about ten times as often as it says.
ALPHA = 0.001


@dataclass(frozen=True, eq=False)
class Before:
    old: Model
    values: Floats
    rows: WeightedRows
    evidence: Evidence

    def differs_at(self, slot: Slot, way: float) -> bool:
        """Whether its rows have become riskier, if `way` is above 0, or else safer."""
        return self._rule_has_moved(slot, way) or self._columns_have_moved(slot, way)

    @property
    def _base_ratio(self) -> float:
        """A base rate that has moved is allowed for."""
        return odds_ratio(self.rows.base_rate, self.old.audited_base_rate())

    def _rule_has_moved(self, slot: Slot, way: float) -> bool:
        if slot.is_new or slot.source is None:
            return False
        rate, low, high = self.old.records()[slot.source].rate(self.old.target.positive)
        if rate is None or low is None or high is None:
            return True  # nothing was promised, so nothing says that it was so before
        promised = Share.from_interval(rate, low, high)
        promised = promised._replace(value=with_odds_times(rate, self._base_ratio))
        now = Share.of_positives(self.rows, holds(slot.factor.rule, self.values))
        if way > 0:
            return now.chance_of_so_high(promised) < ALPHA
        return now.chance_of_so_low(promised) < ALPHA

    def _columns_have_moved(self, slot: Slot, way: float) -> bool:
        """A score test: have the rates moved in the bins where the factor is most active?"""
        weights = self.rows.weights
        activations = slot.factor.activations(self.values)
        activations = activations - np.average(activations, weights=weights)
        scores: Floats = np.zeros(len(weights))
        for column in sorted(columns_of([slot.factor.rule])):
            summary = self.old.baseline.columns[column] if self.old.baseline else None
            if summary is None or not summary.rates:
                return True  # a model from an earlier release kept no rates
            bins = summary.all_bins(self.values[column])
            by_bin = sums_by(bins, weights * activations) / sums_by(bins, weights).clip(1e-300)
            rates = scale_odds(summary.rates_at(self.values[column]), self._base_ratio)
            residuals = self.rows.labels - np.nan_to_num(rates, nan=self.rows.base_rate)
            scores += weights * by_bin[bins] * residuals
        if self.rows.clusters is not None:
            scores = sums_by(self.rows.clusters, scores)
        variance = scores @ scores * (1 + self.evidence.new_to_old)
        return bool(np.sign(way) * scores.sum() > -NormalDist().inv_cdf(ALPHA) * np.sqrt(variance))
