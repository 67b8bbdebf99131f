"""What must be cleared away if the command is stopped, which leaves no `with` block or `finally`.

`cli/signals.py` says why it does not. In Python, Ctrl-C is an exception as usual.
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
    with ExitStack() as stack:
        for step in _steps.copy():
            stack.callback(step)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    folder = TemporaryDirectory(prefix="disjunct-")
    with on_stop(folder.cleanup), folder:
        yield Path(folder.name)
