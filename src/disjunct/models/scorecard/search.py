"""Search for a scorecard's factors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from disjunct.models.scorecard.tables import table_of
from disjunct.rules.factors import Factor, Flat, activations_of
from disjunct.search.draft import Draft
from disjunct.search.sample import Sample
from disjunct.search.selection import Selection, proven_part, shrunk
from disjunct.search.terms import Conjunction, TableTerm
from disjunct.table.table import Table


class Found(NamedTuple):
    factor: Factor  # with its points in log-odds
    ridge: float  # that keeps those points as shrunk as the search left them


class Choices(NamedTuple):
    """Two cards, between which held-out rows decide. They are one list if they do not differ."""

    proven: list[Found]  # the factors that the training rows show not to be chance
    full: list[Found]  # and those that they only hint at


def search_factors(
    sample: Sample,
    table: Table,
    n_wanted: int,
    depth: int,
    given: Sequence[Factor] = (),
    ramps: bool = True,
) -> Choices:
    """Up to `n_wanted` factors to add to those `given`. `sample` is of `table`.

    Without `ramps`, every factor gives all of its points or none.
    """
    fixed = activations_of(given, table.values[:, sample.rows]) if given else None
    selection = Selection(sample, depth, ramps, fixed)
    full = selection.full_card(n_wanted)
    proven = proven_part(full)
    full_factors = factors_of(full)
    if proven.terms == full.terms:
        return Choices(full_factors, full_factors)
    return Choices(factors_of(proven), full_factors)


def factors_of(draft: Draft) -> list[Found]:
    sample = draft.sample
    draft = shrunk(draft)
    found = []
    for indices in draft.factors.values():
        terms = [draft.terms[index] for index in indices]
        coefficients = draft.coefficients[indices]
        factor: Factor
        if isinstance(terms[0], Conjunction):
            factor = Flat(sample.rule(terms[0].conditions), float(coefficients[0]))
        else:
            factor = table_of(sample, [t for t in terms if isinstance(t, TableTerm)], coefficients)
        penalty = np.sum(draft.ridges[indices] * coefficients**2)
        found.append(Found(factor, float(penalty / factor.points**2)))
    return found
