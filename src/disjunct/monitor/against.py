"""Set a model against another, such as the one that it is to replace, on the same rows."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats
from disjunct.errors import DisjunctError
from disjunct.models.model import Model
from disjunct.models.review.ranking import auc_difference, auc_of
from disjunct.models.review.scored import Scored, moved_to
from disjunct.monitor.records import Comparison
from disjunct.monitor.totals import Totals
from disjunct.scoring.new_rows import NewRows
from disjunct.scoring.roles import scored_rows
from disjunct.table.schema import loose_key


class Rival(NamedTuple):
    model: Model
    values: Floats  # the same rows, as it reads them


def require_same_class(model: Model, other: Model) -> None:
    if loose_key(model.target.positive) != loose_key(other.target.positive):
        raise DisjunctError(
            f"One model predicts {model.target.positive!r} and the other "
            f"{other.target.positive!r}, so they cannot be compared.",
            "Give {against} a model of the same positive class.",
        )


def compare(model: Model, new: NewRows, rival: Rival, totals: Totals | None) -> Comparison:
    """If the rows are a sample, they give the interval, and the `totals` the figures."""
    ours = scored_rows(model, new)
    theirs = scored_rows(rival.model, new._replace(values=rival.values))
    gain = auc_difference(ours.labelled(), theirs.labelled()) if ours.has_both_classes else None
    where_we_flag = theirs.take(ours.flagged == 1)
    elsewhere = theirs.take(ours.flagged == 0)
    if totals is not None:
        ours = totals.of().scored
        theirs = totals.of_rival()
        where_we_flag = totals.of_rival(we_flag=True)
        elsewhere = totals.of_rival(we_flag=False)

    newly_flagged = where_we_flag.take(where_we_flag.flagged == 0)
    no_longer_flagged = elsewhere.take(elsewhere.flagged == 1)
    comparison = Comparison(
        flagged=float(np.average(theirs.flagged, weights=theirs.weights)),
        newly_flagged=newly_flagged.n_rows,
        newly_flagged_rate=_positive_rate(newly_flagged),
        no_longer_flagged=no_longer_flagged.n_rows,
        no_longer_flagged_rate=_positive_rate(no_longer_flagged),
        precision=_positive_rate(theirs.take(theirs.flagged == 1)),
    )
    if recall := theirs.flagged_share(label=1):
        comparison.recall = recall.value
    if gain is not None:
        comparison.auc = auc_of(theirs.labelled())
        if totals is not None:
            lead = (auc_of(ours.labelled()) or 0.0) - (comparison.auc or 0.0)
            gain = moved_to(gain, lead, least=-1.0)
        comparison.auc_gain = gain.value
        comparison.auc_gain_low = gain.low
        comparison.auc_gain_high = gain.high
    return comparison


def _positive_rate(scored: Scored) -> float | None:
    rate = scored.share(scored.labels)
    return rate.value if rate else None
