"""A scorecard's part of a model file."""

from msgspec import Struct

from disjunct._files import Json
from disjunct.models.file import Index, Probability, require
from disjunct.models.model import Model
from disjunct.models.rule_list.file import SavedCondition, SavedRuleList, saved_rule, to_rule
from disjunct.models.scorecard.card import Card
from disjunct.models.scorecard.model import ScorecardModel
from disjunct.rules.factors import Factor, Flat, Ramp
from disjunct.table.schema import Schema


class SavedFlat(Struct, tag="flat"):
    rule: list[SavedCondition]
    points: float

    def to_factor(self, schema: Schema) -> Flat:
        return Flat(to_rule(self.rule, schema), self.points)


class SavedRamp(Struct, tag="ramp"):
    column: Index
    start: float
    end: float
    gap: Probability  # the share of the points that a missing value gets
    points: float

    def to_factor(self, schema: Schema) -> Ramp:
        require(schema[self.column].kind == "numeric", "levels are compared by size")
        require(self.start != self.end, "a ramp has no width")
        return Ramp(self.column, self.start, self.end, self.gap, self.points)


class SavedScorecard(SavedRuleList):
    factors: list[SavedFlat | SavedRamp]
    base: float

    @classmethod
    def fields_of(cls, model: Model) -> Json:
        assert isinstance(model, ScorecardModel)
        return super().fields_of(model) | {
            "factors": [_saved_factor(factor) for factor in model.scorer.factors],
            "base": model.scorer.base,
        }

    def to_model(self) -> ScorecardModel:
        fields = self.common_fields()
        factors = tuple(factor.to_factor(fields["schema"]) for factor in self.factors)
        return ScorecardModel(
            scorer=Card(factors, self.base, self.n_given),
            threshold=self.threshold,
            audit=self.audit.to_audit(len(factors)),
            coverage=self.coverage.to_coverage(len(factors)),
            base_rate=self.base_rate,
            **fields,
        )


def _saved_factor(factor: Factor) -> SavedFlat | SavedRamp:
    match factor:
        case Flat(rule, points):
            return SavedFlat(saved_rule(rule), points)
        case Ramp(column, start, end, missing_activation, points):
            return SavedRamp(column, start, end, missing_activation, points)
