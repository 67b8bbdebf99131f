"""`disjunct predict`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from disjunct.cli import options
from disjunct.io.read_options import ReadOptions


@options.reads_tables
def predict(
    model_file: options.ModelFile,
    data: options.Data,
    *,
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="A .csv or .parquet file.", show_default="the screen"),
    ] = None,
    raw: options.Raw = False,
    reading: ReadOptions,
) -> None:
    """Add prediction, probability, rule and trust to each row of a table."""
    from disjunct._files import refuse_to_overwrite
    from disjunct.cli import inputs, terminal
    from disjunct.io.by_schema import SchemaReader
    from disjunct.io.writers import is_parquet, write_frames
    from disjunct.models.scoring import with_predictions
    from disjunct.storage.model_file import read_model

    refuse_to_overwrite([out], [model_file, *inputs.input_files(data)])
    model = read_model(model_file)
    with inputs.open_data(data, reading, tuple(column.name for column in model.schema)) as table:
        reader = SchemaReader(table, model.schema, reading)
        write_frames(with_predictions(reader, model, typed=is_parquet(out)), out, raw=raw)
    terminal.tell([*table.notes, *reader.warnings()])
    if out:
        terminal.note(f"Wrote {out}.")
