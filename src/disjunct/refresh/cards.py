"""Refresh a scorecard. It is a learner, so that the audit's folds repeat the whole refresh."""

from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from disjunct._arrays import Flags
from disjunct.additive.sample import Sample
from disjunct.assess import limits
from disjunct.errors import Note
from disjunct.metrics.evidence import WeightedRows
from disjunct.metrics.regression import BASE_RIDGE, regress
from disjunct.models.all_rows import RealRows
from disjunct.models.changes import Keep
from disjunct.models.learner import Finished
from disjunct.models.model import CommonFields
from disjunct.models.rule_list.learner import rows_to_learn, sample_of
from disjunct.models.rule_list.model import RuleListModel
from disjunct.models.scorecard.card import Card
from disjunct.models.scorecard.learner import ScorecardLearner
from disjunct.models.scorecard.model import ScorecardModel
from disjunct.models.scorecard.points import TOLERANCE, Targets
from disjunct.models.scorer import Fitted
from disjunct.models.training import Training
from disjunct.refresh.additions import Additions
from disjunct.refresh.earlier import Earlier
from disjunct.refresh.priors import Prior
from disjunct.refresh.revision import Revised, Revision
from disjunct.rules.conditions import column_conditions
from disjunct.rules.tables import PointsTable
from disjunct.sampling.steps import Chain
from disjunct.search.found import AS_GIVEN, Found

AnyCard = TypeVar("AnyCard", bound=Card)

# In deviance: a z of 2.8 for the difference of two estimates, if each is from as many rows.
CHANGE_PRICE = 16.0


@dataclass(frozen=True, eq=False)
class RevisedCard(Card):
    rules_revised: tuple[Revised, ...] = ()  # the retired ones too
    unstable_columns: frozenset[int] = frozenset()

    @property
    def is_learned(self) -> Flags:
        """The earlier factors were not chosen on these rows, so these rows do not flatter them."""
        fates = [each.fate for each in self.rules_revised if each.factor]
        return np.isin(fates, ["added", "redrawn"])


