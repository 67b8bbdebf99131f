"""`disjunct errors`."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from disjunct.cli import options
from disjunct.io.read_options import ReadOptions

if TYPE_CHECKING:
    from disjunct.monitor.errors.records import ErrorReport


@options.reads_tables
def errors(
    data: options.Data,
    *,
    target: Annotated[str, Option(metavar="COL", help="The column of true classes.")],
    prediction: Annotated[
        str, Option(metavar="COL", help="The column of predicted classes, or of scores.")
    ],
    positive: options.Positive = None,
    negative: options.Negative = None,
    threshold: Annotated[
        str | None,
        Option(metavar="P", help="A score above this flags its row.", show_default="0.5"),
    ] = None,
    dialect: options.Dialect = None,
    seed: options.Seed = 0,
    out: options.Page = None,
    as_json: options.AsJson = False,
    reading: ReadOptions,
) -> None:
    """Find the segments in which any model goes wrong, from its classes or its scores."""
    from disjunct._files import json_text, require_writable, write_together
    from disjunct.cli import inputs, problems, terminal
    from disjunct.io.loading import NamedRoles
    from disjunct.monitor.errors.finding import find_segments
    from disjunct.monitor.errors.predictions import read_predictions

    inputs.protect_inputs([out], [], data)
    if out:
        require_writable(out)
    named = NamedRoles(
        target, tuple(positive or ()), prediction=prediction, negative=tuple(negative or ())
    )
    loaded, problem, _ = problems.read_problem(data, reading, named)
    cells = loaded.cells(loaded.raw.position(prediction), reading)
    predicted, notes = read_predictions(cells, problem, threshold, reading.decimal or "")
    report, more_notes = find_segments(problem, predicted, seed, dialect)
    notes += more_notes
    terminal.tell(notes)

    if out:  # first, since whoever reads the output may stop early
        from disjunct.report.monitor_pages import Subject, errors_page

        subject = Subject(inputs.file_name(data), prediction, notes=[*problem.notes, *notes])
        write_together({out: errors_page(report, subject)})
    if as_json:
        print(json_text(report), end="")
    else:
        _print(report)
    if out:
        terminal.note(f"Wrote {out}.")


def _print(report: "ErrorReport") -> None:
    from disjunct.cli import terminal
    from disjunct.report import segment_tables as tables

    for sentence in report.verdict:
        terminal.say(sentence)
    if not report.segments:
        return
    terminal.say_pairs("Segments, worst first", tables.segment_lines(report))
    terminal.say(tables.method(report), "dim")
    if report.threshold is None:
        terminal.show(tables.curve_table(report))
