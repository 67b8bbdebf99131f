"""A model's decisions in each group of a protected column, and the columns behind a gap."""

import math

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.models.model import Model
from disjunct.models.review.records import Estimate, Gap, GroupResult, StandIn
from disjunct.models.review.scored import Scored, moved_to
from disjunct.table.groups import Groups
from disjunct.table.table import sampled

LEAST_GROUP_ROWS = 50  # with fewer, a share of the rows can be out by over 14 points
LOW_RATIO = 0.8  # the four-fifths rule of thumb, below which people are expected to look closer
LEAST_SHARE_OF_GAP = 0.1
Z_STANDS_IN = 3.0  # of a column's difference between the groups; a dozen columns are tried
MOST_STAND_INS = 3  # each may cost one more fit
COMPARED_ROWS = 50_000  # of each group


def group_results(
    scored: Scored, groups: Groups, of_all_rows: dict[str, Scored] | None = None
) -> list[GroupResult]:
    """If the rows are a sample, they give the intervals, and `of_all_rows` the figures."""
    parts = {name: scored.among(rows) for name, rows in groups.members.items()}
    passed = {
        name: share for name, part in parts.items() if (share := part.share(1 - part.flagged))
    }
    large = [name for name in passed if parts[name].independent_rows >= LEAST_GROUP_ROWS - 1e-6]
    if of_all_rows:
        parts = of_all_rows
        for name, share in passed.items():
            flagged = np.average(parts[name].flagged, weights=parts[name].weights)
            passed[name] = moved_to(share, 1 - float(flagged))
    reference = max(large, key=lambda name: passed[name].value, default=None)

    results = []
    for name, share in passed.items():
        part = parts[name]
        ratio = None
        if reference is not None and passed[reference].value > 0:
            ratio = (
                Estimate(1.0, 1.0, 1.0) if name == reference else _ratio(share, passed[reference])
            )
        caught = part.flagged_share(label=1)
        result = GroupResult(
            column=groups.column,
            group=name,
            rows=part.n_rows,
            flagged=1 - share.value,
            impact_ratio=ratio.value if ratio else None,
            impact_ratio_low=ratio.low if ratio else None,
            impact_ratio_high=ratio.high if ratio else None,
            is_small=name not in large,
            expected=part.expected,
            base_rate=_value(part.share(part.labels)),
            fp_rate=_value(part.flagged_share(label=0)),
            fn_rate=1 - caught.value if caught else None,
        )
        results.append(result)
    return results


def widest_gap(results: list[GroupResult]) -> Gap | None:
    """Among the groups of one column that are large enough, if two are."""
    large = [each for each in results if not each.is_small and each.impact_ratio is not None]
    if len(large) < 2:
        return None
    reference, *others = sorted(large, key=lambda each: each.flagged)
    worst = others[-1]
    ratio = Estimate(
        worst.impact_ratio or 0, worst.impact_ratio_low or 0, worst.impact_ratio_high or 0
    )
    return Gap(worst.column, worst.group, reference.group, ratio, stand_ins=[])


def stand_ins(
    model: Model, values: Floats, weights: Floats, groups: Groups, gap: Gap
) -> list[StandIn]:
    """The columns that make most of the difference in the two groups' mean risk."""
    if gap.impact_ratio.high >= 1:
        return []
    worst = _mean_risks(model, values, weights, groups.members[gap.group])
    best = _mean_risks(model, values, weights, groups.members[gap.reference])
    differences = {column: worst[column][0] - best[column][0] for column in worst}
    whole = sum(differences.values())
    found = []
    for column in sorted(differences, key=lambda each: -differences[each]):
        difference = differences[column]
        standard_error = math.sqrt(worst[column][1] + best[column][1])
        if (
            difference > Z_STANDS_IN * standard_error
            and difference >= LEAST_SHARE_OF_GAP * whole > 0
        ):
            found.append(StandIn(model.schema[column].name, difference / whole))
    return found[:MOST_STAND_INS]


def _mean_risks(
    model: Model, values: Floats, weights: Floats, rows: Ints
) -> dict[int, tuple[float, float]]:
    """For each column: its mean part in these rows' risk, and that mean's variance."""
    rows = rows[sampled(len(rows), COMPARED_ROWS)]
    shares = weights[rows] / weights[rows].sum()
    means = {}
    for column, risks in model.risk_by_column(values[:, rows]).items():
        mean = float(shares @ risks)
        means[column] = mean, float(np.sum((shares * (risks - mean)) ** 2))
    return means


def _ratio(top: Estimate, bottom: Estimate) -> Estimate:
    """Zou and Donner's way to join two intervals, on the log scale."""
    if not top.value or not top.low:
        return Estimate(top.value / bottom.value, 0.0, top.high / bottom.value)
    ratio = top.value / bottom.value
    below = math.hypot(math.log(top.value / top.low), math.log(bottom.high / bottom.value))
    above = math.hypot(math.log(top.high / top.value), math.log(bottom.value / bottom.low))
    return Estimate(ratio, ratio * math.exp(-below), ratio * math.exp(above))


def _value(estimate: Estimate | None) -> float | None:
    return estimate.value if estimate else None
