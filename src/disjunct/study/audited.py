"""A fitted model's rules, as a study keeps them and a page shows them."""

from collections.abc import Callable
from typing import TypeVar

from disjunct.export.text import layout_of
from disjunct.models.model import Model
from disjunct.rules.records import trust_by_class, trust_summary
from disjunct.study.results import AuditedModel

Item = TypeVar("Item")
# study.json keeps the rules and outline nodes that cover the most rows.
MOST_RULES, MOST_OUTLINE_NODES, DEEPEST_OUTLINE = 5_000, 1_500, 60


def audited_model(model: Model, n_rows: int = 0) -> AuditedModel:
    records = model.records()
    layout = layout_of(model)
    outline = [line for line in model.outline() if line.depth <= DEEPEST_OUTLINE]
    return AuditedModel(
        treatment=model.treatment or "",
        threshold=model.threshold,
        rule_count=len(records),
        trust=trust_summary(records, n_rows),
        rules=_largest(records, lambda record: record.real_rows, MOST_RULES),
        outline=_largest(outline, lambda line: line.rows, MOST_OUTLINE_NODES),
        kind=model.kind,
        trust_by_class=trust_by_class(records, model.target.positive, n_rows),
        ladder=layout.ladder(),
        footnotes=layout.footnotes(),
        tables={str(number): lines for number, lines in model.tables().items()},
        instruction=layout.instruction(),
        higher_is_safer=model.policy.scale is not None,
    )


def _largest(items: list[Item], size: Callable[[Item], float], most: int) -> list[Item]:
    """The largest items in their own order. Ties go to the earlier, so a parent is kept first."""
    kept = sorted(range(len(items)), key=lambda place: -size(items[place]))[:most]
    return [items[place] for place in sorted(kept)]
