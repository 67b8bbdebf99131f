"""A model's results as the tables and charts of its page."""

import numpy as np

from disjunct._text import fine_percent, percent, points, with_interval
from disjunct.assess.records import Calibration, Estimate, Results, Segment
from disjunct.monitor.records import Evaluation
from disjunct.report.lines import OWN, PLAIN, Chart, CurveKind, share_ticks
from disjunct.report.tables import TextTable, number
from disjunct.rules.records import RuleRecord


def measure_table(every: list[Results]) -> TextTable:
    """A column for each source of results."""
    sources = [f"From {results.source.brief}" for results in every]
    columns = [_measures(results) for results in every]
    names = dict.fromkeys(name for column in columns for name in column)
    rows = [[name, *(column.get(name, "-") for column in columns)] for name in names]
    caption = (
        "With 95% intervals. AUC is the chance that a positive row ranks above a negative one, and "
        "Gini is twice its lead over 50. KS is the widest gap between the two classes' shares "
        "above any cut. Average precision is the precision over all cuts; a guess gets the "
        "positive rate. The share flagged and those below it are at the model's own cut."
    )
    return TextTable("", ["Measure", *sources], rows, caption)


def segment_table(segments: list[Segment], heading: str) -> TextTable:
    columns = {
        heading: [each.name for each in segments],
        "Rows": [number(each.rows) for each in segments],
        "Share": [fine_percent(each.share) for each in segments],
        "Expected": [f"{points(each.expected)}%" for each in segments],
        "Observed": [_in_percent(each.observed, "%") for each in segments],
    }
    if any(each.auc is not None for each in segments):
        columns["AUC"] = [percent(each.auc) for each in segments]
    is_off = [not each.observed.low <= each.expected <= each.observed.high for each in segments]
    columns[heading] = [
        f"{each.name} *" if off else each.name for each, off in zip(segments, is_off, strict=True)
    ]
    caption = "Expected is the mean probability, and observed the positive rate with its interval."
    if any(is_off):
        caption += " * The expected rate is outside it. Chance alone would mark one in twenty."
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    return TextTable("", list(columns), rows, caption)


def stability_table(rules: list[RuleRecord], source: str, check: Evaluation | None) -> TextTable:
    """For these of the model's rules, whose precision is from that `source`."""
    header = ["Rule", "Trust", "Recurs in the folds", f"Precision, from {source}"]
    rows = []
    for rule in rules:
        stated = with_interval(rule.precision, rule.precision_low, rule.precision_high)
        name = f"{rule.rule}: {rule.factor}" if rule.factor else str(rule.rule)
        rows.append([name, rule.trust, fine_percent(rule.stability), stated])
    caption = (
        "A rule recurs in so far as the folds, each fitted afresh, have one that selects the same "
        "rows. Precision is how often the rule's rows are of the class that it speaks for."
    )
    if check is not None and not check.is_fits_test:
        header += ["On the test file", "Status"]
        for row, rule in zip(rows, rules, strict=True):
            tested = check.rules[rule.rule - 1]
            row += [fine_percent(tested.observed), tested.status or "-"]
    return TextTable("", header, rows, caption, labels=2)


def calibration_chart(calibration: Calibration) -> Chart:
    ticks = share_ticks(0.0, max(*calibration.expected, *calibration.observed))
    kind = CurveKind("Calibration", "Expected positive rate", "Observed positive rate")
    chart = Chart(kind, ticks, ticks, dots=True)
    return chart.add("the model", OWN, calibration.expected, calibration.observed)


def calibration_sentence(calibration: Calibration) -> str:
    slope = _signed(calibration.slope) if calibration.slope else "undefined"
    return (
        f"The slope is {slope}, where 1 is right and less means that the probabilities are too "
        f"extreme. The intercept is {_signed(calibration.intercept)}, where 0 is right and more "
        "means that they are too low. Each dot is a tenth of the rows, or more where they tie."
    )


def decision_chart(results: Results) -> Chart:
    thresholds, benefits = np.array(results.net_benefits).T
    flagging_all = results.base_rate - (1 - results.base_rate) * thresholds / (1 - thresholds)
    lowest = -results.base_rate / 5  # enough to show where a line passes below 0
    kind = CurveKind("Decision curve", "Threshold", "Net benefit, per row", diagonal=False)
    chart = Chart(
        kind, share_ticks(0.0, thresholds[-1]), share_ticks(lowest, max(results.base_rate, 1e-4))
    )
    chart.add("the model", OWN, thresholds.tolist(), benefits.tolist())
    is_shown = np.append(True, flagging_all[:-1] > lowest)
    return chart.add(
        "flagging all", PLAIN, thresholds[is_shown].tolist(), flagging_all[is_shown].tolist()
    )


def _measures(results: Results) -> dict[str, str]:
    measures = {
        "Rows": number(results.rows),
        "Positive rows": f"{results.positives:,} ({points(results.base_rate)}%)",
    }
    if ranking := results.ranking:
        auc = ranking.auc
        gini = Estimate(2 * auc.value - 1, 2 * auc.low - 1, 2 * auc.high - 1)
        measures["AUC"] = _in_percent(auc)
        measures["Gini"] = _in_percent(gini)
        measures["KS"] = _in_percent(ranking.ks)
        measures["Average precision"] = _in_percent(ranking.average_precision)
    if results.calibration and results.calibration.slope:
        measures["Calibration slope"] = _signed(results.calibration.slope)
    measures["Rows flagged"] = _in_percent(results.flagged, "%")
    measures["Precision"] = _in_percent(results.precision, "%")
    measures["Recall"] = _in_percent(results.recall, "%")
    if amount := results.amount:
        measures[f"{amount.column} caught"] = _in_percent(amount.caught, "%")
        measures["By as many of the largest amounts"] = f"{points(amount.largest)}%"
    return measures


def _in_percent(estimate: Estimate | None, unit: str = "") -> str:
    if estimate is None:
        return "-"
    return f"{points(estimate.value)}{unit} ({points(estimate.low)} to {points(estimate.high)})"


def _signed(estimate: Estimate) -> str:
    value, low, high = (
        round(each, 2) + 0.0 for each in (estimate.value, estimate.low, estimate.high)
    )
    return f"{value:.2f} ({low:.2f} to {high:.2f})"
