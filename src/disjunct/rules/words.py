"""Conditions and rules in words, as people read them."""

import json
import re
from functools import lru_cache

from disjunct._text import visible
from disjunct.rules.conditions import Condition, Either, Levels, Missing, Range, Rule
from disjunct.table.schema import Schema

_NEEDS_NO_QUOTES = re.compile(r"(?!.* (and|or|in|not|is) )[\w.+\-/%]+( [\w.+\-/%]+)*")


class Words:
    """Writes the conditions on one schema. It remembers each, since a tree's rules share most."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self._written: dict[Condition, str] = {}

    def rule(self, rule: Rule) -> str:
        if not rule:
            return "always"
        if len(rule) == 1:
            return self.condition(rule[0])
        return " and ".join(self._operand(condition) for condition in rule)

    def condition(self, condition: Condition) -> str:
        if condition not in self._written:
            self._written[condition] = self._write(condition)
        return self._written[condition]

    def name(self, column: int) -> str:
        described = self.schema[column]
        return visible(described.name) if described.is_part_of_rule else quoted(described.title)

    def _write(self, condition: Condition) -> str:
        if isinstance(condition, Either):
            return " or ".join(self._option(rule) for rule in condition.options)
        if isinstance(condition, Missing):
            state = "is not missing" if condition.present else "is missing"
            return f"{self.name(condition.column)} {state}"
        text = self._range(condition) if isinstance(condition, Range) else self._levels(condition)
        return f"{text} or missing" if condition.or_missing else text

    def _range(self, condition: Range) -> str:
        show = self.schema[condition.column].show
        bounds = condition.bounds()
        sign, value = bounds[-1]
        text = f"{self.name(condition.column)} {sign} {show(value)}"
        if len(bounds) == 1:
            return text
        low_sign = "<=" if condition.includes_low else "<"
        return f"{show(condition.low)} {low_sign} {text}"

    def _levels(self, condition: Levels) -> str:
        show = self.schema[condition.column].show
        levels = [quoted(show(code)) for code in sorted(condition.codes)]
        name = self.name(condition.column)
        column = self.schema[condition.column]
        if column.is_part_of_rule and column.kind == "nominal" and len(levels) == 1:
            is_true = (1 in condition.codes) != condition.excluded
            return name if is_true else f"not ({name})"
        if len(levels) == 1:
            sign = "!=" if condition.excluded else "="
            return f"{name} {sign} {levels[0]}"
        sign = "not in" if condition.excluded else "in"
        return f"{name} {sign} {{{', '.join(levels)}}}"

    def _operand(self, condition: Condition) -> str:
        """In brackets, if it has an "or" of its own."""
        text = self.condition(condition)
        if isinstance(condition, Missing):
            return text
        if isinstance(condition, Either) or condition.or_missing:
            return f"({text})"
        return text

    def _option(self, rule: Rule) -> str:
        return self._operand(rule[0]) if len(rule) == 1 else f"({self.rule(rule)})"


@lru_cache(maxsize=4_096)
def quoted(text: str) -> str:
    """A name or level, in quotes if it could be taken for part of the rule around it."""
    if _NEEDS_NO_QUOTES.fullmatch(text):
        return text
    if '"' in text and "'" not in text:
        return visible(f"'{text}'")
    return visible(json.dumps(text, ensure_ascii=False))
