"""The verdict's three answers, in plain words."""

from typing import NamedTuple

from disjunct._text import percent
from disjunct.metrics.comparison import ALPHA, Difference
from disjunct.study.results import METRICS, Rebalancing, TreatmentResult, Verdict

QUESTIONS = {
    "rebalance": "Should you rebalance?",
    "model": "Which readable model?",
    "cost": "What does readability cost?",
}
FEW_FOLDS = 5


class Evidence(NamedTuple):
    treatments: dict[str, TreatmentResult]
    means: dict[str, float]
    n_folds: int
    has_signal: bool  # whether the best is shown to beat chance
    simplest: str | None  # of the readable models that are close to the best of them
    best_readable: str | None
    gap: Difference  # of the best of all over the simplest

    def explained(self, name: str) -> str:
        return f"{name} ({self.treatments[name].summary})"


def in_answers(verdict: Verdict, evidence: Evidence) -> dict[str, str]:
    # Other learners come first: whoever asked for one means to deploy it.
    learners = sorted(verdict.rebalancing, key="c45".__eq__)
    parts = [_rebalance(name, verdict, evidence) for name in learners]
    untested = "Rebalancing was not tested: no learner was run both with and without it."
    return {
        "rebalance": " ".join(parts) or untested,
        "model": _model(verdict, evidence),
        "cost": _cost(verdict, evidence),
    }


def learner_words(learner: str) -> str:
    return "a C4.5 tree" if learner == "c45" else learner


def _rebalance(learner: str, verdict: Verdict, evidence: Evidence) -> str:
    found, name = verdict.rebalancing[learner], learner_words(learner)
    change = f"{METRICS[verdict.metric]} by {_points(found)}"
    if found.helps:
        text = f"Rebalancing helps {name}: {evidence.explained(found.closest)} raises {change}."
        use = verdict.use or ""
        if (
            use
            and not evidence.treatments[use].rebalances
            and evidence.means[use] >= evidence.means[found.closest]
        ):
            text += f" But {use} does better still, with no rebalancing."
        return text
    closest = f"The best way tried, {evidence.explained(found.closest)}, changes {change}."
    if evidence.n_folds < FEW_FOLDS:
        return (
            f"With {evidence.n_folds} folds, there are too few to tell whether rebalancing helps "
            f"{name}. {closest}"
        )
    if found.settled:
        return f"Rebalancing does not help {name}: moving the threshold is enough. {closest}"
    return (
        f"These rows cannot tell whether rebalancing helps {name}, so just move the threshold. "
        f"{closest}"
    )


def _model(verdict: Verdict, evidence: Evidence) -> str:
    name, means, metric = evidence.simplest, evidence.means, METRICS[verdict.metric]
    advice = " Try scorecard, which usually comes closer." * ("scorecard" not in means)
    if name is None:
        return "No readable model was run. Add scorecard to the treatments."
    if verdict.use is None:
        return (
            f"None of those run: {evidence.explained(name)} reaches only {metric} "
            f"{percent(means[name])}, far behind {verdict.best}.{advice}"
        )
    result, best = evidence.treatments[name], evidence.best_readable or name
    size = f"about {result.rules.mean:,.0f} rules and {result.conditions.mean:,.0f} conditions"
    if not evidence.has_signal and evidence.n_folds >= FEW_FOLDS:
        return (
            "Nothing is shown to beat chance on these rows, so rely on no model yet. The "
            f"simplest is {evidence.explained(name)}, at {metric} {percent(means[name])}."
        )
    text = (
        f"Use {evidence.explained(name)}: {metric} {percent(means[name])} with {size}. It catches "
        f"{percent(result.tp_rate.mean, 0)}% of the positives and flags "
        f"{percent(result.fp_rate.mean, 0)}% of the negatives."
    )
    if best != name:
        text += (
            f" {evidence.explained(best)} is {percent(means[best] - means[name])} points ahead, "
            "but has "
            f"{evidence.treatments[best].conditions.mean:,.0f} conditions."
        )
    if evidence.n_folds < FEW_FOLDS:
        text += (
            f" With {evidence.n_folds} folds, there are too few to tell the models apart for sure."
        )
    return text


def _cost(verdict: Verdict, evidence: Evidence) -> str:
    best, gap = verdict.best or "", evidence.gap
    reach = (
        f"{evidence.explained(best)}, at {METRICS[verdict.metric]} {percent(evidence.means[best])}"
    )
    has_yardstick = any(each.is_outside_estimator for each in evidence.treatments.values())
    advice = " No opaque model was run: add boosting to see what one would gain." * (
        not has_yardstick
    )
    if evidence.simplest is None:
        return f"The best model run is {reach}."
    if best == evidence.simplest:
        return f"Nothing among the models run: {best} is the best of them.{advice}"
    doubt = " That could be chance." * (gap.p >= ALPHA)
    return f"{percent(gap.mean)} points against the best model run, {reach}.{doubt}{advice}"


def _points(found: Rebalancing) -> str:
    interval = f" (95% interval {percent(found.low, sign='+')} to {percent(found.high, sign='+')})"
    return f"{percent(found.gain, sign='+')} points{interval * (found.low is not None)}"
