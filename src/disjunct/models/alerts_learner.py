"""Learn alert rules that fill a review budget."""

from dataclasses import dataclass, replace

import numpy as np

from disjunct._arrays import Floats
from disjunct._text import percent
from disjunct.errors import Note
from disjunct.metrics.calibration import logit, sigmoid
from disjunct.metrics.gains import DEFAULT_BUDGET
from disjunct.models.alerts_model import AlertList, AlertModel, taken_by
from disjunct.models.learner import Fitted
from disjunct.models.rule_audit import Rows, optimism
from disjunct.models.rule_learner import RuleListLearner, rows_of, sample_of, trials_of
from disjunct.models.rule_list import is_learned
from disjunct.models.training import Training
from disjunct.rules.conditions import Rule, levels_of
from disjunct.sampling.steps import Chain
from disjunct.search.covering import FULL, Covering
from disjunct.search.sample import Sample
from disjunct.search.selection import Selection
from disjunct.table.table import effective_weights

# The search aims at a blend of each label and a larger scorecard's probability: less noisy.
TEACHER_RULES, TEACHER_SHARE = 20, 0.75
SLACK = 1.04  # on new rows, rules flag a little less than on those that chose them
WELL_OVER = 1.25


@dataclass(frozen=True)
class AlertLearner(RuleListLearner):
    max_rules: int = 8
    min_precision: float | None = None

    model = AlertModel

    def fit(self, training: Training, chain: Chain) -> AlertList:
        def make() -> AlertList:
            rules = (*self.given, *(self._search(training) if self.n_wanted else ()))
            return _rated(rules, len(self.given), 0.0, training.table.values, rows_of(training))

        return training.once(self, make)

    def decided(self, fitted: Fitted) -> Fitted:
        """Take the optimism off each rule's rate, and drop those that then miss the precision."""
        rows, values = rows_of(fitted.training), fitted.training.table.values
        folds = (
            (taken_by(t.levels), 1.0 * is_learned(t.scorer), t.split) for t in trials_of(fitted)
        )
        luck, n_given = optimism(folds, rows), len(self.given)
        alerts = _rated(fitted.scorer.rules, n_given, luck, values, rows)
        while len(alerts.rules) > max(1, n_given):
            worst = n_given + int(alerts.rates[1 + n_given :].argmin())
            if alerts.rates[1 + worst] >= max(self.min_precision or 0, alerts.rates[0]):
                break
            kept = alerts.rules[:worst] + alerts.rules[worst + 1 :]
            alerts = _rated(kept, n_given, luck, values, rows)
        return fitted._replace(scorer=alerts, threshold=_threshold(alerts))

    def remarks(self, fitted: Fitted) -> list[Note]:
        notes, rates = [], fitted.scorer.rates[1:]
        if self.min_precision and (rates < self.min_precision).any():
            wanted, low = percent(self.min_precision, 0), np.flatnonzero(rates < self.min_precision)
            text = (
                f"No rule reaches a precision of {wanted}%. The best, at "
                f"{percent(rates.max(), 0)}%, is kept."
            )
            if len(low) < len(rates) or self.given:
                text = f"Below a precision of {wanted}%: rule {', '.join(map(str, low + 1))}."
            notes.append(Note(text, kind="warning"))
        training = fitted.training
        budget = training.options.budget or DEFAULT_BUDGET
        flagged = levels_of(fitted.scorer.rules, training.table.values).any(axis=0)
        share = float(np.average(flagged, weights=training.table.row_weights()))
        if not self.given and share > WELL_OVER * budget:
            text = (
                f"These rules flag {percent(share)}% of the rows, over the budget of "
                f"{100 * budget:g}%: no narrower rule is of use."
            )
            notes.append(Note(text, "Try a higher {max_conditions}.", "warning"))
        if self.extend and len(rates) == len(self.given):
            advice = "Raise {budget} or {max_rules} to make room for more."
            notes.append(Note("No rule was added to yours.", advice, "warning"))
        return notes

    def _search(self, training: Training) -> list[Rule]:
        sample, table = sample_of(training, ()), training.table
        weights = sample.weights * sample.stands_for
        weights *= effective_weights(table.row_weights())[sample.rows].sum() / sample.weights.sum()
        taken = levels_of(self.given, table.values[:, sample.rows]).sum(axis=0) > 0
        total, budget = weights.sum(), training.options.budget
        rows = SLACK * (budget or DEFAULT_BUDGET) * total
        if budget is None and weights[taken].sum() > FULL * rows / 2:
            rows += weights[taken].sum()  # no budget was given, so make room beside the user's
        targets = TEACHER_SHARE * _teacher(sample) + (1 - TEACHER_SHARE) * sample.labels
        covering = Covering(sample.bins, targets, weights, self.depth, taken)
        picks = covering.fill(rows, self.n_wanted, self.min_precision or 0.0)
        if not picks and not self.given:
            picks = covering.best_of_any(rows)
        return [sample.rule(pick.tests) for pick in covering.ordered(picks, sample.labels)]


def _teacher(sample: Sample) -> Floats:
    none = np.empty((0, len(sample.labels)))
    selection = Selection(sample.bins, sample.labels, sample.weights, 3, ~sample.bins.nominal, none)
    card = selection.grown(TEACHER_RULES, 3 * TEACHER_RULES)
    # The sample keeps more of one class than of the other.
    negative, positive = (sample.stands_for[sample.labels == label][0] for label in (0, 1))
    shift = logit(np.array(positive / (positive + negative)))
    return sigmoid(card.fit.coefficients @ card.features + shift)


def _rated(
    rules: tuple[Rule, ...], n_given: int, luck: float, values: Floats, rows: Rows
) -> AlertList:
    alerts, counts = (
        AlertList(rules, np.empty(0), n_given),
        rows.counts(taken_by(levels_of(rules, values))),
    )
    rates, total = counts.discounted(alerts.signs, luck * is_learned(alerts)), rows.weights.sum()
    rest = total - counts.rows.sum()
    missed = (counts.base_rate * total - rates @ counts.rows) / rest if rest > 1e-9 else 0.0
    return replace(alerts, rates=np.append(missed, rates).clip(0, 1))


def _threshold(alerts: AlertList) -> float:
    """Midway between the rate among unflagged rows and the weakest rule that beats it."""
    rest, rates = alerts.rates[0], alerts.rates[1:]
    return float(rest + rates[rates > rest + 1e-12].min(initial=1.0)) / 2
