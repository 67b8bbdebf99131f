"""What the files of rule lists share: conditions, and the counts of each rule."""

import numpy as np
from msgspec import Struct

from disjunct._files import Json
from disjunct.models.file import Index, Probability, SavedModel, Weight, as_array, require
from disjunct.models.model import Model
from disjunct.models.rule_list.model import Coverage, RuleListModel
from disjunct.rules.conditions import Condition, Either, Levels, Missing, OnOneColumn, Range, Rule
from disjunct.table.schema import Schema


class SavedRange(Struct, tag="range"):
    column: Index
    low: float | None  # None where it has no such end
    high: float | None
    includes_low: bool
    includes_high: bool
    gaps: bool

    def to_condition(self, schema: Schema) -> Range:
        require(schema[self.column].kind == "numeric", "levels are compared by size")
        low = -np.inf if self.low is None else self.low
        high = np.inf if self.high is None else self.high
        return Range(self.column, low, high, self.includes_low, self.includes_high, self.gaps)


class SavedLevels(Struct, tag="levels"):
    column: Index
    codes: list[float]
    excluded: bool
    gaps: bool

    def to_condition(self, schema: Schema) -> Levels:
        column = schema[self.column]
        if column.kind == "nominal":
            require(np.isin(self.codes, np.arange(len(column.levels))), "a level is unknown")
        return Levels(self.column, frozenset(self.codes), self.excluded, self.gaps)


class SavedMissing(Struct, tag="missing"):
    column: Index
    present: bool

    def to_condition(self, schema: Schema) -> Missing:
        require(self.column < len(schema), "a column is unknown")
        return Missing(self.column, self.present)


class SavedEither(Struct, tag="either"):
    options: "list[list[SavedCondition]]"

    def to_condition(self, schema: Schema) -> Either:
        require(len(self.options) > 0, "a rule is empty")
        return Either(tuple(to_rule(option, schema) for option in self.options))


SavedCondition = SavedRange | SavedLevels | SavedMissing | SavedEither


class SavedCoverage(Struct):
    rows: list[Weight]
    hits: list[Weight]
    shares: list[Weight]
    sizes: list[Weight]  # from rule 0 on
    only: tuple[tuple[Index, Index], ...] = ()

    def to_coverage(self, n_rules: int) -> Coverage:
        return Coverage(
            rows=as_array(self.rows, n_rules),
            hits=as_array(self.hits, n_rules),
            shares=as_array(self.shares, n_rules),
            sizes=as_array(self.sizes, n_rules + 1),
            only=self.only,
        )


class SavedRuleList(SavedModel):
    n_given: Index
    coverage: SavedCoverage
    base_rate: Probability

    def __post_init__(self) -> None:
        require(len(self.classes) == 2, "it should have two classes")
        require(self.threshold is not None, "it has no threshold")
        require(self.baseline is not None, "it has no summaries")

    @classmethod
    def fields_of(cls, model: Model) -> Json:
        assert isinstance(model, RuleListModel)
        return super().fields_of(model) | {
            "n_given": model.scorer.n_given,
            "coverage": model.coverage._asdict(),
            "base_rate": model.base_rate,
        }


def to_rule(saved: list[SavedCondition], schema: Schema) -> Rule:
    require(len(saved) > 0, "a rule is empty")
    rule = tuple(condition.to_condition(schema) for condition in saved)
    ranges = [condition for condition in rule if isinstance(condition, Range)]
    require(all(each.bounds() for each in ranges), "a range has no ends")
    return rule


def saved_rule(rule: Rule) -> list[SavedCondition]:
    return [_saved_condition(condition) for condition in rule]


def _saved_condition(condition: Condition) -> SavedCondition:
    if isinstance(condition, Either):
        return SavedEither([saved_rule(option) for option in condition.options])
    return saved_comparison(condition)


def saved_comparison(condition: OnOneColumn) -> SavedRange | SavedLevels | SavedMissing:
    match condition:
        case Range(column, low, high, includes_low, includes_high, or_missing):
            return SavedRange(column, low, high, includes_low, includes_high, or_missing)
        case Levels(column, codes, excluded, or_missing):
            return SavedLevels(column, sorted(codes), excluded, or_missing)
        case Missing(column, present):
            return SavedMissing(column, present)
