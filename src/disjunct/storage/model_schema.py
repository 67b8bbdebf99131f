"""The fields of a saved model. A released version's schema never changes."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

Weight = Annotated[float, Meta(ge=0, le=1e308)]
Probability = Annotated[float, Meta(ge=0, le=1)]
Index = Annotated[int, Meta(ge=0, lt=2**31)]
Link = Annotated[int, Meta(ge=-1, lt=2**31)]  # an index, or -1 for none


class TargetV1(Struct):
    name: str
    positive: str
    others: tuple[str, ...]


class ColumnV1(Struct):
    name: str
    kind: Literal["numeric", "nominal"]
    levels: tuple[str, ...]
    is_date: bool
    notation: str
    loose: bool
    spellings: tuple[str, ...]


class NodesV1(Struct):
    parent: list[Link]
    column: list[Link]
    threshold: list[float | None]
    label: list[Index]
    weights: list[list[Weight]]
    first_child: list[Link]
    n_children: list[Index]
    route_start: list[Index]
    route_level: list[Index]
    route_child: list[Index]
    otherwise: list[Link]
    subsets: bool


class AuditV1(Struct):
    stability: list[float | None]
    precision: list[float | None]
    precision_low: list[float | None]
    precision_high: list[float | None]
    trust: list[Literal[0, 1, 2]]  # unproven, fragile, solid


class TrainingRowsV1(Struct):
    values: list[list[float | None]]
    labels: list[Literal[0, 1]]
    small: list[bool]
    k: Annotated[int, Meta(ge=1)]


class ModelV1(Struct):
    treatment: str | None
    settings: dict[str, Any]
    target: TargetV1
    classes: tuple[Any, ...]
    threshold: Probability | None
    columns: list[ColumnV1]
    by_name: bool
    tree: NodesV1
    scores: list[list[Weight]]
    gates: list[Weight] | None
    knots: tuple[list[Weight], list[Weight]] | None
    real: list[list[Weight]]
    synthetic_share: list[Weight]
    audit: AuditV1  # by node
    training_rows: TrainingRowsV1 | None


class ColumnSummaryV2(Struct):
    rows: Index
    gaps: Probability
    shares: list[Probability]
    edges: list[float]


class PromiseV2(Struct):
    auc: float | None
    average_precision: float | None
    precision: float | None
    recall: float | None
    flagged: float


class BaselineV2(Struct):
    rows: Index
    base_rate: Probability
    promise: PromiseV2 | None
    thresholds: list[Probability]
    flagged: list[Probability]
    rule_shares: list[Probability]
    columns: list[ColumnSummaryV2 | None]


class TreeV2(ModelV1, tag_field="kind", tag="tree"):
    inputs: tuple[str, ...]
    left_out: tuple[str, ...]
    observed: bool
    baseline: BaselineV2 | None


class RangeV2(Struct, tag="range"):
    column: Index
    low: float | None
    high: float | None
    includes_low: bool
    includes_high: bool
    gaps: bool


class LevelsV2(Struct, tag="levels"):
    column: Index
    codes: list[float]
    excluded: bool
    gaps: bool


class MissingV2(Struct, tag="missing"):
    column: Index
    present: bool


class RampV2(Struct, tag="ramp"):
    column: Index
    start: float
    end: float
    gap: Probability


class EitherV2(Struct, tag="either"):
    options: "list[list[ConditionV2]]"


ConditionV2 = RangeV2 | LevelsV2 | MissingV2 | RampV2 | EitherV2


class CoverageV2(Struct):
    rows: list[Weight]
    hits: list[Weight]
    shares: list[Weight]
    sizes: list[Weight]  # from rule 0 on


class RuleListV2(Struct, tag_field="kind"):
    treatment: str
    settings: dict[str, Any]
    target: TargetV1
    classes: tuple[Any, Any]
    threshold: Probability
    columns: list[ColumnV1]
    by_name: bool
    inputs: tuple[str, ...]
    left_out: tuple[str, ...]
    observed: bool
    baseline: BaselineV2
    rules: list[list[ConditionV2]]
    n_given: Index
    audit: AuditV1  # by rule
    coverage: CoverageV2
    base_rate: Probability


class ScorecardV2(RuleListV2, tag="scorecard"):
    points: list[float]
    base: float


class AlertsV2(RuleListV2, tag="alerts"):
    rates: list[Probability]  # from rule 0 on
    added: tuple[list[Weight], list[Weight]]
    flags_any: bool


ModelV2 = TreeV2 | ScorecardV2 | AlertsV2
