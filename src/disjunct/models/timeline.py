"""Tell which of a model's rules have faded over its training period, and when."""

from dataclasses import replace

import numpy as np

from disjunct._text import fine_percent
from disjunct.assess.change import Segment, has_weakened
from disjunct.errors import Note, counted
from disjunct.metrics.evidence import Pairs, scale_odds
from disjunct.metrics.shares import Share
from disjunct.models.model import Model, Recency
from disjunct.models.recency import Latest, PeriodCounts
from disjunct.models.training import Training
from disjunct.rules.trust import FRAGILE

FADED_ALPHA = 0.001  # for each rule, at the best of what amounts to about five splits
WORKS_ALPHA = 0.025  # that a rule is said to beat the other rows: the end of a 95% interval
MOST_NAMED = 5  # a tree may have dozens, and the clearest tell the story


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

    z = counts.change_z()[:, :n_rules]
    texts = model.rule_texts()
    labels = [facts.label for facts in model.rule_facts()]
    has_stopped = np.zeros(n_rules, np.bool_)
    faded = []
    for rule in np.argsort(-z.max(axis=0), kind="stable").tolist():
        boundary = int(z[:, rule].argmax())
        periods = _before_and_since(counts, boundary, rule)
        before, since = (each.of_class(labels[rule] == model.positive) for each in periods)
        if not _works(before) or not has_weakened(before, since, FADED_ALPHA):
            continue
        has_stopped[rule] = not _works(since)
        verb = "stopped working" if has_stopped[rule] else "weakened"
        moment = column.show(counts.boundaries[boundary])
        rates = _rates_in_words(periods[0], periods[1], training.evidence.odds_scale)
        faded.append(
            f"Rule {rule + 1} ({texts[rule]}) {verb} around {column.name} = {moment}: {rates}."
        )
    faded = faded[:MOST_NAMED]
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


def _before_and_since(counts: PeriodCounts, boundary: int, rule: int) -> list[Segment]:
    """At the class balance of the effective rows. The last of the counts is of all rows."""
    periods = []
    for positives, rows in (
        (counts.positives_before[boundary], counts.rows_before[boundary]),
        (counts.positives_after[boundary], counts.rows_after[boundary]),
    ):
        rates = (positives / rows.clip(1e-12)).clip(0, 1)
        own = Share(rates[rule], max(0.0, rows[rule]))
        periods.append(Segment(own, own.rows / rows[-1], Share(rates[-1], rows[-1])))
    return periods


def _works(segment: Segment) -> bool:
    return segment.rate.chance_of_so_high(segment.others) < WORKS_ALPHA


def _rates_in_words(before: Segment, since: Segment, odds_scale: float) -> str:
    def shown(rate: Share) -> str:
        return fine_percent(float(scale_odds(np.array(rate.value), odds_scale)))

    return (
        f"{shown(before.rate)} of its rows were positive before and {shown(since.rate)} since, "
        f"against {shown(before.overall)} and {shown(since.overall)} of all"
    )
