"""Learn a scorecard: choose its size, search for its factors, fit their points, and calibrate."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from disjunct._arrays import Flags
from disjunct.metrics.ranking import auc
from disjunct.models import decision
from disjunct.models.learner import Finished, Workers
from disjunct.models.model import CommonFields
from disjunct.models.rule_list.audit import Auditor
from disjunct.models.rule_list.learner import RuleListLearner, rows_to_learn, sample_of
from disjunct.models.rule_list.score_tests import ranking_z
from disjunct.models.scorecard.blanking import blanking_notes
from disjunct.models.scorecard.card import Card
from disjunct.models.scorecard.model import ScorecardModel
from disjunct.models.scorecard.points import fill_missing_activations, fit_points
from disjunct.models.scorecard.search import Choices, search_factors
from disjunct.models.scorer import Fitted, Scorer
from disjunct.models.spec import FitSpec
from disjunct.models.training import AUDIT_FOLDS, Training
from disjunct.rules.factors import Factor, Flat
from disjunct.sampling.steps import Chain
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
    given: tuple[Factor, ...] = ()  # the user's own
    takes_hints: bool = False  # whether to keep the factors that could well be chance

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
        notes = [*self.code_notes(training, chain, model), *blanking_notes(model, real)]
        return Finished(model, fitted, notes + model.notes(real))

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

    def _sized(self, training: Training, chain: Chain) -> Self:
        """This learner, or one that takes hints if they help on the inner folds' held-out rows."""
        if not self.rules_to_find(len(self.given)):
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

    def _card(self, training: Training, chain: Chain) -> Card:
        table = rows_to_learn(training, chain)
        given = fill_missing_activations(self.given, table)
        n_wanted = self.rules_to_find(len(given))
        if not n_wanted:
            return fit_points(given, [], table)

        def search() -> Choices:
            sample = sample_of(training, chain)
            return search_factors(sample, table, n_wanted, self.depth, given, bool(self.spec.ramps))

        without_hints = replace(self, takes_hints=False)
        choices = training.once((without_hints, chain, "search"), search)
        if not self.takes_hints:
            return fit_points(given, choices.proven, table)
        if choices.full is choices.proven:
            return without_hints.fit(training, chain)
        return fit_points(given, choices.full, table)


def make_learner(name: str, spec: FitSpec, problem: Problem) -> ScorecardLearner:
    if spec.rules is None:
        return ScorecardLearner(spec)
    from disjunct.rules.rules_file import parse_factors, parse_rules  # sqlglot is slow to import

    schema = problem.table.schema
    if spec.ramps:
        return ScorecardLearner(spec, parse_factors(spec.rules, schema, problem.not_features))
    rules = parse_rules(spec.rules, schema, problem.not_features)
    return ScorecardLearner(spec, tuple(Flat(rule) for rule in rules))
