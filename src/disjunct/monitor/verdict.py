"""An evaluation in a few sentences. The first says whether anything needs attention."""

from disjunct._text import fine_percent, in_words, percent, points
from disjunct.assess import limits
from disjunct.assess.records import AmountResult, Estimate
from disjunct.assess.sentences import amount_sentence
from disjunct.errors import counted, listing
from disjunct.metrics.shares import Share
from disjunct.models.model import Model
from disjunct.monitor import records
from disjunct.monitor.records import Comparison, Evaluation, ScoredRule

SHARES_ALPHA = 0.02  # that a rule's share of the rows is said to have moved, for all together
FEW_ROWS = 100  # in which only a collapse would show
MOST_NAMED = 5


def verdict(found: Evaluation, model: Model) -> list[str]:
    sentences = [_headline(found)]
    if found.against:
        sentences += comparison_sentences(found.against)
    if found.base_rate is None:
        sentences += [_unlabelled(found), _forecast(found)]
    else:
        sentences += [
            _result(found, model.headline_measures),
            *_partly_labelled(found),
            *_amount(found, model),
            _base_rate(found),
            _calibration(found),
            _rules(found),
        ]
    if found.queue:
        sentences.insert(2, found.queue.sentence())
    sentences += [_columns(found), *_groups(found)]
    if found.sample_rows is not None:
        sentences.append(
            "The counts and rates are from all rows. Drift, and what could be chance, are judged "
            f"on a sample of {found.sample_rows:,}."
        )
    if model.baseline is None:
        sentences.append(
            "This model was saved as version 1, without summaries of its columns or a promised "
            "result, so only blank columns and new levels count as drift. Fit it again for the "
            "rest."
        )
    return sentences


def group_verdict(group: Evaluation) -> list[str]:
    """The first sentence gives its status, and the others what changed."""
    headlines = {
        records.CHANGED: "Needs attention: it has changed.",
        records.DIFFERS: "Its outcomes differ from what the model predicted.",
        records.STEADY: "No sign of decay or drift.",
        records.TOO_FEW: "It has too few rows to tell.",
        records.NO_LABELS: "It has no labels.",
    }
    sentences = [headlines[group.status or records.STEADY]]
    if records.RANKING in group.troubles:
        sentences.append(
            f"AUC is {percent(group.auc)}, where the model's probabilities for these rows imply "
            f"{percent(group.expected_auc)}."
        )
    if records.LEVEL in group.troubles:
        sentences.append(
            f"{points(group.base_rate)}% of its rows are {group.positive!r}, where the model "
            f"predicted {points(group.expected_base_rate)}%."
        )
    if numbers := [f"rule {rule.rule}" for rule in group.decayed()]:
        sentences.append(f"Decayed: {in_words(numbers)}.")
    sentences += [f"{drift.column}: {drift.text}." for drift in group.drift if drift.used]
    return sentences


def moved_rules(found: Evaluation) -> list[ScoredRule]:
    """Those whose share of the rows has clearly changed, the largest change first."""

    def has_moved(rule: ScoredRule) -> bool:
        if abs(rule.share - rule.trained_share) < limits.COVERAGE_CHANGE:
            return False
        now = Share(rule.share, found.evidence.rows)
        before = Share(rule.trained_share, found.trained_evidence.rows)
        return now.differs_from(before, limits.COVERAGE_RATIO, SHARES_ALPHA / len(found.rules))

    moved = [rule for rule in found.rules if has_moved(rule)]
    return sorted(moved, key=lambda rule: -abs(rule.share - rule.trained_share))


def _headline(found: Evaluation) -> str:
    if found.alarm:
        return f"Needs attention: {in_words(_troubles(found))}. {found.seen}".strip()
    if found.seen:
        return f"No verdict. {found.seen}"
    if found.base_rate is None:
        return "No column that the model uses has drifted."
    if found.rows < FEW_ROWS:
        return "No sign of decay or drift. The rows are few, so little could show."
    return "No sign of decay or drift."


