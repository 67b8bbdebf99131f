"""The figures of `evaluate` as tables."""

from disjunct._text import chance, decimals_for, percent, points
from disjunct.errors import counted
from disjunct.metrics.confusion import Confusion
from disjunct.monitor import records
from disjunct.monitor.records import Evaluation, ScoredRule
from disjunct.monitor.verdict import moved_rules
from disjunct.report.tables import TextTable, gains_table, number

_MEASURES = {
    "auc": "AUC",
    "average_precision": "average precision",
    "brier": "Brier score",
    "ec": "EC",
    "ec_real": "EC by real size",
    "flagged": "rows flagged",
    "precision": "precision",
    "recall": "recall (TP rate)",
    "fn_rate": "FN rate",
    "fp_rate": "FP rate",
    "tn_rate": "TN rate",
}
_BRIER = "The Brier score is the mean squared error of the probabilities."
_CONCENTRATION = (
    "EC, or Error Concentration, is how far the errors gather in the smallest rules: 0 if no more "
    "than in others, and 100 if wholly. Real size leaves out any rows that resampling made."
)


def trouble_lines(found: Evaluation, most: int | None) -> dict[str, list[tuple[str, str]]]:
    """What went wrong, by heading: each line's subject, and what is said of it."""
    changed = [
        (f"{found.by} = {group.group}", " ".join(group.verdict[1:]))
        for group in found.groups_with(records.CHANGED)
    ]
    decayed = [(_rule_name(rule), _how_it_decayed(rule, found)) for rule in found.decayed()]
    moved = [
        (
            _rule_name(rule),
            f"It holds of {percent(rule.share)}% of the rows, against "
            f"{percent(rule.trained_share)}% in training.",
        )
        for rule in (moved_rules(found) if found.base_rate is None else [])
    ]
    of_other = {each.column: each for each in found.against.drift} if found.against else {}
    drifted = [(each.column, f"{each.text}.") for each in found.drift if each.used]
    drifted += [
        (f"{name} (used by the other model)", f"{each.text}.") for name, each in of_other.items()
    ]
    for each in found.drift:
        if not each.used and each.column not in of_other:
            drifted.append((f"{each.column} (not used by the model)", f"{each.text}."))
    sections = {
        f"{'Periods' if found.by_period else 'Groups'} that changed": changed,
        "Decayed rules, most costly first": decayed,
        "Rules that cover more or fewer rows": moved,
        "Drifted columns": drifted,
    }
    shown = {}
    for title, lines in sections.items():
        if most is not None and len(lines) > most:
            shown[f"{title} ({most} of {len(lines):,})"] = lines[:most]
        elif lines:
            shown[title] = lines
    return shown


def _rule_name(rule: ScoredRule) -> str:
    return f"Rule {rule.rule}: {rule.conditions}"


def _how_it_decayed(rule: ScoredRule, found: Evaluation) -> str:
    bands = [
        f"Where {band.conditions}, {_rate(band.rate)}% of {counted(band.rows, 'row')} are "
        f"{found.positive!r}, against {chance(band.trained_rate)}% in {found.rules_promised_in}."
        for band in rule.bands
        if band.status == records.DECAYED
    ]
    return " ".join(bands) or (
        f"It says {rule.label!r}, rightly for {_rate(rule.observed)}% of its {rule.rows:,} rows, "
        f"against {_promise(rule)}."
    )


def _rate(share: float | None) -> str:
    return percent(share, decimals_for(share))


def _promise(rule: ScoredRule) -> str:
    promised, expected = chance(rule.precision), chance(rule.expected)
    if rule.precision is None or promised == expected:
        return f"{expected}% expected"
    return f"{promised}% promised, or {expected}% at the new base rate"


def comparison_table(found: Evaluation, names: tuple[str, str]) -> TextTable:
    """`names` are the models', if they have any."""
    rows = []
    for key in ("auc", "precision", "recall", "flagged"):
        figures = [getattr(each, key) for each in (found, found.against)]
        if figures != [None, None]:
            rows.append([_MEASURES[key], *map(points, figures)])
    ours, theirs = names
    header = ["measure", ours or "this model", theirs or "the other model"]
    return TextTable("The two models on these rows, in percent", header, rows)


