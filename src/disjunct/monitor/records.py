"""What a check of a model finds. The fields are the keys of `evaluate --json`."""

from msgspec import Struct, field

from disjunct.assess.records import Gain, Gap, GroupResult
from disjunct.metrics.confusion import Confusion
from disjunct.metrics.shares import Share
from disjunct.models.baseline import Promise, RowEvidence
from disjunct.rules.records import RuleRecord
from disjunct.scoring.queued import QueueFacts

# The status of a rule, or of one of its bands.
HOLDS = "holds"
DECAYED = "decayed"
UNCLEAR = "unclear"
TOO_FEW = "too few rows"
NOT_JUDGED = "not judged"  # on rows that its promise is from

# The status of a group. It may also have too few rows.
STEADY = "no clear change"
CHANGED = "changed"
DIFFERS = "differs"  # from what the model predicted, as it may well have done in training
NO_LABELS = "no labels"

# What can raise the alarm.
RULES = "rules"
COLUMNS = "columns"
RANKING = "ranking"
BASE_RATE = "base rate"
LEVEL = "level"  # of the probabilities: too high or too low
SLOPE = "slope"  # of the probabilities: too sure
GROUPS = "groups"
COMPARISON = "comparison"  # a column that only the other model uses is broken


class ScoredBand(Struct):
    """A line of a scorecard's table. The rates are of the positive class."""

    conditions: str
    points: str
    rows: int
    trained_rate: float | None
    rate: float | None = None
    status: str = TOO_FEW


class ScoredRule(RuleRecord, kw_only=True):
    """`rows` and `correct` count the labelled rows, if there are any."""

    rows: int
    correct: int | None = None  # in a tree, those for which the model's own answer was right
    status: str = TOO_FEW
    share: float  # of all new rows
    trained_share: float
    expected: float | None = None  # the precision to expect, once the base rate is allowed for
    observed: float | None = None
    cost: float | None = None  # the rows that it gets wrong beyond its promise
    fell_with_base_rate: bool = False  # it is less precise, but the base rate explains that
    bands: list[ScoredBand] = field(default_factory=list)


class Drift(Struct):
    column: str
    used: bool  # by the model
    kinds: list[str]  # of "gaps", "unseen levels", "range" and "distribution"
    size: float  # the share of rows that would have to change to undo it
    text: str


class Comparison(Struct, kw_only=True):
    """The model less another one, on the same rows. Gains and rates need labels."""

    auc: float | None = None  # the other model's, as are the next three
    flagged: float
    precision: float | None = None
    recall: float | None = None
    auc_gain: float | None = None
    auc_gain_low: float | None = None
    auc_gain_high: float | None = None
    newly_flagged: int  # rows
    newly_flagged_rate: float | None  # of the positive class among them
    no_longer_flagged: int
    no_longer_flagged_rate: float | None
    seen: str = ""  # a sentence, if these rows shaped either model. Then there is no gain
    drift: list[Drift] = []  # of the columns that only the other model uses

    @property
    def broken(self) -> list[Drift]:
        """Those that have done more than shift, which makes the comparison unfair."""
        return [each for each in self.drift if each.kinds != ["distribution"]]


class Evaluation(Struct, kw_only=True):
    """A measure that needs labels is None without them."""

    rows: int  # the labelled ones, if there are any
    all_rows: int  # labelled or not. Only `flagged_of_all`, `fairness` and drift are of these
    flagged_of_all: float
    seen: str = ""  # a sentence, if these rows shaped the model. Then nothing is said to hold
    rules_promised_in: str = "training"  # or the fit's test file
    is_fits_test: bool = False  # whether these rows are that file
    positives: int | None = None
    positive: str
    negative: str
    threshold: float | None
    confusion: Confusion | None = None
    recall: float | None = None
    tp_rate: float | None = None  # the same, by the paper's name
    fn_rate: float | None = None
    fp_rate: float | None = None
    tn_rate: float | None = None
    precision: float | None = None
    balanced_accuracy: float | None = None
    auc: float | None = None
    average_precision: float | None = None
    brier: float | None = None
    ec: float | None = None
    ec_real: float | None = None
    calibration_slope: float | None = None
    intervals: dict[str, tuple[float, float]] = {}  # of 95%, by the key of their figure
    # What the model's own probabilities say of these rows, which is right if it is calibrated.
    expected_base_rate: float
    expected_precision: float | None
    expected_recall: float | None
    expected_auc: float | None
    rules: list[ScoredRule]
    gains: list[Gain] = []
    drift: list[Drift] = []
    kind: str
    flagged: float
    promised: Promise | None
    base_rate: float | None = None
    trained_base_rate: float
    trained_rows: int
    weighted: bool = False
    evidence: RowEvidence  # the ordinary rows that the new ones are worth
    trained_evidence: RowEvidence
    sample_rows: int | None = None  # of a long table: those on which drift and chance are judged
    unplaced_rows: int = 0  # of a long table: in groups so small that the sample lacks them
    troubles: list[str] = []  # whatever raised the alarm
    alarm: bool = False
    verdict: list[str] = []
    fairness: list[GroupResult] = []
    fairness_gaps: list[Gap] = []
    # With an amount: shares of the positive rows' amount, and any cut of the expected amount.
    amount_caught: float | None = None
    amount_caught_low: float | None = None
    amount_caught_high: float | None = None
    largest_amounts_caught: float | None = None  # by as many rows with the largest amounts
    amount_threshold: float | None = None
    queue: QueueFacts | None = None  # if that decided which rows are flagged
    against: Comparison | None = None
    by: str | None = None  # the column that makes the `groups`
    by_period: bool = False  # whether they follow each other in time
    groups: "list[Evaluation]" = []
    group: str | None = None
    status: str | None = None  # of a group

    @property
    def rows_words(self) -> str:
        """Those that `fairness` is of."""
        return "these rows" if self.all_rows == self.rows else "all rows, labelled or not"

    def positive_share(self) -> Share:
        assert self.base_rate is not None
        return Share(self.base_rate, self.evidence.rows_for_rate(self.base_rate))

    def trained_positive_share(self) -> Share:
        rate = self.trained_base_rate
        return Share(rate, self.trained_evidence.rows_for_rate(rate))

    def decayed(self) -> list[ScoredRule]:
        """The most costly first."""
        decayed = [rule for rule in self.rules if rule.status == DECAYED]
        return sorted(decayed, key=lambda rule: -(rule.cost or 0))

    def groups_with(self, status: str) -> "list[Evaluation]":
        return [group for group in self.groups if group.status == status]

    def raise_alarm(self, trouble: str) -> None:
        self.troubles.append(trouble)
        self.alarm = True
