"""`disjunct evaluate`."""

from dataclasses import replace
from typing import Annotated

from typer import Option

from disjunct.cli import options
from disjunct.io.read_options import ReadOptions


@options.reads_tables
def evaluate(
    model_file: options.ModelFile,
    data: options.Data,
    *,
    target: Annotated[
        str | None,
        Option(metavar="COL", help="The column of true classes.", show_default="as in training"),
    ] = None,
    as_json: Annotated[
        bool, Option("--json", help="Print JSON, with fractions, in place of tables.")
    ] = False,
    reading: ReadOptions,
) -> None:
    """Score a model on new labelled rows: confusion matrix, AUC, EC and each rule's record."""
    from disjunct._files import json_text
    from disjunct.cli import inputs, terminal
    from disjunct.models import evaluation
    from disjunct.report.study_tables import evaluation_tables
    from disjunct.storage.model_file import read_model

    model = read_model(model_file)
    found = evaluation.evaluate(
        model,
        inputs.read_test_rows(
            data,
            reading,
            replace(model, target=replace(model.target, name=target or model.target.name)),
        ),
    )
    if as_json:
        print(json_text(found), end="")
        return
    for table in evaluation_tables(found):
        terminal.show(table)
