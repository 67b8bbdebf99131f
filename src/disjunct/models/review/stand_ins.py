"""The columns behind a gap between two groups.

Each column in turn is shuffled between the groups, and the rows are decided again. The part of the
gap that closes is that column's. Since it asks only for decisions, it serves every kind of model,
and finds an amount as it does any other column.
"""

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.assess.records import StandIn
from disjunct.assess.scored import Scored
from disjunct.models.model import Model

DRAWN_ROWS = 10_000  # from each group, which gives a gap to about half a point
LEAST_SHARE_OF_GAP = 0.1
Z_STANDS_IN = 3.0  # a dozen columns are tried
MOST_STAND_INS = 3  # each may cost one more fit


def stand_ins(model: Model, values: Floats, most: Scored, least: Scored) -> list[StandIn]:
    """`most` and `least` are the groups that are flagged most and least often."""
    random = np.random.default_rng(0)
    groups = [most.real_rows, least.real_rows]
    rows = np.concatenate([_drawn(group, random) for group in groups])
    drawn = values[:, rows]
    n_rows = np.array([min(DRAWN_ROWS, group.independent_rows) for group in groups])

    def flags() -> Floats:
        """[group, drawn row]"""
        is_flagged = model.classify(drawn) == model.positive
        return np.asarray(is_flagged, np.float64).reshape(2, DRAWN_ROWS)

    flagged = flags()
    gap = flagged[0].mean() - flagged[1].mean()
    order = random.permutation(len(rows))
    found = []
    for column in sorted(model.needed_columns()):
        drawn[column] = values[column, rows[order]]
        changes = flagged - flags()
        drawn[column] = values[column, rows]
        closed = changes[0].mean() - changes[1].mean()
        standard_error = np.sqrt((changes.var(axis=1) / n_rows).sum())
        if closed > Z_STANDS_IN * standard_error and closed >= LEAST_SHARE_OF_GAP * gap > 0:
            found.append(StandIn(model.schema[column].name, float(min(1.0, closed / gap))))
    return sorted(found, key=lambda each: -each.share)[:MOST_STAND_INS]


def _drawn(group: Scored, random: np.random.Generator) -> Ints:
    return random.choice(group.rows, DRAWN_ROWS, p=group.weights / group.weights.sum())
