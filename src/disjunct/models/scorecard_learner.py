"""Learn a scorecard: search for its rules, word them, and fit their points on all rows."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from msgspec import structs

from disjunct._arrays import Floats
from disjunct.models.rule_audit import signal
from disjunct.models.rule_learner import RuleListLearner, rows_of, sample_of
from disjunct.models.scorecard_model import POINTS_PER_LOG_ODDS, Card, ScorecardModel
from disjunct.models.training import Training
from disjunct.rules.conditions import Either, Ramp, Rule, count_conditions, levels_of, ramp_of
from disjunct.sampling.steps import Chain
from disjunct.search.regression import regress
from disjunct.search.sample import Sample
from disjunct.search.selection import RIDGE, Selection, Term
from disjunct.table.table import Table, effective_weights

CONDITIONS_PER_RULE = 25 / 12
# With few rows of a class, or no sign that the search finds anything, the card stays this small.
SMALL_CARD, FEW_ROWS, Z_SOMETHING = 3, 12, 2.0
# In the last fit, a weak rule is shrunk more than a strong one, and a ramp least.
WEAK_RIDGE, RAMP_RIDGE = 3.0, 0.5


@dataclass(frozen=True)
class ScorecardLearner(RuleListLearner):
    ramps: bool = True

    model = ScorecardModel

    @property
    def needs_calibration(self) -> bool:
        return True  # rules that were chosen for their points get too many

    @property
    def cuts_by_cost(self) -> bool:
        return True

    def tuned(self, training: Training, chain: Chain) -> Self:
        small = replace(self, max_rules=min(self.max_rules, len(self.given) + SMALL_CARD))
        if small == self or not self.n_wanted or training.table.class_counts().min() < FEW_ROWS:
            return small if self.n_wanted else self
        folds = [
            (self.fit(f.training, chain).scores(f.held_out), f.split[1]) for f in training.inner
        ]
        return small if folds and signal(folds, rows_of(training), False) < Z_SOMETHING else self

    def fit(self, training: Training, chain: Chain) -> Card:
        return training.once((self, chain), lambda: self._card(training, chain))

    def _card(self, training: Training, chain: Chain) -> Card:
        table = training.resampling.rows(chain).table
        rules = [_with_gap_level(rule, table) for rule in self.given]
        start, ridge = [0.0] * len(rules), [RAMP_RIDGE if ramp_of(r) else RIDGE for r in rules]
        if self.n_wanted:
            # A study's inner folds only calibrate, so they do without the second pass.
            revises = training.options.thorough or not training.is_inner
            for rule, weight in self.search(sample_of(training, chain), table, rules, revises):
                rules.append(rule)
                start.append(weight)
                ridge.append(
                    RAMP_RIDGE if ramp_of(rule) else RIDGE + WEAK_RIDGE / (weight**2 + 0.05)
                )
        return _with_points(rules, np.array(start), np.array(ridge), len(self.given), table)

    def search(
        self, sample: Sample, table: Table, given: list[Rule], revises: bool
    ) -> list[tuple[Rule, float]]:
        """The rules that are found, each with its weight in log-odds."""
        columns, fixed = sample.table.schema, levels_of(given, table.values[:, sample.rows])
        ramps = np.array([self.ramps and c.kind == "numeric" and not c.is_date for c in columns])
        selection = Selection(sample.bins, sample.labels, sample.weights, self.depth, ramps, fixed)
        most = round(self.max_rules * CONDITIONS_PER_RULE) - count_conditions(given)
        most = max(most, self.n_wanted, self.depth)
        card = selection.grown(self.n_wanted, most)
        card = selection.revised(card, most) if revises else card
        means, weights = card.features.mean(axis=1), card.fit.coefficients
        return [
            _minority_form(sample, term, means[row], float(weights[row]))
            for row, term in enumerate(card.terms, start=selection.n_fixed)
        ]


def _minority_form(sample: Sample, term: Term, mean: float, weight: float) -> tuple[Rule, float]:
    """A rule that holds of most rows is turned round, so that it names the exception.

    "-20 if a and b" becomes "+20 if not a or not b", which gives a flagged row its reason.
    """
    if term.slope:
        ramp = sample.ramp(term.slope)
        turned = Ramp(ramp.column, ramp.end, ramp.start, 1 - ramp.gap)
        return ((turned,), -weight) if mean > 0.5 else ((ramp,), weight)
    if mean <= 0.5 or (term.length > 1 and weight > 0):
        return sample.rule(term.tests), weight
    options = tuple(sample.rule((sample.opposite(test),)) for test in term.tests)
    return (options[0] if len(options) == 1 else (Either(options),)), -weight


def _with_gap_level(rule: Rule, table: Table) -> Rule:
    """A gap gets the mean level of a ramp that the user wrote with `OR ... IS NULL`."""
    if not (ramp := ramp_of(rule)) or not np.isnan(ramp.gap):
        return rule
    known = (levels := ramp.levels(table.values))[~np.isnan(levels)]
    return (structs.replace(ramp, gap=float(known.mean()) if len(known) else 0.0),)


def _with_points(
    rules: list[Rule], start: Floats, ridge: Floats, n_given: int, table: Table
) -> Card:
    """The learned rules are put in order: the most points first, then the most taken away."""
    features = np.vstack([np.ones(table.n_rows), levels_of(rules, table.values)])
    weights = effective_weights(table.row_weights())
    rate = np.average(table.labels, weights=weights)
    base = np.log(rate / (1 - rate)) - start @ features[1:].mean(axis=1)
    labels, start, ridge = 1.0 * table.labels, np.append(base, start), np.append(1e-6, ridge)
    fit = regress(features, labels, weights, ridge, start, 1e-3)
    base, points = fit.coefficients[0], POINTS_PER_LOG_ODDS * fit.coefficients[1:]
    learned = sorted(range(n_given, len(rules)), key=lambda p: (points[p] < 0, -abs(points[p])))
    order, means = [*range(n_given), *learned], fit.information[0, 1:] / fit.information[0, 0]
    in_order = tuple(rules[place] for place in order)
    return Card(in_order, points[order], POINTS_PER_LOG_ODDS * base, n_given, means[order])
