"""A scorecard: each rule adds or takes away whole points, and the total is a probability."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl
from msgspec import structs

from disjunct._arrays import Flags, Floats, Ints
from disjunct.metrics.calibration import Platt, logit, sigmoid
from disjunct.models.model import Predictions
from disjunct.models.rule_audit import (
    SAME_RULE,
    Z_LEARNED,
    Z_SIGNAL,
    Evidence,
    Rows,
    likeness,
    signal,
)
from disjunct.models.rule_list import RuleListModel, Trial, is_learned
from disjunct.rules.conditions import Rule, levels_of, ramp_of
from disjunct.rules.trust import UNPROVEN, Z_95, trust_of
from disjunct.table.table import Unlabelled

POINTS_TO_DOUBLE = 10
POINTS_PER_LOG_ODDS = POINTS_TO_DOUBLE / np.log(2)


@dataclass(frozen=True, eq=False)
class Card:
    """The odds are 2 ** ((base + points) / 10). Calibration makes the points whole."""

    rules: tuple[Rule, ...]
    points: Floats
    base: float
    n_given: int = 0
    means: Floats | None = None  # of each rule's level, among the rows that are most in doubt

    @property
    def signs(self) -> Floats:
        return np.where(self.points < 0, -1.0, 1.0)

    @property
    def span(self) -> Floats:
        ends = [self.points[self.points < 0].sum(), self.points[self.points > 0].sum()]
        return self.probability(np.unique(ends))

    def probability(self, points: Floats) -> Floats:
        return np.asarray(1 / (1 + 2 ** -((self.base + points) / POINTS_TO_DOUBLE).clip(-999, 999)))

    def from_levels(self, levels: Floats) -> Floats:
        # einsum adds in one order whatever the batch, so equal rows tie exactly.
        return self.probability(np.einsum("k,kr->r", self.points, levels))

    def scores(self, rows: Unlabelled) -> Floats:
        return self.from_levels(levels_of(self.rules, rows.values))

    def probabilities(self, scores: Floats) -> Floats:
        return scores

    def calibrated(self, platt: Platt) -> Self:
        assert self.means is not None
        exact = platt.slope * self.points
        least = is_learned(self) * 1.0  # a rule of the user's may earn nothing
        points = self.signs * np.maximum(least, np.abs(exact).round()) + 0.0
        base = platt.slope * self.base + platt.intercept * POINTS_PER_LOG_ODDS
        rules = list(self.rules)
        for place, ramp in enumerate(map(ramp_of, rules)):
            if ramp and points[place]:
                gap = round(ramp.gap * abs(points[place])) / abs(points[place])
                rules[place] = (structs.replace(ramp, gap=float(gap)),)
        base = float(round(base + (exact - points) @ self.means))
        return replace(self, rules=tuple(rules), points=points, base=base)

    def ladder(self) -> list[tuple[int, float]]:
        """Some round totals that a row can reach, each with its probability."""
        low = max(self.points[self.points < 0].sum(), -self.base - 80)
        high = min(self.points[self.points > 0].sum(), -self.base + 60)
        step = next(each for each in (1, 2, 5, 10, 20) if (high - low) / each <= 11)
        totals = np.arange(np.ceil(low / step), max(low, high) // step + 1) * step
        return list(
            zip(totals.astype(int).tolist(), self.probability(totals).tolist(), strict=True)
        )

    def total_at(self, probability: float) -> float:
        return float(POINTS_PER_LOG_ODDS * logit(np.array(probability)) - self.base)

    def by_strength(self) -> Ints:
        """The order in which rules win ties."""
        return np.argsort(-np.abs(self.points), kind="stable")

    def pushes(self, levels: Floats, classes: Ints) -> Floats:
        """[rule by strength, row]: the points that it gives toward the row's class."""
        order = self.by_strength()
        return np.asarray(levels[order] * self.points[order, None] * (2.0 * classes - 1)).round(9)

    def named_rules(self, levels: Floats, classes: Ints) -> Ints:
        named, most = np.zeros(len(classes), np.int64), np.zeros(len(classes))
        for place, push in zip(self.by_strength(), self.pushes(levels, classes), strict=True):
            named[push > most] = place + 1
            np.maximum(most, push, out=most)
        return named


