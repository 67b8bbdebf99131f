"""What the learners of a few overlapping rules share."""

from dataclasses import dataclass, replace

from disjunct.models.learner import ModelLearner
from disjunct.models.training import Training
from disjunct.sampling.steps import Chain
from disjunct.search.sample import Sample
from disjunct.table.copies import canonical
from disjunct.table.problem import Problem
from disjunct.table.splits import Splitter

DEEPEST_SEARCH = 8  # conditions; a longer rule never makes up for its penalties


@dataclass(frozen=True)
class RuleListLearner(ModelLearner):
    @property
    def max_rules(self) -> int:
        assert self.spec.max_rules is not None  # the kind's default stands in
        return self.spec.max_rules

    @property
    def depth(self) -> int:
        """The most conditions in a rule that the search tries."""
        assert self.spec.max_conditions is not None
        return min(self.spec.max_conditions, DEEPEST_SEARCH)

    def rules_to_find(self, n_given: int) -> int:
        """How many to search for, beside the user's own."""
        if n_given and not self.spec.extend:
            return 0
        return max(0, self.max_rules - n_given)

    def prepared(self, problem: Problem) -> Problem:
        if problem.splitter.kind != "stratified":
            return problem
        table = canonical(problem.table)
        return replace(problem, table=table, splitter=Splitter(table.labels))


def sample_of(training: Training, chain: Chain) -> Sample:
    """The binned rows to search on, which every rule learner shares."""
    table = training.resampling.rows(chain).table
    return training.once_per_chain(chain, "sample", lambda: Sample(table))
