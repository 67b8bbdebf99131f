"""The patterns of LIKE. One is kept with ! as its escape, and respelled for each engine."""

import re
from collections.abc import Callable

from disjunct.errors import DisjunctError

ESCAPE = "!"
_PIECE = re.compile(r"!(.)|(.)", re.DOTALL)


def with_our_escape(pattern: str, escape: str | None) -> str:
    if escape is not None and len(escape) != 1:
        raise DisjunctError("ESCAPE takes one character, such as '!'.")
    pieces = []
    characters = iter(pattern)
    for character in characters:
        if character == escape:
            pieces.append(_escaped(next(characters, escape), "%_!"))
        else:
            pieces.append(_escaped(character, "!"))
    return "".join(pieces)


def respelled(pattern: str, any_text: str, any_letter: str, plain: Callable[[str], str]) -> str:
    """`plain` writes a character that stands for itself."""
    wildcards = {"%": any_text, "_": any_letter}
    pieces = []
    for escaped, bare in _PIECE.findall(pattern):
        pieces.append(wildcards[bare] if bare in wildcards else plain(escaped or bare))
    return "".join(pieces)


def as_regular(pattern: str) -> str:
    """A regular expression that polars, Python and Java read alike."""
    return f"(?s)^{respelled(pattern, '.*', '.', in_regular)}$"


def in_regular(text: str) -> str:
    """So that it stands for itself."""
    return re.sub(r"[\\.^$|?*+()\[\]{}]", r"\\\g<0>", text)


def _escaped(character: str, special: str) -> str:
    return ESCAPE + character if character in special else character
