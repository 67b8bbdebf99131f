"""A policy in plain words, for a model's page."""

from disjunct._text import in_words
from disjunct.errors import counted
from disjunct.models.model import Model
from disjunct.policy.records import NO_POLICY, ColumnPolicy, Policy
from disjunct.report.tables import TextTable
from disjunct.table.schema import level_text

_DIRECTIONS = {"up": "risk never falls as it rises", "down": "risk never rises as it rises"}
_GAPS = {"worst": "a gap gets the worst points", "average": "a gap gets an average row's points"}


def origin_sentence(model: Model) -> str:
    """Who chose the rules."""
    n_found = len(model.rules) - model.n_given
    opening = "No policy was given. " if model.policy == NO_POLICY else ""
    if model.n_given and n_found:
        own = "rule" if model.n_given == 1 else counted(model.n_given, "rule")
        return f"{opening}You gave the first {own}, and the data chose {n_found:,} more."
    if model.n_given:
        return f"{opening}You gave every rule, and the data chose none."
    if opening:
        return "None was given, so the data alone chose the rules."
    return "The data chose the rules, under this policy."


def card_sentences(policy: Policy) -> list[str]:
    sentences = []
    card = policy.card
    if scale := policy.scale:
        sentences.append(
            f"At {scale.points:g} points, the odds against the positive class are {scale.odds:g} "
            f"to 1. They double with every {scale.double:g} more."
        )
    if card.max_points:
        sentences.append(
            f"Each rule has whole points from -{card.max_points} to {card.max_points}."
        )
    if card.shape == "bands":
        sentences.append("Every band is flat.")
    if card.bands:
        sentences.append(f"Grades start at totals of {_listed(card.bands)}.")
    if policy.rules:
        sentences.append(f"It gives {counted(len(policy.rules), 'rule')} beside the tables.")
    if card.base is not None:
        sentences.append(f"It gives a base of {card.base:g}.")
    sentences += [f"It derives {name} as {sql}." for name, sql in policy.derived.items()]
    if policy.learned_from:
        names = in_words([each.name or "rows from Python" for each in policy.learned_from])
        sentences.append(f"It is an exported card, whose rules were learned from {names}.")
    if not card.search:
        sentences.append("No rule was added to those that it names.")
    return sentences


def column_table(policy: Policy) -> TextTable | None:
    rows = []
    for name, own in policy.columns.items():
        reason = ": ".join(filter(None, [str(own.code), own.reason]))
        rows.append([name, own.label, "; ".join(_demands(own)), reason])
    if not rows:
        return None
    header = ["Column", "Called", "The policy says", "Reason given"]
    used = [index for index in range(len(header)) if any(row[index] for row in rows)]
    kept = [[row[index] for index in used] for row in (header, *rows)]
    return TextTable("", kept[0], kept[1:], labels=len(used))


def _demands(own: ColumnPolicy) -> list[str]:
    demands = []
    if own.protected:
        demands.append("protected, and never used")
    if own.required:
        demands.append("required")
    if own.direction in _DIRECTIONS:
        demands.append(_DIRECTIONS[own.direction])
    if own.order:
        demands.append(f"levels in the order {', '.join(map(level_text, own.order))}")
    if own.points is not None:
        demands.append("its bands and points are fixed")
    elif own.cuts:
        demands.append(f"cut at {_listed(own.cuts)}")
    elif own.groups:
        demands.append(f"grouped as {' | '.join(_listed(group) for group in own.groups)}")
    if own.special:
        demands.append(f"special codes {_listed(own.special)}")
    if isinstance(own.missing, str) and own.missing in _GAPS:
        demands.append(_GAPS[own.missing])
    if isinstance(own.can_change, str):
        demands.append(f"advice may only move it {own.can_change}")
    elif own.can_change:
        demands.append(f"advice keeps it between {_listed(own.can_change)}")
    return demands


def _listed(values: tuple[object, ...]) -> str:
    return in_words([level_text(value) for value in values])
