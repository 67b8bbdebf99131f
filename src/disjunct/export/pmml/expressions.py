"""A derived column in PMML's functions, with a field for each step."""

from collections.abc import Callable
from xml.etree.ElementTree import Element

from disjunct.errors import DisjunctError
from disjunct.export.pmml.elements import (
    Value,
    apply,
    as_expression,
    boolean,
    field,
    first_of,
    floor,
    joined,
)
from disjunct.export.terms import (
    OPPOSITES,
    Input,
    Operation,
    Step,
    Term,
    escaped,
    is_text,
    steps_of,
)
from disjunct.table.schema import Column

COMPARISONS = {
    "=": "equal",
    "<>": "notEqual",
    "<": "lessThan",
    "<=": "lessOrEqual",
    ">": "greaterThan",
    ">=": "greaterOrEqual",
}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_AS_THEY_ARE = {
    **{name: name for name in ("+", "-", "*", "/", "abs", "sqrt", "exp", "ln", "concat")},
    "power": "pow",
    "lower": "lowercase",
    "upper": "uppercase",
    "trim": "trimBlanks",
    "length": "stringLength",
}


class Expressions:
    def __init__(
        self,
        column: Column,
        define: Callable[[str, Value, str], str],
        read: Callable[[Column], str],
    ) -> None:
        assert column.expression is not None
        self.expression = column.expression
        self.steps = steps_of(column.expression)
        self._column = column
        self._define = define
        self._read = read
        self._names: dict[Term, str] = {}

    def result(self) -> str:
        """The name of its last field."""
        return self._name(self.steps[-1])

    def _name(self, term: Term) -> str:
        if isinstance(term, Step):
            return self._name(self.steps[term.number])
        if term not in self._names:
            if isinstance(term, Input):
                self._names[term] = self._read(term.column)
            else:
                value = self._operation(term) if isinstance(term, Operation) else term
                data_type = "string" if is_text(term, self.steps) else "double"
                name = f"{self._column.name}, step {len(self._names) + 1}"
                self._names[term] = self._define(name, value, data_type)
        return self._names[term]

    def _value(self, term: Term) -> Element:
        return as_expression(term) if isinstance(term, float | str) else field(self._name(term))

    def _operation(self, term: Operation) -> Element:
        name, operands = term
        if name == "case":
            pairs = zip(operands[::2], operands[1::2], strict=False)
            cases: list[tuple[Element, Value]] = [
                (self._is(test, True), self._value(result)) for test, result in pairs
            ]
            return first_of(cases, self._value(operands[-1]) if len(operands) % 2 else None)
        values = [self._value(each) for each in operands]
        if name == "coalesce":
            return first_of([(apply("isNotMissing", each), each) for each in values])
        if name == "nullif":
            is_equal = self._is(Operation("=", operands), True)
            return first_of([(apply("not", is_equal), values[0])])
        return first_of([(self._are_known(operands), self._on_known(term, values))])

    def _on_known(self, term: Operation, values: list[Element]) -> Element:
        name, operands = term
        if name in _AS_THEY_ARE:
            return apply(_AS_THEY_ARE[name], *values)
        if name == "floor":
            return floor(values[0])
        if name == "replace":
            _, old, new = map(str, operands)
            return apply(
                "replace", values[0], escaped(old), new.replace("\\", "\\\\").replace("$", "\\$")
            )
        if name in ("ltrim", "rtrim"):
            letters = f"[{escaped(str(operands[1]))}]+" if operands[1:] else r"\s+"
            return apply(
                "replace", values[0], f"^{letters}" if name == "ltrim" else f"{letters}$", ""
            )
        return self._substring(operands, values[0])

    def _substring(self, operands: tuple[Term, ...], text: Element) -> Element:
        """By a pattern, since evaluators differ on a part that reaches past the end."""
        _, start, length = operands
        if isinstance(start, float):
            kept = f".{{0,{length:.0f}}}" if isinstance(length, float) else ".*"
            pattern = f"(?s)^.{{0,{start - 1:.0f}}}({kept}).*$"
        else:  # only RIGHT has a start that varies
            assert isinstance(length, float)
            pattern = f"(?s)^.*?(.{{0,{length:.0f}}})\\z"
        return apply("replace", text, pattern, "$1")

    def _is(self, term: Term, truth: bool) -> Element:
        """Whether a condition is known to be true, or known to be false. It is never missing."""
        assert isinstance(term, Operation)
        name, operands = term
        if name == "not":
            return self._is(operands[0], not truth)
        if name in ("and", "or"):
            function = "and" if (name == "and") == truth else "or"
            return apply(function, *(self._is(each, truth) for each in operands))
        values = [self._value(each) for each in operands]
        if name == "is null":
            return apply("isMissing" if truth else "isNotMissing", *values)
        if name == "in":
            test = apply("isIn" if truth else "isNotIn", *values)
        elif name == "matches":
            test = apply("matches", *values)
            test = test if truth else apply("not", test)
        elif name in _MIRRORED and is_text(operands[0], self.steps):
            test = self._in_order(name if truth else OPPOSITES[name], *operands)
        else:
            test = apply(COMPARISONS[name if truth else OPPOSITES[name]], *values)
        return first_of([(self._are_known(operands), test)], boolean(False))

    def _in_order(self, sign: str, left: Term, right: Term) -> Element:
        """PMML has no order of texts, but a pattern can compare one with a constant."""
        if isinstance(left, str):
            left, right = right, left
            sign = _MIRRORED[sign]
        if not isinstance(right, str):
            raise DisjunctError(
                f"PMML cannot put texts in order, as {self.expression.words} does.",
                "Compare a text only with a constant, or give {format=python} or {format=sql}.",
            )
        pattern = _texts_after(right, or_equal=sign in (">=", "<"))
        is_after = apply("matches", self._value(left), pattern)
        return is_after if sign in (">", ">=") else apply("not", is_after)

    def _are_known(self, operands: tuple[Term, ...]) -> Element:
        varying = [each for each in operands if not isinstance(each, float | str)]
        tests = [apply("isNotMissing", self._value(each)) for each in varying]
        return joined("and", tests) if tests else boolean(True)


def _texts_after(text: str, or_equal: bool) -> str:
    """A pattern for those that go on from it, or have a later letter where they first differ."""
    ways = [escaped(text) + (".*" if or_equal else ".+")]
    for place, letter in enumerate(text):
        later_letter = f"[^\\x00-\\x{{{ord(letter):x}}}]"
        ways.append(f"{escaped(text[:place])}{later_letter}.*")
    return f"(?s)^({'|'.join(ways)})$"
