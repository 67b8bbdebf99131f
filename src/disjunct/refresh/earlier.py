"""The earlier model beside the new rows: how much each tells, and where the two differ.

A card is never perfect, and new rows will show that. But a flaw that was approved is no reason for
a change. The earlier rows are gone, so new ones are compared with what the model kept of them: the
positive rate in each rule, and in each bin of each column.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from disjunct._arrays import Flags, Floats, sums_by
from disjunct.assess import limits
from disjunct.assess.change import Segment, has_strengthened, has_weakened
from disjunct.metrics.calibration import logit
from disjunct.metrics.evidence import WeightedRows
from disjunct.metrics.shares import Share
from disjunct.models.baseline import RowEvidence
from disjunct.models.rule_list.model import RuleListModel
from disjunct.refresh.revision import Revised
from disjunct.rules.conditions import columns_of, holds

# For each change that a fit proposes. It is tested because it stands out among many in the new
# rows, and did not in the earlier ones, so it passes about ten times as often as this says.
CHANGE_ALPHA = 0.001
LEVEL_ALPHA = 0.01  # for the probabilities, and for the share that is flagged


@dataclass(frozen=True, eq=False)
class Earlier:
    model: RuleListModel
    values: Floats  # of the new rows
    rows: WeightedRows

    @cached_property
    def old_rate(self) -> Share:
        facts = self.model.training_facts()
        return Share(facts.base_rate, facts.evidence.rows_for_rate(facts.base_rate))

    @cached_property
    def new_rate(self) -> Share:
        rate = self.rows.base_rate
        return Share(rate, RowEvidence.of(self.rows).rows_for_rate(rate))

    @cached_property
    def probabilities(self) -> Floats:
        return self.model.probabilities(self.values)[:, 1]

    @property
    def log_odds(self) -> Floats:
        return logit(self.probabilities)

    @cached_property
    def unstable_columns(self) -> set[int]:
        """As its own refresh found them."""
        names = self.model.refresh.unstable if self.model.refresh else ()
        return {index for index, column in enumerate(self.model.schema) if column.name in names}

    def share_of(self, is_counted: Flags) -> float:
        return float(np.average(is_counted, weights=self.rows.weights))

    def now(self, is_inside: Flags) -> Segment:
        rate = Share.of_positives(self.rows, is_inside)
        return Segment(rate, self.share_of(is_inside), self.new_rate)

    def promise_of(self, rule: int) -> Segment | None:
        """None if it never fired in training."""
        rate, low, high = self.model.records()[rule].rate(self.model.target.positive)
        if rate is None or low is None or high is None:
            return None
        share = self.model.training_facts().rule_shares[rule]
        overall = self.old_rate._replace(value=self.model.audited_base_rate())
        return Segment(Share.from_interval(rate, low, high), share, overall)

    def bears_out(self, rule: Revised) -> bool:
        """Whether the rates have moved the way that its change would have it."""
        if rule.effects is None:
            return False
        if rule.source is None:
            assert rule.factor is not None
            columns = columns_of([rule.factor.rule])
            if columns & self.unstable_columns:  # it is offered only if their rates have settled
                return True
        elif self._rule_has_moved(rule.source, rule.effects):
            return True
        else:
            columns = columns_of([self.model.rules[rule.source]])
        return any(self.bins_have_moved(column, rule.effects) for column in columns)

    def _rule_has_moved(self, rule: int, effects: Floats) -> bool:
        before = self.promise_of(rule)
        is_inside = holds(self.model.rules[rule], self.values)
        if before is None or is_inside.all() or not is_inside.any():
            return False
        is_riskier = effects[is_inside].mean() > effects[~is_inside].mean()
        test = has_strengthened if is_riskier else has_weakened
        return test(before, self.now(is_inside), CHANGE_ALPHA)

    def bins_have_moved(self, column: int, effects: Floats) -> bool:
        """Where no rate was kept, the model's own probabilities stand in."""
        summary = self.model.baseline.columns[column] if self.model.baseline else None
        cells = self.values[column]
        weights = self.rows.weights
        rates = self.probabilities
        if summary is not None and summary.rates:
            bins = summary.all_bins(cells)
            effects = (sums_by(bins, weights * effects) / sums_by(bins, weights).clip(1e-300))[bins]
            kept = summary.rates_at(cells)
            rates = np.where(np.isnan(kept), rates, kept)
        overall = self.old_rate._replace(value=float(np.average(rates, weights=weights)))

        def before(is_inside: Flags) -> Segment:
            share = self.share_of(is_inside)
            rate = float(np.average(rates[is_inside], weights=weights[is_inside]))
            return Segment(Share(rate, share * overall.rows), share, overall)

        is_riskier = effects > np.average(effects, weights=weights)
        if is_riskier.all() or not is_riskier.any():
            return False
        if has_strengthened(before(is_riskier), self.now(is_riskier), CHANGE_ALPHA):
            return True
        return has_weakened(before(~is_riskier), self.now(~is_riskier), CHANGE_ALPHA)

    def is_miscalibrated(self) -> bool:
        expected = float(np.average(self.probabilities, weights=self.rows.weights))
        before = self.old_rate._replace(value=expected)
        return self.new_rate.differs_from(before, limits.RECALIBRATION_RATIO, LEVEL_ALPHA)

    def is_off_budget(self) -> bool:
        """Whether it had a budget, and flags clearly more or fewer rows than it did."""
        model = self.model
        promise = model.baseline.promise if model.baseline else None
        if model.spec is None or model.spec.budget is None or promise is None:
            return False
        flagged = self.share_of(model.classify(self.values) == model.positive)
        now = Share(flagged, RowEvidence.of(self.rows).rows)
        old_rows = model.training_facts().evidence.rows
        return all(
            now.differs_from(Share(share, old_rows), limits.BUDGET_RATIO, LEVEL_ALPHA / 2)
            for share in (promise.flagged, model.spec.budget)
        )