def _troubles(found: Evaluation) -> list[str]:
    changed = [group.group for group in found.groups_with(records.CHANGED)]
    n_drifted = sum(drift.used for drift in found.drift)
    is_promised = found.promised is not None and found.promised.auc is not None
    texts = {
        records.GROUPS: f"{found.by} {listing(changed, MOST_NAMED)} changed",
        records.RULES: f"{counted(len(found.decayed()), 'rule')} decayed",
        records.COLUMNS: f"{counted(n_drifted, 'column')} that the model uses drifted",
        records.BASE_RATE: "the base rate moved",
        records.RANKING: f"it ranks worse than {'promised' if is_promised else 'a guess'}",
        records.LEVEL: f"its probabilities are too {_way_off(found)}",
        records.SLOPE: "its probabilities are too sure",
        records.COMPARISON: "the comparison is not fair",
    }
    return [text for trouble, text in texts.items() if trouble in found.troubles]


def _way_off(found: Evaluation) -> str:
    return "low" if (found.base_rate or 0) > found.expected_base_rate else "high"


def _result(found: Evaluation, measures: tuple[str, ...]) -> str:
    """`measures` are named as a promise's fields."""
    labels_and_values = {
        "auc": ("AUC", found.auc),
        "precision": ("precision", found.precision),
        "recall": ("recall", found.recall),
        "flagged": ("rows flagged", found.flagged),
    }
    if records.RANKING in found.troubles and "auc" not in measures:
        measures = ("auc", *measures)
    figures = []
    for measure in (*measures, "flagged"):
        label, value = labels_and_values[measure]
        if value is None:
            continue
        figure = f"{label} {_shown(measure, value)}"
        promised = getattr(found.promised, measure, None)
        if promised is not None and (measure == "auc" or not found.queue):
            figure += f" (promised {_shown(measure, promised)})"
        figures.append(figure)
    rows = counted(found.rows, "weighted row" if found.weighted else "labelled row")
    text = f"On {rows}: {', '.join(figures)}."
    if found.auc is None:
        text += " They are all of one class, so AUC is undefined."
    return text


def _shown(measure: str, value: float) -> str:
    return percent(value) if measure == "auc" else fine_percent(value)


def _partly_labelled(found: Evaluation) -> list[str]:
    if found.all_rows == found.rows:
        return []
    return [
        f"Of all {found.all_rows:,} rows, labelled or not, it flags "
        f"{fine_percent(found.flagged_of_all)}."
    ]


def _amount(found: Evaluation, model: Model) -> list[str]:
    if found.amount_caught is None:
        return []
    caught = Estimate(
        found.amount_caught, found.amount_caught_low or 0, found.amount_caught_high or 0
    )
    result = AmountResult(model.roles.amount or "", caught, found.largest_amounts_caught or 0)
    folds = model.review.folds if model.review and not found.queue else None
    return [amount_sentence(result, promised=folds.amount if folds else None)]


def _base_rate(found: Evaluation) -> str:
    before = points(found.trained_base_rate)
    now = points(found.base_rate)
    if records.BASE_RATE in found.troubles:
        return f"The base rate of {found.positive!r} moved from {before}% to {now}%."
    return (
        f"The base rate of {found.positive!r} is {now}%, against {before}% in training: "
        "no clear change."
    )


def _calibration(found: Evaluation) -> str:
    text = f"The model predicted {points(found.expected_base_rate)}% for these rows"
    if records.LEVEL in found.troubles:
        text += f", so its probabilities are too {_way_off(found)}"
    if records.SLOPE not in found.troubles:
        return f"{text}."
    return (
        f"{text}. The outcomes follow its probabilities with a slope of "
        f"{found.calibration_slope:.2f}, where 1 is right."
    )


