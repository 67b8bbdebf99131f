"""An evaluation in a few sentences. The first says whether anything needs attention."""

from disjunct._text import fine_percent, in_words, percent, points
from disjunct.errors import counted, listing
from disjunct.metrics.shares import chance_of_such_a_change, odds_ratio
from disjunct.models.model import Model
from disjunct.models.review.records import AmountResult, Estimate
from disjunct.models.review.results import fairness_of
from disjunct.models.review.sentences import amount_sentence
from disjunct.monitor.decay import HOLDS, ScoredRule
from disjunct.monitor.evaluation import Evaluation, evaluate
from disjunct.scoring.new_rows import NewRows
from disjunct.scoring.roles import NewRoles, scored_rows
from disjunct.table.groups import Groups

# Each change must be large enough to act on, and unlikely by chance.
LEAST_AUC_FALL = 0.02  # and two standard errors
LEAST_BASE_RATE_RATIO = 1.2  # of the odds
BASE_RATE_ALPHA = 0.01
LEAST_SHARE_CHANGE = 0.01  # of a rule's share of the rows
LEAST_SHARE_RATIO = 1.5  # of its odds
SHARES_ALPHA = 0.02  # for all rules together
FEW_ROWS = 100  # in which only a collapse would show


def check_model(model: Model, new: NewRows, groups: Groups | None, roles: NewRoles) -> Evaluation:
    """What either front door gives."""
    found = evaluate(model, new, groups)
    for each in (found, *found.groups):
        each.verdict = _sentences(each, model)
    if roles.protected:
        found.fairness, found.fairness_gaps = fairness_of(model, *scored_rows(model, new, roles))
    if model.baseline is None:
        found.verdict.append(
            "This model was saved as version 1, without summaries of its columns or a promised "
            "result, so only blank columns and new levels count as drift. Fit it again for the "
            "rest."
        )
    return found


def moved_rules(found: Evaluation) -> list[ScoredRule]:
    """Those whose share of the rows has clearly changed, the largest change first."""

    def has_moved(rule: ScoredRule) -> bool:
        low, high = sorted((rule.share, rule.trained_share))
        if high - low < LEAST_SHARE_CHANGE or odds_ratio(high, low) < LEAST_SHARE_RATIO:
            return False
        n_rows = round(found.evidence.rows)
        chance = chance_of_such_a_change(
            rule.share * n_rows, n_rows, rule.trained_share, found.trained_evidence.rows
        )
        return chance < SHARES_ALPHA / len(found.rules)

    moved = [rule for rule in found.rules if has_moved(rule)]
    return sorted(moved, key=lambda rule: -abs(rule.share - rule.trained_share))


def _sentences(found: Evaluation, model: Model) -> list[str]:
    if found.base_rate is None:
        return [_headline(found), _unlabelled(found), _columns(found)]
    return [
        _headline(found),
        _result(found, model.headline_measures),
        *_amount(found, model),
        _base_rate(found),
        _rules(found),
        _columns(found),
    ]


def _headline(found: Evaluation) -> str:
    troubles = []
    if n_decayed := len(found.decayed()):
        troubles.append(f"{counted(n_decayed, 'rule')} decayed")
    if n_drifted := sum(drift.used for drift in found.drift):
        troubles.append(f"{counted(n_drifted, 'column')} that the model uses drifted")
    if _base_rate_moved(found):
        troubles.append("the base rate moved")
    if _ranks_worse(found):
        troubles.append("it ranks worse than promised")

    if troubles:
        return f"Needs attention: {in_words(troubles)}."
    if found.base_rate is None:
        return "No column that the model uses has drifted."
    if found.rows < FEW_ROWS:
        return "No sign of decay or drift. The rows are few, so little could show."
    return "No sign of decay or drift."


