"""Which of the user's alert rules to keep: within a budget, and for most of their catch.

Each choice is made again on every fold, so its figures are from rows that did not make it.
"""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Flags, Floats, Ints, sums_by
from disjunct._text import fine_percent, percent
from disjunct.errors import Note, counted
from disjunct.metrics.calibration import sigmoid
from disjunct.metrics.regression import BASE_RIDGE, regress
from disjunct.models.rule_list.overlaps import rules_named
from disjunct.models.scorer import Fitted, Scorer

MOST_OF_CATCH = 0.9
# A subset catches less on new rows than on its own, so it may have to aim higher.
AIMS = (0.9, 0.92, 0.94, 0.96, 0.98)
CLEARLY_FEWER = 0.8  # of the rows; a random tenth could be dropped for a tenth of the catch
RIDGE = 10.0  # a prior under which few rules do more than double the odds, given the others
TOLERANCE = 1e-3  # of the regression, which only puts the rules in order
NO_LIMIT = np.inf  # as an aim, or as a budget


class _Cells(NamedTuple):
    """Rows that the same rules flag are one cell. Arrays are by cell."""

    rows: Floats
    observed: Floats  # positives
    expected: Floats  # positives


class _Result(NamedTuple):
    """As shares of the held-out rows and of their positives."""

    flagged: float
    caught: float


def retiring_notes(covered: Flags, fitted: Fitted[Scorer], budget: float) -> list[Note]:
    """`covered[rule, row]` is of the training rows."""
    if not fitted.training.inner or len(covered) < 2:
        return []
    subsets = _Subsets(covered, fitted)
    whole = subsets.held_out(aim=NO_LIMIT, budget=NO_LIMIT)
    if not whole.caught:
        return []
    sentences = [
        f"On held-out rows, your {counted(len(covered), 'rule')} together flag "
        f"{fine_percent(whole.flagged)} and catch {fine_percent(whole.caught)} of the positives.",
        _within_budget(subsets, whole, budget),
        _for_most_of_catch(subsets, whole),
    ]
    return [Note(sentence) for sentence in sentences]


def _within_budget(subsets: "_Subsets", whole: _Result, budget: float) -> str:
    limit = f"the budget of {100 * budget:g}%"
    if whole.flagged <= budget:
        return f"That is within {limit}."
    kept = subsets.to_keep(aim=NO_LIMIT, budget=budget)
    if not kept:
        return f"No rule that beats a guess is within {limit}."
    figures = _figures(subsets.held_out(aim=NO_LIMIT, budget=budget), whole)
    return f"For {limit}, keep {rules_named(kept)}. {figures}"


def _for_most_of_catch(subsets: "_Subsets", whole: _Result) -> str:
    goal = f"{percent(MOST_OF_CATCH, 0)}% of that catch"
    refusal = f"You cannot keep {goal} with clearly fewer rows flagged."
    for aim in AIMS:
        result = subsets.held_out(aim, budget=NO_LIMIT)
        if result.caught < MOST_OF_CATCH * whole.caught:
            continue
        kept = rules_named(subsets.to_keep(aim, budget=NO_LIMIT))
        if result.flagged > CLEARLY_FEWER * whole.flagged:
            return f"{refusal} The nearest is to keep {kept}. {_figures(result, whole)}"
        return f"For {goal}, keep {kept}. {_figures(result, whole)}"
    return refusal


def _figures(result: _Result, whole: _Result) -> str:
    return (
        f"On held-out rows, such a choice flags {fine_percent(result.flagged)} and catches "
        f"{fine_percent(result.caught)} of the positives, which is "
        f"{percent(result.caught / whole.caught, 0)}% of the whole set's catch for "
        f"{percent(result.flagged / whole.flagged, 0)}% of its workload."
    )


