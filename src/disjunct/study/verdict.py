"""What helps, by how much, at what cost, and what to fit."""

import numpy as np

from disjunct._arrays import Floats
from disjunct._text import in_words, percent
from disjunct.errors import counted
from disjunct.metrics.comparison import ALPHA, corrected_difference, holm
from disjunct.study.outcome import FoldResult
from disjunct.study.results import Comparison, TreatmentResult, Verdict

Results = dict[str, TreatmentResult]
BASELINE = "pruned"
OUR_KINDS = ("tree", "hybrid")  # simplest first: a hybrid carries its training rows about


def reach_verdict(treatments: Results, folds: list[FoldResult]) -> Verdict:
    """Compare each treatment's AUC with the baseline's, and recommend one of our trees."""
    aucs = {name: np.array([fold.measures[name]["auc"] for fold in folds]) for name in treatments}
    ratio = sum(len(fold.positive) for fold in folds) / sum(fold.n_training for fold in folds)
    ours = [name for name, summary in treatments.items() if summary.kind in OUR_KINDS]
    baseline = BASELINE if BASELINE in ours else next(iter(ours or treatments))
    differences = {
        name: corrected_difference(aucs[name] - aucs[baseline], ratio)
        for name in treatments
        if name != baseline
    }
    adjusted = holm({name: difference.p for name, difference in differences.items()})
    shown = sorted(
        (n for n in differences if adjusted[n] < ALPHA), key=lambda n: -differences[n].mean
    )
    better = [name for name in shown if differences[name].mean > 0]
    candidates = [name for name in better if name in ours]
    simplest = _simplest_equal(candidates, treatments, aucs, ratio) if candidates else baseline
    verdict = Verdict(
        baseline=baseline,
        better=better,
        worse=[name for name in shown if name not in better],
        recommended=simplest if ours else None,
        comparisons={name: Comparison(*each, adjusted[name]) for name, each in differences.items()},
    )
    verdict.sentences = [*_findings(verdict, treatments), *_context(verdict, treatments)]
    verdict.text = " ".join(verdict.sentences)
    return verdict


def _simplest_equal(
    best_first: list[str], treatments: Results, aucs: dict[str, Floats], ratio: float
) -> str:
    """Of those not shown to trail the best, the one with the fewest rules."""
    best = aucs[best_first[0]]
    equals = [
        name for name in best_first if corrected_difference(aucs[name] - best, ratio).p >= ALPHA
    ]
    return min(
        equals,
        key=lambda name: (
            OUR_KINDS.index(treatments[name].kind),
            treatments[name].rules.mean or 0,
        ),
    )


def _findings(verdict: Verdict, treatments: Results) -> list[str]:
    baseline, chosen, comparisons = (
        verdict.baseline,
        verdict.recommended,
        verdict.comparisons,
    )
    base_auc = percent(treatments[baseline].auc.mean)
    if not comparisons:
        return [f"Only {baseline} was run (AUC {base_auc}), so there is nothing to compare."]
    if chosen is None or chosen == baseline:
        lead = "No other single tree" if verdict.better else "Nothing"
        sentences = [f"{lead} is shown to help: keep {baseline} (AUC {base_auc})."]
        unshown = [
            n for n in comparisons if n not in verdict.better and (comparisons[n].mean or 0) > 0
        ]
        if unshown:
            closest = max(unshown, key=lambda name: comparisons[name].mean or 0)
            sentences.append(
                f"{closest} leads by {_gain(comparisons[closest])}, but with "
                f"these rows and {counted(len(comparisons), 'comparison')}, that could be chance."
            )
        return sentences
    ours, base = treatments[chosen], treatments[baseline]
    sentences = [
        f"Use {chosen}: it raises AUC from {base_auc} with {baseline} to "
        f"{percent(ours.auc.mean)}, a gain of {_gain(comparisons[chosen])}.",
        f"It has about {ours.rules.mean:,.0f} rules against {base.rules.mean:,.0f}, "
        f"and its Error Concentration by real size is {percent(ours.ec_real.mean, 0)} "
        f"against {percent(base.ec_real.mean, 0)} "
        "(the higher, the more errors sit in small rules).",
    ]
    if others := [n for n in verdict.better if n != chosen and treatments[n].kind in OUR_KINDS]:
        sentences.append(
            f"Also better than {baseline}: {in_words(others)}. {chosen} is the simplest that is "
            "not shown to trail the best."
        )
    return sentences


def _context(verdict: Verdict, treatments: Results) -> list[str]:
    sentences = []
    rebalancing = [name for name in verdict.comparisons if treatments[name].rebalances]
    if rebalancing and verdict.better and not set(rebalancing) & set(verdict.better):
        sentences.append("Rebalancing is not shown to help.")
    if verdict.worse:
        sentences.append(f"Shown to be worse than {verdict.baseline}: {in_words(verdict.worse)}.")
    if outside := [name for name in verdict.better if treatments[name].kind not in OUR_KINDS]:
        auc = percent(treatments[outside[0]].auc.mean)
        sentences.append(f"If you can do without audited rules, {outside[0]} reaches AUC {auc}.")
    if chosen := treatments.get(verdict.recommended or ""):
        sentences.append(
            f"At a threshold chosen on training rows, {verdict.recommended} catches "
            f"{percent(chosen.tp_rate.mean, 0)}% of the positives and flags "
            f"{percent(chosen.fp_rate.mean, 0)}% of the negatives."
        )
    return sentences


def _gain(comparison: Comparison) -> str:
    interval = f"{percent(comparison.low, sign='+')} to {percent(comparison.high, sign='+')}"
    return f"{percent(comparison.mean)} points (95% interval {interval})"
