"""Conditions and expressions as Python. The user's text only ever stands in it as a literal."""

from disjunct.export.terms import OPPOSITES, Input, Operation, Step, Term, is_text, steps_of
from disjunct.expressions.inputs import kind_of, level_meaning
from disjunct.rules.bands import Slope
from disjunct.rules.conditions import Condition, Either, Missing, Range, Rule
from disjunct.table.schema import Column, Schema

_FUNCTIONS = {
    **{name: name for name in ("abs", "floor", "power", "coalesce", "nullif")},
    "sqrt": "math.sqrt",
    "exp": "math.exp",
    "ln": "math.log",
}
_ON_TEXT = {
    **{name: f"str.{name}" for name in ("lower", "upper", "replace")},
    "trim": "str.strip",
    "ltrim": "str.lstrip",
    "rtrim": "str.rstrip",
    "length": "len",
    "substring": "substring",
    "concat": "concat",
}


def literal(value: object) -> str:
    if isinstance(value, float):
        number = float(value) + 0.0  # NumPy's would be written with its type
        return repr(number).removesuffix(".0")
    if isinstance(value, tuple):
        items = [literal(each) for each in value]
        return f"({items[0]},)" if len(items) == 1 else f"({', '.join(items)})"
    return repr(value)


class Conditions:
    """On `x`, which has a row's cells by the names of their columns."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema

    def rule(self, rule: Rule) -> str:
        tests = [self._condition(each) for each in rule]
        if len(rule) == 1:
            return tests[0]
        bracketed = [
            f"({test})" if _has_or(each) else test for each, test in zip(rule, tests, strict=True)
        ]
        return " and ".join(bracketed) or "True"

    def points(self, points: float | Slope) -> str:
        if not isinstance(points, Slope):
            return literal(float(points))
        start = self._value(points.column, points.start)
        end = self._value(points.column, points.end)
        along = f"({self._cell(points.column)} - {start}) / ({end} - {start})"
        rise = f"{literal(float(points.points))} * {along}"
        return f"{literal(float(points.base))} + {rise}" if points.base else rise

    def _cell(self, column: int) -> str:
        return f"x[{literal(self.schema[column].name)}]"

    def _value(self, column: int, value: float) -> str:
        described = self.schema[column]
        if described.kind == "nominal":
            return literal(described.show(value))
        if described.is_date and value.is_integer():
            return f"moment({literal(described.show(value))})"
        return literal(float(value))

    def _condition(self, condition: Condition) -> str:
        if isinstance(condition, Either):
            return " or ".join(f"({self.rule(rule)})" for rule in condition.options)
        cell = self._cell(condition.column)
        if isinstance(condition, Missing):
            return f"not is_missing({cell})" if condition.present else f"is_missing({cell})"
        if isinstance(condition, Range):
            test = " and ".join(
                f"{cell} {sign} {self._value(condition.column, value)}"
                for sign, value in condition.bounds()
            )
        else:
            codes = sorted(condition.codes)
            values = [self._value(condition.column, float(code)) for code in codes]
            listed = f"({values[0]},)" if len(values) == 1 else f"({', '.join(values)})"
            if condition.excluded:
                test = f"is_none_of({cell}, {listed})"
            else:
                test = f"{cell} == {values[0]}" if len(values) == 1 else f"{cell} in {listed}"
        return f"{test} or is_missing({cell})" if condition.or_missing else test


def _has_or(condition: Condition) -> bool:
    if isinstance(condition, Missing):
        return False
    return isinstance(condition, Either) or condition.or_missing


def derived_lines(column: Column) -> list[str]:
    """The body of a function of `x` and `texts`, which computes the column."""
    assert column.expression is not None
    steps = steps_of(column.expression)
    writer = _Terms(steps)
    lines = [f"step_{number} = {writer.value(step)}" for number, step in enumerate(steps[:-1], 1)]
    result = writer.value(steps[-1])
    if column.expression.is_condition:
        result = f"truth_level({result})"
    elif column.is_date:
        result = f"finite({result}) / 1e6"
    elif column.kind == "numeric":
        result = f"finite({result})"
    return [*lines, f"return {result}"]


class _Terms:
    def __init__(self, steps: list[Term]) -> None:
        self.steps = steps

    def value(self, term: Term) -> str:
        match term:
            case Input(column):
                return _input(column)
            case Step(number):
                return f"step_{number + 1}"
            case Operation("case", operands):
                return self._case(operands)
            case Operation("+" | "-" | "*" | "/" as sign, (left, right)):
                return f"({self.value(left)} {sign} {self.value(right)})"
            case Operation(name, operands):
                values = ", ".join(self.value(each) for each in operands)
                if name in _ON_TEXT:
                    return f"on_text({_ON_TEXT[name]}, {values})"
                return f"{_FUNCTIONS[name]}({values})"
        return repr(term)

    def _case(self, operands: tuple[Term, ...]) -> str:
        pairs = zip(operands[::2], operands[1::2], strict=False)
        choices = [
            f"{self.value(result)} if {self._is(test, True)} else " for test, result in pairs
        ]
        otherwise = self.value(operands[-1]) if len(operands) % 2 else "math.nan"
        return f"({''.join(choices)}{otherwise})"

    def _is(self, term: Term, truth: bool) -> str:
        """Whether a condition is known to be true, or known to be false."""
        assert isinstance(term, Operation)
        name, operands = term
        if name == "not":
            return self._is(operands[0], not truth)
        if name in ("and", "or"):
            word = " and " if (name == "and") == truth else " or "
            return f"({word.join(self._is(each, truth) for each in operands)})"
        first, *others = (self.value(each) for each in operands)
        if name == "is null":
            return f"is_missing({first})" if truth else f"not is_missing({first})"
        if name == "matches":
            return f"{'matches' if truth else 'mismatches'}({first}, {others[0]})"
        if name == "in":
            listed = f"({', '.join(others)},)"
            return f"{first} in {listed}" if truth else f"is_none_of({first}, {listed})"
        sign = name if truth else OPPOSITES[name]
        if sign == "=":
            return f"{first} == {others[0]}"
        if sign == "<>":
            return f"differs({first}, {others[0]})"
        if is_text(operands[0], self.steps):
            return f"texts_compare({first}, {sign!r}, {others[0]})"
        return f"{first} {sign} {others[0]}"


def _input(column: Column) -> str:
    kind = kind_of(column)
    if kind == "text":
        return f"texts[{literal(column.name)}]"
    cell = f"x[{literal(column.name)}]"
    if kind == "condition":
        yes, no = (literal(level_meaning(column, truth)) for truth in (True, False))
        return f"yes_or_no({cell}, {yes}, {no})"
    return f"microseconds({cell})" if kind == "date" else cell
