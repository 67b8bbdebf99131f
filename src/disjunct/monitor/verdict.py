"""An evaluation in a few sentences. The first says whether anything needs attention."""

from disjunct._text import in_words, percent
from disjunct.errors import counted, listing
from disjunct.metrics.shares import chance_of_such_a_change, odds_ratio
from disjunct.models.model import Model
from disjunct.models.new_rows import NewRows
from disjunct.monitor.decay import HOLDS, ScoredRule
from disjunct.monitor.evaluation import Evaluation, evaluate
from disjunct.monitor.groups import Groups

AUC_FALL = 0.02


def check_model(model: Model, new: NewRows, groups: Groups | None) -> Evaluation:
    """What either front door gives."""
    found = evaluate(model, new, groups)
    for each in (found, *found.groups):
        each.verdict = sentences(each)
    if model.baseline is None:
        found.verdict.append(
            "This model was saved as version 1, without summaries of its columns or a promised "
            "result, so only blank columns and new levels count as drift. Fit it again for the "
            "rest."
        )
    return found


def sentences(found: Evaluation) -> list[str]:
    labelled = found.base_rate is not None
    parts = [_result(found), _base_rate(found), _rules(found)] if labelled else [_unlabelled(found)]
    return [_headline(found), *parts, _columns(found)]


def moved_rules(found: Evaluation) -> list[ScoredRule]:
    """Those whose share of the rows has clearly changed, the largest change first."""

    def has_moved(rule: ScoredRule) -> bool:
        low, high = sorted((rule.share, rule.trained_share))
        if high - low < 0.01 or odds_ratio(high, low) < 1.5:
            return False
        hits = rule.share * found.rows
        return chance_of_such_a_change(
            hits, found.rows, rule.trained_share, found.trained_rows
        ) < 0.02 / len(found.rules)

    return sorted(filter(has_moved, found.rules), key=lambda r: -abs(r.share - r.trained_share))


def _headline(found: Evaluation) -> str:
    decayed, drifted = len(found.decayed()), sum(drift.used for drift in found.drift)
    troubles = [
        *[f"{counted(decayed, 'rule')} decayed"] * bool(decayed),
        *[f"{counted(drifted, 'column')} that the model uses drifted"] * bool(drifted),
        *["the base rate moved"] * _base_rate_moved(found),
        *["it ranks worse than promised"] * _ranks_worse(found),
    ]
    if troubles:
        return f"Needs attention: {in_words(troubles)}."
    if found.base_rate is None:
        return "No column that the model uses has drifted."
    return "No sign of decay or drift." + " The rows are few, so little could show." * (
        found.rows < 100
    )


def _result(found: Evaluation) -> str:
    promised = found.promised

    def figure(name: str, now: float | None, key: str, unit: str = "%") -> str:
        before, digits = getattr(promised, key, None), 0 if unit else 1
        text = f"{name} {percent(now, digits)}{unit}" if now is not None else ""
        return text and text + f" (promised {percent(before, digits)}{unit})" * (before is not None)

    figures = [
        figure("AUC", found.auc, "auc", "") * (found.kind != "alerts"),
        figure("precision", found.precision, "precision"),
        figure("recall", found.tp_rate, "recall"),
        figure("rows flagged", found.flagged, "flagged"),
    ]
    text = f"On {counted(found.rows, 'labelled row')}: {', '.join(filter(None, figures))}."
    return text + " They are all of one class, so AUC is undefined." * (found.auc is None)


def _ranks_worse(found: Evaluation) -> bool:
    before, now, positives = (
        found.promised.auc if found.promised else None,
        found.auc,
        found.positives or 0,
    )
    if before is None or now is None:
        return False
    fewest = min(positives, found.rows - positives), found.trained_rows * found.trained_base_rate
    error = (before * (1 - before) * sum(1 / max(1, each) for each in fewest)) ** 0.5
    return bool(before - now > max(AUC_FALL, 2 * error))


def _base_rate_moved(found: Evaluation) -> bool:
    if found.base_rate is None:
        return False
    ratio = odds_ratio(found.base_rate, found.trained_base_rate)
    chance = chance_of_such_a_change(
        found.positives or 0, found.rows, found.trained_base_rate, found.trained_rows
    )
    return max(ratio, 1 / ratio) >= 1.2 and chance < 0.01


def _base_rate(found: Evaluation) -> str:
    before, now = percent(found.trained_base_rate), percent(found.base_rate)
    if not _base_rate_moved(found):
        return (
            f"The base rate of {found.positive!r} is {now}%, against {before}% in training: "
            "no clear change."
        )
    way = "low" if (found.base_rate or 0) > found.trained_base_rate else "high"
    return (
        f"The base rate of {found.positive!r} moved from {before}% to {now}%, so expect the "
        f"probabilities to be too {way}."
    )


def _rules(found: Evaluation) -> str:
    decayed, holding = len(found.decayed()), sum(rule.status == HOLDS for rule in found.rules)
    excused, few = (
        sum(rule.fell_with_base_rate for rule in found.rules),
        len(found.rules) - decayed - holding,
    )
    text = f"Of {counted(len(found.rules), 'rule')}: {decayed:,} decayed, {holding:,} holding"
    text += f", {few:,} with too few rows to tell" * bool(few) + "."
    return (
        text
        + f" Less precise, but only as far as the base rate explains: {counted(excused, 'rule')}."
        * bool(excused)
    )


def _unlabelled(found: Evaluation) -> str:
    promised = f" (promised {percent(found.promised.flagged)}%)" if found.promised else ""
    return (
        f"The {counted(found.rows, 'row')} have no labels, so no rule's precision can be checked. "
        f"Rows flagged: {percent(found.flagged)}%{promised}. "
        f"Rules whose share of the rows has moved: {len(moved_rules(found)):,} of "
        f"{len(found.rules):,}."
    )


def _columns(found: Evaluation) -> str:
    used, others = ([d.column for d in found.drift if d.used == wanted] for wanted in (True, False))
    parts = [f"Drifted, and used by the model: {listing(used, 5)}."] * bool(used)
    parts += [f"Drifted, but not used: {listing(others, 5)}."] * bool(others)
    return " ".join(parts) or "No column has drifted."
