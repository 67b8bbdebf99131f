"""Learn an alert list: search for its rules, rate them, and drop those that fall short."""

from dataclasses import dataclass, replace

import numpy as np

from disjunct._text import percent
from disjunct.errors import Note
from disjunct.metrics.gains import DEFAULT_BUDGET
from disjunct.models import decision
from disjunct.models.alerts.alert_list import AlertList, first_to_take, rated
from disjunct.models.alerts.model import AlertModel
from disjunct.models.alerts.search import search_alerts
from disjunct.models.learner import Finished
from disjunct.models.model import CommonFields
from disjunct.models.rule_list.audit import trials_of
from disjunct.models.rule_list.counts import AuditedRows
from disjunct.models.rule_list.learner import RuleListLearner, sample_of
from disjunct.models.rule_list.optimism import FoldRules, measure_optimism
from disjunct.models.scorer import Fitted
from disjunct.models.spec import FitSpec
from disjunct.models.training import Training
from disjunct.rules.conditions import Rule, coverage
from disjunct.sampling.steps import Chain
from disjunct.table.problem import Problem
from disjunct.table.table import Table

WELL_OVER_BUDGET = 1.25  # times the budget; chance and the search's own slack stay below this


@dataclass(frozen=True)
class AlertLearner(RuleListLearner):
    given: tuple[Rule, ...] = ()  # the user's own

    @property
    def kind(self) -> str:
        return AlertModel.kind

    def fit(self, training: Training, chain: Chain) -> AlertList:
        return training.once(self, lambda: self._alert_list(training))

    def train(self, training: Training, chain: Chain) -> Fitted[AlertList]:
        fitted = decision.fit_with_folds(self.fit, training, chain)
        rows = AuditedRows.of(training)
        folds = (
            FoldRules(
                covered=first_to_take(trial.activations),
                signs=1.0 * trial.scorer.is_learned,
                training_rows=trial.training_rows,
                held_out_rows=trial.held_out_rows,
            )
            for trial in trials_of(fitted)
        )
        optimism = measure_optimism(folds, rows)
        alerts = self._without_weak_rules(fitted.scorer.rules, optimism, training.table, rows)
        return replace(fitted, scorer=alerts, threshold=alerts.threshold())

    def finish(
        self, training: Training, chain: Chain, real: Table, fields: CommonFields, jobs: int
    ) -> Finished:
        fitted = self.train(training, chain)
        alerts = fitted.scorer
        model = AlertModel(scorer=alerts, threshold=fitted.threshold, **fields)
        model = model.audited(fitted, real)
        notes = [*self._precision_notes(alerts), *self._budget_notes(alerts, training.table)]
        return Finished(model, fitted, notes + model.notes(real))

    def _alert_list(self, training: Training) -> AlertList:
        rules = self.given
        table = training.table
        if n_wanted := self.rules_to_find(len(rules)):
            sample = sample_of(training, ())
            rules += tuple(search_alerts(sample, table, n_wanted, self.depth, rules, self.spec))
        return rated(rules, len(self.given), 0.0, table.values, AuditedRows.of(training))

    def _without_weak_rules(
        self, rules: tuple[Rule, ...], optimism: float, table: Table, rows: AuditedRows
    ) -> AlertList:
        """Drop the worst learned rule while it falls short, but always keep one rule."""
        n_given = len(self.given)
        alerts = rated(rules, n_given, optimism, table.values, rows)
        while len(alerts.rules) > max(1, n_given):
            worst = n_given + int(alerts.rule_rates[n_given:].argmin())
            if alerts.rule_rates[worst] >= max(self.spec.min_precision or 0, alerts.unflagged_rate):
                break
            kept = alerts.rules[:worst] + alerts.rules[worst + 1 :]
            alerts = rated(kept, n_given, optimism, table.values, rows)
        return alerts

    def _precision_notes(self, alerts: AlertList) -> list[Note]:
        wanted = self.spec.min_precision or 0.0
        below = np.flatnonzero(alerts.rule_rates < wanted)
        if not len(below):
            return []
        if len(below) == len(alerts.rules) and not self.given:
            text = (
                f"No rule reaches a precision of {percent(wanted, 0)}%. The best, at "
                f"{percent(alerts.rule_rates.max(), 0)}%, is kept."
            )
        else:
            numbers = ", ".join(str(index + 1) for index in below)
            text = f"Below a precision of {percent(wanted, 0)}%: rule {numbers}."
        return [Note(text, kind="warning")]

    def _budget_notes(self, alerts: AlertList, table: Table) -> list[Note]:
        if self.spec.extend and len(alerts.rules) == len(self.given):
            advice = "Raise {budget} or {max_rules} to make room for more."
            return [Note("No rule was added to yours.", advice, "warning")]
        if self.given:
            return []
        budget = self.spec.budget or DEFAULT_BUDGET
        flagged = coverage(alerts.rules, table.values).any(axis=0)
        share = float(np.average(flagged, weights=table.row_weights()))
        if share <= WELL_OVER_BUDGET * budget:
            return []
        text = (
            f"These rules flag {percent(share)}% of the rows, over the budget of "
            f"{100 * budget:g}%: no narrower rule is of use."
        )
        return [Note(text, "Try a higher {max_conditions}.", "warning")]


def make_learner(name: str, spec: FitSpec, problem: Problem) -> AlertLearner:
    if spec.rules is None:
        return AlertLearner(spec)
    from disjunct.rules.rules_file import parse_rules  # sqlglot is slow to import

    return AlertLearner(spec, parse_rules(spec.rules, problem.table.schema, problem.not_features))
