"""Places in a policy file, and errors that name them."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager

from disjunct.errors import DisjunctError

_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")


def toml_value(value: object) -> str:
    """JSON's text, numbers and lists are TOML's too, but for one control character."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def toml_key(name: str) -> str:
    return name if _BARE_KEY.fullmatch(name) else toml_value(name)


def column_place(name: str) -> str:
    return f"[columns.{toml_key(name)}]"


def derived_place(name: str) -> str:
    return f"[derived] {toml_key(name)}"


def rule_place(index: int) -> str:
    return f"[[rules]] number {index + 1}"


@contextmanager
def at(place: str) -> Iterator[None]:
    """Say where in the policy an error inside the block lies."""
    try:
        yield
    except DisjunctError as error:
        text = error.note.text
        sentence = text[:1].upper() + text[1:]
        raise DisjunctError(f"In the policy, at {place}: {sentence}", error.note.advice) from error
