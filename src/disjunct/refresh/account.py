"""Say what a refresh changed, and why."""

import numpy as np

from disjunct._arrays import Floats
from disjunct._text import amount_text, fine_percent, in_words, points
from disjunct.assess.records import Estimate
from disjunct.errors import counted
from disjunct.models.changes import Change, ChangeKind
from disjunct.models.model import Model
from disjunct.models.rule_list.model import RuleListModel
from disjunct.refresh.alerts import RevisedAlerts
from disjunct.refresh.cards import RevisedCard
from disjunct.refresh.revision import Revised
from disjunct.rules.records import RuleRecord, points_text
from disjunct.table.table import Table

_IN_SUMMARY: dict[ChangeKind, str] = {
    "points": "given new points",
    "reversed": "reversed",
    "redrawn": "redrawn",
    "retired": "retired",
    "added": "added",
}


def changes_between(old: RuleListModel, new: RuleListModel, table: Table) -> list[Change]:
    """The rules first, and then the probabilities and the threshold."""
    revised = new.scorer
    if isinstance(revised, RevisedCard):
        changes = _of_card(revised, old.records(), new.records())
    else:
        assert isinstance(revised, RevisedAlerts)
        changes = _of_alerts(revised, old.records(), new.records())
    before = old.probabilities(table.values)[:, 1]
    if not changes and not np.array_equal(before, new.probabilities(table.values)[:, 1]):
        changes.append(_recalibration(before, new, table))
    return [*changes, *_of_threshold(old, new, table)]


def summary_of(changes: list[Change], n_old_rules: int) -> str:
    if not changes:
        return (
            "Nothing changed: these rows ask for no other rule, points or threshold. The figures "
            "are now from these rows."
        )
    kinds = [change.change for change in changes]
    n_kept = n_old_rules - sum(change.old_rule is not None for change in changes)
    counts = [f"{kinds.count(kind)} {word}" for kind, word in _IN_SUMMARY.items() if kind in kinds]
    if not counts:
        return "Every rule is kept, word for word."
    return f"Of {counted(n_old_rules, 'rule')}, {n_kept} kept word for word; {in_words(counts)}."


def _of_card(card: RevisedCard, old: list[RuleRecord], new: list[RuleRecord]) -> list[Change]:
    retired = [each for each in card.rules_revised if each.factor is None]
    on_card = [each for each in card.rules_revised if each.factor is not None]
    changes = []
    for rule, now in [*((each, None) for each in retired), *zip(on_card, new, strict=True)]:
        before = None if rule.source is None else old[rule.source]
        if rule.fate != "kept":
            changes.append(_change(_kind_of(rule), before, now, _why(rule, before, now)))
    return changes


def _kind_of(rule: Revised) -> ChangeKind:
    kinds: dict[str, ChangeKind] = {"added": "added", "redrawn": "redrawn", "reversed": "reversed"}
    return kinds.get(rule.fate, "points") if rule.factor else "retired"


def _why(rule: Revised, before: RuleRecord | None, now: RuleRecord | None) -> str:
    if before is None:
        assert now is not None
        return f"It gives {_signed(now.points)}, and clearly adds to the other rules."
    if rule.fate == "displaced":
        return "It adds least, and makes room for a new rule."
    why = f"It had {_signed(before.points)}"
    if now and now.conditions != before.conditions:
        why = f"It was: {before.conditions}. As a whole it had {_signed(before.points)}"
    elif now:
        why += f"; it now has {_signed(now.points)}"
    why += f", and {_supported(rule.support)}." if rule.support and rule.fate != "redrawn" else "."
    if rule.fate != "reversed":
        return why
    if now:
        return f"It has reversed, so find out why. It must stay, and keeps its sign. {why}"
    return (
        f"It has reversed, so it is unstable. {why} Find out why and, if it will last, fit afresh."
    )


def _supported(support: Estimate) -> str:
    low, high = (points_text(round(end), round(end)) for end in (support.low, support.high))
    return f"these rows support {low} to {high}"


def _signed(number: int | None) -> str:
    return f"{number or 0:+} point{'' if abs(number or 0) == 1 else 's'}"


def _of_alerts(alerts: RevisedAlerts, old: list[RuleRecord], new: list[RuleRecord]) -> list[Change]:
    causes = {
        "decayed": "It has stopped working",
        "displaced": "It is the weakest, and makes room for a new rule",
        "over budget": "It is the weakest, and the list had outgrown its budget",
    }
    changes = []
    for retired in alerts.retired:
        before = old[retired.source]
        why = (
            f"{causes[retired.cause]}: its precision is {fine_percent(retired.precision)}, against "
            f"{fine_percent(before.precision)} promised."
        )
        changes.append(_change("retired", before, None, why))
    for alert, now in zip(alerts.alerts, new, strict=True):
        if alert.source is None:
            why = (
                f"It catches what the others miss, at a precision of {fine_percent(now.precision)}."
            )
            changes.append(_change("added", None, now, why))
    return changes


def _change(
    kind: ChangeKind, before: RuleRecord | None, now: RuleRecord | None, why: str
) -> Change:
    record = now or before
    assert record is not None
    return Change(
        change=kind,
        rule=now.rule if now else None,
        old_rule=before.rule if before else None,
        conditions=record.conditions,
        old_points=before.points if before else None,
        points=now.points if now else None,
        text=why,
    )


def _recalibration(old_probabilities: Floats, new: RuleListModel, table: Table) -> Change:
    expected = np.average(old_probabilities, weights=table.weights)
    observed = np.average(table.labels, weights=table.weights)
    what = "Each rule's rate is now from these rows."
    if isinstance(new.scorer, RevisedCard):
        what = "The base has moved, and no rule's points have."
    text = (
        f"{what} The earlier model expected {points(float(expected))}% of them to be positive, "
        f"and {points(float(observed))}% are."
    )
    return Change(change="recalibrated", text=text)


def _of_threshold(old: Model, new: RuleListModel, table: Table) -> list[Change]:
    """An alert list flags by its rules, and has no threshold to speak of."""
    if not isinstance(new.scorer, RevisedCard):
        return []
    if (old.threshold, old.amount_threshold) == (new.threshold, new.amount_threshold):
        return []
    before, now = (
        fine_percent(float(np.average(model.classify(table.values), weights=table.weights)))
        for model in (old, new)
    )
    assert new.spec is not None
    aim = "keep to the budget" if new.spec.budget else "suit the new probabilities"
    text = (
        f"It moved from {_cut(old)} to {_cut(new)}, to {aim}. Of these rows {now} are flagged, "
        f"where the earlier model flagged {before}."
    )
    return [Change(change="threshold", text=text)]


def _cut(model: Model) -> str:
    if model.amount_threshold is not None:
        return f"an expected amount of {amount_text(model.amount_threshold)}"
    return f"{points(model.threshold)}%"
