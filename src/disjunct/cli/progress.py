"""Show how far long work has come: a bar on a terminal, and otherwise a line for each quarter."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from disjunct._stopping import on_stop
from disjunct.cli import terminal
from disjunct.io.raw import Batch, RawTable
from disjunct.table.long_tables import is_long

SHOW_CURSOR = b"\x1b[?25h"


@contextmanager
def progress_bar(title: str = "Folds") -> Iterator[Callable[[int, int], None]]:
    """Yields `update(done, total)`."""
    if not sys.stderr.isatty():
        yield _Quarters(title).update
        return
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

    columns = (title, BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
    bar = Progress(*columns, console=terminal.console(stderr=True), transient=True)
    with on_stop(_show_cursor), bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _show_cursor() -> None:
    """The bar hides the terminal's cursor, which would stay hidden after a stopped command.

    This writes straight to the terminal. A signal may have stopped rich or `sys.stderr` halfway
    through a write, and then neither would pass on any more text.
    """
    os.write(sys.stderr.fileno(), SHOW_CURSOR + b"\n")


def watched(raw: RawTable, title: str, stack: ExitStack) -> RawTable:
    """The same table, with a bar while it is read if it is long. `stack` clears the bar away."""
    if raw.n_rows is not None and is_long(raw.n_rows):
        raw.batches = _with_bar(raw.batches, raw.n_rows, title, stack.enter_context(ExitStack()))
    return raw


def _with_bar(batches: Iterator[Batch], total: int, title: str, own: ExitStack) -> Iterator[Batch]:
    update = own.enter_context(progress_bar(title))
    done = 0
    for batch in batches:
        done += len(batch.lines)
        update(min(done, total - 1), total)  # the total is an estimate
        yield batch
    update(total, total)
    own.close()


class _Quarters:
    def __init__(self, title: str) -> None:
        self.title = title
        self.n_told = 0

    def update(self, done: int, total: int) -> None:
        if 4 * done // total > self.n_told:
            self.n_told = 4 * done // total
            terminal.note(f"{self.title}: {25 * self.n_told}% done.")
