"""Find a scorecard's factors: fit the full model, and then say it briefly."""

from collections.abc import Sequence

from disjunct.additive.model import FullModel
from disjunct.additive.sample import Sample
from disjunct.card.brevity import Brevity
from disjunct.card.items import choose_items
from disjunct.card.projection import project
from disjunct.models.scorecard.points import Origin, Unfitted
from disjunct.policy.constraints import LOWERS, RAISES


def search_factors(
    model: FullModel, sample: Sample, n_wanted: float, has_tables: bool
) -> Sequence[Unfitted]:
    """Up to so many to add to the model's given ones. Without tables, each is a yes/no item."""
    choose = project if has_tables else choose_items
    found = []
    for factor, is_required in choose(model, sample, Brevity.of(model, n_wanted)):
        sign = 0
        if sample.constraints.binds_sign_of(factor.rule):
            sign = RAISES if factor.points > 0 else LOWERS
        found.append(Unfitted(factor, Origin.SEARCH, sign, is_required=is_required))
    return found
