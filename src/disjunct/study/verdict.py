"""The verdict: whether rebalancing helps, which readable model to use, and what that costs."""

from collections.abc import Collection

import numpy as np

from disjunct.metrics.comparison import (
    ALPHA,
    ONE_POINT,
    Difference,
    corrected_difference,
    holm,
    widened,
)
from disjunct.models.treatments import DEFAULT
from disjunct.study.answers import Evidence, in_answers
from disjunct.study.outcome import FoldResult
from disjunct.study.results import FEW_FOLDS, Comparison, Rebalancing, TreatmentResult, Verdict

Results = dict[str, TreatmentResult]

BASELINE = "pruned"
CLOSE = 2 * ONE_POINT
# A model is far behind if it trails the best by this much, and by this share of the best's lead.
FAR, FAR_SHARE = 5 * ONE_POINT, 1 / 3


class Judge:
    """The treatments' results on one metric, fold by fold."""

    def __init__(
        self, treatments: Results, folds: list[FoldResult], metric: str, budget: float
    ) -> None:
        self.treatments = treatments
        self.scores = {
            name: np.array([fold.measures[name][metric] for fold in folds]) for name in treatments
        }
        self.means = {name: getattr(each, metric).mean or 0.0 for name, each in treatments.items()}
        self.ratio = sum(len(fold.positive) for fold in folds) / sum(
            fold.n_training for fold in folds
        )
        self.n_folds = min(getattr(each, metric).folds for each in treatments.values())
        # Ranked by chance, a few positives still earn more average precision than their share.
        by_chance = [
            fold.base_rate + (1 - fold.base_rate) * np.log(len(fold.positive)) / len(fold.positive)
            for fold in folds
        ]
        self.chance = {"auc": 0.5, "recall": budget}.get(metric) or float(np.mean(by_chance))

    def difference(self, name: str, other: str) -> Difference:
        return corrected_difference(self.scores[name] - self.scores[other], self.ratio)

    def has_signal(self, winners: list[str]) -> bool:
        """Models of noise are all alike, so any `winners` over another found something."""
        if any(self.means[name] > self.chance for name in winners):
            return True
        return any(self._beats_chance(name) for name in self.treatments)

    def _beats_chance(self, name: str) -> bool:
        lead = corrected_difference(self.scores[name] - self.chance, self.ratio)
        return lead.mean > 0 and lead.p * len(self.treatments) < 2 * ALPHA


def reach_verdict(
    treatments: Results,
    folds: list[FoldResult],
    metric: str,
    budget: float,
    eligible: Collection[str] | None = None,
) -> Verdict:
    """`eligible` names those that may be advised, if not all."""
    judge = Judge(treatments, folds, metric, budget)
    trees = [name for name, each in treatments.items() if each.is_c45]
    plain = [name for name in trees or treatments if not treatments[name].rebalances]
    baseline = BASELINE if BASELINE in trees else plain[0]
    differences = {
        name: judge.difference(name, baseline) for name in treatments if name != baseline
    }
    adjusted = holm({name: difference.p for name, difference in differences.items()})
    shown = sorted(
        (n for n in differences if adjusted[n] < ALPHA), key=lambda n: -differences[n].mean
    )
    better = [name for name in shown if differences[name].mean > 0]
    candidates = [name for name in better if name in trees] or [baseline]
    rebalancing, best = _rebalancing(judge), max(treatments, key=judge.means.__getitem__)
    best_readable, simplest = _readable(judge, rebalancing, eligible or treatments)
    cost = None if simplest is None else judge.means[best] - judge.means[simplest]
    is_far = (cost or 0) > max(FAR, FAR_SHARE * (judge.means[best] - judge.chance))
    winners = [*better, *(each.best for each in rebalancing.values() if each.best)]
    if len(better) < len(shown):
        winners.append(baseline)
    has_signal = judge.has_signal(winners)
    # The default study has tried the best readable models that there are, so it always names one.
    is_withheld = is_far and set(treatments) != set(DEFAULT)
    verdict = Verdict(
        baseline=baseline,
        better=better,
        worse=[name for name in shown if name not in better],
        recommended=_simplest_equal(candidates, judge) if trees else None,
        comparisons={name: Comparison(*each, adjusted[name]) for name, each in differences.items()},
        use=None if is_withheld and (has_signal or judge.n_folds < FEW_FOLDS) else simplest,
        rebalancing=rebalancing,
        metric=metric,
        best=best,
        cost=cost,
        beats_chance=has_signal,
    )
    gap = judge.difference(best, simplest or best)
    evidence = Evidence(
        treatments, judge.means, judge.n_folds, has_signal, simplest, best_readable, gap
    )
    verdict.answers = in_answers(verdict, evidence)
    verdict.sentences = list(verdict.answers.values())
    verdict.text = " ".join(verdict.sentences)
    return verdict


def _simplest_equal(best_first: list[str], judge: Judge) -> str:
    """Of those not shown to trail the best, the one with the fewest rules; a hybrid last."""
    equals = {
        name: judge.treatments[name]
        for name in best_first
        if judge.difference(name, best_first[0]).p >= ALPHA
    }
    return min(
        equals, key=lambda name: (not equals[name].is_readable, equals[name].rules.mean or 0)
    )


def _readable(
    judge: Judge, rebalancing: dict[str, Rebalancing], eligible: Collection[str]
) -> tuple[str | None, str | None]:
    """The best readable model, and the shortest of those close to it."""
    names = [name for name in eligible if judge.treatments[name].is_readable]
    if "scorecard" in rebalancing and not rebalancing["scorecard"].helps:
        names = [name for name in names if not name.startswith("scorecard+")]
    if not names:
        return None, None
    best = max(names, key=judge.means.__getitem__)
    close = [name for name in names if judge.means[best] - judge.means[name] <= CLOSE + 1e-12]
    return best, min(
        close, key=lambda name: (judge.treatments[name].conditions.mean or 0, -judge.means[name])
    )


def _rebalancing(judge: Judge) -> dict[str, Rebalancing]:
    """Holm's adjustment runs over every learner's comparisons together."""
    plain = {name: each.alone for name, each in judge.treatments.items() if each.alone}
    gains = {name: judge.difference(name, alone) for name, alone in plain.items()}
    is_shown = {name: p < ALPHA for name, p in holm({n: g.p for n, g in gains.items()}).items()}
    n_open, found = list(is_shown.values()).count(False), {}
    for learner in dict.fromkeys(judge.treatments[name].learner for name in gains):
        own = [name for name in gains if judge.treatments[name].learner == learner]
        helping = [name for name in own if is_shown[name] and gains[name].mean > 0]
        name = (
            max(helping, key=judge.means.__getitem__)
            if helping
            else max(own, key=lambda n: gains[n].mean)
        )
        low, high = widened(gains[name].low, gains[name].high, judge.n_folds, n_open)
        settled = bool(helping) or all(gains[each].high < CLOSE for each in own)
        best = name if helping else None
        found[learner] = Rebalancing(
            bool(helping), best, name, plain[name], gains[name].mean, low, high, settled
        )
    return found
