"""Set a model against another, such as the one that it is to replace, on the same rows."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats
from disjunct.errors import DisjunctError
from disjunct.models.model import Model
from disjunct.models.review.ranking import auc_difference, auc_of
from disjunct.models.review.scored import Scored
from disjunct.monitor.records import Comparison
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


def compare(model: Model, new: NewRows, rival: Rival) -> Comparison:
    ours = scored_rows(model, new)
    theirs = scored_rows(rival.model, new._replace(values=rival.values))
    newly_flagged = ours.take(ours.flagged > theirs.flagged)
    no_longer_flagged = ours.take(ours.flagged < theirs.flagged)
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
    if ours.has_both_classes:
        their_labelled = theirs.labelled()
        gain = auc_difference(ours.labelled(), their_labelled)
        comparison.auc = auc_of(their_labelled)
        comparison.auc_gain = gain.value
        comparison.auc_gain_low = gain.low
        comparison.auc_gain_high = gain.high
    return comparison


def _positive_rate(scored: Scored) -> float | None:
    rate = scored.share(scored.labels)
    return rate.value if rate else None
