"""The lines of a rules file: one SQL condition each, and perhaps a comment that makes it a ramp."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import sqlglot

from disjunct._text import visible
from disjunct.errors import DisjunctError, Note
from disjunct.expressions.syntax import DIALECT
from disjunct.rules.conditions import Rule
from disjunct.rules.factors import Factor, Flat, ramp_of
from disjunct.rules.parse import Parser

MOST_ERRORS = 25  # that are listed; they fill a screen
SHOWN_LENGTH = 100  # characters of a line

# The whole comment, but for the figures that an export puts after it.
_RAMP_COMMENT = re.compile(r"(?i)ramp to (-?\d*\.?\d+(?:e[-+]?\d+)?)(, rule \d+,.*)?")
_LEADING_WHERE = re.compile(r"(?i)^\s*where\s")


class _Line(NamedTuple):
    number: int
    text: str
    comment: str


def parse_rules(lines: Iterable[str], parser: Parser) -> tuple[Rule, ...]:
    """The rules, whatever their comments say."""
    return tuple(factor.rule for factor in parse_factors(lines, parser, has_ramps=False))


def parse_factors(lines: Iterable[str], parser: Parser, has_ramps: bool) -> tuple[Factor, ...]:
    """The rules as factors without points. The comment `ramp to X` makes one a ramp."""
    factors: list[Factor] = []
    errors = []
    for line in _filled_lines(lines):
        n_notes = len(parser.notes)
        try:
            rules = parser.line(_LEADING_WHERE.sub("", line.text))
            end = _ramp_end(line.comment, parser.notes) if has_ramps else None
            factors += [Flat(rule) if end is None else ramp_of(rule, end) for rule in rules]
        except DisjunctError as error:
            shown = visible(line.text.strip()[:SHOWN_LENGTH])
            text = f"Line {line.number} of the rules, `{shown}`: {error.note.text}"
            errors.append(error.note._replace(text=text))
        parser.notes[n_notes:] = [
            note._replace(text=f"Line {line.number} of the rules: {note.text}")
            for note in parser.notes[n_notes:]
        ]
    if errors:
        raise _together(errors)
    if not factors:
        raise DisjunctError(
            "The rules are empty. Write one SQL condition a line, such as age < 30."
        )
    return tuple(factors)


def _filled_lines(lines: Iterable[str]) -> Iterator[_Line]:
    """A line that ends inside a quote goes on in the next, as a name with a line break does."""
    texts = list(lines)
    start = 0
    while start < len(texts):
        line, end = _line_from(texts, start)
        if line:
            yield line
        start = end


def _line_from(texts: list[str], start: int) -> tuple[_Line | None, int]:
    """It is None if it has no SQL. If its quote is never closed it stands alone, to be refused."""
    for end in range(start + 1, len(texts) + 1):
        text = "\n".join(texts[start:end])
        try:
            tokens = sqlglot.tokenize(text, DIALECT)
        except sqlglot.TokenError:
            continue
        comment = " ".join(each for token in tokens for each in token.comments)
        return _Line(start + 1, text, comment.strip()) if tokens else None, end
    return _Line(start + 1, texts[start], ""), len(texts)


def _ramp_end(comment: str, notes: list[Note]) -> float | None:
    if stated := _RAMP_COMMENT.fullmatch(comment):
        return float(stated[1])
    if "ramp to" in comment.lower():
        notes.append(Note("Its comment makes no ramp. That takes one such as: -- ramp to 60"))
    return None


def _together(errors: list[Note]) -> DisjunctError:
    texts = [error.text for error in errors[:MOST_ERRORS]]
    if len(errors) > MOST_ERRORS:
        texts.append(f"And {len(errors) - MOST_ERRORS:,} more.")
    if len(errors) > 1:
        texts.insert(0, f"{len(errors):,} lines of the rules cannot be read.")
    advice = dict.fromkeys(error.advice for error in errors if error.advice)
    return DisjunctError("\n".join(texts), " ".join(advice))
