"""Clean-up for when a signal stops the command.

The command then exits at once, for the reason given in `cli/signals.py`. No `finally` or `with`
gets to clean up, so whatever would be left behind, such as a scratch file, is registered here.
In a user's own Python program, Ctrl-C is an exception as usual, and these steps are not needed.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

_steps: list[Callable[[], object]] = []


@contextmanager
def on_stop(step: Callable[[], object]) -> Iterator[None]:
    """Take this step if the command is stopped inside the block."""
    _steps.append(step)
    try:
        yield
    finally:
        _steps.remove(step)


def clear_away() -> None:
    """Take every step, the latest first, even if one fails."""
    with ExitStack() as stack:  # it calls them as the block ends
        for step in _steps.copy():
            stack.callback(step)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder, which is removed however the block or the command ends."""
    folder = TemporaryDirectory(prefix="disjunct-")
    with on_stop(folder.cleanup), folder:
        yield Path(folder.name)
