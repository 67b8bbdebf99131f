"""`disjunct report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def report(
    results: Annotated[Path, Argument(metavar="STUDY.json", help="A study.json or a paper.json.")],
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="The page to write.", show_default="report.html beside it"),
    ] = None,
) -> None:
    """Draw a study's HTML report again, from its JSON alone."""
    import msgspec

    from disjunct._files import refuse_to_overwrite, reporting_damage, write_together
    from disjunct.cli import terminal
    from disjunct.paper.results import PaperResults
    from disjunct.report.paper_page import paper_page
    from disjunct.report.study_page import study_page
    from disjunct.storage.versions import PAPER, STUDY, read_versioned
    from disjunct.study.results import StudyResults

    results = results / "study.json" if results.is_dir() else results
    out = out or results.with_name("report.html")
    refuse_to_overwrite([out], [results])
    document = read_versioned(results, STUDY, PAPER)
    with reporting_damage(results):
        if document["format"] == STUDY:
            page = study_page(msgspec.convert(document, StudyResults))
        else:
            page = paper_page(msgspec.convert(document, PaperResults))
    write_together({out: page})
    terminal.note(f"Wrote {out}.")
