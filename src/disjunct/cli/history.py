"""`disjunct history`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from disjunct.cli import options
from disjunct.errors import DisjunctError
from disjunct.io.read_options import ReadOptions

PART_ROWS = 100_000  # that are written at once


@options.reads_tables
def history(
    data: Annotated[str, Argument(metavar="EVENTS", help="A table with a row for each event.")],
    *,
    key: Annotated[str, Option(metavar="COL", help="Whose event it is, such as an account.")],
    time: Annotated[str, Option(metavar="COL", help="A date and time, or a number of seconds.")],
    windows: Annotated[
        str, Option(metavar="1h,1d,7d", help="How far to look back, in s, m, h, d or w.")
    ] = "1d,7d",
    sums: Annotated[
        list[str] | None, Option("--sum", metavar="COL,...", help="Add these up in each window.")
    ] = None,
    first_seen: Annotated[
        list[str] | None,
        Option(metavar="COL,...", help="Say whether each value is new for its key."),
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="A .csv or .parquet file.", show_default="the screen"),
    ] = None,
    sql: Annotated[bool, Option("--sql", help="Write a query that adds the same columns.")] = False,
    dialect: options.Dialect = None,
    table: Annotated[
        str | None, Option(metavar="NAME", help="That the query reads.", show_default="data")
    ] = None,
    raw: options.Raw = False,
    reading: ReadOptions,
) -> None:
    """Add to each event its key's earlier counts and sums, for a model to learn from."""
    import polars as pl

    from disjunct._files import require_writable
    from disjunct.cli import inputs, terminal
    from disjunct.export.doubts import cell_doubts
    from disjunct.export.sql.dialects import Dialect
    from disjunct.history.computing import history_of
    from disjunct.history.events import read_events
    from disjunct.history.query import history_query
    from disjunct.history.request import Request, windows_of
    from disjunct.io.inference.cells import text_columns
    from disjunct.io.inference.kinds import Inference
    from disjunct.io.loading import first_batch
    from disjunct.io.raw import as_text
    from disjunct.io.writers import OutputRows, byte_sink, is_parquet, write_frames

    if (dialect or table) and not sql:
        raise DisjunctError("A dialect and a table are for a query.", "Give {sql} too.")
    widths = windows_of([windows])
    engine = Dialect(dialect)
    inputs.protect_inputs([out], [], data)
    if out:
        require_writable(out)

    with inputs.open_data(data, reading, (key, time), shows_progress=out is not None) as log:
        key, time = (log.names[log.position(name)] for name in (key, time))
        request = Request(key, time, widths, log.named(sums or []), log.named(first_seen or []))
        request.check_against(log.names)
        if not sql:
            request.require_memory(log.n_rows, len(log.names), is_file=True)
        batch = first_batch(log) if sql else log.read_all()
    numeric = [log.position(name) for name in request.sums]
    cells = text_columns(log, batch, reading, range(len(log.names)), numeric)
    inference = Inference(reading, log.separator, log.decimal, log.notes)
    inference.survey_decimal_marks([cells[place] for place in numeric])
    events = read_events(request, lambda name: cells[log.position(name)], inference)
    terminal.tell(log.notes)

    if sql:
        headers = {name: log.untidy_name(place) or name for place, name in enumerate(log.names)}
        query = history_query(request, headers, events.columns, reading.missing, engine, table)
        terminal.tell(cell_doubts(list(events.columns.values()), engine.name))
        with byte_sink(out) as write:
            write(query)
    else:
        terminal.tell(events.notes(request))
        own = batch.columns if is_parquet(out) else map(as_text, batch.columns)
        frame = pl.DataFrame([*map(pl.Series.alias, own, log.names), *history_of(request, events)])
        parts = (OutputRows(part, has_final_types=True) for part in frame.iter_slices(PART_ROWS))
        write_frames(parts, out, raw=raw)
    if out:
        terminal.note(f"Wrote {out}, with {', '.join(request.names)}.")
