"""A study's figures as tables."""

from disjunct._text import percent, points
from disjunct.metrics.comparison import widened
from disjunct.metrics.cuts import DEFAULT_BUDGET
from disjunct.report.tables import TextTable, gains_table, mean_sd, number
from disjunct.study.results import Figure, StudyResults

_SHORT = {"auc": "AUC", "average_precision": "avg prec", "recall": "recall"}


def intervals(study: StudyResults) -> dict[str, tuple[float | None, float | None]]:
    """Of each difference from the baseline, wide enough to allow for the number of them."""
    verdict = study.verdict
    if study.has_few_folds:
        return dict.fromkeys(verdict.comparisons, (None, None))
    n_open = len(verdict.comparisons) - len(verdict.better) - len(verdict.worse)
    n_folds = getattr(study.treatments[verdict.baseline], verdict.metric).folds
    return {
        name: widened(each.low, each.high, n_folds, n_open)
        for name, each in verdict.comparisons.items()
    }


def gain(study: StudyResults, name: str) -> str:
    """A treatment's difference from the baseline, with its interval."""
    verdict = study.verdict
    if name not in verdict.comparisons:
        return "baseline "
    mean, low, high = (
        percent(each, sign="+")
        for each in (verdict.comparisons[name].mean, *intervals(study)[name])
    )
    interval = "too few folds" if study.has_few_folds else f"{low}, {high}"
    return f"{mean} [{interval}]" + ("*" if name in (*verdict.better, *verdict.worse) else " ")


def featured(study: StudyResults) -> str:
    verdict = study.verdict
    return verdict.use or verdict.best or verdict.recommended or verdict.baseline


def every_table(study: StudyResults) -> list[TextTable]:
    name = featured(study)
    tables = [
        ranking_table(study),
        decision_table(study),
        amount_table(study),
        cut_table(study, name),
        size_table(study),
        contribution_table(study),
    ]
    return [table for table in tables if table.rows]


def shows_thresholds(study: StudyResults, name: str) -> bool:
    """The folds' own thresholds fit no one model, so they stand only where there are no others."""
    is_any_fitted = any(each.is_fitted for each in study.treatments.values())
    return study.treatments[name].is_fitted or not is_any_fitted


def cut_table(study: StudyResults, name: str) -> TextTable:
    result = study.treatments[name]
    title = f"Where to cut {name}, in percent"
    table = gains_table(result.gains, title, shows_thresholds(study, name))
    if result.is_fitted:
        source = "The thresholds are for the model fitted on all rows."
    else:
        source = "One model fitted on all rows needs thresholds of its own."
    if result.cuts_source is not None:
        source += (
            f" The other figures are from {result.cuts_rows:,} rows of "
            f"{result.cuts_source.words}, with each fold cut at the same share."
        )
    else:
        source += " The other figures are from held-out rows."
    return table._replace(caption=f"{source} {table.caption}")


def amount_table(study: StudyResults) -> TextTable:
    figures = {name: each.amount_caught for name, each in study.treatments.items()}
    figures["the largest amounts"] = study.treatments[study.verdict.baseline].largest_amounts_caught
    rows = [[name, mean_sd(figure)] for name, figure in figures.items() if figure]
    budget = f"{100 * (study.settings.budget or DEFAULT_BUDGET):g}%"
    caption = (
        f"The share of the positive rows' {study.data.amount} that is in the first {budget} of "
        "each fold's held-out rows, taken by probability times amount. A negative or missing "
        "amount counts as 0."
    )
    return TextTable("The amount caught, in percent", ["by", "caught (sd)"], rows, caption)


def size_table(study: StudyResults) -> TextTable:
    rows = [
        [
            "all" if p.most_rules == "all" else number(p.most_rules),
            number(p.rules, 1),
            number(p.conditions),
            percent(p.auc),
            percent(p.average_precision),
            percent(p.recall),
        ]
        for p in study.sizes
    ]
    header = ["allowed", "rules", "conditions", "AUC", "avg prec", recall_heading(study)]
    caption = (
        "A card takes fewer rules than it is allowed where more would be noise. The other sizes "
        "are not among the models that the verdict compares, and a point or two between them may "
        "be chance. To fit one, give --max-rules."
    )
    if study.settings.repeats > 1:
        caption += " These figures are from the first repeat of the folds alone."
    return TextTable("The scorecard's accuracy against its size", header, rows, caption, 0)


