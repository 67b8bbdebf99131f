"""The verdict in a few words each, for the top of the report."""

from typing import NamedTuple

from disjunct._text import in_words, percent
from disjunct.errors import counted
from disjunct.study.answers import QUESTIONS, best_opaque, learner_words, untried_learners
from disjunct.study.results import METRICS, StudyResults


class ShortAnswer(NamedTuple):
    question: str
    answer: str
    aside: str = ""


def short_answers(study: StudyResults) -> list[ShortAnswer]:
    """None for a version 1 study, which did not ask these questions."""
    parts = {"rebalance": _rebalance, "model": _model, "cost": _cost}
    return [ShortAnswer(QUESTIONS[key], *parts[key](study)) for key in study.verdict.answers]


def _rebalance(study: StudyResults) -> tuple[str, str]:
    found = study.verdict.rebalancing
    if not found:
        return "Not tested", ""
    helped = [learner_words(name) for name, each in found.items() if each.helps]
    others = [learner_words(name) for name, each in found.items() if not each.helps]
    untried = untried_learners(study.verdict, study.treatments)
    not_tried = f" It was not tried for {in_words(untried)}." if untried else ""

    if not helped:
        advice = f"For {in_words(others)}, move the threshold instead.{not_tried}"
        if study.has_few_folds:
            return "Too few folds to tell", advice
        is_settled = all(each.settled for each in found.values())
        return "No" if is_settled else "Not shown to help", advice
    aside = f"It is not shown to help {in_words(others)}." if others else ""
    use = study.verdict.use
    if use and not study.treatments[use].rebalances:
        aside += " The model to use does without it."
    word = "Only" if others and not untried else "Yes,"
    return f"{word} for {in_words(helped)}", (aside + not_tried).strip()


def _model(study: StudyResults) -> tuple[str, str]:
    if (use := study.verdict.use) is None:
        return "None of those run", ""
    if not study.verdict.beats_chance and not study.has_few_folds:
        return "None yet", "Nothing is shown to beat chance."
    result = study.treatments[use]
    return (
        f"{use}, about {counted(round(result.rules.mean or 0), 'rule')}",
        f"That is {result.summary}.",
    )


def _cost(study: StudyResults) -> tuple[str, str]:
    verdict = study.verdict
    if verdict.cost is None or verdict.best is None:
        return "Not measured", ""
    opaque = best_opaque(study.treatments, verdict.metric)
    if opaque is None:
        return "Not measured", "No opaque model, such as boosting, was run."
    if not verdict.cost:
        return (
            "Nothing",
            f"It is the best of the {len(study.treatments)} models run, {opaque} among them.",
        )
    summary = study.treatments[verdict.best].summary
    return (
        f"{percent(verdict.cost)} points of {METRICS[verdict.metric]}",
        f"Against {verdict.best}: {summary}.",
    )
