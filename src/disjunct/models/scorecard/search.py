"""Search for a scorecard's factors, and word each so that it names the exception."""

from collections.abc import Sequence

import numpy as np

from disjunct.rules.conditions import Either, count_conditions
from disjunct.rules.factors import Factor, Flat, Ramp, activations_of
from disjunct.search.sample import Sample
from disjunct.search.selection import Selection, Term
from disjunct.table.table import Table

CONDITIONS_PER_RULE = 25 / 12  # on average: 25 on a card of 12, which still fits one screen


def search_factors(
    sample: Sample,
    table: Table,
    n_wanted: int,
    depth: int,
    given: Sequence[Factor] = (),
    ramps: bool = True,
    revises: bool = True,
) -> list[Factor]:
    """Up to `n_wanted` factors to add to those `given`, with their points in log-odds.

    `sample` is of `table`. With `revises`, each factor is then dropped in turn for a better one.
    """
    may_ramp = np.array(
        [ramps and each.kind == "numeric" and not each.is_date for each in sample.table.schema]
    )
    fixed = activations_of(given, table.values[:, sample.rows])
    selection = Selection(sample.bins, sample.labels, sample.weights, depth, may_ramp, fixed)

    n_conditions = round((len(given) + n_wanted) * CONDITIONS_PER_RULE)
    n_conditions -= count_conditions(factor.rule for factor in given)
    n_conditions = max(n_conditions, n_wanted, depth)
    draft = selection.grown(n_wanted, n_conditions)
    if revises:
        draft = selection.revised(draft, n_conditions)

    means = draft.features.mean(axis=1)
    return [
        _as_exception(sample, term, means[row], float(draft.fit.coefficients[row]))
        for row, term in enumerate(draft.terms, start=selection.n_fixed)
    ]


def _as_exception(sample: Sample, term: Term, mean_activation: float, log_odds: float) -> Factor:
    """A factor that holds of most rows is turned round.

    "-20 if a and b" becomes "+20 if not a or not b", which gives a flagged row its reason.
    """
    holds_of_most = mean_activation > 0.5
    if term.slope:
        ramp = sample.ramp(term.slope)
        if holds_of_most:
            return Ramp(ramp.column, ramp.end, ramp.start, 1 - ramp.missing_activation, -log_odds)
        return Ramp(ramp.column, ramp.start, ramp.end, ramp.missing_activation, log_odds)
    if not holds_of_most or (term.length > 1 and log_odds > 0):
        return Flat(sample.rule(term.tests), log_odds)
    options = tuple(sample.rule((sample.opposite(condition),)) for condition in term.tests)
    if len(options) == 1:
        return Flat(options[0], -log_odds)
    return Flat((Either(options),), -log_odds)
