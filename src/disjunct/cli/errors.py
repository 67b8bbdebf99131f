"""`disjunct errors`."""

from typing import Annotated

from typer import Option

from disjunct.cli import options
from disjunct.io.read_options import ReadOptions


@options.reads_tables
def errors(
    data: options.Data,
    *,
    target: Annotated[str, Option(metavar="COL", help="The column of true classes.")],
    prediction: Annotated[
        str, Option(metavar="COL", help="The column of predicted classes, or of scores.")
    ],
    positive: options.Positive = None,
    threshold: Annotated[
        str | None,
        Option(metavar="P", help="A score above this flags its row.", show_default="0.5"),
    ] = None,
    seed: options.Seed = 0,
    out: options.Page = None,
    as_json: options.AsJson = False,
    reading: ReadOptions,
) -> None:
    """Find the segments in which any model's misses and false alarms gather."""
    from disjunct._files import json_text, refuse_to_overwrite, require_writable, write_together
    from disjunct.cli import inputs, terminal
    from disjunct.io.loading import NamedRoles
    from disjunct.monitor.predictions import flagged_rows
    from disjunct.monitor.segments import find_segments
    from disjunct.report import monitor_tables as tables

    refuse_to_overwrite([out], inputs.input_files(data))
    if out:
        require_writable(out)
    loaded, problem, _ = inputs.read_problem(
        data, reading, NamedRoles(target, tuple(positive or ()), prediction=prediction)
    )
    cells = loaded.cells(loaded.raw.position(prediction), reading)
    flagged, notes = flagged_rows(cells, problem, threshold, reading.decimal or "")
    terminal.tell(notes)

    report = find_segments(problem, flagged, seed)
    if as_json:
        print(json_text(report), end="")
    else:
        for sentence in report.verdict:
            terminal.say(sentence)
        if report.segments:
            terminal.say_pairs("Segments, worst first", tables.segment_lines(report))
            terminal.say(
                "They were found on half of the rows, and measured on the other half.", "dim"
            )
            terminal.show(tables.curve_table(report))
    if out:
        from disjunct.report.monitor_pages import errors_page

        write_together({out: errors_page(report, inputs.name_of(data))})
        terminal.note(f"Wrote {out}.")
