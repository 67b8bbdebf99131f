"""Refresh an alert list. It is a learner, so that the audit's folds repeat the whole refresh."""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from disjunct._arrays import Flags, Floats
from disjunct.additive.sizes import FOR_ALERTS
from disjunct.errors import Note
from disjunct.metrics.evidence import Covered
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
from disjunct.refresh.evidence import Evidence
from disjunct.rules.conditions import Rule, coverage
from disjunct.sampling.steps import Chain
from disjunct.search.found import AS_GIVEN, Found

# The rates are replaced if one is off by this factor in its odds, and beyond chance. That of the
# unflagged rows stands for the base rate, so less is enough.
LEAST_ODDS_RATIO = 1.5
LEAST_UNFLAGGED_RATIO = 1.1
RATES_ALPHA = 0.01  # for the rules together, and again for the unflagged rows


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
        if self.keep is None:
            n_wanted = int(self.rules_to_find(len(self.given)))
            search = partial(self._offers, training) if n_wanted else None
            changes = AlertChanges(self.old, training, search, len(self.given) + n_wanted)
            alerts, retired = changes.made_to(alerts)

        rules = tuple(alert.rule for alert in alerts)
        taken = first_to_take(coverage(rules, training.table.values))
        rates = self.old.scorer.rates
        if self.keep or rules != self.old.rules or self._rates_are_off(training, taken):
            counts = training.evidence.counts(Covered(taken))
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

    def _rates_are_off(self, training: Training, taken: Flags) -> bool:
        evidence = Evidence.of(self.old, training.evidence)
        counts = training.evidence.counts(Covered(np.vstack([~taken.any(axis=0), taken])))
        old_shares: Floats = np.append(1 - self.old.added.rows.sum(), self.old.added.rows)
        for number, old_rate in enumerate(self.old.scorer.rates.tolist()):
            if not counts.shares[number]:
                continue
            now = Share(counts.rates[number], counts.shares[number] * evidence.new_rows)
            before = Share(old_rate, old_shares[number] * evidence.old_rows)
            if number == 0 and now.differs_from(before, LEAST_UNFLAGGED_RATIO, RATES_ALPHA):
                return True
            if now.differs_from(before, LEAST_ODDS_RATIO, RATES_ALPHA / len(taken)):
                return True
        return False


def is_same_list(alerts: AlertList, other: AlertList) -> bool:
    return alerts.rules == other.rules and np.array_equal(alerts.rates, other.rates)
