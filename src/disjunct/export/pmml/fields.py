"""The input fields, and the derived ones that read them as `predict` would."""

from xml.etree.ElementTree import Element

from disjunct.export.level_keys import LevelKeys
from disjunct.export.pmml.dates import seconds_of
from disjunct.export.pmml.elements import (
    Value,
    apply,
    as_expression,
    element,
    field,
    first_of,
    floor,
    where_known,
)
from disjunct.export.pmml.expressions import Expressions
from disjunct.expressions.inputs import kind_of, level_meaning, text_gaps
from disjunct.io.inference.gaps import NUMERIC_GAPS
from disjunct.io.writers import unused_name
from disjunct.models.model import Model
from disjunct.table.cell_options import numeric_codes
from disjunct.table.schema import TRUTH_LEVELS, Column, number_text

_PLAIN_NUMBER = r"^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$"


class Fields:
    """Fields are defined as they are first asked for, so each comes after those that it uses."""

    def __init__(self, model: Model) -> None:
        self.sources = model.sources()
        self.schema = self.sources.schema
        self.missing = model.reading.missing
        self.inputs = [self.schema[index] for index in sorted(self.sources.needed)]
        self.definitions: list[Element] = []
        self._taken = {column.name for column in self.inputs}
        self._names: dict[int, str] = {}
        self._texts: dict[str, str] = {}

    def fresh(self, name: str) -> str:
        name = unused_name(name, self._taken)
        self._taken.add(name)
        return name

    def define(self, name: str, value: Value, data_type: str = "double") -> str:
        """Returns the name that it was given."""
        name = self.fresh(name)
        optype = "categorical" if data_type == "string" else "continuous"
        self.definitions.append(
            element(
                "DerivedField", as_expression(value), name=name, optype=optype, dataType=data_type
            )
        )
        return name

    def data_fields(self) -> list[Element]:
        fields = []
        for column in self.inputs:
            if _is_number(column):
                codes = map(number_text, numeric_codes(self.missing))
                values = [element("Value", value=code, property="missing") for code in codes]
                types = {"optype": "continuous", "dataType": "double"}
            else:
                values = []
                types = {"optype": "categorical", "dataType": "string"}
            attributes = {"name": column.name, **types}
            fields.append(element("DataField", *values, text=None, **attributes))
        return fields

    def mining_fields(self) -> list[Element]:
        """A word among numbers is a gap."""
        return [
            element(
                "MiningField",
                name=column.name,
                invalidValueTreatment="asMissing" if _is_number(column) else None,
            )
            for column in self.inputs
        ]

    def name(self, index: int) -> str:
        """Of the field with this column's values: a number, seconds since 1970, or a level."""
        if index not in self._names:
            self._names[index] = self._read(self.schema[index])
        return self._names[index]

    def _read(self, column: Column) -> str:
        if column.expression is not None:
            return self._derived(column)
        if column.kind == "nominal":
            return self._level(column, column.name, [*self.missing, *column.gap_codes])
        if column.open_ends:
            return self._with_ends(column)
        return self._seconds(column) if column.is_date else column.name

    def _derived(self, column: Column) -> str:
        assert column.expression is not None
        result = Expressions(column, self.define, self._input).result()
        if column.expression.is_condition:
            no, yes = TRUTH_LEVELS
            truth = apply("if", apply("equal", field(result), 1.0), yes, no)
            return self.define(column.name, where_known(result, truth), "string")
        if column.kind == "nominal":
            return self._level(column, result, [])
        if column.is_date:
            return self.define(column.name, where_known(result, apply("/", field(result), 1e6)))
        return self.define(column.name, field(result))

    def _input(self, column: Column) -> str:
        """As an expression takes it."""
        kind = kind_of(column)
        if kind == "text":
            return self._text(column, [*text_gaps(column)])
        name = self.name(self.sources.positions[column.name])
        if kind == "number":
            return name
        if kind == "date":
            value = floor(apply("+", apply("*", field(name), 1e6), 0.5))
            return self.define(f"{column.name} in microseconds", where_known(name, value))
        cases: list[tuple[Element, Value]] = [
            (apply("equal", field(name), level_meaning(column, truth)), float(truth))
            for truth in (True, False)
        ]
        return self.define(f"{column.name} as 1 or 0", where_known(name, first_of(cases)))

    def _text(self, column: Column, gaps: list[str]) -> str:
        if column.name not in self._texts:
            trimmed = apply("trimBlanks", field(column.name))
            listed = sorted({*gaps, *self.missing, *column.gap_codes})
            text = first_of([(apply("isNotIn", trimmed, *listed), trimmed)])
            name = self.define(f"{column.name} as text", where_known(column.name, text), "string")
            self._texts[column.name] = name
        return self._texts[column.name]

    def _level(self, column: Column, source: str, gap_codes: list[str]) -> str:
        """As training spelled it. A new level becomes one that no rule names."""
        keys = LevelKeys(column)
        key = apply("trimBlanks", field(source)) if keys.trims else field(source)
        gaps = {*keys.gaps, *gap_codes, *(repr(code) for code in numeric_codes(gap_codes))}
        if keys.codes.is_loose:
            key = apply("lowercase", key)
            gaps = {gap.lower() for gap in gaps}
        key_name = self.define(f"{column.name} as a key", where_known(source, key), "string")

        level_of_key: dict[str, str] = {}
        for code, level in enumerate(column.levels):
            own = [*keys.keys[code], *(keys.truth_words(code) if keys.codes.is_two_way else [])]
            if keys.codes.is_numbers:  # a whole number may arrive as a float
                own += [*keys.texts[code], *(f"{each}.0" for each in keys.keys[code])]
            level_of_key |= dict.fromkeys(own, level)
        rows = [
            element("row", element("key", text=each), element("level", text=level))
            for each, level in level_of_key.items()
        ]
        mapped = element(
            "MapValues",
            element("FieldColumnPair", field=key_name, column="key"),
            element("InlineTable", *rows),
            outputColumn="level",
            dataType="string",
            defaultValue=unused_name("(new level)", set(column.levels)),
        )
        value = first_of([(apply("isNotIn", field(key_name), *sorted(gaps)), mapped)])
        return self.define(f"{column.name} as a level", where_known(key_name, value), "string")

    def _with_ends(self, column: Column) -> str:
        """Numbers that arrive as text, since some are written as <2."""
        codes = [repr(code) for code in numeric_codes(self.missing)]
        text = self._text(column, [*NUMERIC_GAPS, *codes])
        cases: list[tuple[Element, Value]] = [
            (apply("equal", field(text), end), number_text(value))
            for end, value in column.open_ends
        ]
        cases.append((apply("matches", field(text), _PLAIN_NUMBER), field(text)))
        return self.define(f"{column.name} as a number", where_known(text, first_of(cases)))

    def _seconds(self, column: Column) -> str:
        text = self._text(column, [*NUMERIC_GAPS])
        return seconds_of(text, lambda what, value: self.define(f"{column.name}, {what}", value))


def _is_number(column: Column) -> bool:
    return column.kind == "numeric" and not column.is_date and not column.open_ends
