"""From scored rows to their figures."""

from collections.abc import Sequence

import numpy as np

from disjunct.assess import measures
from disjunct.assess.amounts import amount_result
from disjunct.assess.calibration import calibration_of
from disjunct.assess.cuts import cut_offs, net_benefits
from disjunct.assess.ranking import ranking_of
from disjunct.assess.records import Results
from disjunct.assess.scored import Scored
from disjunct.assess.segments import Grade, by_grade
from disjunct.metrics.cuts import Cuts


def assess(
    scored: Scored, cuts: Cuts, grades: Sequence[Grade] = (), amount: str | None = None
) -> Results:
    """Of the rows that have a label, as at least one must.

    The other arguments are the model's. `periods` and `fairness` need further columns, and are left
    to `segments.by_period` and `fairness.fairness_of`.
    """
    scored = scored.labelled()
    base_rate = float(np.average(scored.labels, weights=scored.weights))
    return Results(
        source=scored.source,
        rows=scored.n_rows,
        positives=scored.take(scored.positive).n_rows,
        base_rate=base_rate,
        confusion=measures.confusion_of(scored),
        flagged=scored.estimate(measures.flagged_share),
        precision=scored.estimate(measures.precision),
        recall=scored.estimate(measures.recall),
        ranking=ranking_of(scored),
        calibration=calibration_of(scored.real_rows),
        grades=by_grade(scored, grades),
        cuts=cut_offs(scored, cuts),
        net_benefits=net_benefits(scored, base_rate),
        amount=amount_result(scored, amount),
        periods=[],
        fairness=[],
        gaps=[],
    )