class _Subsets:
    def __init__(self, covered: Flags, fitted: Fitted[Scorer]) -> None:
        packed = np.packbits(covered, axis=0)
        _, first_rows, self.cell_of_row = np.unique(
            packed, axis=1, return_index=True, return_inverse=True
        )
        self.covered = covered[:, first_rows]  # [rule, cell]
        self.evidence = fitted.training.evidence
        self.all_rows = self._expected(np.arange(covered.shape[1]))
        self.folds = []
        for fold in fitted.training.inner:
            rows = fold.held_out_rows
            if fitted.latest is not None:
                rows = rows[np.isin(rows, fitted.latest.rows)]
            self.folds.append((self._expected(fold.training_rows), self._counted(rows)))

    def to_keep(self, aim: float, budget: float) -> list[int]:
        return _chosen(self.covered, self.all_rows, aim, budget)

    def held_out(self, aim: float, budget: float) -> _Result:
        flagged = np.zeros(2)
        total = np.zeros(2)
        for trained, held_out in self.folds:
            is_flagged = self.covered.any(axis=0)
            if aim != NO_LIMIT or budget != NO_LIMIT:
                is_flagged = self.covered[_chosen(self.covered, trained, aim, budget)].any(axis=0)
            counts = np.array([held_out.rows, held_out.observed])
            flagged += counts @ is_flagged
            total += counts.sum(axis=1)
        return _Result(*(flagged / np.maximum(total, 1e-12)))

    def _counted(self, rows: Ints) -> _Cells:
        cells = self.cell_of_row[rows]
        weights = self.evidence.effective_weights[rows]
        n_cells = self.covered.shape[1]
        positives = sums_by(cells, weights * self.evidence.labels[rows], n_cells)
        return _Cells(sums_by(cells, weights, n_cells), positives, positives)

    def _expected(self, rows: Ints) -> _Cells:
        """A cell's own positives are too few to go by, so a regression on the rules gives them."""
        counted = self._counted(rows)
        features = np.vstack([np.ones(len(counted.rows)), self.covered])
        rates = counted.observed / np.maximum(counted.rows, 1e-12)
        ridge = np.append(BASE_RIDGE, np.full(len(self.covered), RIDGE))
        fit = regress(features, rates, counted.rows, ridge, np.zeros(len(ridge)), TOLERANCE)
        return counted._replace(expected=counted.rows * sigmoid(fit.log_odds))


def _chosen(covered: Flags, cells: _Cells, aim: float, budget: float) -> list[int]:
    """Take the rule whose new rows are likeliest to be positive, again and again.

    It stops at the `aim`, a share of the whole set's catch, or when no rule fits the budget.
    """
    wanted = aim * cells.observed[covered.any(axis=0)].sum()
    room = budget * cells.rows.sum()
    is_allowed = np.ones(len(covered), np.bool_)
    if budget != NO_LIMIT:  # a poor rule that is small would be taken just because it fits
        base_rate = cells.observed.sum() / cells.rows.sum()
        is_allowed = covered @ cells.observed > base_rate * (covered @ cells.rows)
    is_flagged = np.zeros(covered.shape[1], np.bool_)
    chosen = []
    while cells.observed[is_flagged].sum() < wanted:
        new_rows = covered @ (cells.rows * ~is_flagged)
        new_positives = covered @ (cells.expected * ~is_flagged)
        fits = np.flatnonzero((new_rows > 0) & (new_rows <= room) & is_allowed)
        if not len(fits):
            break
        best = int(fits[(new_positives[fits] / new_rows[fits]).argmax()])
        chosen.append(best)
        room -= new_rows[best]
        is_flagged |= covered[best]
    return _without_spare_rules(covered[:, cells.rows > 0], chosen)


def _without_spare_rules(covered: Flags, chosen: list[int]) -> list[int]:
    """A narrow rule is often taken first, and a wider one that holds it later."""
    n_flags = covered[chosen].sum(axis=0)
    kept = []
    for rule in chosen:
        if (n_flags[covered[rule]] > 1).all():
            n_flags -= covered[rule]
        else:
            kept.append(rule)
    return kept
