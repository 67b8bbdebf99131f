"""Figures in words. They state facts, and give no legal verdict."""

from disjunct._text import in_words, percent
from disjunct.assess.fairness import LOW_RATIO, is_low
from disjunct.assess.records import AmountResult, Estimate, FlagMeans, Gap
from disjunct.errors import Note

RATIO_NAMES: dict[FlagMeans, str] = {"harm": "impact ratio", "benefit": "selection ratio"}

LEAST_SHOWN = 0.0005  # of AUC; an interval whose end prints as 0.0 shows no difference


def low_ratio_notes(gaps: list[Gap]) -> list[Note]:
    notes = []
    for gap in filter(is_low, gaps):
        advice = "" if gap.flag_means else "Say which it is with {flag_means}."
        notes.append(Note(_ratio_sentences(gap), advice, "warning"))
    return notes


def gap_sentence(gap: Gap) -> str:
    ratios = _ratio_sentences(gap)
    if gap.could_be_chance:
        return f"{ratios} That gap could be chance."
    if not gap.stand_ins:
        return f"{ratios} No single column clearly makes that gap."
    parts = [f"{each.column!r} makes {percent(each.share, 0)}%" for each in gap.stand_ins]
    return f"{ratios} These columns stand in for it: {in_words(parts)} of the gap."


def ratio_text(ratio: Estimate) -> str:
    # Rounding must not carry the end of a gap that is shown up to 1.
    high = min(ratio.high, 0.99) if ratio.high < 1 else ratio.high
    return f"{ratio_figure(ratio.value)} ({ratio.low:.2f}-{high:.2f})"


def ratio_figure(ratio: float) -> str:
    """Rounding must not carry a low ratio up to the mark."""
    if ratio < LOW_RATIO <= round(ratio, 2):
        return f"{min(ratio, LOW_RATIO - 0.001):.3f}"
    return f"{ratio:.2f}"


def amount_sentence(result: AmountResult, promised: AmountResult | None = None) -> str:
    caught = result.caught
    text = (
        f"It caught {percent(caught.value)}% ({percent(caught.low)} to {percent(caught.high)}) of "
        f"the positive rows' {result.column!r}"
    )
    if promised:
        text += f", and promised {percent(promised.caught.value)}%"
    return f"{text}. As many of the largest amounts hold {percent(result.largest)}%."


def _ratio_sentences(gap: Gap) -> str:
    sentences: list[str] = []
    for means, ratio in gap.ratios().items():
        worse_off, other = gap.group, gap.reference
        if means == "benefit":
            worse_off, other = other, worse_off
        side = f", which is under {LOW_RATIO}" if ratio.value < LOW_RATIO else ""
        finding = (
            f"the lowest {RATIO_NAMES[means]} is {ratio_text(ratio)}{side}: "
            f"group {worse_off!r} against group {other!r}."
        )
        if sentences:
            sentences.append(f"If it is a {means}, {finding}")
        elif gap.flag_means is None:
            sentences.append(f"By {gap.column!r}, if being flagged is a {means}, {finding}")
        else:
            sentences.append(f"By {gap.column!r}, {finding}")
    return " ".join(sentences) or f"By {gap.column!r}, no group has a flagged row."


def points_of_auc(value: float, low: float, high: float) -> str:
    return f"{percent(value)} points of held-out AUC ({percent(low)} to {percent(high)})"
