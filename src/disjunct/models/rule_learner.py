"""What the learners of scorecards and of alert lists share."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.errors import require_whole
from disjunct.models.learner import Disjuncts, Fitted, RuleLearner
from disjunct.models.rule_audit import Rows
from disjunct.models.rule_list import RuleListModel, Trial
from disjunct.models.training import Training
from disjunct.rules.conditions import Rule, count_conditions, levels_of
from disjunct.sampling.steps import Chain
from disjunct.search.sample import Sample
from disjunct.table.copies import canonical
from disjunct.table.problem import Problem
from disjunct.table.splits import Splitter
from disjunct.table.table import Table, Unlabelled


@dataclass(frozen=True)
class RuleListLearner(RuleLearner):
    max_rules: int = 12
    max_conditions: int = 3
    given: tuple[Rule, ...] = ()  # the user's rules
    extend: bool = False  # whether to search for more beside them

    model: ClassVar[type[RuleListModel]]

    def __post_init__(self) -> None:
        require_whole("The most rules", self.max_rules, 1)
        require_whole("The most conditions in a rule", self.max_conditions, 1)

    @property
    def kind(self) -> str:
        return self.model.kind

    @property
    def n_wanted(self) -> int:
        """The rules to search for."""
        return max(0, self.max_rules - len(self.given)) if self.extend or not self.given else 0

    @property
    def depth(self) -> int:
        return min(self.max_conditions, 8)  # a longer rule never pays its charges

    def prepared(self, problem: Problem) -> Problem:
        if problem.splitter.kind != "stratified":
            return problem
        table = canonical(problem.table)
        return replace(problem, table=table, splitter=Splitter(table.labels))

    def disjuncts(self, fitted: Fitted, test: Unlabelled) -> Disjuncts:
        scorer, table = fitted.scorer, fitted.training.table

        def named(values: Floats) -> tuple[Ints, Ints]:
            levels = levels_of(scorer.rules, values)
            classes = (scorer.from_levels(levels) > fitted.threshold).astype(np.int64)
            return scorer.named_rules(levels, classes), classes

        (own, own_classes), (rules, classes) = named(table.values), named(test.values)
        count = len(scorer.rules)
        sizes = 1.0 * np.bincount(own[own_classes == table.labels], minlength=count + 1)[rules]
        return Disjuncts(rules, classes, sizes, sizes, count, count, count_conditions(scorer.rules))

    def audited(self, fitted: Fitted, real: Table, jobs: int, **fields: Any) -> RuleListModel:
        model, values = self.model.unaudited(fitted.scorer, **fields), fitted.training.table.values
        model = model.audited(model.levels(values), trials_of(fitted), rows_of(fitted.training))
        return model.counted_on(real.values, real.labels)


def sample_of(training: Training, chain: Chain) -> Sample:
    return training.once(("sample", chain), lambda: Sample(training.resampling.rows(chain).table))


def rows_of(training: Training) -> Rows:
    return Rows.of(training.table.labels, training.table.row_weights(), training.splitter.groups)


def trials_of(fitted: Fitted) -> list[Trial]:
    values = fitted.training.table.values
    return [
        Trial(scorer, levels_of(scorer.rules, values).astype(np.float32), fold.split)
        for scorer, fold in zip(fitted.inner, fitted.training.inner, strict=True)
    ]
