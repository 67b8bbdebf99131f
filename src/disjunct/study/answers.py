"""The verdict's three answers, in plain words."""

from typing import NamedTuple

from disjunct._text import fine_percent, in_words, percent
from disjunct.metrics.comparison import ALPHA, Difference
from disjunct.study.results import FEW_FOLDS, METRICS, Rebalancing, TreatmentResult, Verdict

QUESTIONS = {
    "rebalance": "Should you rebalance?",
    "model": "Which readable model?",
    "cost": "What does readability cost?",
}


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
    untried = untried_learners(verdict, evidence.treatments)
    if parts and untried:
        parts.append(f"Rebalancing was not tried for {in_words(untried)}.")
    return {
        "rebalance": " ".join(parts) or untested,
        "model": _model(verdict, evidence),
        "cost": _cost(verdict, evidence),
    }


def untried_learners(verdict: Verdict, treatments: dict[str, TreatmentResult]) -> list[str]:
    """Those that were not run both with and without rebalancing."""
    learners = dict.fromkeys(each.learner for each in treatments.values())
    return [learner_words(each) for each in learners if each not in verdict.rebalancing]


def best_opaque(treatments: dict[str, TreatmentResult], metric: str) -> str | None:
    """The best of the models that are not readable, if any was run."""
    opaque = [name for name, each in treatments.items() if not each.is_readable]
    return max(opaque, key=lambda name: getattr(treatments[name], metric).mean or 0, default=None)


def learner_words(learner: str) -> str:
    return "a C4.5 tree" if learner == "c45" else learner


def _rebalance(learner: str, verdict: Verdict, evidence: Evidence) -> str:
    found, name = verdict.rebalancing[learner], learner_words(learner)
    change = f"{METRICS[verdict.metric]} by {_points(found, evidence)} against {found.against}"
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
        f"{fine_percent(result.tp_rate.mean)} of the positives and flags "
        f"{fine_percent(result.fp_rate.mean)} of the negatives."
    )
    if result.amount_caught and result.largest_amounts_caught:
        text += (
            f" Its queue holds {fine_percent(result.amount_caught.mean)} of the positives' amount, "
            f"against {fine_percent(result.largest_amounts_caught.mean)} for the largest amounts."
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
    def with_figure(name: str) -> str:
        figure = percent(evidence.means[name])
        return f"{evidence.explained(name)}, at {METRICS[verdict.metric]} {figure}"

    best = verdict.best or ""
    opaque = best_opaque(evidence.treatments, verdict.metric)
    if evidence.simplest is None:
        return f"The best model run is {with_figure(best)}."
    if opaque is None:
        return "Not measured. No opaque model was run: add boosting to see what one would gain."
    if best == evidence.simplest:
        return (
            f"Nothing among the models run: {best} is the best of them. The best opaque one is "
            f"{with_figure(opaque)}."
        )
    text = f"{percent(evidence.gap.mean)} points against the best model run, {with_figure(best)}."
    if evidence.gap.p >= ALPHA:
        text += " That could be chance."
    if best != opaque:
        text += f" The best opaque one is {with_figure(opaque)}."
    return text


def _points(found: Rebalancing, evidence: Evidence) -> str:
    gain = f"{percent(found.gain, sign='+')} points"
    if evidence.n_folds < FEW_FOLDS:
        return f"{gain} (too few folds for an interval)"
    if found.low is None:
        return gain
    low, high = (percent(end, sign="+") for end in (found.low, found.high))
    return f"{gain} (95% interval {low} to {high})"
