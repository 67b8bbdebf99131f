"""Which alerts the new rows ask to retire, and which to add."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from disjunct._arrays import Flags
from disjunct.assess import limits
from disjunct.assess.change import expected_rate, has_weakened
from disjunct.metrics.cuts import DEFAULT_BUDGET
from disjunct.metrics.shares import Share
from disjunct.models.alerts.model import AlertModel
from disjunct.refresh.earlier import Earlier
from disjunct.rules.conditions import Rule, coverage

DECAY_ALPHA = 0.02  # for all rules together
# A search tries thousands of rules, so a new one must beat its bar by this much more than chance.
NEW_RULE_ALPHA = 1e-4
LEAST_ROOM = 0.1  # of the budget; less is not worth filling
CHALLENGE_ROOM = 0.5  # of the budget, beyond it: where to look for a pattern that is new

Cause = Literal["decayed", "displaced", "over budget"]
Search = Callable[[tuple[Rule, ...], int, float], tuple[Rule, ...]]  # given, how many, the budget


class Alert(NamedTuple):
    rule: Rule
    source: int | None  # its index in the earlier list


class Retired(NamedTuple):
    source: int
    cause: Cause
    precision: float  # on the new rows


@dataclass(frozen=True, eq=False)
class AlertChanges:
    old: AlertModel
    earlier: Earlier  # the same model, beside the new rows
    search: Search | None  # None if only the user's own rules are wanted
    most_rules: int

    def made_to(self, alerts: list[Alert]) -> tuple[list[Alert], list[Retired]]:
        kept = [alert for alert in alerts if not self._has_stopped_working(alert)]
        retired = [self._retired(alert, "decayed") for alert in alerts if alert not in kept]
        misses_budget = self.earlier.is_off_budget()
        if misses_budget:
            kept, dropped = self._within_budget(kept)
            retired += [self._retired(alert, "over budget") for alert in dropped]
        if self.search is not None:
            kept, dropped = self._with_new_patterns(kept)
            retired += [self._retired(alert, "displaced") for alert in dropped]
            if retired or misses_budget:
                kept = self._with_room_filled(kept)
        if not kept:  # a list needs one rule, so the least bad stays
            best = max(retired, key=lambda each: each.precision)
            retired.remove(best)
            kept = [alerts[best.source]]
        return kept, retired

    @property
    def _budget(self) -> float:
        """The user's own rules may have overrun it from the start."""
        assert self.old.spec is not None
        return max(self.old.spec.budget or DEFAULT_BUDGET, float(self.old.added.rows.sum()))

    def _has_stopped_working(self, alert: Alert) -> bool:
        """It has weakened, and has lost much of its lead over the unflagged rows."""
        if alert.source is None or not self._may_go(alert):
            return False
        before = self.earlier.promise_of(alert.source)
        now = self.earlier.now(self._flagged((alert.rule,)))
        if before is None or not has_weakened(before, now, DECAY_ALPHA / len(self.old.rules)):
            return False
        assert self.old.spec is not None
        unflagged = self._rate(~self._flagged(self.old.rules)).value
        lead = expected_rate(before, now).value - unflagged
        needed = max(unflagged + limits.KEPT_EFFECT * lead, self.old.spec.min_precision or 0.0)
        return now.rate.value < needed

    def _with_new_patterns(self, alerts: list[Alert]) -> tuple[list[Alert], list[Alert]]:
        """A rule that beats the whole list, and not just its weakest, was not there before."""
        if not alerts or self.old.amount is not None:  # with an amount, precision is not the aim
            return alerts, []
        rules = _rules_of(alerts)
        bar = self._rate(self._flagged(rules))
        if self.old.baseline and self.old.baseline.promise:
            promised = self.old.baseline.promise.precision or 0.0
            bar = bar._replace(value=max(bar.value, promised))
        budget = self.earlier.share_of(self._flagged(rules)) + CHALLENGE_ROOM * self._budget
        larger = self._with_better_than(bar, alerts, budget, self.most_rules)
        return self._within_budget(larger) if larger != alerts else (alerts, [])

    def _with_room_filled(self, alerts: list[Alert]) -> list[Alert]:
        flagged = self._flagged(_rules_of(alerts))
        n_wanted = self.most_rules - len(alerts)
        if n_wanted < 1 or self.earlier.share_of(flagged) > (1 - LEAST_ROOM) * self._budget:
            return alerts
        return self._with_better_than(self._rate(~flagged), alerts, self._budget, n_wanted)

    def _with_better_than(
        self, bar: Share, alerts: list[Alert], budget: float, n_wanted: int
    ) -> list[Alert]:
        """With the search's rules whose own rows are clearly more often positive than the bar."""
        assert self.search is not None and self.old.spec is not None
        for rule in self.search(_rules_of(alerts), n_wanted, budget):
            own = self._flagged((rule,)) & ~self._flagged(_rules_of(alerts))
            rate = self._rate(own)
            if not rate.rows or rate.value < (self.old.spec.min_precision or 0.0):
                continue
            if rate.chance_of_so_high(bar) < NEW_RULE_ALPHA:
                alerts = [*alerts, Alert(rule, None)]
        return alerts

    def _within_budget(self, alerts: list[Alert]) -> tuple[list[Alert], list[Alert]]:
        """Those that stay, and the earlier ones that go: the least precise first."""
        alerts = list(alerts)
        dropped = []
        while len(alerts) > 1:
            share = self.earlier.share_of(self._flagged(_rules_of(alerts)))
            if share <= limits.BUDGET_RATIO * self._budget and len(alerts) <= self.most_rules:
                break
            firing = [each for each in alerts if self._flagged((each.rule,)).any()]
            candidates = [each for each in firing if self._may_go(each)]
            candidates = candidates or [each for each in alerts if each.source is None]
            if not candidates:
                break
            weakest = min(candidates, key=lambda each: self._rate_alone(each, alerts))
            alerts.remove(weakest)
            if weakest.source is not None:
                dropped.append(weakest)
        return alerts, dropped

    def _may_go(self, alert: Alert) -> bool:
        """Whether it is an earlier rule, and not the user's own."""
        return alert.source is not None and alert.source >= self.old.scorer.n_given

    def _retired(self, alert: Alert, cause: Cause) -> Retired:
        assert alert.source is not None
        return Retired(alert.source, cause, self._rate(self._flagged((alert.rule,))).value)

    def _rate_alone(self, alert: Alert, alerts: list[Alert]) -> float:
        """Of the rows that no other rule flags."""
        others = _rules_of([each for each in alerts if each != alert])
        return self._rate(self._flagged((alert.rule,)) & ~self._flagged(others)).value

    def _flagged(self, rules: tuple[Rule, ...]) -> Flags:
        return np.asarray(coverage(rules, self.earlier.values).any(axis=0))

    def _rate(self, rows: Flags) -> Share:
        return Share.of_positives(self.earlier.rows, rows)


def _rules_of(alerts: list[Alert]) -> tuple[Rule, ...]:
    return tuple(alert.rule for alert in alerts)
