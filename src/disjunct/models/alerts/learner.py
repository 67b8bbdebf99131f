"""Learn an alert list: search for its rules, rate them, and drop those that fall short."""

from dataclasses import dataclass, replace

import numpy as np

from disjunct._arrays import Flags, Floats
from disjunct._text import in_words, percent
from disjunct.additive.sizes import FOR_ALERTS
from disjunct.errors import DisjunctError, Note
from disjunct.metrics.cuts import DEFAULT_BUDGET
from disjunct.metrics.evidence import Counts, Covered
from disjunct.models.alerts.alert_list import AlertList, first_to_take, rated
from disjunct.models.alerts.model import AlertModel
from disjunct.models.alerts.retiring import retiring_notes
from disjunct.models.alerts.search import search_alerts
from disjunct.models.all_rows import RealRows
from disjunct.models.answers import amount_cut
from disjunct.models.derived import parser_for
from disjunct.models.learner import Finished
from disjunct.models.model import CommonFields
from disjunct.models.rule_list.audit import Auditor
from disjunct.models.rule_list.counting import count_rules
from disjunct.models.rule_list.learner import RuleListLearner, sample_of
from disjunct.models.scorer import Fitted, Scorer
from disjunct.models.spec import FitSpec
from disjunct.models.totals import AllCounts
from disjunct.models.training import Training
from disjunct.policy.binding import constraints_of
from disjunct.policy.constraints import RAISES
from disjunct.policy.own_rules import required_sign
from disjunct.policy.records import NO_POLICY
from disjunct.rules.conditions import Rule, coverage
from disjunct.sampling.steps import Chain
from disjunct.search.found import AS_GIVEN
from disjunct.table.problem import Problem
from disjunct.table.table import Table

WELL_OFF_BUDGET = 1.25  # as a ratio; chance and the search's own slack stay within this


