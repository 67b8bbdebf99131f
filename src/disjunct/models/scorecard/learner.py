"""Learn a scorecard: fit the full model, say it briefly, fit the points, and calibrate."""

from dataclasses import dataclass, replace

import numpy as np

from disjunct.assess.scored import Scored
from disjunct.errors import Note
from disjunct.models import decision
from disjunct.models.all_rows import RealRows
from disjunct.models.answers import amount_cut
from disjunct.models.learner import Finished, Workers
from disjunct.models.model import CommonFields, Model
from disjunct.models.rule_list.audit import Auditor
from disjunct.models.rule_list.counting import count_rules
from disjunct.models.rule_list.learner import (
    THREADS_HELP_ABOVE_ROWS,
    RuleListLearner,
    full_model_of,
    rows_to_learn,
    sample_of,
)
from disjunct.models.scorecard.blanking import blanking_notes
from disjunct.models.scorecard.card import Card
from disjunct.models.scorecard.citations import reason_notes
from disjunct.models.scorecard.given import NOTHING_GIVEN, Given, given_factors
from disjunct.models.scorecard.model import ScorecardModel
from disjunct.models.scorecard.pocket import fit_pocket
from disjunct.models.scorecard.points import Targets, Unfitted, fit_points
from disjunct.models.scorecard.policy_checks import fixed_points_notes, require_room
from disjunct.models.scorecard.references import References
from disjunct.models.scorecard.search import search_factors
from disjunct.models.scorecard.shortfall import shortfall_notes
from disjunct.models.scorer import Fitted
from disjunct.models.spec import FitSpec
from disjunct.models.training import Training
from disjunct.policy.binding import constraints_of
from disjunct.policy.records import NO_POLICY
from disjunct.sampling.steps import Chain
from disjunct.search.found import AS_GIVEN
from disjunct.table.problem import Problem

BUDGET_LEEWAY = (0.95, 1.05)  # the cut may flag so much of a budget, for the sake of a round total
MANY_FOLDS = 20  # from which processes make up for the time that they take to start


@dataclass(frozen=True)
class ScorecardLearner(RuleListLearner):
    given: Given = NOTHING_GIVEN

    @property
    def kind(self) -> str:
        return ScorecardModel.kind

    def fit(self, training: Training, chain: Chain) -> Card:
        found = self.found_in(training)
        table = found.in_table(rows_to_learn(training, chain))
        given = self.given.on(table)
        if not self.n_wanted:
            return replace(self._with_points(given, Targets.of_labels(table)), found=found)
        sample = sample_of(training, chain, self.constraints, found, self.sample_size)
        full = full_model_of(training, chain, sample, self.depth, [each.factor for each in given])
        learned = search_factors(full, sample, self.n_wanted, self.has_tables)
        card = self._with_points([*given, *learned], Targets.of_model(full))
        return replace(card, found=found, full=full)

    def decided(self, tuned: Fitted[Card]) -> Fitted[Card]:
        """Factors that were chosen for their points get too many, so a card is calibrated."""
        if self.has_fixed_base:
            return self.with_threshold(tuned)
        learned = None if tuned.chain else rows_to_learn(tuned.training, ())
        keeps_slope = self.given.fixes_any_points and not self.pocket_points
        return self.with_threshold(decision.calibrate(tuned, learned, keeps_slope))

    def with_threshold(self, fitted: Fitted[Card]) -> Fitted[Card]:
        card = fitted.scorer
        if self.spec.budget:
            cuts = self.cuts(fitted)
            nearby = [cuts.threshold_for(self.spec.budget * each) for each in BUDGET_LEEWAY]
            threshold = card.round_threshold(cuts.threshold_for(self.spec.budget), nearby)
        else:  # its probabilities are smooth enough for the costs alone to give the best one
            threshold = card.round_threshold(decision.threshold_by_costs(fitted, self.spec))
        return replace(fitted, threshold=threshold)

    def finish(
        self, tuned: Fitted[Card], real: RealRows, fields: CommonFields, jobs: int
    ) -> Finished:
        fitted = self.decided(tuned)
        training = fitted.training
        card = replace(fitted.scorer, found=AS_GIVEN, full=None)  # the schema has what was found
        model = ScorecardModel(scorer=card, threshold=fitted.threshold, **fields)
        model = replace(model, amount=amount_cut(self, fitted))
        census, totals = count_rules(model, fitted, real)
        model = model.audited(Auditor(fitted), census, totals)
        table = real.table
        model = replace(model, references=References.of(model.scorer, fitted.threshold, table))
        notes = [*self.code_notes(training, fitted.chain, model), *blanking_notes(model, table)]
        notes += [*self.found_notes(model), *self.direction_notes(training, model)]
        notes += reason_notes(model.scorer, model.schema, self.policy)
        if self.spec.extend and len(model.rules) == card.n_given:
            notes.append(Note("No rule was added to yours: none clearly adds to them."))
        notes += fixed_points_notes(self.policy, self.has_fixed_base, model, table)
        return Finished(model, fitted, notes + model.notes(census), totals)

    def held_out_notes(self, fitted: Fitted[Card], held_out: Scored, model: Model) -> list[Note]:
        """A policy does not bind the full model, so its own cost is told instead."""
        if self.max_rules == np.inf or self.policy.steers:
            return []
        return shortfall_notes(fitted, held_out, len(model.audit.trust))

    def workers(self, n_rows: int, n_folds: int) -> Workers:
        if n_rows <= THREADS_HELP_ABOVE_ROWS and n_folds >= MANY_FOLDS:
            return "processes"
        return "threads"

    @property
    def pocket_points(self) -> int | None:
        return self.policy.card.max_points

    @property
    def has_tables(self) -> bool:
        return bool(self.spec.ramps) and not self.pocket_points

    @property
    def n_wanted(self) -> float:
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

    def _with_points(self, unfitted: list[Unfitted], targets: Targets) -> Card:
        card: Card
        if self.pocket_points:
            card = fit_pocket(unfitted, targets, self.pocket_points)
        else:
            card = fit_points(unfitted, targets, self.policy.scale)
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
