"""The verdict in a few words each, for the top of the report."""

from typing import NamedTuple

from disjunct._text import in_words, percent
from disjunct.errors import counted
from disjunct.study.answers import FEW_FOLDS, QUESTIONS, learner_words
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
    found, use = study.verdict.rebalancing, study.verdict.use
    helped = [learner_words(name) for name, each in found.items() if each.helps]
    others = [learner_words(name) for name, each in found.items() if not each.helps]
    if not found:
        return "Not tested", ""
    if not helped:
        is_settled = (
            all(each.settled for each in found.values()) and study.settings.folds >= FEW_FOLDS
        )
        return (
            "No" if is_settled else "Not shown to help",
            f"For {in_words(others)}, move the threshold instead.",
        )
    if use and not study.treatments[use].rebalances:
        return f"Only for {in_words(helped)}", "The model to use does without it."
    return f"Yes, for {in_words(helped)}", f"It is not shown to help {in_words(others)}." * bool(
        others
    )


def _model(study: StudyResults) -> tuple[str, str]:
    if (use := study.verdict.use) is None:
        return "None of those run", ""
    if not study.verdict.beats_chance and study.settings.folds >= FEW_FOLDS:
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
    if not verdict.cost:
        return "Nothing", f"It is the best of the {counted(len(study.treatments), 'model')} run."
    summary = study.treatments[verdict.best].summary
    return (
        f"{percent(verdict.cost)} points of {METRICS[verdict.metric]}",
        f"Against {verdict.best}: {summary}.",
    )
