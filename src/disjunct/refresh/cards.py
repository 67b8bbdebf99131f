"""Refresh a scorecard. It is a learner, so that the audit's folds repeat the whole refresh."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

import numpy as np
from msgspec import structs

from disjunct._arrays import Flags
from disjunct.additive.full_model import fit_full_model
from disjunct.errors import Note
from disjunct.metrics.calibration import sigmoid
from disjunct.metrics.evidence import WeightedRows
from disjunct.metrics.shares import Share
from disjunct.models.all_rows import RealRows
from disjunct.models.changes import Keep
from disjunct.models.learner import Finished
from disjunct.models.model import CommonFields
from disjunct.models.rule_list.learner import rows_to_learn, sample_of
from disjunct.models.rule_list.model import RuleListModel
from disjunct.models.scorecard.card import Card
from disjunct.models.scorecard.learner import ScorecardLearner
from disjunct.models.scorecard.model import ScorecardModel
from disjunct.models.scorecard.search import search_factors
from disjunct.models.scorer import Fitted
from disjunct.models.training import Training
from disjunct.policy.constraints import Constraints
from disjunct.refresh.additions import Additions
from disjunct.refresh.before import Before
from disjunct.refresh.evidence import Evidence, is_off_budget
from disjunct.refresh.points import with_new_points
from disjunct.refresh.rule_changes import with_changed_free, with_support, without_idle
from disjunct.refresh.slots import Regressions, Slot, freed
from disjunct.rules.conditions import columns_of
from disjunct.rules.tables import PointsTable
from disjunct.sampling.steps import Chain
from disjunct.search.found import AS_GIVEN, Found
from disjunct.table.table import Table

AnyCard = TypeVar("AnyCard", bound=Card)

MOST_OFFERS = 6  # from one search; a card that needs more is better fitted afresh
# The probabilities are moved if they are off by this factor in the odds, and beyond chance. Both
# bars are below those at which `evaluate` raises its alarm.
LEAST_ODDS_RATIO = 1.1
LEVEL_ALPHA = 0.01


@dataclass(frozen=True, eq=False)
class RevisedCard(Card):
    slots: tuple[Slot, ...] = ()  # one for each factor
    retired: tuple[Slot, ...] = ()

    @property
    def is_learned(self) -> Flags:
        """The earlier factors were not chosen on these rows, so these rows do not flatter them."""
        return np.array([slot.is_new for slot in self.slots], np.bool_)


@dataclass(frozen=True)
class CardRefresher(ScorecardLearner):
    old: ScorecardModel = field(kw_only=True)
    keep: Keep | None = field(kw_only=True)

    def found_in(self, training: Training) -> Found:
        """The columns that were derived before are among the table's, and no more are sought."""
        return AS_GIVEN

    def found_notes(self, model: RuleListModel) -> list[Note]:
        return []

    def decided(self, tuned: Fitted[Card]) -> Fitted[Card]:
        fitted = tuned
        training = tuned.training
        if tuned.latest is not None:
            latest = training.table.take(np.flatnonzero(tuned.is_deciding))
            card = self._recalibrated(tuned.scorer, latest, tuned.deciding_rows)
            fitted = replace(tuned, scorer=card)
        if self._stays_as_it_was(fitted.scorer, training):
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
        return is_same_card(card, self.old.scorer) and not is_off_budget(self.old, training)

    def fit(self, training: Training, chain: Chain) -> RevisedCard:
        old = self.old.scorer
        table = rows_to_learn(training, ())
        fits = Regressions(table, float(np.log(2) / old.double))
        evidence = Evidence.of(self.old, training.evidence)
        slots = self._slots(table)
        retired: list[Slot] = []
        if self.keep == "rules":
            slots = freed(slots)
        elif self.keep is None:
            slots, retired = self._as_the_evidence_asks(slots, fits, evidence, training)
        slots = with_support(slots, fits, evidence)
        slots = with_new_points(slots, fits, self.constraints, self.pocket_points or np.inf)
        card = RevisedCard(
            factors=tuple(slot.factor for slot in slots),
            base=old.base,
            double=old.double,
            start=old.start,
            n_given=old.n_given,
            slots=tuple(slots),
            retired=tuple(retired),
        )
        return self._recalibrated(card, training.table, training.evidence)

    def _slots(self, table: Table) -> list[Slot]:
        """The earlier factors, with what the policy demands of each."""
        card = self.old.scorer
        unfixed = [each.factor.rule for each in self.given.on(table) if not each.is_fixed]
        required = {
            index for index, column in enumerate(table.schema) if self._is_required(column.name)
        }
        slots = []
        for index, factor in enumerate(card.factors):
            is_given = index < card.n_given
            has_fixed_points = self.given.fixes_any_points and factor.rule not in unfixed
            # The first factor on a required column stands for it. Tables have the first claim.
            own = columns_of([factor.rule]) & required
            if not isinstance(factor, PointsTable):
                own -= {each.column for each in card.factors if isinstance(each, PointsTable)}
            required -= own
            slots.append(
                Slot(
                    factor,
                    source=index,
                    is_fixed=is_given and has_fixed_points,
                    is_required=is_given or bool(own),
                    keeps_sign=self.constraints.binds_sign_of(factor.rule),
                )
            )
        return slots

    def _is_required(self, name: str) -> bool:
        own = self.policy.on(name)
        return bool(own.required or own.cuts or own.groups)

    def _as_the_evidence_asks(
        self, slots: list[Slot], fits: Regressions, evidence: Evidence, training: Training
    ) -> tuple[list[Slot], list[Slot]]:
        """The slots, and the earlier ones that are retired."""
        before = Before(self.old, training.table.values, training.evidence, evidence)
        slots = with_changed_free(slots, fits, before, has_changed=False)
        has_changed = any(slot.is_free for slot in slots)
        slots, retired = without_idle(slots, fits, evidence)
        if not self.policy.card.search or not self.rules_to_find(self.given.n_factors):
            return slots, retired

        most_rules = self.given.n_factors + self.n_wanted
        additions = Additions(fits, before, partial(self._offers, training, fits), most_rules)
        slots, displaced = additions.made_to(slots, has_changed)
        if not any(slot.is_new for slot in slots):
            return slots, retired
        slots = with_changed_free(slots, fits, before, has_changed=True)
        slots, made_idle = without_idle(slots, fits, evidence)
        return slots, [*retired, *displaced, *made_idle]

    def _offers(self, training: Training, fits: Regressions, slots: list[Slot]) -> list[Slot]:
        sample = sample_of(training, (), _already_met(self.constraints), AS_GIVEN)
        given = [slot.factor for slot in slots]
        full = fit_full_model(sample, self.depth, given)
        return [
            Slot(
                structs.replace(each.factor, points=each.factor.points / fits.per_point),
                source=None,
                is_free=True,
                is_new=True,
            )
            for each in search_factors(full, sample, MOST_OFFERS, self.has_tables)
        ]

    def _recalibrated(self, card: AnyCard, table: Table, rows: WeightedRows) -> AnyCard:
        """With its base moved, so that it expects as many positives as these rows have."""
        if self.has_fixed_base:
            return card
        log_odds = card.log_odds(card.totals(card.activations(table.values)))
        if self.keep is None and is_same_card(card, self.old.scorer):
            evidence = Evidence.of(self.old, rows)
            expected = float(np.average(sigmoid(log_odds), weights=rows.weights))
            observed = Share(rows.base_rate, evidence.new_rows)
            before = Share(expected, evidence.old_rows)
            if not observed.differs_from(before, LEAST_ODDS_RATIO, LEVEL_ALPHA):
                return card
        population = Regressions(replace(table, weights=rows.weights), 1.0)
        move = population.moves(log_odds, [], 0.0).coefficients[0] * card.double / np.log(2)
        if self.pocket_points:  # its base is printed, and need not be whole
            return replace(card, base=round(float(card.base + move), 2))
        return card.with_intercept(card.intercept + round(move))


def is_same_card(card: Card, other: Card) -> bool:
    return card.factors == other.factors and card.intercept == other.intercept


def _already_met(constraints: Constraints) -> Constraints:
    """The required columns are on the card, and a table with the user's own cuts is not redrawn."""
    pairs = [
        (column, own._replace(is_required=False, is_fixed=own.is_fixed or own.has_own_table))
        for column, own in constraints.pairs
    ]
    return replace(constraints, pairs=tuple(pairs))
