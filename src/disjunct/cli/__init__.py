"""The `disjunct` command: a module for each subcommand, and the options that they share.

A command turns flags into the same `FitSpec` and `Problem` as Python makes, and prints the result.
Only this package knows what the flags are called. Each command imports what is heavy only when it
runs, so that `--help` and `predict` start quickly.
"""

import atexit
import gc
import os
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from disjunct._text import visible
from disjunct._urls import without_secrets
from disjunct._version import __version__
from disjunct.cli import (
    columns,
    errors,
    evaluate,
    fit,
    history,
    paper,
    predict,
    report,
    resample,
    rules,
    study,
)
from disjunct.cli.options import as_flag
from disjunct.cli.signals import stop_at_signals
from disjunct.errors import DisjunctError

# Imports make many objects that live to the end. With Python's own 700, and with its last sweep at
# exit, the garbage collector takes a third of a short command's time to look them over.
OBJECTS_PER_COLLECTION = 50_000


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        """An error in the usage quotes the argument, which may be a URL with its password."""
        try:
            return super().invoke(ctx)
        except Exception as error:
            if isinstance(message := vars(error).get("message"), str):
                vars(error)["message"] = without_secrets(message, sys.argv)
            raise


app = typer.Typer(
    cls=_Commands, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False
)
for _heading, _commands in {
    "Learn from a table": (columns.columns, study.study, fit.fit),
    "Use a model": (predict.predict, rules.rules, report.report),
    "Check it on new rows": (evaluate.evaluate, errors.errors),
    "More": (history.history, resample.resample, paper.paper),
}.items():
    for _command in _commands:
        app.command(rich_help_panel=_heading)(_command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"disjunct {__version__}")
        raise typer.Exit


@app.callback()
def _overview(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Should you rebalance a table with a rare class, and which rules can you act on?

    Try a bundled table: disjunct fit german
    """


def main() -> None:
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    stop_at_signals()
    try:
        app(prog_name="disjunct")
    except DisjunctError as error:
        _fail(error.note.worded(as_flag))
    except MemoryError:
        _fail("Out of memory. Use fewer --jobs, fewer rows, or --ignore some columns.")
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or the last flush would fail again
        _fail(
            f"{error.strerror or error}: {error.filename or 'the output'}. "
            "Check the path and the free space."
        )


def _fail(message: str) -> None:
    lines = map(visible, without_secrets(message, sys.argv).split("\n"))
    print("Error:", "\n  ".join(lines), file=sys.stderr)
    sys.exit(2)
