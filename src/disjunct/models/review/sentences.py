"""A review's findings in words. They state facts, and give no legal verdict."""

import re

from disjunct._text import fine_percent, in_words, percent, words_in_name
from disjunct.errors import Note, listing
from disjunct.models.model import Model
from disjunct.models.review.fairness import LOW_RATIO
from disjunct.models.review.records import AmountResult, Estimate, Gap, PolicyCost

# Age is left out: it is an honest cause in most medical tables, and the law treats it apart.
_SENSITIVE = re.compile(
    r"\b(sex|sexual\w*|gender|male|female|race|racial|ethnic\w*|hispanic|caste|religio\w+|"
    r"nationality|national origin|native country|citizenship|marital\w*|marriage|married|"
    r"disability|pregnant|pregnancy)\b"
)


def sensitive_notes(model: Model) -> list[Note]:
    """One, if it uses any column that is plainly named for sex, race, religion or the like."""
    used = [model.schema[column] for column in sorted(model.used_columns())]
    names = dict.fromkeys(name for column in used for name in column.source_names)
    named = [name for name in names if _SENSITIVE.search(" ".join(words_in_name(name)).lower())]
    if not named:
        return []
    text = f"The model uses {listing(named)}, which may be protected where it decides about people."
    return [Note(text, "To keep a column out and see the results by it, name it in {protected}.")]


def low_ratio_notes(gaps: list[Gap]) -> list[Note]:
    low = [gap for gap in gaps if gap.impact_ratio.value < LOW_RATIO]
    return [Note(_ratio_sentence(gap), kind="warning") for gap in low]


def gap_sentence(gap: Gap) -> str:
    if gap.impact_ratio.high >= 1:
        return f"{_ratio_sentence(gap)} That gap could be chance."
    if not gap.stand_ins:
        return f"{_ratio_sentence(gap)} No single column clearly makes that gap."
    parts = [f"{each.column!r} makes {percent(each.share, 0)}%" for each in gap.stand_ins]
    text = f"{_ratio_sentence(gap)} These columns stand in for it: {in_words(parts)} of the gap."
    if sum(each.share for each in gap.stand_ins) > 1.005:
        text += " Others narrow it."
    return text


def ratio_text(ratio: Estimate) -> str:
    return f"{ratio_figure(ratio.value)} ({ratio.low:.2f}-{ratio.high:.2f})"


def ratio_figure(ratio: float) -> str:
    """Rounding must not carry a low ratio up to the mark."""
    if ratio < LOW_RATIO <= round(ratio, 2):
        return f"{min(ratio, LOW_RATIO - 0.001):.3f}"
    return f"{ratio:.2f}"


def cost_sentence(cost: PolicyCost, measures: tuple[str, ...]) -> str:
    """`measures` are those that the model is judged by."""
    lost = cost.auc_lost
    free = f"AUC {percent(cost.auc)}"
    if "auc" not in measures:
        free += f" and recall {fine_percent(cost.recall)}"
    interval = f"{percent(lost.low)} to {percent(lost.high)}"
    amount = f"{percent(lost.value)} points of held-out AUC ({interval})"
    if lost.low <= 0:
        amount = f"nothing that is clear, at {amount}"
    return f"The policy cost {amount}. Without it, the same folds give {free}."


def amount_sentence(result: AmountResult, promised: AmountResult | None = None) -> str:
    caught = result.caught
    text = (
        f"It caught {percent(caught.value)}% ({percent(caught.low)} to {percent(caught.high)}) of "
        f"the positive rows' {result.column!r}"
    )
    if promised:
        text += f", and promised {percent(promised.caught.value)}%"
    return f"{text}. As many of the largest amounts hold {percent(result.largest)}%."


def _ratio_sentence(gap: Gap) -> str:
    side = f", which is under {LOW_RATIO}" if gap.impact_ratio.value < LOW_RATIO else ""
    return (
        f"By {gap.column!r}, the lowest impact ratio is {ratio_text(gap.impact_ratio)}{side}: "
        f"group {gap.group!r} against group {gap.reference!r}."
    )
