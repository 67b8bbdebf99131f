"""Search for a scorecard's factors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats
from disjunct.models.scorecard.points import TOKEN_LOG_ODDS, Origin, Unfitted
from disjunct.models.scorecard.tables import table_of
from disjunct.policy.constraints import LOWERS, RAISES, WORST
from disjunct.rules.factors import Factor, Flat, activations_of
from disjunct.search.bins import MISSING_MASK, ordinary_bins
from disjunct.search.draft import Draft
from disjunct.search.exchange import exchanged
from disjunct.search.sample import Sample
from disjunct.search.selection import Selection, proven_part, shrunk
from disjunct.search.table_terms import TableTerms
from disjunct.search.terms import RIDGE, Conjunction, TableTerm, as_mask
from disjunct.table.table import Table


class Choices(NamedTuple):
    """Two cards, between which held-out rows decide. They are one list if they do not differ."""

    proven: list[Unfitted]  # the factors that the training rows show not to be chance
    full: list[Unfitted]  # and those that they only hint at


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
    full = Selection(sample, depth, ramps, _features(given, sample, table)).full_card(n_wanted)
    proven = proven_part(full)
    full_factors = factors_of(full, ramps)
    if proven.terms == full.terms:
        return Choices(full_factors, full_factors)
    return Choices(factors_of(proven, ramps), full_factors)


def search_items(
    sample: Sample, table: Table, n_wanted: int, depth: int, given: Sequence[Factor]
) -> Choices:
    """The yes/no items of a pocket score."""
    selection = Selection(sample, depth, has_tables=False, given=_features(given, sample, table))
    items = factors_of(exchanged(selection.full_card(n_wanted), n_wanted), has_tables=False)
    return Choices(items, items)


def factors_of(draft: Draft, has_tables: bool = True) -> list[Unfitted]:
    sample = draft.sample
    draft = shrunk(draft)
    found = []
    for key, indices in draft.factors.items():
        terms = [draft.terms[index] for index in indices]
        coefficients = draft.coefficients[indices]
        factor: Factor
        if isinstance(terms[0], Conjunction):
            factor = Flat(sample.rule(terms[0].conditions), float(coefficients[0]))
        else:
            factor = table_of(sample, [t for t in terms if isinstance(t, TableTerm)], coefficients)
        ridge = float(np.sum(draft.ridges[indices] * coefficients**2) / factor.points**2)
        found.append(_unfitted(factor, ridge, sample, is_required=draft.worths[key] == np.inf))
    for column in draft.lacking:
        if token := _token_factor(sample, column, has_tables):
            found.append(_unfitted(token, RIDGE, sample, is_required=True))
    return found


def _features(given: Sequence[Factor], sample: Sample, table: Table) -> Floats | None:
    return activations_of(given, table.values[:, sample.rows]) if given else None


def _unfitted(factor: Factor, ridge: float, sample: Sample, is_required: bool) -> Unfitted:
    sign = 0
    if sample.constraints.binds_sign_of(factor.rule):
        sign = RAISES if factor.points > 0 else LOWERS
    return Unfitted(factor, Origin.SEARCH, ridge, sign, is_required=is_required)


def _token_factor(sample: Sample, column: int, has_tables: bool) -> Factor | None:
    """For a required column that the data give no points, or only against its direction."""
    term = TableTerms(sample, column).token_term()
    if term is None:
        return None
    if has_tables:
        return table_of(sample, [term], np.array([term.sign * TOKEN_LOG_ODDS]))
    mask = as_mask((term.by_bin == 1) & ordinary_bins(sample.bins, column))
    if sample.constraints_on(column).gaps == WORST and term.sign == RAISES:
        mask |= MISSING_MASK
    return Flat(sample.rule(((column, mask),)), term.sign * TOKEN_LOG_ODDS)