@dataclass(frozen=True)
class CardRefresher(ScorecardLearner):
    old: ScorecardModel = field(kw_only=True)
    keep: Keep | None = field(kw_only=True)
    is_new_period: bool = field(kw_only=True)

    def found_in(self, training: Training) -> Found:
        """The columns that were derived before are among the table's, and no more are sought."""
        return AS_GIVEN

    def found_notes(self, model: RuleListModel) -> list[Note]:
        return []

    def fit(self, training: Training, chain: Chain) -> RevisedCard:
        old = self.old.scorer
        earlier = Earlier(self.old, training.table.values, training.evidence)
        rules = [Revised("kept", factor, source) for source, factor in enumerate(old.factors)]
        unstable = earlier.unstable_columns
        if self.keep != "points":
            sample = sample_of(training, (), self.constraints, AS_GIVEN, self.sample_size)
            on_sample = _on_sample(earlier, sample)
            revision = self._revision(training, sample, on_sample)
            additions = Additions(
                self, training, sample, on_sample, revision.priors, self.is_new_period
            )
            searches = self.policy.card.search and self.rules_to_find(self.given.n_factors)
            search = additions.search if searches and not self.keep else None
            proposed = revision.revised(search, may_retire=not self.keep)
            if self.keep or any(map(on_sample.bears_out, proposed)):
                rules = proposed
                if search:
                    unstable = additions.unstable_columns
        card = RevisedCard(
            factors=tuple(each.factor for each in rules if each.factor),
            base=old.base,
            double=old.double,
            start=old.start,
            n_given=old.n_given,
            rules_revised=tuple(each._replace(effects=None) for each in rules),
            unstable_columns=frozenset(unstable),
        )
        return self._recalibrated(card, earlier)

    def decided(self, tuned: Fitted[Card]) -> Fitted[Card]:
        fitted = tuned
        if tuned.latest is not None:
            values = tuned.training.table.values[:, tuned.is_deciding]
            card = self._recalibrated(tuned.scorer, Earlier(self.old, values, tuned.deciding_rows))
            fitted = replace(tuned, scorer=card)
        if self._stays_as_it_was(fitted.scorer, tuned.training):
            return replace(fitted, threshold=self.old.threshold or 0.0)
        return self.with_threshold(fitted)

    def finish(
        self, tuned: Fitted[Card], real: RealRows, fields: CommonFields, jobs: int
    ) -> Finished:
        finished = super().finish(tuned, real, fields, jobs)
        model = finished.model
        assert isinstance(model, ScorecardModel)
        if not self._stays_as_it_was(model.scorer, tuned.training):
            return finished
        # Every row keeps its class and its reasons too.
        model = replace(model, amount=self.old.amount, references=self.old.references)
        return finished._replace(model=model)

    def _stays_as_it_was(self, card: Card, training: Training) -> bool:
        earlier = Earlier(self.old, training.table.values, training.evidence)
        return _is_same_card(card, self.old.scorer) and not earlier.is_off_budget()

    def _revision(self, training: Training, sample: Sample, earlier: Earlier) -> Revision:
        rate = np.average(sample.labels, weights=sample.weights)
        explained = sample.weights.sum() * rate * (1 - rate) * earlier.log_odds.var()  # roughly
        by_chance = CHANGE_PRICE * training.evidence.base_rate_design_effect()
        return Revision(
            priors=self._priors(training, sample),
            labels=Targets(
                sample.values, sample.labels, sample.weights, sample.shift, are_shrunk=False
            ),
            per_point=float(np.log(2) / self.old.scorer.double),
            price=0.0 if self.keep else max(by_chance, limits.REFRESH_GAIN * explained),
            most_points=self.pocket_points or np.inf,
            most_rules=self.given.n_factors + self.n_wanted,
        )

    def _priors(self, training: Training, sample: Sample) -> list[Prior]:
        """The earlier factors, with what the policy demands of each."""
        card = self.old.scorer
        given = self.given.on(rows_to_learn(training, ()))
        unfixed = [each.factor.rule for each in given if not each.is_fixed]
        required = set(self.constraints.required)
        with_tables = {each.column for each in card.factors if isinstance(each, PointsTable)}
        priors = []
        for index, factor in enumerate(card.factors):
            # The first factor on a required column's values stands for it, or else its table.
            conditions = filter(self.constraints.is_on_values, column_conditions([factor.rule]))
            own = {each.column for each in conditions} - with_tables
            if isinstance(factor, PointsTable):
                own = {factor.column}
            is_given = index < card.n_given
            is_fixed = is_given and self.given.fixes_any_points and factor.rule not in unfixed
            is_required = is_given or bool(own & required)
            priors.append(Prior(factor, sample.values, self.constraints, is_fixed, is_required))
            required -= own
        return priors

    def _recalibrated(self, card: AnyCard, earlier: Earlier) -> AnyCard:
        """With its base moved, so that it expects as many positives as the new rows have."""
        is_as_before = not self.keep and _is_same_card(card, self.old.scorer)
        if self.has_fixed_base or (is_as_before and not earlier.is_miscalibrated()):
            return card
        rows = earlier.rows
        ones = np.ones((1, len(rows.labels)))
        log_odds = card.log_odds(card.totals(card.activations(earlier.values)))
        ridge = np.array([BASE_RIDGE])
        fit = regress(
            ones, 1.0 * rows.labels, rows.weights, ridge, np.zeros(1), TOLERANCE, log_odds
        )
        move = fit.coefficients[0] * card.double / np.log(2)
        if self.pocket_points:  # its base is printed, and need not be whole
            return replace(card, base=round(float(card.base + move), 2))
        return card.with_intercept(card.intercept + round(move))


def _is_same_card(card: Card, other: Card) -> bool:
    return card.factors == other.factors and card.intercept == other.intercept


def _on_sample(earlier: Earlier, sample: Sample) -> Earlier:
    rows = earlier.rows.take(sample.rows)
    weights = rows.weights * sample.stands_for
    sampled = WeightedRows.of(rows.labels, weights, rows.copies, rows.groups)
    return Earlier(earlier.model, sample.values, sampled)
