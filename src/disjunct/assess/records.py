"""The figures. Models and studies are saved with them, so no field may be renamed.

Measures are fractions, and intervals are of 95%.
"""

from typing import Literal

import numpy as np
from msgspec import Struct

from disjunct.metrics.confusion import Confusion
from disjunct.metrics.shares import Share
from disjunct.rules.trust import Z_95, wilson_interval

FlagMeans = Literal["harm", "benefit"]  # to the person whose row is flagged


class Source(Struct, frozen=True):
    """Where some rows came from."""

    kind: Literal["folds", "test", "earlier test", "new"]
    name: str = ""  # of the file
    since: str = ""  # such as "day >= 2024-03-01", if only the latest rows are among them
    is_sample: bool = False  # of a long table
    seen: str = ""  # a sentence, if they shaped the model and so flatter it

    @property
    def brief(self) -> str:
        """For a heading."""
        nouns = {
            "folds": "the folds",
            "test": "the test file",
            "earlier test": "the fit's test file",
            "new": "these rows",
        }
        marks = {"a sample": self.is_sample, "latest rows": self.since, "already seen": self.seen}
        applying = ", ".join(mark for mark, applies in marks.items() if applies)
        return f"{nouns[self.kind]} ({applying})" if applying else nouns[self.kind]

    @property
    def words(self) -> str:
        """For a sentence."""
        if self.kind != "folds":
            return self.brief
        text = "folds of rows already seen" if self.seen else "held-out folds"
        if self.is_sample:
            text += " of the sample"
        return f"{text} ({self.since})" if self.since else text


class Estimate(Struct):
    value: float
    low: float
    high: float

    @classmethod
    def of(cls, share: Share, z: float = Z_95) -> "Estimate":
        low, high = wilson_interval(np.array(share.value), np.array(share.rows), z)
        return cls(share.value, float(low), float(high))


def value_of(estimate: Estimate | Share | None) -> float | None:
    return estimate.value if estimate else None


def ends_of(estimate: Estimate | None) -> tuple[float | None, float | None]:
    return (estimate.low, estimate.high) if estimate else (None, None)


class Ranking(Struct):
    auc: Estimate
    ks: Estimate  # Kolmogorov and Smirnov's: the widest gap between the two classes' shares
    average_precision: Estimate


class Calibration(Struct):
    expected: list[float]  # by tenth of the rows
    observed: list[float]
    slope: Estimate | None  # of the outcome's log-odds on the model's; 1 is right
    intercept: Estimate  # with the slope held at 1; 0 is right


class Segment(Struct):
    """A grade, or a period."""

    name: str
    rows: int
    share: float
    expected: float  # the mean probability
    observed: Estimate  # the positive rate
    auc: float | None = None


class Gain(Struct):
    """What one cut-off gives."""

    budget: float
    threshold: float
    flagged: float  # it may differ from the budget, since tied scores cannot be split
    precision: float | None = None
    recall: float | None = None
    lift: float | None = None
    total: float | None = None  # on a scorecard, the safest total that is flagged
    higher_is_safer: bool = False  # of that total
    # With an amount, the threshold is an expected amount. The other two are shares of the
    # positives' amount: what the queue holds, and what as many of the largest amounts would.
    by_amount: bool = False
    amount_caught: float | None = None
    largest_amounts_caught: float | None = None
    precision_low: float | None = None
    precision_high: float | None = None
    recall_low: float | None = None
    recall_high: float | None = None
    unflagged_rate: float | None = None  # of the positive class: a lender's bad rate

    @property
    def flagged_side(self) -> str:
        """Of the total, in words."""
        return "less" if self.higher_is_safer else "more"


class GroupResult(Struct):
    """An entry of `fairness`, in `evaluate --json` and study.json."""

    column: str
    group: str
    rows: int
    flagged: float | None  # None if its few rows were all in folds that cut unlike the model
    # Its share of rows not flagged, over that of the group where it is highest.
    impact_ratio: float | None
    impact_ratio_low: float | None
    impact_ratio_high: float | None
    is_small: bool  # too small to tell, so that no other group is compared with it
    expected: float  # the mean probability
    base_rate: float | None  # these three need labels
    fp_rate: float | None
    fn_rate: float | None
    # The same as the impact ratio, for its share of rows flagged.
    selection_ratio: float | None = None
    selection_ratio_low: float | None = None
    selection_ratio_high: float | None = None


class Trial(Struct):
    """The held-out result of one way to fit the model. The ratios are the lowest."""

    impact_ratio: float | None
    auc: float | None
    flagged: float
    selection_ratio: float | None = None


class StandIn(Struct):
    column: str
    share: float  # of the gap
    without: Trial | None = None  # fitted again without this column


class Gap(Struct):
    """Between the groups of one column that are flagged most and least often."""

    column: str
    group: str  # most often
    reference: str  # least often
    impact_ratio: Estimate  # of `group`, which is worse off if being flagged is a harm
    stand_ins: list[StandIn]
    as_fitted: Trial | None = None  # to compare with those that do without a column
    selection_ratio: Estimate | None = None  # of `reference`, which is if it is a benefit
    flag_means: FlagMeans | None = None

    def ratios(self) -> dict[FlagMeans, Estimate]:
        """The one that matters, by what being flagged means; or both, if that is not known."""
        both: dict[FlagMeans, Estimate | None] = {
            "harm": self.impact_ratio,
            "benefit": self.selection_ratio,
        }
        return {
            means: ratio
            for means, ratio in both.items()
            if ratio is not None and self.flag_means in (None, means)
        }

    @property
    def could_be_chance(self) -> bool:
        return all(ratio.high >= 1 for ratio in self.ratios().values())


class AmountResult(Struct):
    """Shares of the positive rows' amount."""

    column: str
    caught: Estimate
    largest: float  # by flagging as many rows, but those with the largest amounts


class Results(Struct):
    """Of some labelled rows. The base rate and the next three all fit `confusion`."""

    rows: int
    positives: int
    base_rate: float
    flagged: Estimate | None
    precision: Estimate | None
    recall: Estimate | None
    ranking: Ranking | None  # these two need both classes
    calibration: Calibration | None
    grades: list[Segment]
    cuts: list[Gain]
    net_benefits: list[tuple[float, float]]  # each with its threshold first
    periods: list[Segment]
    fairness: list[GroupResult]
    gaps: list[Gap]
    source: Source
    amount: AmountResult | None = None
    confusion: Confusion | None = None  # files before version 4 lack it