def _rules(found: Evaluation) -> str:
    if found.seen:
        return "No rule can be shown to hold on these rows."
    if found.is_fits_test:
        return (
            "The rules are not judged: their promises are from these very rows, which the fit "
            "was given as its test file."
        )
    statuses = [rule.status for rule in found.rules]
    counts = [
        f"{statuses.count(records.DECAYED):,} decayed",
        f"{statuses.count(records.HOLDS):,} shown to hold",
    ]
    if n_unclear := statuses.count(records.UNCLEAR):
        counts.append(f"{n_unclear:,} unclear")
    if n_untold := statuses.count(records.TOO_FEW):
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


def _forecast(found: Evaluation) -> str:
    expected = [f"a base rate of {fine_percent(found.expected_base_rate)}"]
    if found.expected_precision is not None:
        expected.append(f"precision {fine_percent(found.expected_precision)}")
        expected.append(f"recall {fine_percent(found.expected_recall)}")
    return (
        f"Assuming that the model is still calibrated, expect {in_words(expected)}. Only labels "
        "can show whether it is."
    )


def _columns(found: Evaluation) -> str:
    sentences = []
    if used := [drift.column for drift in found.drift if drift.used]:
        sentences.append(f"Drifted, and used by the model: {listing(used, MOST_NAMED)}.")
    of_other = [drift.column for drift in found.against.drift] if found.against else []
    if of_other:
        sentences.append(f"Drifted, and used by the other model: {listing(of_other, MOST_NAMED)}.")
    if unused := [
        each.column for each in found.drift if not (each.used or each.column in of_other)
    ]:
        sentences.append(f"Drifted, but not used: {listing(unused, MOST_NAMED)}.")
    if sentences:
        return " ".join(sentences)
    if found.groups:
        return "No column has drifted in the rows as a whole."
    return "No column has drifted."


def _groups(found: Evaluation) -> list[str]:
    """What the headline leaves unsaid of them."""
    leads = {
        records.DIFFERS: "Unlike what the model predicted, but perhaps so in training too",
        records.TOO_FEW: "With too few rows to tell",
    }
    if found.base_rate is not None:
        leads[records.NO_LABELS] = "With no labels"
    sentences = []
    for status, lead in leads.items():
        if names := [group.group for group in found.groups_with(status)]:
            sentences.append(f"{lead}: {found.by} {listing(names, MOST_NAMED)}.")
    if found.unplaced_rows:
        sentences.append(
            f"Not listed by {found.by}: {counted(found.unplaced_rows, 'row')}, in groups too small "
            "to be in the sample."
        )
    return sentences


def comparison_sentences(other: Comparison) -> list[str]:
    sentences = []
    broken = other.broken
    if broken:
        faults = " ".join(f"{each.column!r}: {each.text}." for each in broken[:MOST_NAMED])
        sentences.append(
            f"Only the other model uses these columns, and they have drifted. {faults}"
        )
    if other.seen:
        sentences.append(f"No verdict on which model is better. {other.seen}")
    if other.auc_gain_low is not None and other.auc_gain_high is not None:
        finding = "no clear difference"
        if broken:
            finding = "no verdict until those columns are mended"
        elif other.auc_gain_low > 0:
            finding = "this one ranks better"
        elif other.auc_gain_high < 0:
            finding = "this one ranks worse"
        gain, low, high = (
            percent(each, sign="+")
            for each in (other.auc_gain, other.auc_gain_low, other.auc_gain_high)
        )
        sentences.append(
            f"Against the other model's AUC of {percent(other.auc)}: {gain} points ({low} to "
            f"{high}), so {finding}."
        )
    newly = _swapped(other.newly_flagged, other.newly_flagged_rate)
    no_longer = _swapped(other.no_longer_flagged, other.no_longer_flagged_rate)
    return [*sentences, f"Newly flagged: {newly}. No longer flagged: {no_longer}."]


def _swapped(n_rows: int, rate: float | None) -> str:
    rows = counted(n_rows, "row")
    return rows if rate is None else f"{rows}, {fine_percent(rate)} positive"
