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