@dataclass(frozen=True, eq=False, kw_only=True)
class ScorecardModel(RuleListModel):
    scorer: Card
    kind = "scorecard"

    def texts(self) -> list[str]:
        texts = super().texts()
        for place, ramp in enumerate(map(ramp_of, self.rules)):
            if ramp and (points := round(ramp.gap * self.scorer.points[place])):
                texts[place] += f"; missing gets {points:+}"
        return texts

    def reasons(self, values: Floats, predictions: Predictions, count: int) -> list[pl.Series]:
        pushes, rows = (
            self.scorer.pushes(self.levels(values), predictions.classes),
            np.arange(values.shape[1]),
        )
        texts = pl.Series(self.texts(), dtype=pl.String).gather(self.scorer.by_strength())
        signs, found = pl.Series(["-", "+"]).gather(predictions.classes), []
        for _ in range(min(count, len(pushes))):
            best = pushes.argmax(axis=0)
            points = pl.Series(pushes[best, rows])
            amount = points.round(1).cast(pl.String).str.strip_suffix(".0")
            found.append((texts.gather(best) + " (" + signs + amount + ")").set(points <= 0, None))
            pushes[best, rows] = 0.0
        return found

    def _own_figures(self, place: int) -> dict[str, Any]:
        precision = float(self.audit.precision[place])
        return {
            "probability": precision if self.is_positive[place] else 1 - precision,
            "points": int(self.scorer.points[place]),
        }

    def _trusted(self, trials: list[Trial], alike: list[Floats], rows: Rows) -> Self:
        """Solid if the folds' own versions of a rule point the right way on their held-out rows."""
        evidence = Evidence(len(self.rules), rows)
        for (card, levels, (_, test)), each in zip(trials, alike, strict=True):
            evidence.times[test] += 1
            for place in np.flatnonzero(each.max(axis=1, initial=0) >= SAME_RULE).tolist():
                _test(evidence, place, card, int(each[place].argmax()), levels[:, test], test)
        held_out = [(t.scorer.from_levels(t.levels[:, t.split[1]]), t.split[1]) for t in trials]
        learned = Z_LEARNED if signal(held_out, rows) > Z_SIGNAL else np.inf
        return self._with_trust(evidence.z() > np.where(is_learned(self.scorer), learned, Z_95))

    def _tested(self, levels: Floats, rows: Rows) -> Self:
        evidence, every = Evidence(len(self.rules), rows), np.arange(len(rows.labels))
        for place in range(len(self.rules)):
            _test(evidence, place, self.scorer, place, levels, every)
        return self._with_trust(evidence.z() > Z_95)

    def _with_trust(self, is_shown: Flags) -> Self:
        trust = trust_of(is_shown & (self.scorer.points != 0), np.inf * np.ones(len(is_shown)))
        trust = np.where(self.audit.trust == UNPROVEN, UNPROVEN, trust)
        return replace(self, audit=self.audit._replace(trust=trust))

    def _why_idle(self, place: int, covered: Flags) -> str:
        twins = np.flatnonzero((covered[:place] == covered[place]).all(axis=1))
        if len(twins) and not ramp_of(self.rules[place]):
            return f"adds nothing: it selects the same rows as rule {twins[0] + 1}"
        return "" if self.scorer.points[place] else "adds nothing: it earns no points"


def _test(
    evidence: Evidence, test: int, card: Card, place: int, levels: Floats, rows: Ints
) -> None:
    """Whether one of a card's rules still points its way on these rows, given the card's others."""
    feature, strength = levels[place], np.abs(card.points)
    # A weaker variant of the rule would explain it away, and leave neither any credit.
    kept = (likeness(levels[[place]], levels)[0] < SAME_RULE) | (strength > strength[place])
    kept[place] = False
    log_odds = (card.base + card.points[kept] @ levels[kept]) / POINTS_PER_LOG_ODDS
    weights, labels = evidence.rows.weights[rows], evidence.rows.labels[rows]
    for _ in range(4):  # without the rule, the card needs another base
        p = sigmoid(log_odds)
        log_odds = log_odds + np.clip(weights @ (labels - p) / (weights @ (p - p * p) + 1), -2, 2)
    others = np.vstack([np.ones(len(rows)), levels[kept]])
    evidence.add(test, rows, card.signs[place] * feature, others, sigmoid(log_odds))
