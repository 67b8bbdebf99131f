"""Check a model on new rows. The headline, `alarm` and the exit code all come from `troubles`."""

from disjunct.assess.fairness import divided
from disjunct.models.all_rows import AllRows
from disjunct.models.known_tables import Recogniser, known_tables, tested_table
from disjunct.models.model import Model
from disjunct.models.review.results import explained_fairness
from disjunct.monitor import outcomes, records
from disjunct.monitor.against import Rival, compare
from disjunct.monitor.drift import find_drift
from disjunct.monitor.groups import check_groups
from disjunct.monitor.measures import Measured, measure
from disjunct.monitor.records import Evaluation, ScoredBand, ScoredRule
from disjunct.monitor.rule_status import judge_rules
from disjunct.monitor.second_pass import SecondPass, Watched
from disjunct.monitor.verdict import group_verdict, verdict
from disjunct.scoring.new_rows import NewRows
from disjunct.scoring.queued import Queued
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
    queued: Queued | None = None,
) -> Evaluation:
    """What either front door gives. If the others are a sample, `all_rows` is the long table."""
    if queued:
        new = new._replace(queued=queued.flags[new.sampled])
    own = _watched(model)
    other = _watched(rival.model) if rival else None
    totals = None
    if all_rows is not None:
        totals = SecondPass(own, other, new, by, roles.protected)
        totals.read(all_rows, queued.flags if queued else None)
    elif new.has_labels:
        own.recogniser.add(new.labelled(model))
        if rival and other:
            other.recogniser.add(new._replace(values=rival.values).labelled(rival.model))

    rows = new.with_some_weight()
    measured = measure(model, model.records(), rows, totals.of() if totals else None)
    found = measured.found
    if queued:
        found.queue = queued.facts
        found.threshold = found.amount_threshold = None
    if found.base_rate is not None:
        _judge_outcomes(model, measured)
    found.drift = find_drift(model, rows, COLUMNS_ALPHA)
    if any(drift.used for drift in found.drift):
        found.raise_alarm(records.COLUMNS)
    if by is not None:
        check_groups(model, found, new, groups_of(*by), totals)
    if found.groups_with(records.CHANGED):
        found.raise_alarm(records.GROUPS)
    found.seen = new.source.seen or _how_seen(own, new, "the model")
    found.is_fits_test = own.recogniser.is_test()
    if found.seen or found.is_fits_test:
        _withhold_approval(found)

    if rival and other:
        seen = found.seen or _how_seen(other, new._replace(values=rival.values), "the other model")
        found.against = compare(model, new, rival, totals, seen)
        ours = {model.schema[column].name for column in model.watched_columns()}
        theirs = rival.drift(new, COLUMNS_ALPHA)
        found.against.drift = [each for each in theirs if each.column not in ours]
        if found.against.broken:
            found.raise_alarm(records.COMPARISON)
    if roles.protected:
        by_column = divided(scored_rows(model, new), roles.groups())
        if totals is not None:
            by_column = totals.by_protected(by_column)
        flag_means = roles.flag_means or model.flag_means
        found.fairness, found.fairness_gaps = explained_fairness(
            model, by_column, new.values, flag_means
        )
    found.verdict = verdict(found, model)
    for group in found.groups:
        group.verdict = group_verdict(group)
    return found


def _watched(model: Model) -> Watched:
    return Watched(model, Recogniser(known_tables(model), model.schema, tested_table(model)))


def _how_seen(watched: Watched, new: NewRows, subject: str) -> str:
    if not new.has_labels:
        return ""
    return watched.recogniser.how_seen(new.labelled(watched.model), subject)


def _withhold_approval(found: Evaluation) -> None:
    """Such rows can only flatter a rule. So one that has decayed on them still has."""
    for each in (found, *found.groups):
        for rule in each.rules:
            judged: list[ScoredRule | ScoredBand] = [rule, *rule.bands]
            for claim in judged:
                if claim.status != records.DECAYED:
                    claim.status = records.NOT_JUDGED


def _judge_outcomes(model: Model, measured: Measured) -> None:
    found = measured.found
    judge_rules(model, measured, RULES_ALPHA)
    checks = {
        records.RULES: bool(found.decayed()),
        records.RANKING: outcomes.ranks_worse(model, measured, RANKING_ALPHA),
        records.BASE_RATE: outcomes.base_rate_moved(found, LEVEL_ALPHA),
        records.LEVEL: outcomes.level_is_off(model, found, LEVEL_ALPHA),
        records.SLOPE: outcomes.is_too_sure(model, measured, SLOPE_ALPHA),
    }
    for trouble, is_found in checks.items():
        if is_found:
            found.raise_alarm(trouble)
