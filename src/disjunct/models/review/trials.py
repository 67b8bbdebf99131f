"""Fit a model's folds again in another way, to say what a choice costs."""

from dataclasses import replace

import numpy as np

from disjunct.models.learner import ModelLearner, make_treatment
from disjunct.models.review.fairness import LOW_RATIO, group_results, widest_gap
from disjunct.models.review.on_folds import held_out_answers, protected_groups
from disjunct.models.review.ranking import auc_difference, auc_of
from disjunct.models.review.records import Gap, PolicyCost, Trial
from disjunct.models.review.scored import Scored
from disjunct.models.scorer import Fitted, Scorer
from disjunct.models.training import Training
from disjunct.search.found import before_search
from disjunct.table.groups import Groups
from disjunct.table.problem import Problem


class Trials:
    """Each is on the model's own folds, and is judged on the rows that decide its figures."""

    def __init__(
        self, learner: ModelLearner, fitted: Fitted[Scorer], problem: Problem, jobs: int
    ) -> None:
        self.learner = learner
        self.fitted = fitted
        self.problem = problem
        self.jobs = jobs

    def policy_cost(self, held_out: Scored) -> PolicyCost | None:
        bound = held_out.take(self.fitted.deciding_held_out())
        if not bound.has_both_classes:
            return None
        spec = replace(self.learner.spec, policy=None)
        learner = make_treatment(spec.treatment, spec, self.problem).learner
        assert isinstance(learner, ModelLearner)
        free = self._held_out(learner, self.fitted.training)
        recall = free.flagged_share(label=1)
        lost = auc_difference(free, bound)
        return PolicyCost(auc_of(free) or 0.0, recall.value if recall else None, lost)

    def try_without_stand_ins(self, gaps: list[Gap], held_out: Scored) -> None:
        """Where a ratio is low, fill in the result of leaving out each column behind it."""
        groups_by_column = {groups.column: groups for groups in protected_groups(self.problem)}
        without: dict[str, Scored] = {}
        for gap in gaps:
            if gap.impact_ratio.value >= LOW_RATIO:
                continue
            groups = groups_by_column[gap.column]
            gap.as_fitted = _trial(held_out.take(self.fitted.deciding_held_out()), groups)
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
        learner.fit_side_by_side(training, self.fitted.chain, self.jobs)
        fitted = replace(learner.train(training, self.fitted.chain), latest=self.fitted.latest)
        return held_out_answers(fitted, learner).take(fitted.deciding_held_out())


def _trial(scored: Scored, groups: Groups) -> Trial:
    gap = widest_gap(group_results(scored, groups))
    flagged = scored.flagged_share()
    return Trial(
        impact_ratio=gap.impact_ratio.value if gap else None,
        auc=auc_of(scored),
        flagged=flagged.value if flagged else 0.0,
    )
