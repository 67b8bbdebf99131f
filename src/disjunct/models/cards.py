"""A scorecard or an alert list as one screen of text."""

import textwrap

from disjunct._text import aligned, chance, percent
from disjunct.models.rule_list import RuleListModel
from disjunct.models.scorecard_model import ScorecardModel
from disjunct.rules.conditions import quoted, ramp_of
from disjunct.rules.records import RuleRecord

WIDTH = 92
RAMP = (
    "A ramp gives none of its points where it starts, and evenly more up to all of them at its end."
)


def as_card(model: RuleListModel, records: list[RuleRecord]) -> str:
    is_scorecard = isinstance(model, ScorecardModel)
    header, rows = (_scorecard_rows if is_scorecard else _alert_rows)(
        records, model.target.positive
    )
    lines = [*textwrap.wrap(heading(model), WIDTH), ""]
    lines += [*aligned([header, *rows], left=(len(header) - 2, len(header) - 1)), ""]
    if isinstance(model, ScorecardModel):
        totals, chances = zip(*model.scorer.ladder(), strict=True)
        ladder = [["total", *map(str, totals)], ["probability", *map(fine_percent, chances)]]
        lines += [*aligned(ladder, left=[0]), ""]
    return "\n".join([*lines, *textwrap.wrap(" ".join(footnotes(model)), WIDTH), ""])


def heading(model: RuleListModel) -> str:
    event = f"{quoted(model.target.name)} = {quoted(model.target.positive)}"
    if isinstance(model, ScorecardModel):
        return f"Scorecard for {event}. Add up the points of the rules that hold."
    return f"Alerts for {event}. Flag a row if any rule holds."


def footnotes(model: RuleListModel) -> list[str]:
    source = "were observed on the test rows" if model.observed else "are estimates for new rows"
    overall = (
        f"Overall, {fine_percent(model.base_rate)} of rows are {quoted(model.target.positive)}."
    )
    if not isinstance(model, ScorecardModel):
        return [
            f"The figures {source}, with 95% intervals; rows counts training rows. {overall}",
            "The totals are those of a rule and all before it.",
        ]
    card, cut = model.scorer, model.scorer.total_at(model.threshold or 0.5)
    return [
        f"The probability is 1 / (1 + 2^(({-card.base + 0.0:g} - total) / 10)).",
        f"A row is flagged above a total of {cut:.1f} ({fine_percent(model.threshold or 0.5)}).",
        *[RAMP] * any(map(ramp_of, card.rules)),
        f"The rates {source}, with 95% intervals. {overall}",
    ]


def fine_percent(share: float) -> str:
    return f"{percent(share, 1) if share < 0.0995 else chance(share)}%"


def with_interval(share: float | None, low: float | None, high: float | None) -> str:
    return "-" if share is None else f"{chance(share)}% ({chance(low)}-{percent(high, 0)})"


def _scorecard_rows(records: list[RuleRecord], positive: str) -> tuple[list[str], list[list[str]]]:
    header = ["rule", "points", "rows", "positive rate", "trust", "if"]
    return header, [
        [
            str(r.rule),
            f"{r.points:+}",
            f"{r.real_rows:,.0f}",
            with_interval(*r.rate(positive)),
            r.trust,
            r.conditions,
        ]
        for r in records
    ]


def _alert_rows(records: list[RuleRecord], positive: str) -> tuple[list[str], list[list[str]]]:
    header = [
        "rule",
        "rows",
        "precision",
        "recall",
        "lift",
        "total prec.",
        "total recall",
        "trust",
        "if",
    ]
    return header, [
        [
            str(r.rule),
            f"{r.real_rows:,.0f}",
            with_interval(*r.rate(positive)),
            f"{percent(r.recall, 0)}%",
            "-" if r.lift is None else f"{r.lift:.1f}",
            f"{percent(r.cumulative_precision, 0)}%",
            f"{percent(r.cumulative_recall, 0)}%",
            r.trust,
            r.conditions,
        ]
        for r in records
    ]