def measure_tables(found: Evaluation) -> list[TextTable]:
    if found.confusion is None:
        return []
    names = dict(_MEASURES)
    caption = f"{_BRIER} {_CONCENTRATION}"
    if found.kind != "tree":  # where rules overlap, a row has no one disjunct to be sized by
        del names["ec"], names["ec_real"]
        caption = _BRIER
    measures = []
    for key, name in names.items():
        interval = " to ".join(map(points, found.intervals.get(key, ())))
        measures.append([name, points(getattr(found, key)), interval])
    return [
        confusion_table(found.confusion, found.positive, found.negative),
        TextTable("Measures, in percent", ["measure", "value", "95% interval"], measures, caption),
        gains_table(found.gains, "The model's cut-offs on these rows, in percent"),
    ]


def confusion_table(counts: Confusion, positive: str, negative: str) -> TextTable:
    title = f"Confusion matrix of {counts.tp + counts.fn + counts.fp + counts.tn:,.0f} rows"
    if isinstance(counts.tp, float):
        title += ", weighted"
    return TextTable(
        title,
        ["", f"predicted {positive}", f"predicted {negative}"],
        [
            [f"actually {positive}", number(counts.tp), number(counts.fn)],
            [f"actually {negative}", number(counts.fp), number(counts.tn)],
        ],
    )


def decayed_first(found: Evaluation) -> list[ScoredRule]:
    """The decayed rules, and then the largest."""
    others = [rule for rule in found.rules if rule.status != records.DECAYED]
    return [*found.decayed(), *sorted(others, key=lambda rule: -rule.rows)]


def rule_table(found: Evaluation, rules: list[ScoredRule], caption: str) -> TextTable:
    words = {
        "rule": [str(rule.rule) for rule in rules],
        "class": [rule.label for rule in rules],
        "trust": [rule.trust for rule in rules],
    }
    figures = {"rows": [number(rule.rows) for rule in rules]}
    if found.base_rate is not None:
        words["status"] = [rule.status for rule in rules]
        figures["% right"] = [_rate(rule.observed) for rule in rules]
        figures["% promised"] = [chance(rule.precision) for rule in rules]
        caption = f"A rule is right where a row is of its class. {caption}"
    figures["% of rows"] = [percent(rule.share) for rule in rules]
    figures["% in training"] = [percent(rule.trained_share) for rule in rules]
    return TextTable.of("Each rule's record", words, figures, caption)


def band_table(found: Evaluation) -> TextTable:
    bands = [(rule.rule, band) for rule in found.rules for band in rule.bands]
    words = {
        "rule": [str(rule) for rule, _ in bands],
        "band": [band.conditions for _, band in bands],
        "status": [band.status for _, band in bands],
    }
    figures = {
        "points": [band.points for _, band in bands],
        "rows": [number(band.rows) for _, band in bands],
        f"% in {found.rules_promised_in}": [chance(band.trained_rate) for _, band in bands],
        "% now": [_rate(band.rate) for _, band in bands],
    }
    return TextTable.of(f"Each band's rate of {found.positive!r}", words, figures)


def group_table(found: Evaluation) -> TextTable:
    groups = found.groups
    words = {
        "period" if found.by_period else "group": [each.group or "" for each in groups],
        "status": [each.status or "" for each in groups],
    }
    measures = {
        "flagged": "flagged",
        "predicted": "expected_base_rate",
        "expected precision": "expected_precision",
        "expected recall": "expected_recall",
    }
    caption = "The model's predictions are right only if it is still calibrated."
    if found.base_rate is not None:
        measures = {
            "flagged": "flagged",
            "positive": "base_rate",
            "predicted": "expected_base_rate",
            "AUC": "auc",
            "precision": "precision",
            "recall": "recall",
        }
        caption = "Each one's outcomes are judged against what the model predicted for its rows."
    figures = {"rows": [number(each.rows) for each in groups]}
    for name, field in measures.items():
        figures[name] = [points(getattr(each, field)) for each in groups]
    return TextTable.of(f"By {found.by}, in percent", words, figures, caption)
