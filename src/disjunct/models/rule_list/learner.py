"""What the learners of a few overlapping rules share."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

from disjunct._text import in_words
from disjunct.additive.full_model import fit_full_model
from disjunct.additive.model import FullModel
from disjunct.additive.row_order import in_own_order
from disjunct.additive.sample import Sample
from disjunct.additive.sizes import FOR_A_CARD, FOR_THE_FULL_MODEL, SampleSize
from disjunct.errors import Note, listing
from disjunct.metrics.evidence import effective_rows
from disjunct.models.learner import ModelLearner
from disjunct.models.rule_list.model import RuleListModel
from disjunct.models.training import Training, as_sample
from disjunct.policy.constraints import NO_CONSTRAINTS, Constraints
from disjunct.policy.contradictions import BorneOut, direction_notes
from disjunct.policy.records import NO_POLICY, Policy
from disjunct.policy.writing import derived_line
from disjunct.rules.conditions import columns_of
from disjunct.rules.factors import Factor
from disjunct.rules.trust import SOLID
from disjunct.sampling.steps import Chain
from disjunct.search.found import AS_GIVEN, Found, before_search
from disjunct.table.problem import Problem
from disjunct.table.schema import number_text
from disjunct.table.table import Table
from disjunct.tree.sorting import SortedTable, without_order

DEEPEST_SEARCH = 8  # conditions; a longer rule never makes up for its penalties
# Between its short kernels, a small table's search holds the GIL, so threads only get in its way.
THREADS_HELP_ABOVE_ROWS = 20_000


@dataclass(frozen=True)
class RuleListLearner(ModelLearner):
    constraints: Constraints = NO_CONSTRAINTS

    @property
    def policy(self) -> Policy:
        return self.spec.policy or NO_POLICY

    @property
    def max_rules(self) -> float:
        return self.spec.most_rules

    @property
    def depth(self) -> int:
        """The most conditions in a rule that the search tries."""
        assert self.spec.max_conditions is not None
        return min(self.spec.max_conditions, DEEPEST_SEARCH)

    @property
    def sample_size(self) -> SampleSize:
        return FOR_THE_FULL_MODEL if self.max_rules == math.inf else FOR_A_CARD

    def rules_to_find(self, n_given: int) -> float:
        """How many to search for, beside the user's own."""
        if self.spec.rules is not None and not self.spec.extend:
            return 0
        if self.spec.extend and n_given >= self.max_rules:
            return self.max_rules  # theirs fill the limit, so it can only mean the further ones
        return max(0, self.max_rules - n_given)

    def found_in(self, training: Training) -> Found:
        """Every fold looks for its own, so that the audit counts the luck."""
        if not self.spec.derive:
            return AS_GIVEN
        schema = training.table.schema
        given = before_search(schema)
        if given != schema and not training.is_inner:  # `fit_model` has added them already
            return Found(given, schema[len(given) :])

        def search() -> Found:
            from disjunct.search.deriving import find_derived  # sqlglot is slow to import

            table = Found(given).in_table(rows_to_learn(training, ()))
            return find_derived(table, self.constraints)

        return training.once(("found", self.constraints), search)

    def found_notes(self, model: RuleListModel) -> list[Note]:
        if not self.spec.derive:
            return []
        lines = [derived_line(*each) for each in model.found_columns().items()]
        if not lines:
            return [Note("No ratio, product, difference or total clearly helps, so none is used.")]
        return [Note(f"Found a column. For a policy's [derived]: {line}") for line in lines]

    def code_notes(self, training: Training, chain: Chain, model: RuleListModel) -> list[Note]:
        """Announce the special codes in the columns of the rules that were learned."""
        used = columns_of(model.rules[model.scorer.n_given :])
        if not used:
            return []
        found = self.found_in(training)
        sample = sample_of(training, chain, self.constraints, found, self.sample_size)
        names_by_codes = defaultdict(list)
        for column, whole_column in enumerate(sample.columns):
            codes = sample.special_codes(column)
            if codes and whole_column in used:
                texts = tuple(number_text(code) for code in codes)
                names_by_codes[texts].append(model.schema[whole_column].name)
        return [
            Note(
                f"Taken for {'special codes' if len(codes) > 1 else 'a special code'}, and kept "
                f"apart from the amounts: {in_words(list(codes))} in {listing(names)}."
            )
            for codes, names in names_by_codes.items()
        ]

    def direction_notes(self, training: Training, model: RuleListModel) -> list[Note]:
        if not any(own.direction for _, own in self.constraints.pairs):
            return []
        table = training.table
        solid = compress(model.rules, model.audit.trust == SOLID)
        borne_out = BorneOut(columns_of(solid), model.probabilities(table.values)[:, 1])
        return direction_notes(self.constraints, table, training.evidence, model.schema, borne_out)

    def sorted(self, table: Table, jobs: int) -> SortedTable:
        return without_order(table)

    def useful_jobs(self, n_rows: int, jobs: int) -> int:
        return jobs if n_rows > THREADS_HELP_ABOVE_ROWS else 1

    def prepared(self, problem: Problem) -> Problem:
        return in_own_order(problem)


def rows_to_learn(training: Training, chain: Chain) -> Table:
    """The rows after the chain, with weights that count evidence. Copies count as one case."""
    if not chain:
        return as_sample(training.table, training.evidence)
    table = training.resampling.rows(chain).table
    if table.weights is None:
        return table
    return replace(
        table, weights=table.weights * effective_rows(table.weights) / table.weights.sum()
    )


def sample_of(
    training: Training,
    chain: Chain,
    constraints: Constraints,
    found: Found,
    size: SampleSize = FOR_A_CARD,
) -> Sample:
    """The binned rows to search on, which learners share."""

    def make() -> Sample:
        return Sample(found.in_table(rows_to_learn(training, chain)), size, constraints)

    return training.once_per_chain(chain, ("sample", size, constraints, found), make)


def full_model_of(
    training: Training, chain: Chain, sample: Sample, depth: int, given: Sequence[Factor] = ()
) -> FullModel:
    """Cards of several sizes share one, and so do policies that leave the bins as they are."""
    key = ("full model", chain, sample.fingerprint(), depth, tuple(given))
    return training.once(key, lambda: fit_full_model(sample, depth, given))
