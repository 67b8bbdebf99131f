"""The fields that every saved model has, as of the current version. Each kind adds its own.

Earlier versions are migrated to these as JSON, in `storage/migrations.py`. A ValueError from here
or from a kind's `file.py` is reported as damage to the file.
"""

from dataclasses import replace
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta, Struct
from msgspec.structs import asdict

from disjunct._arrays import Floats
from disjunct._files import Json
from disjunct.expressions.standard import in_sql, in_words
from disjunct.models.amounts import AmountCut
from disjunct.models.baseline import Baseline, RowEvidence, UsualValues
from disjunct.models.changes import Refresh
from disjunct.models.model import CommonFields, Label, Model, Recency
from disjunct.models.saved_review import Review
from disjunct.models.spec import FitSpec
from disjunct.policy.records import Marks
from disjunct.rules.trust import Audit
from disjunct.table.cell_options import CellOptions
from disjunct.table.centuries import EARLIEST_FIRST_YEAR
from disjunct.table.roles import RoleNames
from disjunct.table.schema import USUAL_FIRST_YEAR, Column, Expression, underived
from disjunct.table.target import Target

Weight = Annotated[float, Meta(ge=0, le=1e308)]
Probability = Annotated[float, Meta(ge=0, le=1)]
Index = Annotated[int, Meta(ge=0, lt=2**31)]


class SavedTarget(Struct):
    name: str
    positive: str
    others: tuple[str, ...]
    joined: tuple[str, ...] = ()
    left_out: tuple[str, ...] | None = None


class SavedExpression(Struct):
    sql: str
    inputs: "list[SavedColumn]"
    in_rule: bool
    floored: tuple[str, ...] = ()


class SavedColumn(Struct):
    name: str
    kind: Literal["numeric", "nominal"]
    levels: tuple[str, ...]
    is_date: bool
    notation: str
    loose: bool
    spellings: tuple[str, ...]
    gap_codes: tuple[str, ...] = ()
    first_year: Annotated[int, Meta(ge=EARLIEST_FIRST_YEAR, le=USUAL_FIRST_YEAR)] = USUAL_FIRST_YEAR
    open_ends: tuple[tuple[str, float], ...] = ()
    is_ordered: bool = False
    scale_length: Index | None = None
    is_cycle: bool = False
    label: str = ""
    form: str = ""
    unit: str = ""
    header: str = ""
    expression: SavedExpression | None = None

    def to_column(self) -> Column:
        fields = asdict(self)
        del fields["expression"]
        column = Column(**fields)
        if self.expression is None:
            return column
        from disjunct.expressions.checking import node_of  # sqlglot is slow to import

        inputs = tuple(each.to_column() for each in self.expression.inputs)
        require(inputs and underived(inputs) == inputs, "an expression has no plain inputs")
        expression = replace(Expression(**asdict(self.expression)), inputs=inputs)
        # Its SQL goes into exports, so it must be just what we would have written.
        node = node_of(expression)
        require(in_sql(node) == expression.sql, "an expression has been changed")
        is_levels = node.kind in ("text", "condition")
        require(is_levels == (self.kind == "nominal"), "an expression is of another kind")
        expression = replace(
            expression, words=in_words(node), is_condition=node.kind == "condition"
        )
        return replace(column, expression=expression)


class SavedAudit(Struct):
    stability: list[float | None]
    precision: list[float | None]
    precision_low: list[float | None]
    precision_high: list[float | None]
    trust: list[Literal[0, 1, 2]]  # unproven, fragile, solid

    def to_audit(self, size: int) -> Audit:
        return Audit(
            stability=as_array(self.stability, size),
            precision=as_array(self.precision, size),
            precision_low=as_array(self.precision_low, size),
            precision_high=as_array(self.precision_high, size),
            trust=as_array(self.trust, size).astype(np.int64),
        )


class SavedColumnSummary(Struct):
    rows: Index
    gaps: Probability
    shares: list[Probability]
    edges: list[float]
    rates: list[Probability | None] = []


class SavedPromise(Struct):
    auc: float | None
    average_precision: float | None
    precision: float | None
    recall: float | None
    flagged: float


class SavedBaseline(Struct):
    rows: Index
    base_rate: Probability
    promise: SavedPromise | None
    thresholds: list[Probability]
    flagged: list[Probability]
    rule_shares: list[Probability]
    columns: list[SavedColumnSummary | None]
    evidence: RowEvidence | None = None
    digest: str | None = None
    marks: Marks | None = None
    usual: dict[str, UsualValues] | None = None


class SavedModel(Struct):
    """A kind subclasses this with its own fields, and the two methods that pack and unpack them."""

    kind: str
    treatment: str | None  # repeats the spec's, for whoever reads the file
    spec: FitSpec | None
    settings: dict[str, Any]
    target: SavedTarget
    classes: tuple[Label, ...]
    threshold: Probability | None
    amount: AmountCut | None
    columns: list[SavedColumn]
    roles: RoleNames
    reading: CellOptions
    recency: Recency | None
    review: Review | None
    refresh: Refresh | None
    by_name: bool
    from_pandas: bool
    inputs: tuple[str, ...]
    left_out: tuple[str, ...]
    observed: bool
    baseline: SavedBaseline | None
    audit: SavedAudit  # by rule, but for a tree by node

    @classmethod
    def fields_of(cls, model: Model) -> Json:
        """The values of this record's fields. A kind adds its own to these."""
        return {
            "kind": model.kind,
            "treatment": model.treatment,
            "spec": model.spec and vars(model.spec),
            "settings": model.settings,
            "target": vars(model.target),
            "classes": model.classes,
            "threshold": model.threshold,
            "amount": model.amount,
            "columns": [_column_fields(column) for column in model.schema],
            "roles": model.roles,
            "reading": model.reading,
            "recency": model.recency,
            "review": model.review,
            "refresh": model.refresh,
            "by_name": model.by_name,
            "from_pandas": model.from_pandas,
            "inputs": model.inputs,
            "left_out": model.left_out,
            "observed": model.observed,
            "baseline": model.baseline,
            "audit": model.audit._asdict(),
        }

    def to_model(self) -> Model:
        raise NotImplementedError

    def common_fields(self) -> CommonFields:
        return CommonFields(
            schema=tuple(column.to_column() for column in self.columns),
            classes=self.classes,
            target=Target(**asdict(self.target)),
            spec=self.spec,
            roles=self.roles,
            reading=self.reading,
            recency=self.recency,
            amount=self.amount,
            review=self.review,
            refresh=self.refresh,
            left_out=self.left_out,
            settings=self.settings,
            by_name=self.by_name,
            from_pandas=self.from_pandas,
            inputs=self.inputs,
            baseline=msgspec.convert(self.baseline, Baseline | None, from_attributes=True),
            observed=self.observed,
        )


def _column_fields(column: Column) -> Json:
    if column.expression is None:
        return vars(column)
    inputs = [vars(each) for each in column.expression.inputs]
    return vars(column) | {"expression": vars(column.expression) | {"inputs": inputs}}


def require(condition: Any, complaint: str) -> None:
    """`condition` is one truth value, or an array of them."""
    if not np.all(condition):
        raise ValueError(complaint)


def as_array(values: object, *shape: int) -> Floats:
    """A null becomes NaN, and a wrong number of values raises."""
    return np.array(values, np.float64).reshape(shape)
