"""An alert list: flag a row if any rule holds. Its probability is that of the first that does."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl

from disjunct._arrays import Flags, Floats, Ints
from disjunct.metrics.calibration import Platt
from disjunct.models.model import Predictions
from disjunct.models.rule_audit import Z_SIGNAL, Rows, signal
from disjunct.models.rule_list import RuleListModel, Trial, is_learned
from disjunct.rules.conditions import Rule, levels_of
from disjunct.rules.trust import FRAGILE
from disjunct.table.table import Unlabelled


@dataclass(frozen=True, eq=False)
class AlertList:
    rules: tuple[Rule, ...]
    rates: Floats  # from rule 0 on: the positive rate among the rows that it is the first to take
    n_given: int = 0

    @property
    def signs(self) -> Floats:
        return np.ones(len(self.rules))

    @property
    def span(self) -> Floats:
        return self.rates

    def from_levels(self, levels: Floats) -> Floats:
        return self.rates[first_rules(levels)]

    def scores(self, rows: Unlabelled) -> Floats:
        return self.from_levels(levels_of(self.rules, rows.values))

    def probabilities(self, scores: Floats) -> Floats:
        return scores

    def calibrated(self, platt: Platt) -> Self:
        return replace(self, rates=np.interp(self.rates, *platt.knots()))

    def named_rules(self, levels: Floats, classes: Ints) -> Ints:
        return first_rules(levels)


def first_rules(levels: Floats) -> Ints:
    """The number of the first rule that each row meets, or 0."""
    first = np.zeros(levels.shape[1], np.int64)
    for number in range(len(levels), 0, -1):
        first[levels[number - 1] > 0] = number
    return first


def taken_by(levels: Floats) -> Flags:
    """[rule, row]: whether it is the first that the row meets."""
    return np.asarray(first_rules(levels) == np.arange(1, len(levels) + 1)[:, None])


@dataclass(frozen=True, eq=False, kw_only=True)
class AlertModel(RuleListModel):
    scorer: AlertList
    # [figure, rule]: the share of all rows that it is the first to take, and of those, positives.
    added: Floats | None = None
    # A rule of the user's flags its rows however poor it is, until they set another threshold.
    flags_any: bool = True
    kind = "alerts"

    def reasons(self, values: Floats, predictions: Predictions, count: int) -> list[pl.Series]:
        levels, found = self.levels(values), []
        texts = pl.Series([None, *self.texts()], dtype=pl.String)
        for _ in range(min(count, len(levels))):
            first = first_rules(levels)
            found.append(texts.gather(first))
            levels[first - 1, np.arange(len(first))] = 0.0
        return found

    def _with_threshold(self, threshold: float | None) -> Self:
        return replace(self, threshold=threshold, flags_any=False)

    def _classes(self, levels: Floats, probabilities: Floats) -> Ints:
        if self.flags_any:
            return np.asarray(levels.any(axis=0), np.int64)
        return super()._classes(levels, probabilities)

    def _own_figures(self, place: int) -> dict[str, Any]:
        assert self.added is not None
        rows, positives = self.added[:, : place + 1].sum(axis=1).tolist()
        return {
            "probability": float(self.scorer.rates[place + 1]),
            "cumulative_precision": positives / rows if rows else None,
            "cumulative_recall": min(1.0, positives / self.base_rate) if self.base_rate else None,
        }

    def _trusted(self, trials: list[Trial], alike: list[Floats], rows: Rows) -> Self:
        held_out = [(t.scorer.from_levels(t.levels[:, t.split[1]]), t.split[1]) for t in trials]
        return self._above_threshold(~is_learned(self.scorer) | (signal(held_out, rows) > Z_SIGNAL))

    def audited(self, levels: Floats, trials: list[Trial], rows: Rows) -> Self:
        shares = rows.counts(taken_by(levels)).rows / rows.weights.sum()
        model = super().audited(levels, trials, rows)
        return replace(model, added=np.array([shares, shares * self.scorer.rates[1:]]))

    def _tested(self, levels: Floats, rows: Rows) -> Self:
        positives, counts, _ = rows.counts(taken_by(levels))
        model = replace(self, added=np.array([counts, positives]) / len(rows.labels))
        return model._above_threshold(np.ones(len(counts), np.bool_))

    def _above_threshold(self, eligible: Flags) -> Self:
        is_shown = eligible & (self.audit.precision_low > max(self.threshold or 0, self.base_rate))
        trust = np.where(is_shown, self.audit.trust, np.minimum(self.audit.trust, FRAGILE))
        return replace(self, audit=self.audit._replace(trust=trust))

    def _why_idle(self, place: int, covered: Flags) -> str:
        if not (covered[place] & ~covered[:place].any(axis=0)).any():
            return "adds nothing: earlier rules flag all of its rows"
        is_poor = bool(self.scorer.rates[place + 1] <= self.scorer.rates[0])
        return "adds nothing: its new rows are no more often positive than unflagged ones" * is_poor
