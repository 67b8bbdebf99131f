"""The figures of `evaluate` and of `errors` as tables."""

from disjunct._text import chance, decimals_for, percent, points, with_interval
from disjunct.errors import counted
from disjunct.metrics.confusion import Confusion
from disjunct.monitor.decay import ScoredRule
from disjunct.monitor.evaluation import Evaluation
from disjunct.monitor.segments import ErrorReport
from disjunct.monitor.verdict import moved_rules
from disjunct.report.tables import TextTable, gains_table, number

_MEASURES = {"auc": "AUC", "average_precision": "average precision", "brier": "Brier score"}
_MEASURES |= {"ec": "EC", "ec_real": "EC by real size", "precision": "precision"}
_MEASURES |= {f"{rate}_rate": f"{rate.upper()} rate" for rate in ("tp", "fn", "fp", "tn")}


def trouble_lines(found: Evaluation, most: int) -> dict[str, list[tuple[str, str]]]:
    """What went wrong, by heading: each line's subject, and what is said of it."""
    decayed = [
        (
            f"Rule {rule.rule}: {rule.conditions}",
            f"It says {rule.label!r}, rightly for {_observed(rule)}% of its "
            f"{rule.rows:,} rows, against {_promise(rule)}.",
        )
        for rule in found.decayed()
    ]
    moved = [
        (
            f"Rule {rule.rule}: {rule.conditions}",
            f"It holds of {percent(rule.share)}% of the rows, against "
            f"{percent(rule.trained_share)}% in training.",
        )
        for rule in (moved_rules(found) if found.base_rate is None else [])
    ]
    drifted = [
        (each.column + " (not used by the model)" * (not each.used), f"{each.text}.")
        for each in found.drift
    ]
    sections = {
        "Decayed rules, most costly first": decayed,
        "Rules that cover more or fewer rows": moved,
        "Drifted columns": drifted,
    }
    return {
        title + f" ({most} of {len(lines):,})" * (len(lines) > most): lines[:most]
        for title, lines in sections.items()
        if lines
    }


def _observed(rule: ScoredRule) -> str:
    return percent(rule.observed, decimals_for(rule.observed))


def _promise(rule: ScoredRule) -> str:
    promised, expected = chance(rule.precision), chance(rule.expected)
    if rule.precision is None or promised == expected:
        return f"{expected}% expected"
    return f"{promised}% promised, or {expected}% at the new base rate"


def measure_tables(found: Evaluation) -> list[TextTable]:
    if found.confusion is None:
        return []
    measures = [[name, points(getattr(found, key))] for key, name in _MEASURES.items()]
    return [
        confusion_table(found.confusion, found.positive, found.negative),
        TextTable("Measures, in percent", ["measure", "value"], measures),
        gains_table(found.gains, "Where to cut, in percent"),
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


def leading_rules(found: Evaluation, most: int | None) -> list[ScoredRule]:
    """Of too many rules, the decayed ones and then the largest."""
    if most is None or len(found.rules) <= most:
        return found.rules
    others = sorted((r for r in found.rules if r.status != "decayed"), key=lambda r: -r.rows)
    return [*found.decayed(), *others][:most]


def rule_table(found: Evaluation, rules: list[ScoredRule], caption: str) -> TextTable:
    labelled = found.base_rate is not None
    rows = [
        [
            str(rule.rule),
            rule.label,
            rule.trust,
            *[rule.status] * labelled,
            number(rule.rows),
            *[number(rule.correct), _observed(rule), chance(rule.precision)] * labelled,
            percent(rule.share),
            percent(rule.trained_share),
        ]
        for rule in rules
    ]
    header = ["rule", "class", "trust", *["status"] * labelled, "rows"]
    header += [*["correct", "% right", "% expected"] * labelled, "% of rows", "% in training"]
    return TextTable("Each rule's record", header, rows, caption, 3 + labelled)


def group_table(found: Evaluation) -> TextTable:
    labelled = found.base_rate is not None
    measures = (
        {"base_rate": "base rate", "auc": "AUC", "precision": "precision", "tp_rate": "recall"}
        if labelled
        else {}
    )
    rows = [
        [
            each.group or "",
            _few([str(rule.rule) for rule in (each.decayed() if labelled else moved_rules(each))]),
            _few([drift.column for drift in each.drift if drift.used]),
            number(each.rows),
            *(points(getattr(each, key)) for key in ("flagged", *measures)),
        ]
        for each in found.groups
    ]
    header = [
        found.by or "",
        "rules decayed" if labelled else "rules moved",
        "columns drifted",
        "rows",
        "flagged",
        *measures.values(),
    ]
    caption = (
        "Each is compared with all of the training rows. Only columns that the model uses are "
        "named."
    )
    return TextTable(f"By {found.by}, in percent", header, rows, caption, 3)


def _few(names: list[str], most: int = 3) -> str:
    return ", ".join(names[:most]) + f" +{len(names) - most}" * (len(names) > most) or "-"


def segment_lines(report: ErrorReport) -> list[tuple[str, str]]:
    lines = []
    for each in report.segments:
        what = (
            "positive rows here are missed"
            if each.kind == "misses"
            else "negative rows here are flagged"
        )
        rate = with_interval(each.error_rate, each.error_rate_low, each.error_rate_high)
        text = (
            f"{rate} of the {what}, against {percent(each.overall, 0)}% overall. It has "
            f"{counted(each.rows, 'row')}."
        )
        lines.append((f"{each.kind.capitalize()}: {each.conditions}", text))
    return lines


def curve_table(report: ErrorReport) -> TextTable:
    rows = [
        [kind, str(count), percent(x, 0), percent(y, 0)]
        for kind, spread in report.curves.items()
        for count, (x, y) in enumerate(
            zip(spread.row_shares[1:-1], spread.error_shares[1:-1], strict=True), start=1
        )
    ]
    caption = (
        "Running totals on the held-out half. If the errors were spread evenly, the two shares "
        "would be equal."
    )
    return TextTable(
        "The concentration curve",
        ["errors", "segments", "% of the class's rows", "% of its errors"],
        rows,
        caption,
    )
