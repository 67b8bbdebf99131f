"""A scorecard's part of a model file."""

import numpy as np
from msgspec import Struct, field
from msgspec.structs import asdict

from disjunct._files import Json
from disjunct.models.file import Index, Probability, Weight, as_array, require
from disjunct.models.model import Model
from disjunct.models.rule_list.file import (
    SavedCondition,
    SavedLevels,
    SavedMissing,
    SavedRange,
    SavedRuleList,
    saved_comparison,
    saved_rule,
    to_rule,
)
from disjunct.models.scorecard.card import Card
from disjunct.models.scorecard.lines import LineFigures, PrintedLine, printed_lines
from disjunct.models.scorecard.model import ScorecardModel
from disjunct.models.scorecard.references import References
from disjunct.rules.conditions import Range
from disjunct.rules.factors import Factor, Flat, Ramp
from disjunct.rules.formulas import POINTS_TO_DOUBLE
from disjunct.rules.tables import Line, PointsTable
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
    within: list[SavedCondition] = []

    def to_factor(self, schema: Schema) -> Ramp:
        require(schema[self.column].kind == "numeric", "levels are compared by size")
        require(self.start != self.end, "a ramp has no width")
        within = to_rule(self.within, schema) if self.within else ()
        return Ramp(self.column, self.start, self.end, self.gap, self.points, within)


class SavedLine(Struct):
    condition: SavedRange | SavedLevels | SavedMissing
    start: Probability  # shares of the table's points
    end: Probability
    is_listed: bool

    def to_line(self, schema: Schema) -> Line:
        condition = self.condition.to_condition(schema)
        has_two_ends = (
            isinstance(condition, Range) and -np.inf < condition.low < condition.high < np.inf
        )
        require(self.start == self.end or has_two_ends, "a slope has no width")
        return Line(condition, self.start, self.end, self.is_listed)


class SavedTable(Struct, tag="table"):
    column: Index
    lines: list[SavedLine]
    points: float
    offset: float = 0.0

    def to_factor(self, schema: Schema) -> PointsTable:
        lines = tuple(line.to_line(schema) for line in self.lines)
        require(any(line.gives_points for line in lines), "a table gives no points")
        require(all(line.condition.column == self.column for line in lines), "a table is mixed")
        return PointsTable(self.column, lines, self.points, self.offset)


class SavedLineFigures(Struct):
    rows: list[Weight | None] = []
    rates: list[float | None] = []
    lows: list[float | None] = []
    highs: list[float | None] = []
    positives: list[Weight | None] | None = None

    def to_figures(self, lines: list[PrintedLine]) -> LineFigures:
        """An earlier release counted no positives, and had no line for anything else."""
        is_saved = [self.positives is not None or each.line.is_listed for each in lines]
        figures = LineFigures._make(np.full((len(LineFigures._fields), len(lines)), np.nan))
        for name, saved in asdict(self).items():
            if saved is not None:
                by_line = getattr(figures, name)
                by_line[is_saved] = as_array(saved, sum(is_saved))
        return figures


class SavedScorecard(SavedRuleList):
    factors: list[SavedFlat | SavedRamp | SavedTable]
    base: float
    double: float = POINTS_TO_DOUBLE
    start: float = 0.0
    references: References | None = None
    line_figures: SavedLineFigures = field(default_factory=SavedLineFigures)

    @classmethod
    def fields_of(cls, model: Model) -> Json:
        assert isinstance(model, ScorecardModel)
        return super().fields_of(model) | {
            "factors": [_saved_factor(factor) for factor in model.scorer.factors],
            "base": model.scorer.base,
            "double": model.scorer.double,
            "start": model.scorer.start,
            "references": model.references,
            "line_figures": model.line_figures._asdict(),
        }

    def to_model(self) -> ScorecardModel:
        fields = self.common_fields()
        factors = tuple(factor.to_factor(fields["schema"]) for factor in self.factors)
        require(self.double != 0, "its points double no odds")
        card = Card(factors, self.base, self.double, self.start, self.n_given)
        if self.references is not None:
            require(self.references.fits(len(factors)), "its reference rows do not fit it")
        return ScorecardModel(
            scorer=card,
            references=self.references,
            line_figures=self.line_figures.to_figures(printed_lines(card)),
            threshold=self.threshold,
            audit=self.audit.to_audit(len(factors)),
            coverage=self.coverage.to_coverage(len(factors)),
            base_rate=self.base_rate,
            **fields,
        )


def _saved_factor(factor: Factor) -> SavedFlat | SavedRamp | SavedTable:
    match factor:
        case Flat(rule, points):
            return SavedFlat(saved_rule(rule), points)
        case Ramp(column, start, end, missing_activation, points, within):
            return SavedRamp(column, start, end, missing_activation, points, saved_rule(within))
        case PointsTable(column, lines, points, offset):
            return SavedTable(column, [_saved_line(line) for line in lines], points, offset)


def _saved_line(line: Line) -> SavedLine:
    return SavedLine(saved_comparison(line.condition), line.start, line.end, line.is_listed)
