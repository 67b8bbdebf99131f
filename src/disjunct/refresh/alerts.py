"""Refresh an alert list. It is a learner, so that the audit's folds repeat the whole refresh."""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from disjunct._arrays import Flags, Floats
from disjunct.additive.sizes import FOR_ALERTS
from disjunct.assess import limits
from disjunct.errors import Note
from disjunct.metrics.evidence import Counts, Covered
from disjunct.metrics.shares import Share
from disjunct.models.alerts.alert_list import AlertList, first_to_take
from disjunct.models.alerts.learner import AlertLearner
from disjunct.models.alerts.model import AlertModel
from disjunct.models.alerts.search import search_alerts
from disjunct.models.changes import Keep
from disjunct.models.rule_list.audit import Auditor
from disjunct.models.rule_list.learner import sample_of
from disjunct.models.rule_list.model import RuleListModel
from disjunct.models.scorer import Fitted
from disjunct.models.training import Training
from disjunct.refresh.alert_changes import Alert, AlertChanges, Retired
from disjunct.refresh.earlier import Earlier
from disjunct.rules.conditions import Rule, coverage
from disjunct.sampling.steps import Chain
from disjunct.search.found import AS_GIVEN, Found

RATES_ALPHA = 0.01  # that the rates are replaced for nothing, for the rules together


@dataclass(frozen=True, eq=False)
class RevisedAlerts(AlertList):
    alerts: tuple[Alert, ...] = ()  # one for each rule
    retired: tuple[Retired, ...] = ()

    @property
    def is_learned(self) -> Flags:
        """The earlier rules were not chosen on these rows, so these rows do not flatter them."""
        return np.array([alert.source is None for alert in self.alerts], np.bool_)


@dataclass(frozen=True)
class AlertRefresher(AlertLearner):
    old: AlertModel = field(kw_only=True)
    keep: Keep | None = field(kw_only=True)

    def found_in(self, training: Training) -> Found:
        """The columns that were derived before are among the table's, and no more are sought."""
        return AS_GIVEN

    def found_notes(self, model: RuleListModel) -> list[Note]:
        return []

    def decided_by(self, auditor: Auditor, tuned: Fitted[AlertList]) -> Fitted[AlertList]:
        revised = tuned.scorer
        if tuned.latest is not None or not is_same_list(revised, self.old.scorer):
            taken = first_to_take(revised.activations(auditor.values))
            counts, rates = auditor.estimates(taken, 1.0 * revised.is_learned)
            revised = replace(revised, rates=self.rated(revised.rules, counts, rates).rates)
        return replace(tuned, scorer=revised, threshold=revised.threshold())

    def fit(self, training: Training, chain: Chain) -> RevisedAlerts:
        alerts = [Alert(rule, index) for index, rule in enumerate(self.old.rules)]
        retired: list[Retired] = []
        earlier = Earlier(self.old, training.table.values, training.evidence)
        if self.keep is None:
            n_wanted = int(self.rules_to_find(len(self.given)))
            search = partial(self._offers, training) if n_wanted else None
            changes = AlertChanges(self.old, earlier, search, len(self.given) + n_wanted)
            alerts, retired = changes.made_to(alerts)

        rules = tuple(alert.rule for alert in alerts)
        taken = first_to_take(coverage(rules, training.table.values))
        counts = training.evidence.counts(Covered(taken))
        rates = self.old.scorer.rates
        if self.keep or rules != self.old.rules or self._rates_are_off(earlier, counts):
            rates = self.rated(rules, counts, counts.rates).rates
        return RevisedAlerts(
            rules, rates, len(self.given), alerts=tuple(alerts), retired=tuple(retired)
        )

    def _offers(
        self, training: Training, given: tuple[Rule, ...], n_wanted: int, budget: float
    ) -> tuple[Rule, ...]:
        sample = sample_of(training, (), self.constraints, AS_GIVEN, FOR_ALERTS)
        spec = replace(self.spec, budget=min(1.0, budget))
        return search_alerts(training, sample, n_wanted, self.depth, given, spec, self.amount)

    def rated(self, rules: tuple[Rule, ...], counts: Counts, rates: Floats) -> AlertList:
        """A rule that takes none of the new rows keeps its rate."""
        before = dict(zip(self.old.rules, self.old.scorer.rule_rates, strict=True))
        kept = [before.get(rule, rate) for rule, rate in zip(rules, rates, strict=True)]
        return super().rated(rules, counts, np.where(counts.rows > 0, rates, kept))

    def _rates_are_off(self, earlier: Earlier, counts: Counts) -> bool:
        """`counts` are of the rows that each earlier rule is the first to take."""
        for rule in np.flatnonzero(counts.shares):
            now = Share(counts.rates[rule], counts.shares[rule] * earlier.new_rate.rows)
            old_rows = self.old.added.rows[rule] * earlier.old_rate.rows
            before = Share(self.old.scorer.rule_rates[rule], old_rows)
            if now.differs_from(before, limits.RULE_RATIO, RATES_ALPHA / len(counts.shares)):
                return True
        return earlier.is_miscalibrated()


def is_same_list(alerts: AlertList, other: AlertList) -> bool:
    return alerts.rules == other.rules and np.array_equal(alerts.rates, other.rates)
