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
    from disjunct._files import blaming, read_versioned, refuse_to_overwrite, write_together
    from disjunct.cli import terminal
    from disjunct.report.paper_page import paper_page
    from disjunct.report.study_page import study_page
    from disjunct.results.formats import PAPER, STUDY, VERSIONS

    results = results / "study.json" if results.is_dir() else results
    out = out or results.with_name("report.html")
    refuse_to_overwrite([out], [results])
    document = read_versioned(results, VERSIONS)
    with blaming(results):
        page = {STUDY: study_page, PAPER: paper_page}[document["format"]](document)
    write_together({out: page})
    terminal.note(f"Wrote {out}.")
