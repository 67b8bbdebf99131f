"""Learn a scorecard: choose its size, search for its factors, fit their points, and calibrate."""

from dataclasses import dataclass, replace
from dataclasses import fields as dataclass_fields

import numpy as np

from disjunct.errors import Note
from disjunct.metrics.ranking import auc
from disjunct.models import decision
from disjunct.models.all_rows import RealRows
from disjunct.models.answers import amount_cut
from disjunct.models.learner import Finished, Workers
from disjunct.models.model import CommonFields
from disjunct.models.rule_list.audit import Auditor
from disjunct.models.rule_list.counting import count_rules
from disjunct.models.rule_list.learner import RuleListLearner, rows_to_learn, sample_of
from disjunct.models.rule_list.score_tests import ranking_z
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
from disjunct.models.training import AUDIT_FOLDS, Training
from disjunct.policy.binding import constraints_of
from disjunct.policy.records import NO_POLICY
from disjunct.rules.factors import Factor
from disjunct.sampling.steps import Chain
from disjunct.search.found import AS_GIVEN
from disjunct.search.sample import Sample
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


@dataclass(frozen=True, eq=False)
class ProvenCard(Card):
    with_hints: Card | None = None  # the same, and the factors that could well be chance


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
            return replace(self._with_points(given, table), found=found)
        sample = sample_of(training, chain, self.constraints, found)
        choices = self.searched(sample, table, [each.factor for each in given], self.n_wanted)
        card = replace(self._with_points([*given, *choices.proven], table), found=found)
        if choices.full is choices.proven:
            return card
        with_hints = replace(self._with_points([*given, *choices.full], table), found=found)
        own = {each.name: getattr(card, each.name) for each in dataclass_fields(card)}
        return ProvenCard(**own, with_hints=with_hints)

    def tuned(self, fitted: Fitted[Card]) -> Fitted[Card]:
        if not _hints_help(fitted):
            return fitted
        inner = tuple(map(_with_hints, fitted.inner))
        return replace(fitted, scorer=_with_hints(fitted.scorer), inner=inner)

    def decided(self, tuned: Fitted[Card]) -> Fitted[Card]:
        """Factors that were chosen for their points get too many, so a card is calibrated."""
        if self.has_fixed_base:
            return self.with_threshold(tuned)
        learned = None if tuned.chain else rows_to_learn(tuned.training, ())
        keeps_slope = self.given.fixes_any_points and not self.pocket_points
        return self.with_threshold(decision.calibrate(tuned, learned, keeps_slope))

    def with_threshold(self, fitted: Fitted[Card]) -> Fitted[Card]:
        if self.spec.budget:
            return replace(fitted, threshold=self.cuts(fitted).threshold_for(self.spec.budget))
        # Its probabilities are smooth enough for the costs alone to give the best threshold.
        return replace(fitted, threshold=decision.threshold_by_costs(fitted, self.spec))

    def finish(
        self, tuned: Fitted[Card], real: RealRows, fields: CommonFields, jobs: int
    ) -> Finished:
        fitted = self.decided(tuned)
        training = fitted.training
        card = replace(fitted.scorer, found=AS_GIVEN)  # the model's schema has those columns
        model = ScorecardModel(scorer=card, threshold=fitted.threshold, **fields)
        model = replace(model, amount=amount_cut(self, fitted))
        census, totals = count_rules(model, fitted, real)
        model = model.audited(Auditor(fitted), census, totals)
        table = real.table
        model = replace(model, references=References.of(model.scorer, fitted.threshold, table))
        notes = [*self.code_notes(training, fitted.chain, model), *blanking_notes(model, table)]
        notes += [*self.found_notes(model), *self.direction_notes(training, model)]
        if self.spec.extend and len(model.rules) == card.n_given:
            notes.append(Note("No rule was added to yours: none clearly adds to them."))
        notes += fixed_points_notes(self.policy, self.has_fixed_base, model, table)
        return Finished(model, fitted, notes + model.notes(census), totals)

    def is_coarse(self, decided: Fitted[Scorer]) -> bool:
        """A card of noise is so flat that chance decides which side of its rule is flagged."""
        held_out = [
            (scorer.scores(fold.held_out), fold.held_out_rows)
            for scorer, fold in decided.scorers_with_folds()
        ]
        return ranking_z(held_out, decided.training.evidence, robust=False) < Z_FINDS_SOMETHING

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

    def searched(self, sample: Sample, table: Table, given: list[Factor], n_wanted: int) -> Choices:
        if self.pocket_points:
            return search_items(sample, table, n_wanted, self.depth, given)
        ramps = bool(self.spec.ramps)
        return search_factors(sample, table, n_wanted, self.depth, given, ramps)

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


def _with_hints(card: Card) -> Card:
    return card.with_hints if isinstance(card, ProvenCard) and card.with_hints else card


def _hints_help(fitted: Fitted[Card]) -> bool:
    """On the inner folds' held-out rows."""
    if not any(isinstance(card, ProvenCard) for card in fitted.inner):
        return False
    evidence = fitted.training.evidence
    gains = []
    hinted_folds = []
    for card, fold in fitted.scorers_with_folds():
        if fold.positive.all() or not fold.positive.any():
            continue
        weights = evidence.weights[fold.held_out_rows]
        plain = card.scores(fold.held_out)
        hinted = _with_hints(card).scores(fold.held_out)
        gains.append(auc(fold.positive, hinted, weights) - auc(fold.positive, plain, weights))
        hinted_folds.append((hinted, fold.held_out_rows))
    if not gains:
        return False
    # Repeats of the folds hold out the same rows again, which makes the mean no surer.
    standard_error = np.std(gains) / np.sqrt(max(1, min(len(gains), AUDIT_FOLDS) - 1))
    if np.mean(gains) <= max(LEAST_GAIN_OF_HINTS, standard_error):
        return False
    return ranking_z(hinted_folds, evidence, robust=False) >= Z_FINDS_SOMETHING


def make_learner(name: str, spec: FitSpec, problem: Problem) -> ScorecardLearner:
    policy = spec.policy or NO_POLICY
    has_tables = bool(spec.ramps) and policy.card.max_points is None
    constraints = constraints_of(policy, problem.table.schema, has_tables)
    given = given_factors(spec, problem, constraints)
    constraints = constraints.met_by(given.rules)
    require_room(spec, given.n_factors, constraints, problem.table)
    return ScorecardLearner(spec, constraints, given)
