"""Fit the points of a scorecard's factors, by ridge logistic regression on all rows."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from disjunct.models.scorecard.card import Card
from disjunct.models.scorecard.search import Found
from disjunct.rules.factors import Factor, Ramp, activations_of
from disjunct.rules.formulas import POINTS_PER_LOG_ODDS
from disjunct.search.regression import BASE_RIDGE, regress
from disjunct.search.terms import RIDGE
from disjunct.table.table import Table

GRADED_RIDGE = 0.5  # for a ramp of the user's, which is shrunk less since few rows get all of it
TOLERANCE = 1e-3  # of the deviance; far below what rounding to whole points costs


def fit_points(given: Sequence[Factor], found: Sequence[Found], table: Table) -> Card:
    """`found` start from their log-odds in the search, and follow the user's `given` factors.

    They are put in order: the most points first, and then the most taken away.
    """
    factors = [*given, *(each.factor for each in found)]
    ridges = [GRADED_RIDGE if factor.is_graded else RIDGE for factor in given]
    ridges += [each.ridge for each in found]
    start = np.array([factor.points for factor in factors], np.float64)

    features = np.vstack([np.ones(table.n_rows), activations_of(factors, table.values)])
    weights = table.row_weights()
    base_rate = np.average(table.labels, weights=weights)
    start_base = np.log(base_rate / (1 - base_rate)) - start @ features[1:].mean(axis=1)
    fit = regress(
        features,
        labels=1.0 * table.labels,
        weights=weights,
        ridge=np.array([BASE_RIDGE, *ridges]),
        start=np.append(start_base, start),
        tolerance=TOLERANCE,
    )

    base, *points = (POINTS_PER_LOG_ODDS * fit.coefficients).tolist()
    learned = range(len(given), len(factors))
    order = list(range(len(given)))
    order += sorted(learned, key=lambda index: (points[index] < 0, -abs(points[index])))
    mean_activations = fit.information[0, 1:] / fit.information[0, 0]
    return Card(
        factors=tuple(replace(factors[index], points=points[index]) for index in order),
        base=base,
        n_given=len(given),
        mean_activations=mean_activations[order],
    )


def fill_missing_activations(given: Sequence[Factor], table: Table) -> list[Factor]:
    """On a ramp that the user wrote with `OR ... IS NULL`, a missing value counts as average."""
    factors = list(given)
    for index, factor in enumerate(factors):
        if isinstance(factor, Ramp) and np.isnan(factor.missing_activation):
            activations = factor.activations(table.values)
            known = activations[~np.isnan(activations)]
            mean = float(known.mean()) if len(known) else 0.0
            factors[index] = replace(factor, missing_activation=mean)
    return factors
