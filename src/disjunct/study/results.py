"""What a study found. These records are public, as study.json and as a `Study`'s dictionaries.

So no field may be renamed, and a new one needs a default. Measures are fractions.
"""

from msgspec import UNSET, Struct, UnsetType, field

from disjunct.assess.records import Gain, Gap, GroupResult, Source
from disjunct.metrics.confusion import Confusion
from disjunct.models.spec import MaxRules
from disjunct.rules.records import LineRecord, OutlineNode, RuleRecord, TrustShare

FEW_FOLDS = 5  # with fewer, an interval can be wider than the whole scale


class Figure(Struct):
    """A measure over the folds in which it is defined."""

    mean: float | None
    sd: float | None
    folds: int = 0
    rank: int | UnsetType | None = UNSET  # as the paper ranks its unpruned treatments


class Points(Struct):
    x: list[float]
    y: list[float]


class Errors(Struct, omit_defaults=True):
    rows: int
    errors: int
    weighted: float | None = None  # the error rate, where rows have weights

    @property
    def rate(self) -> float:
        return self.errors / self.rows if self.weighted is None else self.weighted


class SizeBand(Struct):
    """Held-out rows under rules of these sizes, by the class that the rule predicts."""

    least: int = field(name="from")
    below: int | None
    negative: Errors
    positive: Errors


class TreatmentResult(Struct):
    summary: str
    kind: str
    rebalances: bool
    auc: Figure
    ec: Figure
    ec_real: Figure
    leaves: Figure
    rules: Figure
    average_precision: Figure
    brier: Figure
    calibration_error: Figure
    threshold: Figure
    tp_rate: Figure
    fn_rate: Figure
    fp_rate: Figure
    tn_rate: Figure
    precision: Figure
    balanced_accuracy: Figure
    confusion: Confusion
    curves: dict[str, Points | None]
    errors: dict[str, list[SizeBand]]
    learner: str = ""
    conditions: Figure = field(default_factory=lambda: Figure(None, None))
    recall: Figure = field(default_factory=lambda: Figure(None, None))  # at the budget
    gains: list[Gain] = []
    cuts: list[Gain] = []  # the same, in finer steps
    # Whether those thresholds are a model's that was fitted on all rows, and not the folds' own.
    is_fitted: bool = False
    cuts_source: Source | None = None  # the held-out rows that their figures are from
    cuts_rows: int | None = None
    alone: str | None = None  # if it rebalances: the treatment that is the same but for that
    # With an amount: the share of the positives' that the budget catches, and that its rival does.
    amount_caught: Figure | None = None
    largest_amounts_caught: Figure | None = None

    @property
    def is_outside_estimator(self) -> bool:
        return self.kind in ("yardstick", "custom")

    @property
    def is_c45(self) -> bool:
        return self.kind in ("tree", "hybrid")

    @property
    def has_overlapping_rules(self) -> bool:
        return not self.is_c45 and not self.is_outside_estimator

    @property
    def is_readable(self) -> bool:
        """Whether its rules are the whole model. A hybrid also needs its training rows."""
        return not self.is_outside_estimator and self.kind != "hybrid"


class SizePoint(Struct):
    rules: float | None
    conditions: float | None
    auc: float | None
    average_precision: float | None
    recall: float | None
    most_rules: MaxRules | None = None  # that it was allowed


class Comparison(Struct):
    """A difference from the baseline, with its 95% interval."""

    mean: float | None
    low: float | None
    high: float | None
    p: float
    p_holm: float


class Rebalancing(Struct):
    """Whether any way of rebalancing beats the same learner without it."""

    helps: bool
    best: str | None
    # The one that helps most or comes closest, and its gain over `against`. The interval allows
    # for the number of ways that were tried.
    closest: str = ""
    against: str = ""
    gain: float | None = None
    low: float | None = None
    high: float | None = None
    settled: bool = False  # whether a gain that matters is shown, or ruled out


class Verdict(Struct):
    baseline: str
    better: list[str]
    worse: list[str]
    recommended: str | None
    comparisons: dict[str, Comparison]
    sentences: list[str] = []
    text: str = ""
    command: str | None = None
    use: str | None = None
    rebalancing: dict[str, Rebalancing] = {}
    metric: str = "auc"
    best: str | None = None  # of all that were run
    cost: float | None = None  # how far the readable choice trails it
    beats_chance: bool = True  # whether the best is shown to
    answers: dict[str, str] = {}  # in words: "rebalance", "model" and "cost"


class ColumnFacts(Struct, omit_defaults=True):
    name: str
    kind: str
    levels: int | None = None
    date: bool = False


class Profile(Struct):
    safe: float
    borderline: float
    rare: float
    outlier: float
    examined: int


class DataFacts(Struct):
    name: str
    rows: int
    positives: int
    target: str
    positive: str
    negative: str
    columns: list[ColumnFacts]
    notes: list[str]
    warnings: list[str]
    profile: Profile
    questions: list[str] = []
    contributions: dict[str, float] = {}  # the AUC that shuffling each column costs
    weight: str | None = None  # the column of weights
    weighted_rate: float | None = None  # of the positive class
    amount: str | None = None  # the column that is at stake

    @property
    def base_rate(self) -> float:
        return self.weighted_rate or self.positives / self.rows


class Settings(Struct):
    folds: int
    repeats: int
    seed: int
    split: str
    cost_ratio: float | None
    disjunct: str
    command: str | None = None
    budget: float | None = None


class AuditedModel(Struct):
    treatment: str
    threshold: float | None
    rule_count: int
    trust: dict[str, TrustShare]
    rules: list[RuleRecord]
    outline: list[OutlineNode]
    kind: str = "tree"
    trust_by_class: dict[str, dict[str, TrustShare]] = {}
    ladder: list[tuple[int, float]] = []  # a scorecard's totals, and their probabilities
    footnotes: list[str] = []
    tables: dict[str, list[LineRecord]] = {}  # of a scorecard, by the number of their rule
    instruction: str = ""  # how to add up a scorecard's points
    higher_is_safer: bool = False

    def lines_of(self, rule: RuleRecord, positive: str) -> list[LineRecord]:
        return self.tables.get(str(rule.rule)) or [LineRecord.of_rule(rule, positive)]

    @property
    def has_points(self) -> bool:
        return bool(self.ladder) or any(rule.points is not None for rule in self.rules)


class StudyResults(Struct):
    data: DataFacts
    settings: Settings
    treatments: dict[str, TreatmentResult]
    verdict: Verdict
    model: AuditedModel | None  # the recommended tree
    folds: list[dict[str, str | int | float | None]]  # the rows of folds.csv
    models: list[AuditedModel] = []  # beside that tree: the one to use, and the scorecard
    sizes: list[SizePoint] = []
    fairness: list[GroupResult] = []
    fairness_gaps: list[Gap] = []
    fairness_of: str | None = None  # the treatment that those two are of

    @property
    def measured_folds(self) -> int:
        """Those, over all repeats, in which every treatment has the verdict's measure."""
        counts = [getattr(each, self.verdict.metric).folds for each in self.treatments.values()]
        return int(min(counts))

    @property
    def has_few_folds(self) -> bool:
        return self.measured_folds < FEW_FOLDS


METRICS = {"auc": "AUC", "average_precision": "average precision", "recall": "recall at the budget"}
