"""Where to cut a model that was fitted on all rows.

Each fold's model has a scale of its own, so no threshold of theirs fits the final model. What does
carry over is the share of rows flagged. So the threshold is the final model's for that share, and
precision and recall are those of the same share of each fold's held-out rows.
"""

import numpy as np

from disjunct._arrays import Flags, Floats, Ints
from disjunct.metrics.amounts import with_amounts
from disjunct.metrics.gains import BUDGETS, Gain, caught_at
from disjunct.models.grades import with_totals
from disjunct.models.model import Model
from disjunct.study.outcome import FoldResult
from disjunct.study.plan import Plan

SLIDER_BUDGETS = (0.005, *(percent / 100 for percent in range(1, 51)))


def table_budgets(own: float | None) -> list[float]:
    return _with_own(BUDGETS, own)


def slider_budgets(own: float | None) -> list[float]:
    return _with_own(SLIDER_BUDGETS, own)


def fitted_gains(
    model: Model, name: str, plan: Plan, folds: list[FoldResult], budgets: list[float]
) -> list[Gain]:
    """`name` is the treatment whose held-out scores speak for the model."""
    cuts = model.queue_cuts()
    nearest = [cuts.nearest(budget) for budget in budgets]
    shares = cuts.shares[nearest]
    caught, n_rows, n_positives = _held_out_catch(model, name, plan, folds, shares)

    gains = []
    for index, budget in enumerate(budgets):
        gain = Gain(budget, float(cuts.thresholds[nearest[index]]), float(shares[index]))
        gains.append(gain.catching(caught[index], gain.flagged * n_rows, n_positives))
    if model.amount is None:
        return with_totals(gains, model)
    rows = np.concatenate([planned.test for planned in plan.folds])
    is_deciding = _is_deciding(model, plan, rows)
    queue = np.concatenate([fold.outcomes[name].queue for fold in folds])[is_deciding]
    table = plan.data.table.take(rows[is_deciding])
    amounts = model.amount.amounts(table.values)
    return with_amounts(gains, queue, table.labels == 1, amounts, table.weights)


def _is_deciding(model: Model, plan: Plan, rows: Ints) -> Flags:
    """Where rates changed over time, only the latest rows speak for the model."""
    if model.recency and plan.splitter.times is not None:
        return np.asarray(plan.splitter.times[rows] >= model.recency.since)
    return np.ones(len(rows), np.bool_)


def _held_out_catch(
    model: Model, name: str, plan: Plan, folds: list[FoldResult], shares: Floats
) -> tuple[Floats, float, float]:
    """The positives in each share of the held-out rows; and all of those rows, and positives."""
    caught = np.zeros(len(shares))
    n_rows = 0.0
    n_positives = 0.0
    for planned, fold in zip(plan.folds, folds, strict=True):
        is_deciding = _is_deciding(model, plan, planned.test)
        if not is_deciding.any():
            continue
        positive = fold.positive[is_deciding]
        weights = plan.data.table.row_weights()[planned.test][is_deciding]
        caught += caught_at(positive, fold.outcomes[name].queue[is_deciding], weights, shares)
        n_rows += weights.sum()
        n_positives += weights[positive].sum()
    return caught, n_rows, n_positives


def _with_own(usual: tuple[float, ...], own: float | None) -> list[float]:
    if own is None or np.isclose(own, usual).any():
        return list(usual)
    return sorted([*usual, own])
