"""Tell the groups and periods that have changed from those that merely differ.

Groups differ by nature, in their columns and in their rates. So a group's outcomes are judged
against what the model predicted for those very rows, and only periods are checked for drift. But
where a column has more gaps than in training, any group that has them is named.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from disjunct._text import words_in_name
from disjunct.assess import limits
from disjunct.assess.ranking import auc_share
from disjunct.metrics.ranking import AUC_OF_A_GUESS
from disjunct.metrics.shares import Share, with_odds_times
from disjunct.models.model import Model
from disjunct.monitor import records
from disjunct.monitor.drift import columns_with_more_gaps, find_drift, find_gaps
from disjunct.monitor.measures import Measured, measure
from disjunct.monitor.outcomes import promised_auc
from disjunct.monitor.records import Evaluation
from disjunct.monitor.rule_status import LEAST_ROWS, judge_rules
from disjunct.monitor.second_pass import SecondPass
from disjunct.scoring.new_rows import NewRows
from disjunct.table.groups import Groups
from disjunct.table.schema import loose_key

# The chance of a false alarm over all groups together. A collapse shows first in the ranking.
RANKING_ALPHA = 0.012
LEVEL_ALPHA = 0.004
RULES_ALPHA = 0.004
COLUMNS_ALPHA = 0.002
GAPS_ALPHA = 0.005  # that the rows as a whole seem to have more; a group must then stand out too

# A model is fitted to all rows, and not to each group. So where groups are unlike, one may stray
# by this factor in its odds, and keep only this share of the lead in AUC over a guess.
USUAL_ODDS_RATIO = 1.3
KEPT_LEAD = 0.5
LEAST_RARE_ROWS = 5  # with fewer of a class, AUC is mostly chance

_PERIOD_WORDS = {"period", "year", "quarter", "month", "week", "day", "date", "time", "vintage"}


class _Grouping(NamedTuple):
    whole: Evaluation
    column: int | None  # the model's, if it was fitted on it
    n_groups: int
    # Whether each group should be like all of the training rows. Periods should, unless the model
    # has learned that they differ, as the months of a year may.
    are_alike: bool

    def rows_in_training(self, group: Evaluation, n_rows: float) -> float:
        """Of so many, those that taught the model about this group."""
        return n_rows if self.are_alike else n_rows * group.rows / self.whole.rows


def check_groups(
    model: Model, whole: Evaluation, new: NewRows, groups: Groups, totals: SecondPass | None
) -> None:
    """Fill in the `whole`'s groups. If the rows are a sample, `totals` are the table's."""
    whole.by = groups.column
    whole.by_period = _are_periods(model, groups)
    column = _position(model, groups.column)
    are_alike = whole.by_period and column not in model.used_columns()
    grouping = _Grouping(whole, column, len(groups.members), are_alike)
    whole.unplaced_rows = totals.n_unplaced if totals else 0
    rule_records = model.records()
    blanker = columns_with_more_gaps(model, new.with_some_weight(), GAPS_ALPHA)
    parts = []
    gaps = []
    for number, (name, rows) in enumerate(groups.members.items()):
        own = new.take(rows).with_some_weight()
        if not own.values.shape[1]:
            continue
        measured = measure(model, rule_records, own, totals.of(number) if totals else None)
        measured.found.group = name
        # Within a group, the column that makes it has moved by definition.
        own = own._replace(present=own.present - {column})
        alpha = COLUMNS_ALPHA / grouping.n_groups
        if are_alike:
            measured.found.drift = find_drift(model, own, alpha)
        gaps.append(find_gaps(model, own, blanker & own.present, alpha))
        parts.append(measured)

    _drop_usual_drift([each.found for each in parts])
    for measured, own_gaps in zip(parts, gaps, strict=True):
        named = {each.column for each in measured.found.drift}
        measured.found.drift += [each for each in own_gaps if each.column not in named]
        _judge(model, measured, grouping)
        measured.found.rules = [rule for rule in measured.found.rules if rule.share]
        whole.groups.append(measured.found)


def _are_periods(model: Model, groups: Groups) -> bool:
    if groups.are_periods or loose_key(groups.column) == loose_key(model.roles.time or ""):
        return True
    return any(word.lower() in _PERIOD_WORDS for word in words_in_name(groups.column))


def _position(model: Model, name: str) -> int | None:
    keys = [loose_key(column.name) for column in model.schema]
    return keys.index(loose_key(name)) if loose_key(name) in keys else None


def _drop_usual_drift(periods: list[Evaluation]) -> None:
    """A column that is unusual in most periods goes with the time, as a season or an age does.

    If it has also drifted, that shows in all of the rows together.
    """
    counts = Counter(drift.column for period in periods for drift in period.drift)
    for period in periods:
        period.drift = [each for each in period.drift if counts[each.column] <= len(periods) / 2]


def _judge(model: Model, measured: Measured, grouping: _Grouping) -> None:
    found = measured.found
    if any(drift.used for drift in found.drift):
        found.raise_alarm(records.COLUMNS)
    if found.base_rate is None:
        found.status = records.CHANGED if found.alarm else records.NO_LABELS
        return

    trained_rate = _rate_in_training(model, measured, grouping.column)
    troubles = []
    if found.rows >= LEAST_ROWS and _level_is_off(found, trained_rate, grouping):
        troubles.append(records.LEVEL)
    if found.rows >= LEAST_ROWS and _ranks_worse(model, measured, grouping):
        troubles.append(records.RANKING)
    # Training may have had such groups, with nothing kept of how they fared then.
    was_in_training = grouping.column is not None or grouping.whole.by in model.left_out
    if grouping.whole.by_period or trained_rate is not None or not was_in_training:
        for trouble in troubles:
            found.raise_alarm(trouble)

    # A rule's promise is for all rows. In a group unlike them, it can only explain a worse ranking.
    may_decay = grouping.are_alike or records.RANKING in found.troubles
    alpha = RULES_ALPHA / grouping.n_groups if may_decay else 0.0
    judge_rules(model, measured, alpha, allows_for_mix=True)
    if found.decayed():
        found.raise_alarm(records.RULES)

    found.status = records.STEADY
    if found.alarm:
        found.status = records.CHANGED
    elif troubles:
        found.status = records.DIFFERS
    elif _has_too_few_rows(found):
        found.status = records.TOO_FEW
    if _has_too_few_rows(found) and records.RANKING not in troubles:
        found.auc = None


def _has_too_few_rows(found: Evaluation) -> bool:
    n_positives = found.positives or 0
    return found.rows < LEAST_ROWS or min(n_positives, found.rows - n_positives) < LEAST_RARE_ROWS


def _rate_in_training(model: Model, measured: Measured, by_column: int | None) -> float | None:
    """The positive rate of the training rows that were in this group, if that is known."""
    if by_column is None or model.baseline is None:
        return None
    summary = model.baseline.columns[by_column]
    if summary is None or not summary.rates:
        return None
    rates = summary.rates_at(measured.labelled.values[by_column])
    rates = np.where(np.isnan(rates), measured.scored.probabilities, rates)
    return float(np.average(rates, weights=measured.scored.weights))


def _level_is_off(found: Evaluation, trained_rate: float | None, grouping: _Grouping) -> bool:
    """Whether its positives are neither what the model predicted, nor what training had."""
    observed = found.positive_share()
    references = [found.expected_base_rate]
    if trained_rate is not None:
        references.append(trained_rate)
    if min(references) < observed.value < max(references):
        return False
    nearest = min(references, key=lambda rate: abs(rate - observed.value))
    if not grouping.are_alike:
        stray = USUAL_ODDS_RATIO if observed.value > nearest else 1 / USUAL_ODDS_RATIO
        if (observed.value - nearest) * (observed.value - with_odds_times(nearest, stray)) <= 0:
            return False
        nearest = with_odds_times(nearest, stray)
    n_rows = grouping.rows_in_training(found, grouping.whole.trained_positive_share().rows)
    alpha = LEVEL_ALPHA / grouping.n_groups
    return observed.differs_from(Share(nearest, n_rows), limits.GROUP_RATIO, alpha)


def _ranks_worse(model: Model, measured: Measured, grouping: _Grouping) -> bool:
    """Than the probabilities of its rows imply, which is less well where those are alike."""
    found = measured.found
    whole = grouping.whole
    if found.auc is None or found.expected_auc is None or whole.auc is None:
        return False
    observed = auc_share(measured.scored, if_calibrated=True)
    if observed is None:  # the sample of a long table may lack a class
        return False
    promised = promised_auc(model, whole) or Share(whole.auc, whole.positive_share().rows)
    lead = min(found.expected_auc, promised.value) - AUC_OF_A_GUESS
    if not grouping.are_alike:
        lead *= KEPT_LEAD
    if found.auc > AUC_OF_A_GUESS + (1 - limits.LOST_LEAD) * lead:
        return False
    expected = Share(AUC_OF_A_GUESS + lead, grouping.rows_in_training(found, promised.rows))
    return observed.chance_of_so_low(expected) < RANKING_ALPHA / grouping.n_groups
