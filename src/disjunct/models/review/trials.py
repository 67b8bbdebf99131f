"""Fit a model's folds again in another way, to say what a choice costs."""

from dataclasses import dataclass, replace

import numpy as np

from disjunct.assess import measures
from disjunct.assess.fairness import divided, fairness_of, is_low
from disjunct.assess.ranking import auc_difference, auc_of
from disjunct.assess.records import Gap, Trial, value_of
from disjunct.assess.scored import Scored
from disjunct.models.learner import ModelLearner
from disjunct.models.registry import make_treatment
from disjunct.models.review.held_out import held_out_rows
from disjunct.models.review.on_folds import protected_groups
from disjunct.models.saved_review import PolicyCost
from disjunct.models.scorer import Fitted, Scorer
from disjunct.models.training import Training
from disjunct.search.found import before_search
from disjunct.table.groups import Groups
from disjunct.table.problem import Problem


@dataclass(frozen=True, eq=False)
class Trials:
    """Each is on the model's own folds, and is judged on the same rows as the model was."""

    learner: ModelLearner
    fitted: Fitted[Scorer]
    as_fitted: Scored
    problem: Problem
    jobs: int

    def policy_cost(self) -> PolicyCost | None:
        spec = replace(self.learner.spec, policy=None)
        learner = make_treatment(spec.treatment, spec, self.problem).learner
        assert isinstance(learner, ModelLearner)
        free = self._held_out(learner, self.fitted.training)
        lost = auc_difference(free, self.as_fitted)
        if lost is None:
            return None
        return PolicyCost(auc_of(free) or 0.0, value_of(measures.recall(free)), lost)

    def try_without_stand_ins(self, gaps: list[Gap]) -> None:
        """Where a ratio is low, fill in the result of leaving out each column behind it."""
        groups_by_column = {groups.column: groups for groups in protected_groups(self.problem)}
        without: dict[str, Scored] = {}
        for gap in filter(is_low, gaps):
            groups = groups_by_column[gap.column]
            gap.as_fitted = _trial(self.as_fitted, groups)
            for stand_in in gap.stand_ins:
                if stand_in.column not in without:
                    without[stand_in.column] = self._without(stand_in.column)
                stand_in.without = _trial(without[stand_in.column], groups)

    def _without(self, name: str) -> Scored:
        """The search runs again, so other columns get their chance to stand in for this one."""
        training = self.fitted.training
        values = training.table.values.copy()
        schema = training.table.schema
        values[[name in (column.name, *column.source_names) for column in schema]] = np.nan
        learner = self.learner
        if name == self.problem.roles.amount:  # then the probability alone must flag the rows
            learner = replace(learner, amount=None)
        n_given = len(before_search(schema))
        if name in [column.name for column in schema[n_given:]]:  # the folds would find it again
            learner = replace(learner, spec=replace(learner.spec, derive=False))
            values[n_given:] = np.nan
        data = learner.sorted(replace(training.table, values=values), self.jobs)
        blanked = Training(
            data, training.splitter, training.seed, thorough=True, jobs=training.jobs
        )
        blanked.is_weighted_by_class = training.is_weighted_by_class  # which gives the same folds
        return self._held_out(learner, blanked)

    def _held_out(self, learner: ModelLearner, training: Training) -> Scored:
        fitted = learner.fit_with_folds(training, self.fitted.chain, self.jobs)
        fitted = replace(fitted, latest=self.fitted.latest)
        final = learner.decided(learner.tuned(fitted))
        held_out = held_out_rows(learner, fitted, final, self.as_fitted.source, self.jobs)
        assert held_out is not None  # the model had the same folds
        return held_out.speaking


def _trial(scored: Scored, groups: Groups) -> Trial:
    _, gaps = fairness_of(divided(scored, [groups]), flag_means=None)
    return Trial(
        impact_ratio=gaps[0].impact_ratio.value if gaps else None,
        selection_ratio=value_of(gaps[0].selection_ratio) if gaps else None,
        auc=auc_of(scored),
        flagged=value_of(measures.flagged_share(scored)) or 0.0,
    )
