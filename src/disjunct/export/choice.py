"""Choose which of a model's rules to show."""

from typing import NamedTuple

from disjunct.errors import require_whole, unknown
from disjunct.export.text import layout_of
from disjunct.models.model import Model
from disjunct.rules.records import RuleRecord
from disjunct.rules.trust import TRUST_WORDS
from disjunct.table.schema import level_text, loose_key


class Choice(NamedTuple):
    label: object = None
    trust: str | None = None
    top: int | None = None

    def among(self, model: Model) -> list[RuleRecord]:
        records = model.records()
        if self.label is not None:
            label = _class_named(level_text(self.label), model.class_names)
            records = [record for record in records if record.label == label]
        if self.trust is not None:
            if self.trust not in TRUST_WORDS:
                raise unknown("word of trust", self.trust, TRUST_WORDS)
            records = [record for record in records if record.trust == self.trust]
        if self.top is not None:
            require_whole("The number of top rules", self.top, 1)
            records = layout_of(model).most_important_first(records)[: self.top]
        return records


EVERY_RULE = Choice()


def _class_named(name: str, classes: list[str]) -> str:
    if name in classes:
        return name
    for each in classes:
        if loose_key(each) == loose_key(name):
            return each
    raise unknown("class", name, classes)
