"""What is known of each rule. The field names are those of the rules' CSV and of study.json."""

from msgspec import Struct, field

from disjunct.rules.trust import TRUST_WORDS


class RuleRecord(Struct, kw_only=True):
    rule: int
    conditions: str
    label: str = field(name="class")
    probability: float  # of the positive class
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

    def rate(self, positive: str) -> tuple[float | None, float | None, float | None]:
        """The share of its rows that are positive, and the interval's two ends."""
        if self.label == positive:
            return self.precision, self.precision_low, self.precision_high
        a, b, c = (
            x if x is None else 1 - x
            for x in (self.precision, self.precision_high, self.precision_low)
        )
        return a, b, c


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


def trust_summary(records: list[RuleRecord], total: float = 0) -> dict[str, TrustShare]:
    """Rules that overlap count a row more than once, so shares of the `total` are capped."""
    total = total or sum(record.real_rows for record in records) or 1
    groups = {word: [r for r in records if r.trust == word] for word in reversed(TRUST_WORDS)}
    return {
        word: TrustShare(len(group), min(1.0, sum(record.real_rows for record in group) / total))
        for word, group in groups.items()
    }


def trust_by_class(
    records: list[RuleRecord], positive: str, total: float = 0
) -> dict[str, dict[str, TrustShare]]:
    """The positive class comes first, even if it has no rule."""
    total = total or sum(record.real_rows for record in records)
    labels = dict.fromkeys([positive, *(record.label for record in records)])
    return {
        label: trust_summary([r for r in records if r.label == label], total) for label in labels
    }


def by_importance(records: list[RuleRecord], positive: str) -> list[RuleRecord]:
    """The positive class's rules first: the most trusted, then those that catch the most of it."""
    return sorted(
        records,
        key=lambda r: (
            r.label != positive,
            -TRUST_WORDS.index(r.trust),
            -(r.real_size if r.precision is None else r.precision * r.real_rows),
        ),
    )
