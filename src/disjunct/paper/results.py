"""What the replication found. These records are public, as paper.json."""

from msgspec import Struct, field

from disjunct.study.results import Figure, Points

WAYS = ("held_out", "test_fold", "published")


class Cell(Struct):
    """One treatment on one data set: its measures under each way of scoring."""

    held_out: dict[str, Figure]
    test_fold: dict[str, Figure]
    published: dict[str, Figure]
    curves: dict[str, Points | None]

    def figure(self, way: str, measure: str) -> Figure:
        figures: dict[str, Figure] = getattr(self, way)
        return figures[measure]


class SetFacts(Struct):
    rows: int
    numeric: int
    nominal: int
    positive: str
    negative: str
    positives: int
    published_share: float | None


class Gap(Struct):
    bias: float
    mean_absolute: float
    cells: int


class Finding(Struct):
    in_favour: int = field(name="for")
    against: int
    tied: int
    mean_difference: float | None
    p: float
    verdict: str


class Conclusion(Struct):
    claim: str
    measure: str
    comparison: str
    margin: float
    held_out: Finding
    test_fold: Finding


class Friedman(Struct):
    ranks: dict[str, float]
    p: float | None
    critical_difference: float


Cells = dict[str, dict[str, Cell]]  # by data set and treatment


class PaperResults(Struct):
    settings: dict[str, int | str]
    notes: list[str]
    data: dict[str, SetFacts]
    datasets: Cells
    agreement: dict[str, dict[str, Gap]]  # by way of scoring and measure
    conclusions: list[Conclusion]
    friedman: dict[str, Friedman]
