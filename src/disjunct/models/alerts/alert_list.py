"""An alert list as a scorer: a row's probability is the rate of the first rule that it meets."""

from dataclasses import dataclass, replace

import numpy as np

from disjunct._arrays import Flags, Floats, Ints
from disjunct.metrics.evidence import Counts, short_of_certain
from disjunct.models.rule_list.scorer import RuleScorer
from disjunct.rules.conditions import Rule, coverage, first_rules
from disjunct.search.found import AS_GIVEN, Found


@dataclass(frozen=True, eq=False)
class AlertList(RuleScorer):
    ordered_rules: tuple[Rule, ...]
    rates: Floats  # from rule 0 on: the positive rate among the rows that it is the first to take
    n_given: int = 0
    found: Found = AS_GIVEN

    @property
    def rules(self) -> tuple[Rule, ...]:
        return self.ordered_rules

    @property
    def signs(self) -> Floats:
        return np.ones(len(self.rules))

    @property
    def unflagged_rate(self) -> float:
        return float(self.rates[0])

    @property
    def rule_rates(self) -> Floats:
        return self.rates[1:]

    def activations(self, values: Floats) -> Floats:
        return coverage(self.rules, self.found.in_values(values)).astype(np.float64)

    def from_activations(self, activations: Floats) -> Floats:
        return self.rates[first_rules(activations)]

    def named_rules(self, activations: Floats, classes: Ints) -> Ints:
        return first_rules(activations)

    def credited_rows(self, activations: Floats) -> Flags:
        return first_to_take(activations)

    def with_falling_rates(self, shares: Floats) -> "AlertList":
        """Neighbouring rules share a rate wherever it would rise down the list.

        Then a row that comes to meet one more rule never gets a lower probability. `shares` are
        of the rows that each rule is the first to take.
        """
        from scipy.optimize import isotonic_regression  # slow to import

        rates = np.append(self.rule_rates, self.unflagged_rate)
        weights = np.append(shares, 1 - shares.sum()).clip(1e-12, None)
        falling = isotonic_regression(rates, weights=weights, increasing=False).x
        return replace(self, rates=np.roll(falling, 1))

    def threshold(self) -> float:
        """Midway between the rate among unflagged rows and the weakest rule that beats it."""
        better = self.rule_rates[self.rule_rates > self.unflagged_rate + 1e-12]
        return float(self.unflagged_rate + better.min(initial=1.0)) / 2


def first_to_take(covered: Flags | Floats) -> Flags:
    """[rule, row]: whether it is the first rule that covers the row."""
    numbers = np.arange(1, len(covered) + 1)
    return np.asarray(first_rules(covered) == numbers[:, None])


def rated(rules: tuple[Rule, ...], n_given: int, counts: Counts, rates: Floats) -> AlertList:
    """These rules with the `rates` of the rows that each is first to take, and the rest's rate.

    The positives that were taken off for optimism go to the unflagged rows.
    """
    unflagged_share = 1 - counts.shares.sum()
    unflagged_positives = counts.base_rate - rates @ counts.shares
    unflagged_rate = counts.base_rate
    if unflagged_share > 1e-12:
        unflagged_rate = unflagged_positives / unflagged_share
    # The unflagged rows are taken to be as much evidence, for their share, as the flagged ones.
    rows_per_share = counts.rows_for(rates).sum() / max(1e-12, counts.shares.sum())
    n_unflagged = rows_per_share * max(0.0, unflagged_share)
    unflagged = short_of_certain(np.array([unflagged_rate]), n_unflagged, counts.base_rate)
    return AlertList(rules, np.append(unflagged, rates), n_given)
