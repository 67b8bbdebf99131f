"""The round values among a column's training cells, and where each stands among the rows."""

import numpy as np

from disjunct._arrays import Floats
from disjunct.additive.bins import roundest
from disjunct.models.baseline import SUMMARISED_ROWS, UsualValues
from disjunct.models.model import Model
from disjunct.policy.binding import declared_codes
from disjunct.policy.records import ColumnPolicy
from disjunct.rules.formulas import SumOfPoints
from disjunct.table.schema import SECONDS_PER_DAY, Column
from disjunct.table.special_codes import find_special_codes
from disjunct.table.table import Table, sampled

N_STEPS = 200  # so that a value is never more than half a percent of the rows from a listed one
TAIL_SHARE = 0.001  # one more step at each end
LEAST_REPEATS = 3  # of each value, on average, for a column to have just a few values
MOST_DIGITS = 4  # that a person would write of a fraction
STEPS_IN_SPREAD = 100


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

    is_ordinary = ~np.isnan(cells) & ~np.isin(cells, codes)
    distinct, which = np.unique(cells[is_ordinary], return_inverse=True)
    if not len(distinct):
        return UsualValues([], [], 0.0, codes)
    weights = np.bincount(which, table.row_weights()[rows][is_ordinary])
    shares_up_to = np.cumsum(weights) / weights.sum()

    if _has_few_values(distinct, len(which)):
        values = distinct
        step = 0.0
    else:
        shares = np.sort([*np.linspace(0, 1, N_STEPS + 1), TAIL_SHARE, 1 - TAIL_SHARE])
        quantiles = distinct[np.searchsorted(shares_up_to[:-1], shares)]
        values = _round_values(quantiles, described)
        step = _step(distinct, quantiles, described)
    ranks = np.interp(values, distinct, shares_up_to - weights / weights.sum() / 2)
    return UsualValues(values.tolist(), ranks.round(6).tolist(), step, codes)


def _has_few_values(distinct: Floats, n_rows: int) -> bool:
    """As a count or a loan's term has. No value between them is then usual."""
    are_few = len(distinct) <= min(N_STEPS, n_rows / LEAST_REPEATS)
    return are_few and all(map(_is_short, distinct.tolist()))


def _is_short(value: float) -> bool:
    return value.is_integer() or float(f"{value:.{MOST_DIGITS}g}") == value


def _round_values(quantiles: Floats, column: Column) -> Floats:
    """The roundest between each pair, and any short one that many rows have."""
    unit = float(SECONDS_PER_DAY * column.is_date)
    values = set()
    for low, high in zip(quantiles[:-1].tolist(), quantiles[1:].tolist(), strict=True):
        if low < high:
            values.add(roundest(low, high, unit))
        elif _is_short(high):
            values.add(high)
    return np.array(sorted(values))


def _step(distinct: Floats, quantiles: Floats, column: Column) -> float:
    """A power of ten, small beside the column's spread, but no finer than its cells are."""
    if column.is_date:
        return float(SECONDS_PER_DAY)
    tenth = len(quantiles) // 10
    spread = (quantiles[-tenth] / 2 - quantiles[tenth] / 2) or (distinct[-1] / 2 - distinct[0] / 2)
    if not spread:
        return 0.0
    power = int(np.floor(np.log10(spread / (STEPS_IN_SPREAD / 2))))
    while 10.0 ** (power + 1) <= spread and (distinct.round(-power - 1) == distinct).all():
        power += 1
    return float(f"1e{power}")
