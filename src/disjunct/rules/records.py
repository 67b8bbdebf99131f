"""What is known of each rule. The field names are those of the rules' CSV and of study.json."""

from msgspec import Struct, field

from disjunct.rules.trust import TRUST_WORDS


class RuleRecord(Struct, kw_only=True):
    rule: int
    conditions: str
    label: str = field(name="class")
    probability: float | None  # of the positive class
    size: float
    real_size: float
    real_rows: float
    synthetic_share: float
    stability: float | None
    precision: float | None
    precision_low: float | None
    precision_high: float | None
    trust: str
    where: str | None = None
    points: int | None = None
    recall: float | None = None  # of its own class
    lift: float | None = None
    cumulative_precision: float | None = None
    cumulative_recall: float | None = None
    factor: str | None = None  # on a scorecard: the columns that it is about
    # For alerts and the user's rules: the training rows that no other of them flags.
    only_rows: int | None = None
    only_positives: int | None = None

    def rate(self, positive: str) -> tuple[float | None, float | None, float | None]:
        """The share of its rows that are positive, and the interval's two ends."""
        if self.label == positive:
            return self.precision, self.precision_low, self.precision_high
        if self.precision is None or self.precision_low is None or self.precision_high is None:
            return None, None, None
        return 1 - self.precision, 1 - self.precision_high, 1 - self.precision_low


class LineRecord(Struct):
    """A line of a scorecard. On a slope, its points run evenly from the first to the second."""

    conditions: str
    points: tuple[float, float]
    rows: float | None  # of training; an earlier release did not count those of "anything else"
    rate: float | None  # the estimate for the positive class, and its interval
    rate_low: float | None
    rate_high: float | None
    is_range: bool = False  # of a numeric column; a table's ranges ascend and adjoin
    ends_at: str = ""  # where the next range starts
    positives: float | None = None  # among its rows; an earlier release did not count them

    @classmethod
    def of_rule(cls, record: RuleRecord, positive: str) -> "LineRecord":
        """The one line of a rule that is no table."""
        points = float(record.points or 0)
        rows = record.real_rows
        positives = record.real_size if record.label == positive else rows - record.real_size
        rate, low, high = record.rate(positive)
        return cls(record.conditions, (points, points), rows, rate, low, high, positives=positives)

    @property
    def observed(self) -> float | None:
        """The share of its rows that were positive."""
        return self.positives / self.rows if self.rows and self.positives is not None else None

    @property
    def points_text(self) -> str:
        return points_text(*self.points)


def points_text(start: float, end: float) -> str:
    texts = [f"{points:+g}" if points else "0" for points in dict.fromkeys([start, end])]
    return " to ".join(texts)


class OutlineNode(Struct, omit_defaults=True):
    """A node of a tree, in reading order. Only a leaf has a rule's number and figures."""

    depth: int
    condition: str
    rows: float
    rule: int
    label: str | None = field(default=None, name="class")
    trust: str | None = None
    precision: float | None = None


class TrustShare(Struct):
    rules: int
    rows: float  # their share of the real rows


def trust_summary(records: list[RuleRecord], n_rows: float = 0) -> dict[str, TrustShare]:
    """For each word of trust, best first, its rules and their share of `n_rows`.

    Rules that overlap count a row more than once, so the shares are capped.
    """
    n_rows = n_rows or sum(record.real_rows for record in records) or 1
    summary = {}
    for word in reversed(TRUST_WORDS):
        rows = [record.real_rows for record in records if record.trust == word]
        summary[word] = TrustShare(len(rows), min(1.0, sum(rows) / n_rows))
    return summary


def trust_by_class(
    records: list[RuleRecord], positive: str, n_rows: float = 0
) -> dict[str, dict[str, TrustShare]]:
    """A `trust_summary` for each class. The positive class comes first, even if it has no rule."""
    n_rows = n_rows or sum(record.real_rows for record in records)
    summaries = {}
    for label in dict.fromkeys([positive, *(record.label for record in records)]):
        own = [record for record in records if record.label == label]
        summaries[label] = trust_summary(own, n_rows)
    return summaries


def by_importance(records: list[RuleRecord], positive: str) -> list[RuleRecord]:
    """The positive class's rules first: the most trusted, then those that catch the most of it."""

    def importance(record: RuleRecord) -> tuple[bool, int, float]:
        caught = record.real_size
        if record.precision is not None:
            caught = record.precision * record.real_rows
        return record.label == positive, TRUST_WORDS.index(record.trust), caught

    return sorted(records, key=importance, reverse=True)
