"""A model's results, as it is saved with them. So no field may be renamed.

Measures are fractions, and intervals are of 95%.
"""

from msgspec import Struct

from disjunct.errors import NoteKind
from disjunct.metrics.gains import Gain


class Estimate(Struct):
    value: float
    low: float
    high: float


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


class GroupResult(Struct):
    """An entry of `fairness`, in `evaluate --json` and study.json."""

    column: str
    group: str
    rows: int
    flagged: float
    # Its share of rows not flagged, over that of the group where it is highest.
    impact_ratio: float | None
    impact_ratio_low: float | None
    impact_ratio_high: float | None
    is_small: bool  # too small to tell, so that no other group is compared with it
    expected: float  # the mean probability
    base_rate: float | None  # the last three need labels
    fp_rate: float | None
    fn_rate: float | None


class Trial(Struct):
    """The held-out result of one way to fit the model."""

    impact_ratio: float | None  # the lowest
    auc: float | None
    flagged: float


class StandIn(Struct):
    column: str
    share: float  # of the gap
    without: Trial | None = None  # fitted again without this column


class Gap(Struct):
    """Between the group with the lowest impact ratio, and the one that it is compared with."""

    column: str
    group: str
    reference: str
    impact_ratio: Estimate
    stand_ins: list[StandIn]
    as_fitted: Trial | None = None  # to compare with those that do without a column


class AmountResult(Struct):
    """Shares of the positive rows' amount."""

    column: str
    caught: Estimate
    largest: float  # by flagging as many rows, but those with the largest amounts


class Results(Struct):
    """On the held-out rows of folds, or on a test file."""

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
    amount: AmountResult | None = None


class PolicyCost(Struct):
    """What the same folds give without the policy. Protected columns stay out."""

    auc: float
    recall: float | None
    auc_lost: Estimate


class Remark(Struct):
    """Something that `fit` told its user."""

    text: str
    kind: NoteKind


class Review(Struct):
    data: str  # the training file's name; empty for rows from Python
    fitted_on: str  # the day
    version: str
    period: tuple[str, str] | None  # the training rows' first and last time
    folds: Results | None  # None where the rows were too few for any
    fold_aucs: list[float]
    policy_cost: PolicyCost | None = None
    remarks: list[Remark] = []
    sample_rows: int | None = None  # of a long table: those that the folds are from
