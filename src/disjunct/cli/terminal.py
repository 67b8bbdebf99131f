"""Results go to standard output, and notes and progress to standard error, all as plain text."""

import sys
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

from disjunct import _jit
from disjunct._text import visible
from disjunct.cli.options import as_flag
from disjunct.errors import Note

if TYPE_CHECKING:
    from rich.console import Console

    from disjunct.assess.records import Gap, GroupResult
    from disjunct.report.tables import TextTable


def console(stderr: bool = False) -> "Console":
    """A pipe or file has no width to fit, so nothing is folded there."""
    from rich.console import Console  # slow to import, and `predict` does without it

    width = None if (sys.stderr if stderr else sys.stdout).isatty() else 10_000
    return Console(stderr=stderr, width=width, markup=False, highlight=False, emoji=False)


def say(text: str = "", style: str = "", indent: str = "") -> None:
    """A paragraph of results."""
    screen = console()
    width = min(screen.width, 100) if screen.is_terminal else screen.width
    lines = textwrap.wrap(visible(text), width, initial_indent=indent, subsequent_indent=indent)
    screen.print("\n".join(lines), style=style)


def say_pairs(title: str, pairs: list[tuple[str, str]]) -> None:
    """A list of subjects, each with what is said of it."""
    say()
    say(title, "bold")
    for subject, text in pairs:
        say(subject, indent="  ")
        say(text, indent="    ")


def say_command(command: str) -> None:
    """Unwrapped, so that it can be copied."""
    print(f"  {visible(command)}")


def say_lines(text: str) -> None:
    """Text that is laid out already."""
    print("\n".join(map(visible, text.split("\n"))), flush=True)


def show(table: "TextTable") -> None:
    say()
    say(table.title, "bold")
    console().print(table.for_terminal())
    if table.caption:
        say(table.caption, "dim")


def show_fairness(results: "list[GroupResult]", gaps: "list[Gap]", source: str) -> None:
    from disjunct.report.fairness import fairness_sections

    for section in fairness_sections(results, gaps, source):
        show(section.groups)
        say(section.finding)
        if section.trials:
            show(section.trials)


def note(text: str) -> None:
    print(visible(text), file=sys.stderr)


def tell(notes: Sequence[Note], most: int = 20) -> None:
    prefixes = {"warning": "Warning: ", "question": "Question: "}
    for prefix in ("", *prefixes.values()):
        texts = [each.worded(as_flag) for each in notes if prefixes.get(each.kind, "") == prefix]
        for text in texts[:most]:
            note(prefix + text)
        if len(texts) > most:
            note(f"{prefix}... and {len(texts) - most:,} more of these.")


def _tell_of_compiling() -> None:
    later = "They are then kept."
    if _jit.uncached:
        later = "To keep them, set NUMBA_CACHE_DIR to a folder that you can write to."
    note(f"Compiling kernels for this machine, which takes up to a minute. {later}")


_jit.before_compiling.append(_tell_of_compiling)
