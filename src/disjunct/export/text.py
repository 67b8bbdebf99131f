"""Choose a model's layout, and sum the model up in sentences."""

from disjunct._text import fine_percent, percent, points
from disjunct.assess.records import Results, value_of
from disjunct.assess.sentences import amount_sentence
from disjunct.errors import counted
from disjunct.export.cards import AlertsLayout, PointsLayout
from disjunct.export.layout import Layout
from disjunct.export.tree_text import TreeLayout
from disjunct.models.changes import Refresh
from disjunct.models.model import Model
from disjunct.models.review.sentences import cost_sentence
from disjunct.rules.formulas import FirstMatch, LeafScores, SumOfPoints
from disjunct.rules.records import TrustShare, trust_by_class
from disjunct.rules.words import quoted


def layout_of(model: Model) -> Layout:
    match model.formula():
        case SumOfPoints() as formula:
            return PointsLayout(model, formula)
        case FirstMatch():
            return AlertsLayout(model)
        case LeafScores():
            return TreeLayout(model)


def fit_summary(model: Model) -> list[str]:
    """What was fitted, when it predicts the positive class, and what it promises."""
    by_class = trust_by_class(model.records(), model.target.positive)
    sentences = [f"Fitted {model.treatment}, with {trust_sentence(by_class)}"]
    if decision := layout_of(model).decision():
        sentences.append(decision)
    for results in model.review.results() if model.review else []:
        sentences.append(_results_sentence(results, model.headline_measures))
        if results.amount:
            sentences.append(amount_sentence(results.amount))
    if model.review and model.review.policy_cost:
        sentences.append(cost_sentence(model.review.policy_cost, model.headline_measures))
    return sentences


def _results_sentence(results: Results, measures: tuple[str, ...]) -> str:
    text = (
        f"On {results.source.words} it flagged {points(value_of(results.flagged))}% of rows, with "
        f"precision {fine_percent(value_of(results.precision))} and recall "
        f"{fine_percent(value_of(results.recall))}"
    )
    if results.ranking and "auc" in measures:
        text += f"; AUC {percent(results.ranking.auc.value)}"
    return f"{text}."


def trust_sentence(by_class: dict[str, dict[str, TrustShare]]) -> str:
    """Such as "5 rules. For yes: 2 solid, 1 fragile. For no: 2 solid."."""
    total = 0
    sentences = []
    for label, summary in by_class.items():
        n_rules = sum(share.rules for share in summary.values())
        total += n_rules
        counts = [
            f"{share.rules:,} {word}"
            for word, share in summary.items()
            if share.rules or word == "solid"
        ]
        sentences.append(f"For {quoted(label)}: {', '.join(counts) if n_rules else 'none'}.")
    return " ".join([f"{counted(total, 'rule')}.", *sentences])


def change_lines(refresh: Refresh) -> list[tuple[str, str]]:
    """For each change, its subject and what is said of it."""
    lines = []
    for change in refresh.changes:
        subject = "New points" if change.change == "points" else change.change.capitalize()
        if change.rule is None and change.old_rule is not None:
            subject += f", the earlier rule {change.old_rule}: {change.conditions}"
        elif change.rule is not None:
            subject += f", rule {change.rule}: {change.conditions}"
        lines.append((subject, change.text))
    return lines
