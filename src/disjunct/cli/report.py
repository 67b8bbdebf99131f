"""`disjunct report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from disjunct.cli import options
from disjunct.errors import DisjunctError
from disjunct.io.read_options import ReadOptions


@options.reads_tables
def report(
    results: Annotated[
        Path, Argument(metavar="FILE.json", help="A saved model, a study.json or a paper.json.")
    ],
    *,
    test: Annotated[
        str | None,
        Option(metavar="DATA", help="Judge a model on these labelled rows, unseen in training."),
    ] = None,
    out: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="The page to write.",
            show_default="MODEL.html, or a study's report.html, beside it",
        ),
    ] = None,
    reading: ReadOptions,
) -> None:
    """Write a model's page for a validator, or draw a study's report again."""
    import msgspec

    from disjunct._files import reporting_damage, write_together
    from disjunct.cli import inputs, terminal
    from disjunct.paper.results import PaperResults
    from disjunct.report.paper_page import paper_page
    from disjunct.report.study_page import study_page
    from disjunct.storage.versions import MODEL, PAPER, STUDY, read_versioned
    from disjunct.study.results import StudyResults

    results = results / "study.json" if results.is_dir() else results
    document = read_versioned(results, STUDY, PAPER, MODEL)
    is_model = document["format"] == MODEL
    out = out or (results.with_suffix(".html") if is_model else results.with_name("report.html"))
    inputs.protect_inputs([out], [results], test)
    if is_model:
        page = _model_page(results, test, reading)
    elif test:
        raise DisjunctError("A study has held-out rows of its own.", "Give {test} with a model.")
    else:
        with reporting_damage(results):
            if document["format"] == STUDY:
                page = study_page(msgspec.convert(document, StudyResults))
            else:
                page = paper_page(msgspec.convert(document, PaperResults))
    write_together({out: page})
    terminal.note(f"Wrote {out}.")


def _model_page(path: Path, test: str | None, reading: ReadOptions) -> str:
    from disjunct.cli.new_rows import read_test_rows
    from disjunct.monitor.tested import Tested
    from disjunct.report.model_page import model_page
    from disjunct.storage.model_file import read_model

    model = read_model(path)
    tested = Tested.of(model, read_test_rows(test, reading, model)) if test else None
    return model_page(model, tested, path.name)
