"""Learn a scorecard: choose its size, search for its factors, fit their points, and calibrate."""

from dataclasses import dataclass, replace
from typing import Self

from disjunct.models import decision
from disjunct.models.learner import Finished, Workers
from disjunct.models.model import CommonFields
from disjunct.models.rule_list.audit import Auditor
from disjunct.models.rule_list.learner import RuleListLearner, rows_to_learn, sample_of
from disjunct.models.rule_list.score_tests import ranking_z
from disjunct.models.scorecard.card import Card
from disjunct.models.scorecard.model import ScorecardModel
from disjunct.models.scorecard.points import fill_missing_activations, fit_points
from disjunct.models.scorecard.search import search_factors
from disjunct.models.scorer import Fitted
from disjunct.models.spec import FitSpec
from disjunct.models.training import Training
from disjunct.rules.factors import Factor, Flat
from disjunct.sampling.steps import Chain
from disjunct.table.problem import Problem
from disjunct.table.table import Table

# With few rows of a class, or no sign that the search finds anything, more rules would be noise.
SMALL_CARD = 3
FEW_RARE_ROWS = 12
Z_FINDS_SOMETHING = 2.0  # lenient, since a card that is too small costs more than one too large

# Between its short kernels, a small table's search holds the GIL. Processes make up for the second
# that they take to start from about this many folds.
SMALL_TABLE_ROWS = 20_000
MANY_FOLDS = 20


@dataclass(frozen=True)
class ScorecardLearner(RuleListLearner):
    given: tuple[Factor, ...] = ()  # the user's own

    @property
    def kind(self) -> str:
        return ScorecardModel.kind

    def fit(self, training: Training, chain: Chain) -> Card:
        return training.once((self, chain), lambda: self._card(training, chain))

    def train(self, training: Training, chain: Chain) -> Fitted[Card]:
        fitted = decision.fit_with_folds(self._sized(training, chain).fit, training, chain)
        learned = None if chain else rows_to_learn(training, chain)
        # Factors that were chosen for their points get too many, so a card is always calibrated.
        # That changes its points, and with them the scores of the held-out rows.
        fitted = decision.score_held_out(decision.calibrate(fitted, learned))
        if self.spec.budget:
            return replace(fitted, threshold=self.cuts(fitted).threshold_for(self.spec.budget))
        # Its probabilities are smooth enough for the costs alone to give the best threshold.
        return replace(fitted, threshold=decision.threshold_by_costs(fitted, self.spec))

    def finish(
        self, training: Training, chain: Chain, real: Table, fields: CommonFields, jobs: int
    ) -> Finished:
        fitted = self.train(training, chain)
        model = ScorecardModel(scorer=fitted.scorer, threshold=fitted.threshold, **fields)
        model = model.audited(Auditor(fitted), real)
        return Finished(model, fitted, model.notes(real))

    def workers(self, n_rows: int, n_folds: int) -> Workers:
        if n_rows <= SMALL_TABLE_ROWS and n_folds >= MANY_FOLDS:
            return "processes"
        return "threads"

    def _sized(self, training: Training, chain: Chain) -> Self:
        """This learner, or one of small cards if the rows cannot support more."""
        if self.rules_to_find(len(self.given)) <= SMALL_CARD:
            return self
        small = replace(self, spec=replace(self.spec, max_rules=len(self.given) + SMALL_CARD))
        if training.table.class_counts().min() < FEW_RARE_ROWS:
            return small
        folds = [
            (self.fit(fold.training, chain).scores(fold.held_out), fold.held_out_rows)
            for fold in training.inner
        ]
        if folds and ranking_z(folds, training.evidence, robust=False) < Z_FINDS_SOMETHING:
            return small
        return self

    def _card(self, training: Training, chain: Chain) -> Card:
        table = rows_to_learn(training, chain)
        given = fill_missing_activations(self.given, table)
        found = []
        if n_wanted := self.rules_to_find(len(given)):
            found = search_factors(
                sample_of(training, chain),
                table,
                n_wanted,
                self.depth,
                given,
                ramps=bool(self.spec.ramps),
                # A study's inner folds only calibrate, so they do without the second pass.
                revises=training.thorough or not training.is_inner,
            )
        return fit_points(given, found, table)


def make_learner(name: str, spec: FitSpec, problem: Problem) -> ScorecardLearner:
    if spec.rules is None:
        return ScorecardLearner(spec)
    from disjunct.rules.rules_file import parse_factors, parse_rules  # sqlglot is slow to import

    schema = problem.table.schema
    if spec.ramps:
        return ScorecardLearner(spec, parse_factors(spec.rules, schema, problem.not_features))
    rules = parse_rules(spec.rules, schema, problem.not_features)
    return ScorecardLearner(spec, tuple(Flat(rule) for rule in rules))
