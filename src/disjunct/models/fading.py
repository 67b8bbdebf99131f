"""Tell which of a model's rules have faded over its training period, and when."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats
from disjunct._text import fine_percent
from disjunct.errors import Note, counted
from disjunct.metrics.evidence import Pairs, WeightedRows, scale_odds
from disjunct.models.model import Model, Recency
from disjunct.models.recency import Latest, PeriodCounts
from disjunct.models.training import Training
from disjunct.rules.trust import FRAGILE, Z_95

Z_OWN_CHANGE = 3.0  # for a rule's lead over the other rows, at the best of about five splits
MOST_NAMED = 5  # a tree may have dozens, and the clearest tell the story


class _Lead(NamedTuple):
    """[rule]: its log-odds of the positive class, less those of the other rows."""

    log_odds: Floats
    variance: Floats


def with_recency(
    model: Model, training: Training, latest: Latest, n_latest: int
) -> tuple[Model, list[Note]]:
    """The model, saying where its figures are from and what faded; and the same as notes."""
    times = training.splitter.times
    column = training.splitter.time_column
    assert times is not None and column is not None
    values = training.table.values
    members = model.members(values, model.predict(values))
    n_rules = len(model.audit.trust)
    pairs = Pairs(members.rules, members.rows, n_rules, training.table.n_rows)
    counts = PeriodCounts(pairs, training.evidence, times)

    rules = np.arange(n_rules)
    boundaries = counts.change_z()[:, :n_rules].argmax(axis=0)
    before = _lead(counts.positives_before[boundaries], counts.rows_before[boundaries])
    after = _lead(counts.positives_after[boundaries], counts.rows_after[boundaries])
    signs = np.array([1 if facts.label == model.positive else -1 for facts in model.rule_facts()])
    worked = signs * before.log_odds > Z_95 * np.sqrt(before.variance)
    fall_z = signs * (before.log_odds - after.log_odds) / np.sqrt(before.variance + after.variance)
    has_faded = worked & (fall_z > Z_OWN_CHANGE)
    has_stopped = has_faded & (signs * after.log_odds < Z_95 * np.sqrt(after.variance))

    faded = []
    texts = model.rule_texts()
    for rule in sorted(rules[has_faded], key=lambda each: -fall_z[each])[:MOST_NAMED]:
        verb = "stopped working" if has_stopped[rule] else "weakened"
        moment = column.show(counts.boundaries[boundaries[rule]])
        rates = _rates_in_words(counts, boundaries[rule], rule, training.evidence)
        faded.append(
            f"Rule {rule + 1} ({texts[rule]}) {verb} around {column.name} = {moment}: {rates}."
        )
    source = (
        f"Rates changed over time, so the figures are from the latest "
        f"{counted(n_latest, 'row')}: {training.splitter.since_text(latest.since)}."
    )
    trust = np.where(has_stopped, np.minimum(model.audit.trust, FRAGILE), model.audit.trust)
    recency = Recency(float(latest.since), source, faded)
    model = replace(model, audit=model.audit._replace(trust=trust), recency=recency)

    notes = [Note(text, kind="warning") for text in faded]
    advice = "The rules were found on all rows, so a fit on the later ones may do better."
    return model, [*notes, Note(source, advice, "warning")]


def _lead(positives: Floats, rows: Floats) -> _Lead:
    """From counts [rule, segment] at each rule's own boundary. The last segment has all rows."""
    own = np.arange(len(rows))
    inside_positives = positives[own, own]
    inside_negatives = rows[own, own] - inside_positives
    outside_positives = positives[:, -1] - inside_positives
    outside_negatives = rows[:, -1] - positives[:, -1] - inside_negatives
    # Woolf's estimate, with half a row in each cell.
    cells = 0.5 + np.array(
        [inside_positives, inside_negatives, outside_positives, outside_negatives]
    )
    log_odds = np.log(cells[0] / cells[1]) - np.log(cells[2] / cells[3])
    return _Lead(log_odds, (1 / cells).sum(axis=0))


def _rates_in_words(counts: PeriodCounts, boundary: int, rule: int, rows: WeightedRows) -> str:
    def rate(positives: Floats, totals: Floats, segment: int) -> str:
        in_sample = positives[boundary, segment] / max(totals[boundary, segment], 1e-12)
        return fine_percent(float(scale_odds(in_sample, rows.odds_scale)))

    before = rate(counts.positives_before, counts.rows_before, rule)
    since = rate(counts.positives_after, counts.rows_after, rule)
    all_before = rate(counts.positives_before, counts.rows_before, -1)
    all_since = rate(counts.positives_after, counts.rows_after, -1)
    return (
        f"{before} of its rows were positive before and {since} since, "
        f"against {all_before} and {all_since} of all"
    )
