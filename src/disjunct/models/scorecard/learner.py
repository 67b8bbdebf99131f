"""Learn a scorecard: choose its size, search for its factors, fit their points, and calibrate."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from disjunct._arrays import Flags
from disjunct.errors import Note
from disjunct.metrics.ranking import auc
from disjunct.models import decision
from disjunct.models.all_rows import RealRows
from disjunct.models.learner import Finished, Workers
from disjunct.models.model import CommonFields
from disjunct.models.rule_list.audit import Auditor
from disjunct.models.rule_list.learner import RuleListLearner, rows_to_learn, sample_of
from disjunct.models.rule_list.score_tests import ranking_z
from disjunct.models.rule_list.totals import count_rules
from disjunct.models.scorecard.blanking import blanking_notes
from disjunct.models.scorecard.card import Card
from disjunct.models.scorecard.given import NOTHING_GIVEN, Given, given_factors
from disjunct.models.scorecard.model import ScorecardModel
from disjunct.models.scorecard.pocket import fit_pocket
from disjunct.models.scorecard.points import Unfitted, fit_points
from disjunct.models.scorecard.policy_checks import fixed_points_notes, require_room
from disjunct.models.scorecard.references import References
from disjunct.models.scorecard.search import Choices, search_factors, search_items
from disjunct.models.scorer import Fitted, Scorer
from disjunct.models.spec import FitSpec
from disjunct.models.stakes import amount_cut
from disjunct.models.training import AUDIT_FOLDS, Training
from disjunct.policy.binding import constraints_of
from disjunct.policy.records import NO_POLICY
from disjunct.sampling.steps import Chain
from disjunct.search.found import AS_GIVEN, Found
from disjunct.table.problem import Problem
from disjunct.table.table import Table

# The factors that could be chance stay on the card if they add this much AUC on held-out rows, and
# a standard error, and if the card then ranks those rows better than chance. A lower bar gains a
# tenth of a point of AUC on public tables, for rules that nobody can defend.
LEAST_GAIN_OF_HINTS = 0.01
Z_FINDS_SOMETHING = 2.0

# Between its short kernels, a small table's search holds the GIL. Processes make up for the second
# that they take to start from about this many folds.
SMALL_TABLE_ROWS = 20_000
MANY_FOLDS = 20


@dataclass(frozen=True)
class ScorecardLearner(RuleListLearner):
    given: Given = NOTHING_GIVEN
    takes_hints: bool = False  # whether to keep the factors that could well be chance

    @property
    def kind(self) -> str:
        return ScorecardModel.kind

    def fit(self, training: Training, chain: Chain) -> Card:
        def make() -> Card:
            found = self.found_in(training)
            return replace(self._card(training, chain, found), found=found)

        return training.once((self, chain), make)

    def train(self, training: Training, chain: Chain) -> Fitted[Card]:
        fitted = decision.fit_with_folds(self._sized(training, chain).fit, training, chain)
        # Factors that were chosen for their points get too many, so a card is calibrated. That
        # changes its points, and with them the scores of the held-out rows.
        if not self.has_fixed_base:
            learned = None if chain else rows_to_learn(training, chain)
            keeps_slope = self.given.fixes_any_points and not self.pocket_points
            fitted = decision.score_held_out(decision.calibrate(fitted, learned, keeps_slope))
        return self.with_threshold(fitted)

    def with_threshold(self, fitted: Fitted[Card]) -> Fitted[Card]:
        if self.spec.budget:
            return replace(fitted, threshold=self.cuts(fitted).threshold_for(self.spec.budget))
        # Its probabilities are smooth enough for the costs alone to give the best threshold.
        return replace(fitted, threshold=decision.threshold_by_costs(fitted, self.spec))

    def finish(
        self, training: Training, chain: Chain, real: RealRows, fields: CommonFields, jobs: int
    ) -> Finished:
        fitted = self.train(training, chain)
        card = replace(fitted.scorer, found=AS_GIVEN)  # the model's schema has those columns
        model = ScorecardModel(scorer=card, threshold=fitted.threshold, **fields)
        model = replace(model, amount=amount_cut(self, fitted, self.amount))
        census, totals = count_rules(model, fitted, real)
        model = model.audited(Auditor(fitted), census, totals)
        table = real.table
        model = replace(model, references=References.of(model.scorer, fitted.threshold, table))
        notes = [*self.code_notes(training, chain, model), *blanking_notes(model, table)]
        notes += [*self.found_notes(model), *self.direction_notes(training, model)]
        if self.spec.extend and len(model.rules) == card.n_given:
            notes.append(Note("No rule was added to yours: none clearly adds to them."))
        notes += fixed_points_notes(self.policy, self.has_fixed_base, model, table)
        return Finished(model, fitted, notes + model.notes(census), totals=totals)

    def held_out_flags(self, fitted: Fitted[Scorer], folds: list[int]) -> dict[int, Flags]:
        """A card of noise is so flat that chance decides which side of its rule is flagged."""
        held_out = [
            (fitted.fold_probabilities(index), fold.held_out_rows)
            for index, fold in enumerate(fitted.training.inner)
        ]
        if ranking_z(held_out, fitted.training.evidence, robust=False) < Z_FINDS_SOMETHING:
            return decision.flags_at_same_share(fitted, folds)
        return super().held_out_flags(fitted, folds)

    def workers(self, n_rows: int, n_folds: int) -> Workers:
        if n_rows <= SMALL_TABLE_ROWS and n_folds >= MANY_FOLDS:
            return "processes"
        return "threads"

    @property
    def pocket_points(self) -> int | None:
        return self.policy.card.max_points

    @property
    def n_wanted(self) -> int:
        """The factors to search for, beside the user's own."""
        n_required = len(self.constraints.required)
        if not self.policy.card.search:
            return n_required
        return max(n_required, self.rules_to_find(self.given.n_factors))

    @property
    def has_fixed_base(self) -> bool:
        """A base is right only for the points that it was written with."""
        learns_nothing = self.given.fixes_all_points and not self.n_wanted
        return learns_nothing and self.policy.card.base is not None

    def _sized(self, training: Training, chain: Chain) -> Self:
        """This learner, or one that takes hints if they help on the inner folds' held-out rows."""
        if not self.n_wanted or self.pocket_points:
            return self
        with_hints = replace(self, takes_hints=True)
        gains = []
        hinted_folds = []
        for fold in training.inner:
            if fold.positive.all() or not fold.positive.any():
                continue
            weights = training.evidence.weights[fold.held_out_rows]
            plain = self.fit(fold.training, chain).scores(fold.held_out)
            hinted = with_hints.fit(fold.training, chain).scores(fold.held_out)
            gains.append(auc(fold.positive, hinted, weights) - auc(fold.positive, plain, weights))
            hinted_folds.append((hinted, fold.held_out_rows))
        if not gains:
            return self
        # Repeats of the folds hold out the same rows again, which makes the mean no surer.
        standard_error = np.std(gains) / np.sqrt(max(1, min(len(gains), AUDIT_FOLDS) - 1))
        if np.mean(gains) <= max(LEAST_GAIN_OF_HINTS, standard_error):
            return self
        if ranking_z(hinted_folds, training.evidence, robust=False) < Z_FINDS_SOMETHING:
            return self
        return with_hints

    def _card(self, training: Training, chain: Chain, found: Found) -> Card:
        table = found.in_table(rows_to_learn(training, chain))
        given = self.given.on(table)
        if not self.n_wanted:
            return self._with_points(given, table)

        def search() -> Choices:
            sample = sample_of(training, chain, self.constraints, found)
            factors = [each.factor for each in given]
            if self.pocket_points:
                return search_items(sample, table, self.n_wanted, self.depth, factors)
            ramps = bool(self.spec.ramps)
            return search_factors(sample, table, self.n_wanted, self.depth, factors, ramps)

        without_hints = replace(self, takes_hints=False)
        choices = training.once((without_hints, chain, "search"), search)
        if not self.takes_hints:
            return self._with_points([*given, *choices.proven], table)
        if choices.full is choices.proven:
            return without_hints.fit(training, chain)
        return self._with_points([*given, *choices.full], table)

    def _with_points(self, unfitted: list[Unfitted], table: Table) -> Card:
        card: Card
        if self.pocket_points:
            card = fit_pocket(unfitted, table, self.pocket_points)
        else:
            card = fit_points(unfitted, table, self.policy.scale)
        written = self.policy.card
        if not self.has_fixed_base or written.base is None:
            return card
        return replace(card.with_policy_base(written.base), double=written.double or card.double)


def make_learner(name: str, spec: FitSpec, problem: Problem) -> ScorecardLearner:
    policy = spec.policy or NO_POLICY
    has_tables = bool(spec.ramps) and policy.card.max_points is None
    constraints = constraints_of(policy, problem.table.schema, has_tables)
    given = given_factors(spec, problem, constraints)
    constraints = constraints.met_by(given.rules)
    require_room(spec, given.n_factors, constraints, problem.table)
    return ScorecardLearner(spec, constraints, given)
