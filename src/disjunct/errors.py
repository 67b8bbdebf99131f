"""The one error and the one warning that disjunct raises on its own account."""

from collections.abc import Iterable
from difflib import get_close_matches


class DisjunctError(ValueError):
    """Bad input. The message names the cause, the place and the fix."""


class DisjunctWarning(UserWarning):
    """The work went ahead, but not quite as asked."""


def listing(names: Iterable[object], most: int = 8) -> str:
    """Quote the first few names and count the rest."""
    quoted = [repr(str(name)[:60]) for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def unknown(what: str, name: str, choices: Iterable[str]) -> DisjunctError:
    """The error for a name that is not among the choices."""
    choices = list(choices)
    close = get_close_matches(name, choices, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return DisjunctError(f"There is no {what} {name!r}.{hint} Choose from {listing(choices, 20)}.")


def counted(count: int, noun: str) -> str:
    """A count with its noun, such as '1 row' or '1,200 rows'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