def contribution_table(study: StudyResults, most: int = 8) -> TextTable:
    rows = [[name, percent(loss)] for name, loss in list(study.data.contributions.items())[:most]]
    caption = "The points of held-out AUC that a quick scorecard loses when the column is shuffled."
    return TextTable("The columns that matter", ["column", "AUC lost"], rows, caption)


def recall_heading(study: StudyResults) -> str:
    return f"recall at {100 * (study.settings.budget or DEFAULT_BUDGET):g}%"


def undefined_folds(study: StudyResults) -> str:
    """Says for which treatments a mean rests on fewer than all of the folds."""
    total, sentences = len(study.folds) // len(study.treatments), []
    for key, label, cause in (
        ("auc", "AUC", "only one class"),
        ("ec", "EC", "no errors or no correct rows"),
    ):
        fewer = [
            f"{name} {getattr(summary, key).folds}"
            for name, summary in study.treatments.items()
            if getattr(summary, key).folds < total and (key == "auc" or summary.rules.folds)
        ]
        if fewer:
            sentences.append(
                f"{label} is undefined in a fold with {cause}. Folds counted, of {total}: "
                f"{', '.join(fewer)}."
            )
    return " ".join(sentences)


def ranking_table(study: StudyResults) -> TextTable:
    def ranked(figure: Figure) -> str:
        return mean_sd(figure) + (f" #{figure.rank}" if figure.rank else "   ")

    metric = study.verdict.metric
    judged_on = [] if metric == "auc" else [metric]
    rows = [
        [
            name,
            ranked(t.auc),
            *(percent(getattr(t, key).mean) for key in judged_on),
            gain(study, name),
            ranked(t.ec),
            percent(t.ec_real.mean),
            number(t.rules.mean),
            number(t.conditions.mean),
        ]
        for name, t in study.treatments.items()
    ]
    return TextTable(
        "Held-out results, in percent",
        [
            "treatment",
            "AUC (sd)   ",
            *(recall_heading(study) if key == "recall" else _SHORT[key] for key in judged_on),
            f"{_SHORT[study.verdict.metric]} gain [95%] ",
            "EC (sd)   ",
            "real EC",
            "rules",
            "cond.",
        ],
        rows,
        f"* differs from the baseline, {study.verdict.baseline}. "
        "The intervals allow for the number of comparisons. #1 and "
        "#2 are the paper's rank among "
        "its unpruned treatments. EC (Error Concentration) is high when errors gather in small "
        f"rules; real EC sizes them by real rows only. {undefined_folds(study)}",
    )


def decision_table(study: StudyResults) -> TextTable:
    columns = {
        "average_precision": "avg prec",
        "recall": recall_heading(study),
        "brier": "Brier",
        "calibration_error": "calib err",
        "threshold": "threshold",
        "tp_rate": "TP rate",
        "fp_rate": "FP rate",
        "precision": "precision",
    }
    rows = [
        [name, *(points(getattr(t, key).mean) for key in columns)]
        for name, t in study.treatments.items()
    ]
    ratio = study.settings.cost_ratio
    aim = f"a miss costing {ratio:g} false alarms" if ratio else "balanced accuracy"
    aim = f"flagging {100 * study.settings.budget:g}% of the rows" if study.settings.budget else aim
    caption = f"Each threshold is chosen inside the training folds, for {aim}."
    if any(t.brier.folds < len(study.folds) // len(rows) for t in study.treatments.values()):
        caption += " For outside estimators, such as boosting, that is in the first repeat only."
    if study.data.amount:
        caption += " As many rows are then flagged by their expected amount."
    return TextTable(
        "Probabilities and decisions, in percent", ["treatment", *columns.values()], rows, caption
    )
