"""Set a model against another, such as the one that it is to replace, on the same rows."""

from typing import NamedTuple

from disjunct._arrays import Floats
from disjunct.assess import measures
from disjunct.assess.ranking import auc_difference, auc_of
from disjunct.assess.records import ends_of, value_of
from disjunct.errors import DisjunctError
from disjunct.models.model import Model
from disjunct.monitor.drift import find_drift
from disjunct.monitor.records import Comparison, Drift
from disjunct.monitor.second_pass import SecondPass
from disjunct.scoring.new_rows import NewRows
from disjunct.scoring.roles import scored_rows
from disjunct.table.schema import loose_key


class Rival(NamedTuple):
    model: Model
    values: Floats  # the same rows, as it reads them

    def drift(self, new: NewRows, alpha: float) -> list[Drift]:
        """In the columns that it uses."""
        sources = self.model.sources
        read = sources.present(sources.encoded)
        rows = new._replace(values=self.values, present=read).with_some_weight()
        return [each for each in find_drift(self.model, rows, alpha) if each.used]


def require_same_outcome(model: Model, other: Model) -> None:
    if loose_key(model.target.positive) != loose_key(other.target.positive):
        raise DisjunctError(
            f"One model predicts {model.target.positive!r} and the other "
            f"{other.target.positive!r}, so they cannot be compared.",
            "Give {against} a model of the same positive class.",
        )
    ours, theirs = model.roles.horizon, other.roles.horizon
    if theirs is not None and ours != theirs:
        first = "has no horizon" if ours is None else f"predicts the event by {ours:g}"
        raise DisjunctError(
            f"One model {first} and the other predicts the event by {theirs:g}, so they cannot be "
            "compared.",
            "Give both the same {follow_up} and {horizon}.",
        )


def compare(
    model: Model, new: NewRows, rival: Rival, totals: SecondPass | None, seen: str
) -> Comparison:
    """If the rows are a sample, `totals` are the table's. `seen` is as in the result."""
    ours = scored_rows(model, new)
    theirs = scored_rows(rival.model, new._replace(values=rival.values))
    where_we_flag = theirs.take(ours.flagged == 1)
    elsewhere = theirs.take(ours.flagged == 0)
    if totals is not None:
        ours = totals.of().tally.scored(ours)
        theirs = totals.of_rival(theirs)
        where_we_flag = totals.of_rival(where_we_flag, we_flag=True)
        elsewhere = totals.of_rival(elsewhere, we_flag=False)

    newly_flagged = where_we_flag.take(where_we_flag.flagged == 0)
    no_longer_flagged = elsewhere.take(elsewhere.flagged == 1)
    labelled = theirs.labelled()
    gain = None if seen else auc_difference(ours.labelled(), labelled)
    flagged = measures.flagged_share(labelled)
    if flagged is None:  # no row has a label
        flagged = measures.flagged_share(theirs)
    comparison = Comparison(
        auc=auc_of(labelled),
        flagged=value_of(flagged) or 0.0,
        precision=value_of(measures.precision(labelled)),
        recall=value_of(measures.recall(labelled)),
        auc_gain=value_of(gain),
        newly_flagged=newly_flagged.n_rows,
        newly_flagged_rate=value_of(measures.base_rate(newly_flagged)),
        no_longer_flagged=no_longer_flagged.n_rows,
        no_longer_flagged_rate=value_of(measures.base_rate(no_longer_flagged)),
        seen=seen,
    )
    comparison.auc_gain_low, comparison.auc_gain_high = ends_of(gain)
    return comparison
