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


def trust_summary(records: list[RuleRecord]) -> dict[str, TrustShare]:
    total = sum(record.real_rows for record in records)
    groups = {word: [r for r in records if r.trust == word] for word in reversed(TRUST_WORDS)}
    return {
        word: TrustShare(len(group), sum(record.real_rows for record in group) / total)
        for word, group in groups.items()
    }
