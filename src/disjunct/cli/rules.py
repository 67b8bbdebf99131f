"""`disjunct rules`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from disjunct.cli import options
from disjunct.io.read_options import ReadOptions


@options.reads_tables
def rules(
    model_file: options.ModelFile,
    *,
    form: Annotated[
        str, Option("--format", metavar="NAME", help="text, tree, csv, sql or dot.")
    ] = "text",
    test: options.TestFile = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write here, not to the screen.")
    ] = None,
    raw: options.Raw = False,
    reading: ReadOptions,
) -> None:
    """List a model's rules and how far to trust each, or export it as SQL."""
    from disjunct._files import refuse_to_overwrite
    from disjunct.cli import inputs
    from disjunct.io.writers import byte_sink
    from disjunct.models.export import export
    from disjunct.storage.model_file import read_model

    refuse_to_overwrite([out], [model_file, *inputs.input_files(test)])
    model = read_model(model_file)
    if test:
        model = model.tested_on(inputs.read_test_rows(test, reading, model))
    text = export(model, form, raw)
    with byte_sink(out) as write:
        write(text)