def _result(found: Evaluation, measures: tuple[str, ...]) -> str:
    """`measures` are named as a promise's fields."""
    labels_and_values = {
        "auc": ("AUC", found.auc),
        "precision": ("precision", found.precision),
        "recall": ("recall", found.tp_rate),
        "flagged": ("rows flagged", found.flagged),
    }
    figures = []
    for measure in (*measures, "flagged"):
        label, value = labels_and_values[measure]
        if value is None:
            continue
        figure = f"{label} {_shown(measure, value)}"
        promised = getattr(found.promised, measure, None)
        if promised is not None:
            figure += f" (promised {_shown(measure, promised)})"
        figures.append(figure)
    rows = counted(found.rows, "weighted row" if found.weighted else "labelled row")
    text = f"On {rows}: {', '.join(figures)}."
    if found.auc is None:
        text += " They are all of one class, so AUC is undefined."
    return text


def _amount(found: Evaluation, model: Model) -> list[str]:
    if found.amount_caught is None:
        return []
    caught = Estimate(
        found.amount_caught, found.amount_caught_low or 0, found.amount_caught_high or 0
    )
    result = AmountResult(model.roles.amount or "", caught, found.largest_amounts_caught or 0)
    folds = model.review.folds if model.review else None
    return [amount_sentence(result, promised=folds.amount if folds else None)]


def _shown(measure: str, value: float) -> str:
    return percent(value) if measure == "auc" else fine_percent(value)


def _ranks_worse(found: Evaluation) -> bool:
    promised = found.promised.auc if found.promised else None
    if promised is None or found.auc is None:
        return False
    # The rarer class's rows, new and in training, bound the variance of each AUC.
    rare_now = max(1, min(found.evidence.positives, found.evidence.negatives))
    rare_before = max(1, min(found.trained_evidence.positives, found.trained_evidence.negatives))
    standard_error = (promised * (1 - promised) * (1 / rare_now + 1 / rare_before)) ** 0.5
    return bool(promised - found.auc > max(LEAST_AUC_FALL, 2 * standard_error))


def _base_rate_moved(found: Evaluation) -> bool:
    if found.base_rate is None:
        return False
    rates = found.base_rates()
    ratio = odds_ratio(rates.new, rates.trained)
    hits = rates.new * rates.rows
    chance = chance_of_such_a_change(hits, rates.rows, rates.trained, rates.trained_rows)
    return max(ratio, 1 / ratio) >= LEAST_BASE_RATE_RATIO and chance < BASE_RATE_ALPHA


def _base_rate(found: Evaluation) -> str:
    before = points(found.trained_base_rate)
    now = points(found.base_rate)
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
    n_decayed = len(found.decayed())
    n_holding = sum(rule.status == HOLDS for rule in found.rules)
    counts = [f"{n_decayed:,} decayed", f"{n_holding:,} holding"]
    if n_untold := len(found.rules) - n_decayed - n_holding:
        counts.append(f"{n_untold:,} with too few rows to tell")
    text = f"Of {counted(len(found.rules), 'rule')}: {', '.join(counts)}."
    if n_excused := sum(rule.fell_with_base_rate for rule in found.rules):
        excused = counted(n_excused, "rule")
        text += f" Less precise, but only as far as the base rate explains: {excused}."
    return text


def _unlabelled(found: Evaluation) -> str:
    promised = f" (promised {percent(found.promised.flagged)}%)" if found.promised else ""
    return (
        f"The {counted(found.rows, 'row')} have no labels, so no rule's precision can be checked. "
        f"Rows flagged: {percent(found.flagged)}%{promised}. "
        f"Rules whose share of the rows has moved: {len(moved_rules(found)):,} of "
        f"{len(found.rules):,}."
    )


def _columns(found: Evaluation) -> str:
    sentences = []
    if used := [drift.column for drift in found.drift if drift.used]:
        sentences.append(f"Drifted, and used by the model: {listing(used, 5)}.")
    if unused := [drift.column for drift in found.drift if not drift.used]:
        sentences.append(f"Drifted, but not used: {listing(unused, 5)}.")
    return " ".join(sentences) or "No column has drifted."
