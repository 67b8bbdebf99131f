"""A study's figures, and an evaluation's, as tables."""

from disjunct._text import percent
from disjunct.models.evaluation import Evaluation
from disjunct.report.tables import TextTable, mean_sd, number
from disjunct.study.results import Figure, StudyResults


def gain(study: StudyResults, name: str) -> str:
    """A treatment's AUC difference from the baseline, with its interval."""
    verdict = study.verdict
    if name not in verdict.comparisons:
        return "baseline"
    mean, low, high = (
        percent(getattr(verdict.comparisons[name], k), sign="+") for k in ("mean", "low", "high")
    )
    return f"{mean} [{low}, {high}]" + ("*" if name in (*verdict.better, *verdict.worse) else " ")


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

    rows = [
        [
            name,
            ranked(t.auc),
            gain(study, name),
            ranked(t.ec),
            percent(t.ec_real.mean),
            number(t.rules.mean),
        ]
        for name, t in study.treatments.items()
    ]
    return TextTable(
        "Held-out results, in percent",
        ["treatment", "AUC (sd)   ", "AUC gain [95%] ", "EC (sd)   ", "real EC", "rules"],
        rows,
        "* differs from the baseline after Holm's adjustment. #1 and #2 are the paper's rank among "
        "its unpruned treatments. EC (Error Concentration) is high when errors gather in small "
        f"rules; real EC sizes them by real rows only. {undefined_folds(study)}",
    )


def decision_table(study: StudyResults) -> TextTable:
    columns = {
        "average_precision": "avg prec",
        "brier": "Brier",
        "calibration_error": "calib err",
        "threshold": "threshold",
        "tp_rate": "TP rate",
        "fp_rate": "FP rate",
        "precision": "precision",
    }
    rows = [
        [name, *(percent(getattr(t, key).mean) for key in columns)]
        for name, t in study.treatments.items()
    ]
    ratio = study.settings.cost_ratio
    aim = f"a miss costing {ratio:g} false alarms" if ratio else "balanced accuracy"
    caption = f"Each threshold is chosen inside the training folds, for {aim}."
    return TextTable(
        "Probabilities and decisions, in percent", ["treatment", *columns.values()], rows, caption
    )


def evaluation_tables(found: Evaluation) -> list[TextTable]:
    counts, positive, negative = found.confusion, found.positive, found.negative
    confusion = TextTable(
        f"Confusion matrix of {found.rows:,} rows",
        ["", f"predicted {positive}", f"predicted {negative}"],
        [
            [f"actually {positive}", number(counts.tp), number(counts.fn)],
            [f"actually {negative}", number(counts.fp), number(counts.tn)],
        ],
    )
    names = {"auc": "AUC", "average_precision": "average precision", "brier": "Brier score"}
    names |= {"ec": "EC", "ec_real": "EC by real size", "precision": "precision"}
    names |= {f"{rate}_rate": f"{rate.upper()} rate" for rate in ("tp", "fn", "fp", "tn")}
    measures = [[name, percent(getattr(found, key))] for key, name in names.items()]
    records = [
        [
            str(rule.rule),
            rule.label,
            rule.trust,
            number(rule.rows),
            number(rule.correct),
            percent(rule.correct / rule.rows if rule.rows else None, 0),
            percent(rule.precision, 0),
        ]
        for rule in found.rules
    ]
    header = ["rule", "class", "trust", "rows", "correct", "% right", "% expected"]
    return [
        confusion,
        TextTable("Measures, in percent", ["measure", "value"], measures),
        TextTable(
            "Each rule's record", header, records, "`disjunct rules` gives their conditions.", 3
        ),
    ]
