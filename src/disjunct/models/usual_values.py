"""The round values among a column's training cells, and where each stands among the rows."""

from itertools import pairwise

import numpy as np

from disjunct._arrays import Floats
from disjunct.additive.bins import roundest
from disjunct.models.baseline import HUGE, SUMMARISED_ROWS, UsualValues
from disjunct.models.model import Model
from disjunct.policy.binding import declared_codes
from disjunct.policy.records import ColumnPolicy
from disjunct.rules.formulas import SumOfPoints
from disjunct.table.schema import SECONDS_PER_DAY, Column
from disjunct.table.special_codes import find_special_codes
from disjunct.table.table import Table, sampled

MOST_STEPS = 200  # so that neighbouring values are about half a percent of the rows apart
ROWS_A_STEP = 5  # at the least, which leaves room for a round value that is no row's own
TAIL_SHARE = 0.001  # one more step at each end
LEAST_REPEATS = 3  # of each value, on average, for a column to have just a few values
MOST_DIGITS = 4  # that a person would write of a fraction
STEPS_IN_SPREAD = 100  # at the least, between the first and the last decile
DOUBLE_DIGITS = 15


def usual_values_of(model: Model, table: Table) -> dict[str, UsualValues] | None:
    """Only a card keeps them, since only its rows can be told what would change them."""
    if not isinstance(model.formula(), SumOfPoints):
        return None
    usual = {}
    for column in sorted(model.watched_columns()):
        described = model.schema[column]
        if described.kind == "numeric" and described.expression is None:
            usual[described.name] = _usual_values(table, column, model.policy.on(described.name))
    return usual


def _usual_values(table: Table, column: int, own: ColumnPolicy) -> UsualValues:
    rows = sampled(table.n_rows, SUMMARISED_ROWS)
    cells = table.values[column, rows]
    described = table.schema[column]
    codes = declared_codes(own, described)
    if own.special is None and not described.is_date:
        below, above = find_special_codes(np.sort(cells[~np.isnan(cells)]))
        codes = [*below, *above]

    is_ordinary = (np.abs(cells) <= HUGE) & ~np.isin(cells, codes)
    distinct, which = np.unique(cells[is_ordinary], return_inverse=True)
    if not len(distinct):
        return UsualValues([], [], 0.0, codes)
    weights = np.bincount(which, table.row_weights()[rows][is_ordinary])
    shares_up_to = np.cumsum(weights) / weights.sum()

    if _has_few_values(distinct, len(which)):
        values = distinct
        step = 0.0
    else:
        n_steps = int(np.clip(len(which) // ROWS_A_STEP, 1, MOST_STEPS))
        shares = np.sort([*np.linspace(0, 1, n_steps + 1), TAIL_SHARE, 1 - TAIL_SHARE])
        quantiles = distinct[np.searchsorted(shares_up_to[:-1], shares)]
        step = _step(distinct, quantiles, described)
        if step and np.ptp(distinct) <= step * MOST_STEPS:
            values = multiples_near(distinct[:1], step, reach=MOST_STEPS + 1)
            values = values[(values >= distinct[0]) & (values <= distinct[-1])]
        else:
            is_common = np.bincount(which) >= max(ROWS_A_STEP, len(which) / MOST_STEPS)
            values = _round_values(quantiles, distinct[is_common], described)
    ranks = np.interp(values, distinct, shares_up_to - weights / weights.sum() / 2)
    return UsualValues(values.tolist(), ranks.round(6).tolist(), step, codes)


def _has_few_values(distinct: Floats, n_rows: int) -> bool:
    """As a count or a loan's term has. No value between them is then usual."""
    are_few = len(distinct) <= min(MOST_STEPS, n_rows / LEAST_REPEATS)
    return are_few and all(map(_is_short, distinct.tolist()))


def _is_short(value: float) -> bool:
    return value.is_integer() or float(f"{value:.{MOST_DIGITS}g}") == value


def multiples_near(values: Floats, step: float, reach: int) -> Floats:
    """The nearest to each value and so many more on either side, as one would type them."""
    multiples = ((values[:, None] / step).round() + np.arange(-reach, reach + 1)) * step
    return np.unique([float(f"{each:.{DOUBLE_DIGITS}g}") for each in multiples.flat])


def _round_values(quantiles: Floats, common: Floats, column: Column) -> Floats:
    """The roundest between each pair, and any short one that is common."""
    unit = float(SECONDS_PER_DAY * column.is_date)
    between = [roundest(low, high, unit) for low, high in pairwise(np.unique(quantiles).tolist())]
    return np.union1d(between, list(filter(_is_short, common.tolist())))


def _step(distinct: Floats, quantiles: Floats, column: Column) -> float:
    """A power of ten, small beside the column's spread, but no finer than its cells are."""
    if column.is_date:
        return float(SECONDS_PER_DAY)
    low, high = np.quantile(quantiles, [0.1, 0.9])
    spread = (high - low) or np.ptp(distinct)
    if spread < 1 / HUGE:
        return 0.0
    power = int(np.floor(np.log10(spread / STEPS_IN_SPREAD)))
    with np.errstate(over="ignore"):  # of a huge cell, beside a tiny spread
        while 10.0 ** (power + 1) <= spread and (distinct.round(-power - 1) == distinct).all():
            power += 1
    return float(f"1e{power}")
