"""`disjunct rules`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from disjunct.cli import options
from disjunct.io.read_options import ReadOptions

_CHOOSING = "Which rules"
_QUERY = "The SQL query"


@options.reads_tables
def rules(
    model_file: options.ModelFile,
    *,
    form: Annotated[
        str,
        Option(
            "--format",
            metavar="NAME",
            help="text, csv, where, sql, pmml, python, policy, tree or dot.",
        ),
    ] = "text",
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write here, not to the screen.")
    ] = None,
    test: options.TestFile = None,
    dialect: options.Dialect = None,
    label: Annotated[
        str | None,
        Option(
            "--class", metavar="LABEL", help="Only this class's rules.", rich_help_panel=_CHOOSING
        ),
    ] = None,
    trust: Annotated[
        str | None,
        Option(
            metavar="WORD", help="Only solid, fragile or unproven ones.", rich_help_panel=_CHOOSING
        ),
    ] = None,
    top: Annotated[
        int | None,
        Option(metavar="N", help="Only the N that matter most.", rich_help_panel=_CHOOSING),
    ] = None,
    table: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="The table that the SQL scores.",
            show_default="data",
            rich_help_panel=_QUERY,
        ),
    ] = None,
    names: Annotated[
        str | None,
        Option(
            metavar="CASE",
            help="How the table has its columns' names: exact, lower or upper.",
            show_default="exact",
            rich_help_panel=_QUERY,
        ),
    ] = None,
    columns: Annotated[
        str | None,
        Option(
            metavar="A,B",
            help="Have the SQL yield only these of the table's columns, or '' for none.",
            show_default="all",
            rich_help_panel=_QUERY,
        ),
    ] = None,
    reasons: Annotated[
        int | None,
        Option(
            min=0,
            max=100,
            metavar="N",
            help="Give each row's N reasons.",
            show_default="none in sql; 3 in pmml and python",
            rich_help_panel=options.OUTPUT,
        ),
    ] = None,
    reasons_from: options.ReasonsFrom = "average",
    raw: options.Raw = False,
    reading: ReadOptions,
) -> None:
    """List a model's rules and how far to trust each, or export it to be deployed or edited."""
    from disjunct.cli import inputs, terminal
    from disjunct.export.choice import Choice
    from disjunct.export.formats import Request, export
    from disjunct.export.text import layout_of
    from disjunct.io.writers import byte_sink
    from disjunct.storage.model_file import read_model

    inputs.protect_inputs([out], [model_file], test)
    model = read_model(model_file).with_reasons_from(reasons_from)
    if test:
        from disjunct.cli.new_rows import read_test_rows
        from disjunct.monitor.tested import with_test_figures

        model = with_test_figures(model, read_test_rows(test, reading, model))

    # A long list that nobody has narrowed gets advice and, on a screen, is cut short.
    choice = Choice(label, trust, top)
    most = layout_of(model).most_on_screen()
    advice = ""
    if most and form == "text" and not out and top is None:
        count = len(choice.among(model))
        if count > most:
            shown = f"The first of these {count:,} rules matter most"
            if sys.stdout.isatty():
                choice = choice._replace(top=most)
                shown = f"These are the {most} of {count:,} rules that matter most"
            advice = (
                f"{shown} for {model.target.positive!r}. Choose with --top {count}, --class or "
                "--trust, or save all with --out."
            )

    kept = None if columns is None else tuple(options.names_in(columns))
    text, notes = export(model, form, Request(choice, raw, dialect, table, reasons, names, kept))
    with byte_sink(out) as write:
        write(text)
    terminal.tell(notes)
    if advice:
        terminal.note(advice)
