"""A model's results on some scored rows: those of its folds, of a test file, or of a study."""

from disjunct._arrays import Floats
from disjunct.assess.fairness import ByGroup, fairness_of
from disjunct.assess.records import FlagMeans, Gap, GroupResult, Results
from disjunct.assess.results import assess
from disjunct.assess.scored import Scored
from disjunct.models.grades import grades_of, with_totals
from disjunct.models.model import Model
from disjunct.models.review.stand_ins import stand_ins


def results_of(model: Model, scored: Scored) -> Results:
    results = assess(scored, model.queue_cuts(), grades_of(model), model.roles.amount)
    results.cuts = with_totals(results.cuts, model)
    return results


def explained_fairness(
    model: Model, by_column: dict[str, ByGroup], values: Floats, flag_means: FlagMeans | None
) -> tuple[list[GroupResult], list[Gap]]:
    """With the columns behind each gap. `values` are of the table that the rows are from."""
    results, gaps = fairness_of(by_column, flag_means)
    for gap in gaps:
        if not gap.could_be_chance:
            groups = by_column[gap.column]
            gap.stand_ins = stand_ins(model, values, groups[gap.group], groups[gap.reference])
    return results, gaps
