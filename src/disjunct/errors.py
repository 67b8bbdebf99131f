"""Notes and errors. Each front door words their advice in its own terms."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from inspect import currentframe
from itertools import takewhile
from numbers import Integral
from traceback import walk_stack
from typing import Literal, NamedTuple
from warnings import warn

# A "format" is an ordinary fact about a file, and a "result" is a figure of a fit that went well.
# A "warning" puts the results in doubt, and a "question" is one that only the user can answer.
NoteKind = Literal["format", "result", "note", "question", "warning"]
# Spells an option, and the value to give it if there is one.
Wording = Callable[[str, str | None], str]

_OPTION = r"\{\{|\{(\w+)(?:=(.+?))?\}"
_IN_PYTHON = {
    "leave_out": "drop it from X",
    "keep": "`keep`",
    "target": "`y`",
    "group": "`groups`",
    "jobs": "`n_jobs`",
    "no_header": "`header=False`",
    "no_ramps": "`ramps`",
    "test": "`evaluate_model`",
    "weight": "`sample_weight`",
}


def in_python(option: str, value: str | None) -> str:
    if value is not None and option != "keep":
        return f"`{_IN_PYTHON.get(option, option).strip('`')}={value!r}`"
    return _IN_PYTHON.get(option, f"`{option}`")


class Note(NamedTuple):
    """Something to tell the user. `advice` names options as {option} or {option=value}.

    The user's own names and cells belong in `text`, which is never rewritten.
    """

    text: str
    advice: str = ""
    kind: NoteKind = "note"
    counts_rows: bool = False  # whether it would read otherwise for a part of a table
    suspects: tuple[str, ...] = ()  # the columns that it takes for possible leaks

    def among(self, place: str) -> "Note":
        """If it counts rows, it then says that they are those of this place."""
        if not self.counts_rows or not place:
            return self
        return self._replace(text=f"In {place}: {self.text}", counts_rows=False)

    def worded(self, wording: Wording = in_python) -> str:
        advice = re.sub(_OPTION, lambda m: wording(m[1], m[2]) if m[1] else "{", self.advice)
        return f"{self.text} {advice}".strip()


def literal(text: str) -> str:
    """The user's text, made safe to stand inside advice."""
    return text.replace("{", "{{")


class DisjunctError(ValueError):
    """Bad input. The message names the cause, the place and the fix."""

    def __init__(self, text: str = "", advice: str = "", counts_rows: bool = False) -> None:
        self.note = Note(text, advice, counts_rows=counts_rows)
        super().__init__(self.note.worded())


class DisjunctWarning(UserWarning):
    """The work went ahead, but not quite as asked."""


def warn_of(notes: Iterable[Note]) -> None:
    """Tell a Python caller, at the line of theirs that called us."""
    for note in notes:
        if note.kind not in ("format", "result"):
            warn(note.worded(), DisjunctWarning, stacklevel=_own_frames())


def _own_frames() -> int:
    """The calls that are under way inside this package, this one included."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_stack(currentframe()))
    return len(list(takewhile(lambda name: name.startswith("disjunct."), modules)))


@contextmanager
def among_rows(place: str) -> Iterator[None]:
    """Make an error that counts rows say which rows it was shown. `place` may be empty."""
    try:
        yield
    except DisjunctError as error:
        if not error.note.counts_rows or not place:
            raise
        raise DisjunctError(error.note.among(place).text, error.note.advice) from error


def require_whole(name: str, value: object, least: int) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise DisjunctError(f"{name} must be a whole number of {least} or more, not {value!r}.")


def shortened(text: str) -> str:
    """Enough of a user's text to know it by in a message."""
    return text[:60]


def listing(names: Iterable[object], most: int = 8) -> str:
    """Quote the first few names and count the rest."""
    return first_few([repr(shortened(str(name))) for name in names], most)


def first_few(phrases: list[str], most: int = 8) -> str:
    """Join the first few as they are, and count the rest."""
    rest = f" and {len(phrases) - most:,} more" if len(phrases) > most else ""
    return ", ".join(phrases[:most]) + rest


def unknown(what: str, name: str, choices: Iterable[str]) -> DisjunctError:
    """The error for a name that is not among the choices."""
    choices = list(choices)
    close = get_close_matches(name, choices, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return DisjunctError(f"There is no {what} {name!r}.{hint} Choose from {listing(choices, 20)}.")


def missing_extra(what: str, extra: str, package: str) -> DisjunctError:
    return DisjunctError(
        f"{what} needs an extra: pip install {package}, which is what 'disjunct[{extra}]' adds."
    )


def counted(count: int, noun: str) -> str:
    """A count with its noun, such as '1 row' or '1,200 rows'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
