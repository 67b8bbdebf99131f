"""Check a model on new rows. The headline, `alarm` and the exit code all come from `troubles`."""

from disjunct.models.all_rows import AllRows
from disjunct.models.model import Model
from disjunct.models.review.results import fairness_of
from disjunct.monitor import outcomes, records
from disjunct.monitor.against import Rival, compare
from disjunct.monitor.decay import judge_rules
from disjunct.monitor.drift import find_drift
from disjunct.monitor.groups import check_groups
from disjunct.monitor.measures import Measured, measure
from disjunct.monitor.records import Evaluation
from disjunct.monitor.totals import Totals
from disjunct.monitor.verdict import group_verdict, verdict
from disjunct.scoring.new_rows import NewRows
from disjunct.scoring.roles import NewRoles, scored_rows
from disjunct.table.groups import groups_of
from disjunct.table.problem import ColumnCells

# Each check's chance of a false alarm. A change must also be large enough to matter, and checks
# tend to fail together, so with those of the groups they come to under 5% in the benchmark.
RULES_ALPHA = 0.03
COLUMNS_ALPHA = 0.005
RANKING_ALPHA = 0.005
LEVEL_ALPHA = 0.005  # for the base rate and the probabilities, which mostly move together
SLOPE_ALPHA = 0.001


def check_model(
    model: Model,
    new: NewRows,
    roles: NewRoles,
    by: ColumnCells | None = None,
    rival: Rival | None = None,
    all_rows: AllRows | None = None,
) -> Evaluation:
    """What either front door gives. If the others are a sample, `all_rows` is the long table."""
    totals = None
    if all_rows is not None:
        totals = Totals(model, new, by, roles.protected, rival.model if rival else None)
        totals.read(all_rows)
    rows = new.with_some_weight()
    measured = measure(model, model.records(), rows, totals.of() if totals else None)
    found = measured.found
    if found.base_rate is not None:
        _judge_outcomes(model, measured)
    found.drift = find_drift(model, rows, COLUMNS_ALPHA)
    if any(drift.used for drift in found.drift):
        found.raise_alarm(records.COLUMNS)
    if by is not None:
        check_groups(model, found, new, groups_of(*by), totals)
    if found.groups_with(records.CHANGED):
        found.raise_alarm(records.GROUPS)

    if rival is not None:
        found.against = compare(model, new, rival, totals)
    if roles.protected:
        scored = scored_rows(model, new)
        source = roles.source(new)
        of_all_rows = totals.by_protected() if totals else None
        found.fairness, found.fairness_gaps = fairness_of(model, scored, source, of_all_rows)
    found.verdict = verdict(found, model)
    for group in found.groups:
        group.verdict = group_verdict(group)
    return found


def _judge_outcomes(model: Model, measured: Measured) -> None:
    found = measured.found
    judge_rules(model, measured, RULES_ALPHA)
    slope = outcomes.slope_of(measured.scored)
    found.calibration_slope = slope.value if slope else None
    checks = {
        records.RULES: bool(found.decayed()),
        records.RANKING: outcomes.ranks_worse(model, measured, RANKING_ALPHA),
        records.BASE_RATE: outcomes.base_rate_moved(found, LEVEL_ALPHA),
        records.LEVEL: outcomes.level_is_off(model, found, LEVEL_ALPHA),
        records.SLOPE: outcomes.is_too_sure(model, slope, SLOPE_ALPHA),
    }
    for trouble, is_found in checks.items():
        if is_found:
            found.raise_alarm(trouble)
