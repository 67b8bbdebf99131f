"""`disjunct paper`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from disjunct.cli import options


def paper(
    datasets: Annotated[
        str, Option(metavar="A,B", help="The data sets to run.", show_default="all")
    ] = "",
    repeats: Annotated[int, Option(metavar="N", help="Times to repeat the 10 folds.")] = 1,
    data: Annotated[
        Path | None,
        Option(metavar="DIR", help="Use the sets that this folder's datasets.json lists."),
    ] = None,
    offline: Annotated[
        bool, Option("--offline", help="Do not try to download the flag data set.")
    ] = False,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
    scheduler: options.Scheduler = None,
    out: Annotated[Path, Option(metavar="DIR", help="For the tables and figures.")] = Path(
        "paper-results"
    ),
    raw: options.Raw = False,
) -> None:
    """Replicate Prati, Batista and Monard (2004), and say which conclusions hold."""
    from disjunct._files import json_text, refuse_to_overwrite, require_writable, write_together
    from disjunct._threads import thread_count
    from disjunct.cli import terminal
    from disjunct.cli.progress import progress_bar
    from disjunct.errors import Note
    from disjunct.paper.experiment import choose_sets, replicate
    from disjunct.report.paper_page import paper_files
    from disjunct.report.paper_tables import EXPLANATION, paper_tables
    from disjunct.storage.results_file import as_document
    from disjunct.study.plan import Design
    from disjunct.study.runner import Execution

    design = Design(10, repeats, seed)
    require_writable(out / "report.html")
    entries, notes = choose_sets(data, options.names_in(datasets), offline)
    terminal.tell(notes)
    with progress_bar() as update:
        execution = Execution(thread_count(jobs), scheduler, out / ".folds", terminal.tell, update)
        results = replicate(entries, design, execution, notes, options.as_flag)
    terminal.tell([Note(text) for text in results.notes[len(notes) :]])
    files = {out / "paper.json": json_text(as_document(results)), **paper_files(results, out, raw)}
    refuse_to_overwrite(files, [entry.path for entry in entries.values()])
    write_together(files)
    terminal.say(EXPLANATION)
    for table in paper_tables(results).values():
        terminal.show(table)
    terminal.note(f"Wrote report.html, paper.json, the tables and the figures into {out}.")
