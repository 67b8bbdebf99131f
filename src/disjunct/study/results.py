"""What a study found. These records are public, as study.json and as a `Study`'s dictionaries.

So no field may be renamed, and a new one needs a default. Measures are fractions.
"""

from msgspec import UNSET, Struct, UnsetType, field

from disjunct.metrics.confusion import Confusion
from disjunct.rules.records import OutlineNode, RuleRecord, TrustShare


class Figure(Struct):
    """A measure over the folds in which it is defined."""

    mean: float | None
    sd: float | None
    folds: int = 0
    rank: int | UnsetType | None = UNSET  # as the paper ranks its unpruned treatments


class Points(Struct):
    x: list[float]
    y: list[float]


class Errors(Struct):
    rows: int
    errors: int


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


class Comparison(Struct):
    """A difference from the baseline, with its 95% interval."""

    mean: float | None
    low: float | None
    high: float | None
    p: float
    p_holm: float


class Verdict(Struct):
    baseline: str
    better: list[str]
    worse: list[str]
    recommended: str | None
    comparisons: dict[str, Comparison]
    sentences: list[str] = []
    text: str = ""
    command: str | None = None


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


class Settings(Struct):
    folds: int
    repeats: int
    seed: int
    split: str
    cost_ratio: float | None
    disjunct: str
    command: str | None = None


class AuditedModel(Struct):
    treatment: str
    threshold: float | None
    rule_count: int
    trust: dict[str, TrustShare]
    rules: list[RuleRecord]
    outline: list[OutlineNode]


class StudyResults(Struct):
    data: DataFacts
    settings: Settings
    treatments: dict[str, TreatmentResult]
    verdict: Verdict
    model: AuditedModel | None
    folds: list[dict[str, str | int | float | None]]  # the rows of folds.csv
