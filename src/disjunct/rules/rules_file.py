"""The lines of a rules file: one SQL condition each, and perhaps a comment that makes it a ramp."""

import re
from collections.abc import Callable, Iterable
from typing import TypeVar

import sqlglot

from disjunct.errors import DisjunctError
from disjunct.rules.conditions import Rule
from disjunct.rules.factors import Factor, Flat, ramp_of
from disjunct.rules.parse import Parser
from disjunct.table.schema import Schema

Item = TypeVar("Item")

_RAMP_COMMENT = re.compile(r"(?i)\bramp to (-?\d*\.?\d+(?:e[-+]?\d+)?)")
_LEADING_WHERE = re.compile(r"(?i)^\s*where\s")


def parse_rules(
    lines: Iterable[str], schema: Schema, left_out: Iterable[str] = ()
) -> tuple[Rule, ...]:
    """The rules, whatever their comments say. `left_out` names the table's other columns."""
    return _parse_lines(lines, Parser(schema, list(left_out)), lambda rule, _: rule)


def parse_factors(
    lines: Iterable[str], schema: Schema, left_out: Iterable[str] = ()
) -> tuple[Factor, ...]:
    """The rules as factors without points. The comment `ramp to X` makes one a ramp."""
    return _parse_lines(lines, Parser(schema, list(left_out)), _as_factor)


def _parse_lines(
    lines: Iterable[str], parser: Parser, convert: Callable[[Rule, str], Item]
) -> tuple[Item, ...]:
    """`convert` is given each rule, and the comments on its line."""
    found: list[Item] = []
    unclosed = ""  # earlier lines that end inside a quote, as a name with a line break does
    first_line = 1
    for number, line in enumerate(lines, start=1):
        if not unclosed:
            first_line = number
        text = unclosed + line
        try:
            tokens = sqlglot.tokenize(text, "sqlite")
        except sqlglot.TokenError:
            unclosed = text + "\n"
            continue
        unclosed = ""
        if not tokens:
            continue
        comments = " ".join(comment for token in tokens for comment in token.comments)
        try:
            found += [convert(rule, comments) for rule in parser.line(_LEADING_WHERE.sub("", text))]
        except DisjunctError as error:
            raise DisjunctError(
                f"Line {first_line} of the rules: {error.note.text}", error.note.advice
            ) from error
    if unclosed:
        raise DisjunctError(f"Line {first_line} of the rules: a quote or a comment is not closed.")
    if not found:
        raise DisjunctError(
            "The rules are empty. Write one SQL condition a line, such as age < 30."
        )
    return tuple(found)


def _as_factor(rule: Rule, comments: str) -> Factor:
    stated = _RAMP_COMMENT.search(comments)
    if stated is None:
        return Flat(rule)
    return ramp_of(rule, float(stated[1]))
