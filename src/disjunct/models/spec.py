"""Everything that a user can ask of a fit. The command, Python and a study all make a `FitSpec`.

This module loads nothing heavy, so that the command's help can show the defaults.
"""

import math
from dataclasses import dataclass
from typing import Literal, cast, get_args

from disjunct.errors import DisjunctError, require_whole, unknown
from disjunct.policy.records import Policy

FlagMeans = Literal["harm", "benefit"]  # as in `assess`, which is too heavy to import here
MaxRules = int | Literal["all"]

DEFAULT_TREE = "pruned"  # as C4.5 makes it
CARD_RULES = 12  # fits one screen; 30 gain about half a point of AUC
ALERT_RULES = 8  # a review team can keep about this many in mind
RULE_CONDITIONS = 3  # a longer rule is hard to say aloud, and seldom holds up on new rows


@dataclass(frozen=True, kw_only=True)
class FitSpec:
    """A setting that is None has its kind's default, or means nothing for the treatment.

    A model is saved with its spec. So no field may be renamed, and a new one needs a default.
    """

    treatment: str = DEFAULT_TREE
    seed: int = 0
    budget: float | None = None  # the share of rows to flag
    cost_ratio: float | None = None  # of a miss to a false alarm; with neither, the rates balance
    max_rules: MaxRules | None = None
    max_conditions: int | None = None
    ramps: bool | None = None
    min_precision: float | None = None
    rules: tuple[str, ...] | None = None  # the user's own, as the lines of a rules file
    extend: bool | None = None  # whether to search for more rules beside those
    policy: Policy | None = None
    derive: bool | None = None  # whether to look for ratios, differences and totals
    flag_means: FlagMeans | None = None  # to the person whose row is flagged

    def __post_init__(self) -> None:
        if self.cost_ratio is not None and not 0 < self.cost_ratio < math.inf:
            raise DisjunctError(f"The cost ratio must be a positive number, not {self.cost_ratio}.")
        if self.cost_ratio is not None and self.budget is not None:
            raise DisjunctError(
                "Each sets the threshold, so give only one of", "{budget} and {cost_ratio}."
            )
        if isinstance(self.max_rules, str) and self.max_rules != "all":
            raise DisjunctError(
                f"The most rules must be a number or 'all', not {self.max_rules!r}."
            )
        if self.max_rules not in (None, "all"):
            require_whole("The most rules", self.max_rules, 1)
        if self.max_conditions is not None:
            require_whole("The most conditions in a rule", self.max_conditions, 1)
        if self.extend and self.rules is None:
            raise DisjunctError("There are no rules to extend.", "Give {rules} with {extend}.")

    @property
    def most_rules(self) -> float:
        assert self.max_rules is not None  # the kind's default stands in
        return math.inf if self.max_rules == "all" else self.max_rules

    @property
    def settled_flag_means(self) -> FlagMeans | None:
        """On a lender's scale, the flagged rows are those that are declined."""
        if self.flag_means is None and self.policy is not None and self.policy.scale is not None:
            return "harm"
        return self.flag_means


def checked_flag_means(given: str | None) -> FlagMeans | None:
    if given is not None and given not in get_args(FlagMeans):
        raise unknown("meaning of a flag", str(given), get_args(FlagMeans))
    return cast(FlagMeans | None, given)
