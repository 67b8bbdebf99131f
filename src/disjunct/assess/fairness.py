"""A model's decisions in each group of the protected columns.

The lowest of many groups' ratios is low by chance alone, since both its top and its bottom were
picked out. So each interval is wide enough to hold for every pair of groups at once (Bonferroni).
"""

import math
from collections.abc import Iterable
from statistics import NormalDist

from disjunct.assess import measures
from disjunct.assess.records import Estimate, FlagMeans, Gap, GroupResult, ends_of, value_of
from disjunct.assess.scored import Scored
from disjunct.metrics.shares import Share
from disjunct.table.groups import Groups

LEAST_GROUP_ROWS = 50  # with fewer, a share of the rows can be out by over 14 points
LOW_RATIO = 0.8  # the four-fifths rule of thumb, below which people are expected to look closer
FALSE_GAP = 0.05  # the most chance of showing any gap where there is none

ByGroup = dict[str, Scored]


def divided(scored: Scored, protected: Iterable[Groups]) -> dict[str, ByGroup]:
    """By the name of the column, and then of its group."""
    return {
        groups.column: {name: scored.among(rows) for name, rows in groups.members.items()}
        for groups in protected
    }


def fairness_of(
    by_column: dict[str, ByGroup], flag_means: FlagMeans | None
) -> tuple[list[GroupResult], list[Gap]]:
    """Every group's figures, and the widest gap of each column that has two groups to compare."""
    sizes = [sum(map(_is_large, groups.values())) for groups in by_column.values()]
    n_pairs = max(1, sum(size * (size - 1) for size in sizes))  # either may be the reference
    z = -NormalDist().inv_cdf(FALSE_GAP / 2 / n_pairs)
    results = []
    gaps = []
    for column, groups in by_column.items():
        own_results, gap = _compared(column, groups, z)
        results += own_results
        if gap is not None:
            gap.flag_means = flag_means
            gaps.append(gap)
    return results, gaps


def is_low(gap: Gap) -> bool:
    """Whether it is beyond chance, and wide enough to look into."""
    return any(ratio.value < LOW_RATIO and ratio.high < 1 for ratio in gap.ratios().values())


def _is_large(group: Scored) -> bool:
    return group.real_rows.independent_rows >= LEAST_GROUP_ROWS - 1e-6


def _compared(column: str, groups: ByGroup, z: float) -> tuple[list[GroupResult], Gap | None]:
    groups = {name: group for name, group in groups.items() if len(group.rows)}
    measured = {name: group.measured(measures.flagged_share) for name, group in groups.items()}
    flagged = {name: share for name, share in measured.items() if share}
    passed = {name: share.complement() for name, share in flagged.items()}
    large = [name for name in flagged if _is_large(groups[name])]
    large.sort(key=lambda name: flagged[name].value)
    impact = _ratios(passed, large[0], z) if large else {}
    selection = _ratios(flagged, large[-1], z) if large else {}

    results = [
        _group_result(column, name, groups[name], share, impact.get(name), selection.get(name))
        for name, share in measured.items()
    ]
    if len(large) < 2 or not impact:
        return results, None
    least, *_, most = large
    return results, Gap(column, most, least, impact[most], [], selection_ratio=selection.get(least))


def _group_result(
    column: str,
    name: str,
    group: Scored,
    flagged: Share | None,
    impact: Estimate | None,
    selection: Estimate | None,
) -> GroupResult:
    caught = measures.recall(group)
    result = GroupResult(
        column=column,
        group=name,
        rows=group.n_rows,
        flagged=value_of(flagged),
        impact_ratio=value_of(impact),
        impact_ratio_low=None,
        impact_ratio_high=None,
        selection_ratio=value_of(selection),
        is_small=not _is_large(group),
        expected=group.expected,
        base_rate=value_of(measures.base_rate(group)),
        fp_rate=value_of(measures.fp_rate(group)),
        fn_rate=1 - caught.value if caught else None,
    )
    result.impact_ratio_low, result.impact_ratio_high = ends_of(impact)
    result.selection_ratio_low, result.selection_ratio_high = ends_of(selection)
    return result


def _ratios(shares: dict[str, Share], reference: str, z: float) -> dict[str, Estimate]:
    """Each share over the reference's, if that is above 0."""
    bottom = Estimate.of(shares[reference], z)
    if not bottom.low:
        return {}
    ratios = {name: _ratio(Estimate.of(share, z), bottom) for name, share in shares.items()}
    return ratios | {reference: Estimate(1.0, 1.0, 1.0)}


def _ratio(top: Estimate, bottom: Estimate) -> Estimate:
    """Zou and Donner's way to join two intervals, on the log scale."""
    if not top.value or not top.low:
        return Estimate(top.value / bottom.value, 0.0, top.high / bottom.low)
    ratio = top.value / bottom.value
    below = math.hypot(math.log(top.value / top.low), math.log(bottom.high / bottom.value))
    above = math.hypot(math.log(top.high / top.value), math.log(bottom.value / bottom.low))
    return Estimate(ratio, ratio * math.exp(-below), ratio * math.exp(above))
