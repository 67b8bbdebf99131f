"""What a model is saved with for its page. So no field may be renamed."""

from msgspec import Struct

from disjunct.assess.records import Estimate, Results
from disjunct.errors import NoteKind


class PolicyCost(Struct):
    """What the same folds give without the policy. Protected columns stay out."""

    auc: float
    recall: float | None
    auc_lost: Estimate


class Remark(Struct):
    """Something that `fit` told its user."""

    text: str
    kind: NoteKind


class ColumnUse(Struct):
    """Whether the model uses a column and, if not, why. The figures are of the column alone."""

    column: str
    information_value: float | None
    auc: float | None
    used: bool
    why: str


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
    test: Results | None = None  # on the test file that the fit was given
    test_digest: str | None = None  # by which to know that file again
    columns: list[ColumnUse] = []

    def results(self) -> list[Results]:
        return [each for each in (self.folds, self.test) if each]
