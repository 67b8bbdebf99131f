"""What the usual search adds to an earlier card, other than on columns that are unstable.

A column whose effect has turned round may turn again, as a season does. So nothing is learned from
it at once, nor from any column that says the same. The next refresh takes it up again if its rates
are then still as they are now.
"""

from dataclasses import dataclass, field, replace

from disjunct._arrays import sums_by
from disjunct.additive.full_model import fit_full_model
from disjunct.additive.sample import Sample
from disjunct.models.rule_list.learner import sample_of
from disjunct.models.scorecard.learner import ScorecardLearner
from disjunct.models.scorecard.points import Targets
from disjunct.models.scorecard.search import search_factors
from disjunct.models.training import Training
from disjunct.policy.constraints import LEFT_OFF, Constraints
from disjunct.refresh.earlier import Earlier
from disjunct.refresh.priors import Prior
from disjunct.rules.conditions import columns_of
from disjunct.rules.factors import Factor, Flat
from disjunct.search.found import AS_GIVEN

MOST_OFFERS = 6  # a card that needs more is better fitted afresh
STAND_IN_SHARE = 0.5  # a column that explains so much of a rule's points would only say it again


@dataclass
class Additions:
    learner: ScorecardLearner
    training: Training
    sample: Sample
    earlier: Earlier  # on the sample's rows
    priors: list[Prior]
    is_new_period: bool  # and not rows that the earlier card has learned from
    unstable_columns: set[int] = field(default_factory=set)  # as of the latest search

    def search(self, unstable: list[Prior]) -> tuple[Targets, list[Factor]]:
        learner = self.learner
        stand_ins = [self._stand_ins(each) for each in unstable]
        constraints = _for_additions(learner.constraints, set().union(*stand_ins))
        sample = sample_of(self.training, (), constraints, AS_GIVEN, learner.sample_size)
        sample = sample.with_offset(self.earlier.log_odds)
        moves = [each.as_move for each in self.priors if not each.is_fixed]
        full = fit_full_model(sample, learner.depth, moves)

        self.unstable_columns = set()
        for prior, own in zip(unstable, stand_ins, strict=True):
            self.unstable_columns |= own or columns_of([prior.factor.rule])
        offers = []
        said = {each.factor.rule for each in self.priors if isinstance(each.factor, Flat)}
        for offer, *_ in search_factors(full, sample, MOST_OFFERS, learner.has_tables):
            unsettled = self._unsettled(offer)
            self.unstable_columns |= unsettled
            if not unsettled and not (isinstance(offer, Flat) and offer.rule in said):
                offers.append(offer)
                said.add(offer.rule)
        return Targets.of_model(full), offers

    def _unsettled(self, offer: Factor) -> set[int]:
        """Those of its columns that were unstable before, and are not shown to have settled."""
        columns = columns_of([offer.rule]) & self.earlier.unstable_columns
        if not self.is_new_period:
            return columns
        effects = offer.points * offer.activations(self.sample.values)
        return {each for each in columns if self.earlier.bins_have_moved(each, effects)}

    def _stand_ins(self, prior: Prior) -> set[int]:
        """The columns that would tell much the same as this rule, a table's own among them."""
        shares = prior.activations - prior.activations.mean()
        found = set()
        for column, cells in zip(self.sample.columns, self.sample.bins.by_column, strict=True):
            explained = sums_by(cells, shares) ** 2 @ (1 / sums_by(cells, None).clip(1))
            if explained > STAND_IN_SHARE * shares @ shares:
                found.add(int(column))
        return found


def _for_additions(constraints: Constraints, left_off: set[int]) -> Constraints:
    """The required columns are on the card, and a table with the user's own cuts is not redrawn."""
    by_column = {
        column: own._replace(is_required=False, is_fixed=own.is_fixed or own.has_own_table)
        for column, own in constraints.pairs
    }
    by_column |= dict.fromkeys(left_off, LEFT_OFF)
    return replace(constraints, pairs=tuple(sorted(by_column.items())))
