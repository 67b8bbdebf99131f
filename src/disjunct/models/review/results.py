"""Sum up how a model did on rows that it had not seen: those of folds, or of a test file."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats
from disjunct.metrics.amounts import with_amounts
from disjunct.metrics.gains import Cuts, Gain, caught_at, shares_above
from disjunct.models.grades import grades_of, with_totals
from disjunct.models.model import Model
from disjunct.models.review.amounts import amount_result
from disjunct.models.review.calibration import calibration_of
from disjunct.models.review.fairness import group_results, stand_ins, widest_gap
from disjunct.models.review.ranking import auc_of, ranking_of
from disjunct.models.review.records import Gap, GroupResult, Results, Segment
from disjunct.models.review.scored import Scored
from disjunct.table.groups import Groups
from disjunct.table.problem import ColumnCells
from disjunct.table.splits import blocks_in_time

CUT_SHARES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5)
MOST_PERIODS = 8  # more would each have too few rare rows to tell apart
# The decision curve runs to the first of these that is so many times the base rate.
CURVE_ENDS = (0.002, 0.004, 0.01, 0.02, 0.04, 0.1, 0.2, 0.4, 0.6, 0.8)
CURVE_REACH = 5
CURVE_STEPS = 40


class Source(NamedTuple):
    """The table that the scored rows are from."""

    values: Floats
    weights: Floats
    protected: list[Groups]
    is_training: bool  # whether they were scored by folds, and not by the model itself


def results_of(model: Model, scored: Scored, source: Source, periods: list[Segment]) -> Results:
    """At least one of the rows has a label."""
    fairness, gaps = fairness_of(model, scored, source)
    scored = scored.labelled()
    cuts = model.cuts() if model.baseline else Cuts.of(scored.probabilities, scored.weights)
    base_rate = float(np.average(scored.labels, weights=scored.weights))
    flagged = scored.take(scored.flagged == 1)
    return Results(
        rows=scored.n_rows,
        positives=scored.take(scored.positive).n_rows,
        base_rate=base_rate,
        flagged=scored.flagged_share(),
        precision=flagged.share(flagged.labels),
        recall=scored.flagged_share(label=1),
        ranking=ranking_of(scored) if scored.has_both_classes else None,
        calibration=calibration_of(scored) if scored.has_both_classes else None,
        grades=_grades(model, cuts, scored),
        cuts=_cut_offs(model, cuts, scored, source.is_training),
        net_benefits=_net_benefits(scored, base_rate),
        periods=periods,
        fairness=fairness,
        gaps=gaps,
        amount=amount_result(scored, model.roles.amount),
    )


def fairness_of(
    model: Model,
    scored: Scored,
    source: Source,
    of_all_rows: dict[str, dict[str, Scored]] | None = None,
) -> tuple[list[GroupResult], list[Gap]]:
    """If the rows are a sample, `of_all_rows` has the whole table's, by column and then group."""
    fairness = []
    gaps = []
    for groups in source.protected:
        results = group_results(scored, groups, of_all_rows[groups.column] if of_all_rows else None)
        fairness += results
        if gap := widest_gap(results):
            gap.stand_ins = stand_ins(model, source.values, source.weights, groups, gap)
            gaps.append(gap)
    return fairness, gaps


def periods_of(scored: Scored, time: ColumnCells | None) -> list[Segment]:
    """Of about equal size."""
    if time is None:
        return []
    scored = scored.take(~np.isnan(time.cells[scored.rows])).labelled()
    times = time.cells[scored.rows]
    if not len(times):
        return []
    blocks = blocks_in_time(times, MOST_PERIODS)
    periods = []
    for block in range(blocks.max() + 1):
        own = scored.take(blocks == block)
        ends = [time.column.show(end(times[blocks == block])) for end in (np.min, np.max)]
        period = _segment(" to ".join(dict.fromkeys(ends)), own, scored)
        period.auc = auc_of(own)
        periods.append(period)
    return periods


def _segment(name: str, own: Scored, whole: Scored) -> Segment:
    observed = own.share(own.labels)
    assert observed is not None
    share = float(own.weights.sum() / whole.weights.sum())
    return Segment(name, own.n_rows, share, own.expected, observed)


def _grades(model: Model, cuts: Cuts, scored: Scored) -> list[Segment]:
    segments = []
    for grade in grades_of(model, cuts):
        is_inside = (scored.probabilities > grade.above) & (scored.probabilities <= grade.up_to)
        if is_inside.any():
            segments.append(_segment(grade.name, scored.take(is_inside), scored))
    return segments


def _cut_offs(model: Model, cuts: Cuts, scored: Scored, is_training: bool) -> list[Gain]:
    """Each fold has a scale of its own, so folds are cut at the model's shares of the rows."""
    if model.amount:
        cuts = model.amount.cuts()
    budgets = _budgets_by_cut(cuts)
    nearest = list(budgets)
    thresholds = cuts.thresholds[nearest]
    shares = cuts.shares[nearest]
    ranked = scored.scores if is_training else scored.probabilities
    if scored.queue is not None:
        ranked = scored.queue
    if not is_training:
        shares = shares_above(thresholds, ranked, scored.weights)
    caught = caught_at(scored.positive, ranked, scored.weights, shares)
    n_positives = float(scored.weights @ scored.labels)

    gains = []
    for index, budget in enumerate(budgets.values()):
        gain = Gain(budget, float(thresholds[index]), float(shares[index]))
        gains.append(gain.catching(caught[index], gain.flagged * scored.weights.sum(), n_positives))
    if scored.amounts is not None:
        return with_amounts(gains, ranked, scored.positive, scored.amounts, scored.weights)
    return with_totals(gains, model)


def _budgets_by_cut(cuts: Cuts) -> dict[int, float]:
    """Where several budgets come to one cut, it is listed once, with the closest of them."""
    budgets = {}
    for cut in sorted({cuts.nearest(share) for share in CUT_SHARES}):
        own = [share for share in CUT_SHARES if cuts.nearest(share) == cut]
        budgets[cut] = own[np.abs(np.array(own) - cuts.shares[cut]).argmin()]
    return budgets


def _net_benefits(scored: Scored, base_rate: float) -> list[tuple[float, float]]:
    """Vickers and Elkin's: the positives caught, less the false alarms at the threshold's odds."""
    end = next((each for each in CURVE_ENDS if each >= CURVE_REACH * base_rate), CURVE_ENDS[-1])
    thresholds = np.linspace(0, end, CURVE_STEPS + 1)
    steps = np.searchsorted(thresholds, scored.probabilities)  # the thresholds that each is above
    weights = scored.weights / scored.weights.sum()

    def above(row_weights: Floats) -> Floats:
        by_steps = np.bincount(steps, row_weights, len(thresholds) + 1)
        return np.asarray(by_steps[::-1].cumsum()[::-1][1:])

    odds = thresholds / (1 - thresholds)
    benefits = above(weights * scored.labels) - odds * above(weights * (1 - scored.labels))
    return list(zip(thresholds.round(6).tolist(), benefits.round(7).tolist(), strict=True))
