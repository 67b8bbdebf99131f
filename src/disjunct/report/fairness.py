"""Results by protected group, as tables for the terminal and the pages."""

from typing import NamedTuple

from disjunct._text import percent, points
from disjunct.assess.fairness import LEAST_GROUP_ROWS
from disjunct.assess.records import Estimate, FlagMeans, Gap, GroupResult
from disjunct.assess.sentences import RATIO_NAMES, gap_sentence, ratio_figure, ratio_text
from disjunct.report.tables import TextTable, number

_MEANINGS: dict[FlagMeans, str] = {
    "harm": "A group's impact ratio is its share of rows not flagged, over that share in the group "
    "where it is highest. It matters where being flagged is a harm.",
    "benefit": "A group's selection ratio is its share of rows flagged, over that share in the "
    "group where it is highest. It matters where being flagged is a benefit.",
}


class FairnessSection(NamedTuple):
    """For one protected column."""

    groups: TextTable
    finding: str
    trials: TextTable | None


def fairness_sections(
    results: list[GroupResult], gaps: list[Gap], source: str
) -> list[FairnessSection]:
    """`source` names the rows that the results are from."""
    gap_by_column = {gap.column: gap for gap in gaps}
    sections = []
    for column in dict.fromkeys(each.column for each in results):
        gap = gap_by_column.get(column)
        meanings = list(gap.ratios() if gap else _MEANINGS)
        groups = _group_table([each for each in results if each.column == column], meanings, source)
        if gap is not None:
            sections.append(FairnessSection(groups, gap_sentence(gap), _trial_table(gap)))
        else:
            finding = (
                f"By {column!r}, no two groups with unflagged rows are large enough to compare."
            )
            sections.append(FairnessSection(groups, finding, None))
    return sections


def _group_table(results: list[GroupResult], meanings: list[FlagMeans], source: str) -> TextTable:
    columns = {
        "group": [f"{each.group} (few)" if each.is_small else each.group for each in results],
        "rows": [number(each.rows) for each in results],
        "flagged": [points(each.flagged) for each in results],
    }
    for means in meanings:
        columns[RATIO_NAMES[means]] = [_ratio(each, means) for each in results]
    caption = " ".join(_MEANINGS[means] for means in meanings)
    caption += " The intervals allow for the number of groups. Expected is the mean probability"
    is_labelled = any(each.base_rate is not None for each in results)
    if is_labelled:
        columns["FP rate"] = [points(each.fp_rate) for each in results]
        columns["FN rate"] = [points(each.fn_rate) for each in results]
    columns["expected"] = [points(each.expected) for each in results]
    if is_labelled:
        columns["observed"] = [points(each.base_rate) for each in results]
        caption += (
            ", and observed the positive rate. The FP rate is the share of negatives flagged, and "
            "the FN rate the share of positives missed"
        )
    caption += ". Rates are in percent."
    if any(each.is_small for each in results):
        caption += (
            f" Groups with fewer than {LEAST_GROUP_ROWS} independent rows are too few to tell."
        )
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    return TextTable(f"By {results[0].column}, on {source}", list(columns), rows, caption)


def _ratio(result: GroupResult, means: FlagMeans) -> str:
    value, low, high = result.impact_ratio, result.impact_ratio_low, result.impact_ratio_high
    if means == "benefit":
        value = result.selection_ratio
        low, high = result.selection_ratio_low, result.selection_ratio_high
    if value is None or low is None or high is None:
        return "-"
    return "1 (reference)" if low == high else ratio_text(Estimate(value, low, high))


def _trial_table(gap: Gap) -> TextTable | None:
    trials = [(each.column, each.without) for each in gap.stand_ins if each.without]
    if not trials or gap.as_fitted is None:
        return None
    meanings = list(gap.ratios())
    rows = []
    for dropped, trial in [("(none)", gap.as_fitted), *trials]:
        both = {"harm": trial.impact_ratio, "benefit": trial.selection_ratio}
        ratios = [both[means] for means in meanings]
        texts = ["-" if ratio is None else ratio_figure(ratio) for ratio in ratios]
        rows.append([dropped, *texts, percent(trial.auc), points(trial.flagged)])
    return TextTable(
        f"Without each column that stands in for {gap.column}, on held-out folds",
        ["dropped", *(f"lowest {RATIO_NAMES[means]}" for means in meanings), "AUC", "flagged"],
        rows,
        "Each is the whole fit again with that column left out, so others may take its place.",
    )