@dataclass(frozen=True)
class AlertLearner(RuleListLearner):
    given: tuple[Rule, ...] = ()  # the user's own

    cuts_folds_by_share = False  # its rules flag rows without any threshold

    @property
    def kind(self) -> str:
        return AlertModel.kind

    def fit(self, training: Training, chain: Chain) -> AlertList:
        rules = self.given
        found = self.found_in(training)
        if n_wanted := int(self.rules_to_find(len(rules))):
            sample = sample_of(training, (), self.constraints, found, FOR_ALERTS)
            rules += search_alerts(
                training, sample, n_wanted, self.depth, rules, self.spec, self.amount
            )
        taken = first_to_take(coverage(rules, found.in_values(training.table.values)))
        counts = training.evidence.counts(Covered(taken))
        return replace(self.rated(rules, counts, counts.rates), found=found)

    def decided(self, tuned: Fitted[AlertList]) -> Fitted[AlertList]:
        return self.decided_by(Auditor(tuned), tuned)

    def decided_by(self, auditor: Auditor, tuned: Fitted[AlertList]) -> Fitted[AlertList]:
        # A rule that has faded stays, with its latest figures, so that the user hears of it.
        rules = self._without_weak_rules(tuned.scorer.rules, auditor)
        alerts = self._corrected(rules, auditor)
        return replace(tuned, scorer=alerts, threshold=alerts.threshold())

    def decided_folds(self, tuned: Fitted[AlertList]) -> Fitted[AlertList]:
        """With the optimism taken off their rates, as it is off the model's."""
        auditor = Auditor(tuned)
        inner = []
        for alerts, trial in zip(tuned.inner, auditor.trials, strict=True):
            taken = first_to_take(trial.activations[:, trial.training_rows])
            counts = auditor.rows.take(trial.training_rows).counts(Covered(taken))
            rates = auditor.optimism.corrected_rates(counts, 1.0 * alerts.is_learned)
            inner.append(replace(alerts, rates=self.rated(alerts.rules, counts, rates).rates))
        return replace(tuned, inner=tuple(inner))

    def finish(
        self, tuned: Fitted[AlertList], real: RealRows, fields: CommonFields, jobs: int
    ) -> Finished:
        training = tuned.training
        auditor = Auditor(tuned)
        fitted = self.decided_by(auditor, tuned)
        model = _model_of(fitted, fields)
        census, totals = count_rules(model, fitted, real)
        if totals is not None:  # the rules stay, and get the rates of all rows
            rated_again = self._corrected(model.rules, auditor, totals=totals.credited)
            fitted = replace(fitted, scorer=rated_again, threshold=rated_again.threshold())
            model = _model_of(fitted, fields)
        alerts = model.scorer
        model = replace(model, amount=amount_cut(self, fitted))
        model = model.audited(auditor, census, totals)
        notes = [*self._precision_notes(alerts), *self._budget_notes(alerts, training.table)]
        notes += [*self.code_notes(training, (), model), *self.found_notes(model)]
        notes += [*self.direction_notes(training, model), *self._unused_policy_notes()]
        notes += model.notes(census)
        if self.given and self.spec.budget and not self.spec.extend:
            covered = coverage(self.given, training.table.values)
            notes += retiring_notes(covered, fitted, self.spec.budget)
        return Finished(model, fitted, notes, totals)

    def rule_flags(self, scorer: Scorer, values: Floats) -> Flags:
        """A row is flagged if any rule holds, whatever rate that rule was given."""
        assert isinstance(scorer, AlertList)
        return np.asarray(scorer.activations(values).any(axis=0))

    def _corrected(
        self,
        rules: tuple[Rule, ...],
        auditor: Auditor,
        on_all_rows: bool = False,
        totals: AllCounts | None = None,
    ) -> AlertList:
        """These rules, with the optimism taken off the rates of those that were learned."""
        signs = np.where(np.arange(len(rules)) < len(self.given), 0.0, 1.0)
        found = self.found_in(auditor.fitted.training)
        taken = first_to_take(coverage(rules, found.in_values(auditor.values)))
        counts, rates = auditor.estimates(taken, signs, on_all_rows, totals=totals)
        return replace(self.rated(rules, counts, rates), found=found)

    def rated(self, rules: tuple[Rule, ...], counts: Counts, rates: Floats) -> AlertList:
        alerts = rated(rules, len(self.given), counts, rates)
        if any(self.constraints.binds_sign_of(rule) for rule in rules):
            return alerts.with_falling_rates(counts.shares)
        return alerts

    def _without_weak_rules(self, rules: tuple[Rule, ...], auditor: Auditor) -> tuple[Rule, ...]:
        """Drop the worst learned rule while it falls short, but always keep one rule."""
        n_given = len(self.given)
        while len(rules) > max(1, n_given):
            alerts = self._corrected(rules, auditor, on_all_rows=True)
            worst = n_given + int(alerts.rule_rates[n_given:].argmin())
            needed = self.spec.min_precision or 0.0
            if self.amount is None:  # large amounts are worth a look even at an ordinary rate
                needed = max(needed, alerts.unflagged_rate)
            if alerts.rule_rates[worst] >= needed - 1e-12:
                break
            rules = rules[:worst] + rules[worst + 1 :]
        return rules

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

    def _unused_policy_notes(self) -> list[Note]:
        policy = self.policy
        columns = policy.columns.values()
        is_given = {
            "[scale]": policy.scale is not None,
            "[card]": policy.card != NO_POLICY.card,
            "[[rules]]": bool(policy.rules),
            "points": any(own.points for own in columns),
            "required": any(own.required for own in columns),
            "reason": any(own.reason or own.missing_reason for own in columns),
        }
        unused = [key for key, given in is_given.items() if given]
        if not unused:
            return []
        return [Note(f"These parts of the policy are for a scorecard alone: {in_words(unused)}.")]

    def _budget_notes(self, alerts: AlertList, table: Table) -> list[Note]:
        if self.spec.extend and len(alerts.rules) == len(self.given):
            advice = "Raise {budget} or {max_rules} to make room for more."
            return [Note("No rule was added to yours.", advice, "warning")]
        if self.given:
            return []
        budget = self.spec.budget or DEFAULT_BUDGET
        flagged = coverage(alerts.rules, table.values).any(axis=0)
        share = float(np.average(flagged, weights=table.row_weights()))
        flags = f"These rules flag {percent(share)}% of the rows"
        has_room = len(alerts.rules) < self.max_rules and not self.spec.min_precision
        if share < budget / WELL_OFF_BUDGET and has_room:
            return [
                Note(
                    f"{flags}, under the budget of {100 * budget:g}%: no further rule is of use.",
                    kind="warning",
                )
            ]
        if share <= WELL_OFF_BUDGET * budget:
            return []
        text = f"{flags}, over the budget of {100 * budget:g}%: no narrower rule is of use."
        return [Note(text, "Try a higher {max_conditions}.", "warning")]


def _model_of(fitted: Fitted[AlertList], fields: CommonFields) -> AlertModel:
    alerts = replace(fitted.scorer, found=AS_GIVEN)  # the model's schema has those columns
    return AlertModel(scorer=alerts, threshold=fitted.threshold, **fields)


def make_learner(name: str, spec: FitSpec, problem: Problem) -> AlertLearner:
    if spec.max_rules == "all":
        raise DisjunctError(
            "Only a scorecard can have all rules.", "For alerts, give {max_rules} a number."
        )
    schema = problem.table.schema
    policy = spec.policy or NO_POLICY
    constraints = constraints_of(policy, schema, has_tables=False, has_points=False)
    if spec.rules is None:
        return AlertLearner(spec, constraints)
    from disjunct.rules.rules_file import parse_rules  # sqlglot is slow to import

    rules = parse_rules(spec.rules, parser_for(problem))
    for rule in rules:
        required_sign(rule, constraints, schema, stated=RAISES)
    return AlertLearner(spec, constraints, rules)
