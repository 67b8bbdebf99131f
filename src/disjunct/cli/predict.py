"""`disjunct predict`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from disjunct._text import amount_text
from disjunct.cli import options
from disjunct.io.read_options import ReadOptions

if TYPE_CHECKING:
    from disjunct.models.model import Model
    from disjunct.what_if.advice import Adviser


@options.reads_tables
def predict(
    model_file: options.ModelFile,
    data: options.Data,
    *,
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="A .csv or .parquet file.", show_default="the screen"),
    ] = None,
    reasons: Annotated[
        int, Option(min=0, max=100, metavar="N", help="Add each row's N main reasons.")
    ] = 0,
    points: Annotated[
        bool, Option("--points", help="Add a scorecard's total, and the band that it is in.")
    ] = False,
    budget: options.Budget = None,
    threshold: Annotated[
        str | None,
        Option(
            metavar="P",
            help="Flag rows above this probability.",
            show_default="the model's",
            rich_help_panel=options.FLAGGING,
        ),
    ] = None,
    top: options.Top = None,
    per: options.Per = None,
    what_if: Annotated[
        list[str] | None,
        Option(
            metavar="COL,...",
            help="Add the smallest change in these that clears each row.",
            rich_help_panel=options.OUTPUT,
        ),
    ] = None,
    rule_points: Annotated[
        bool,
        Option(
            "--rule-points",
            help="Add a scorecard's total, and the points of each rule.",
            rich_help_panel=options.OUTPUT,
        ),
    ] = False,
    reasons_from: options.ReasonsFrom = "average",
    raw: options.Raw = False,
    reading: ReadOptions,
) -> None:
    """Add prediction, probability, rule and trust to each row of a table."""
    from disjunct.cli import inputs, terminal
    from disjunct.io.writers import is_parquet, write_frames
    from disjunct.models.model import AVERAGE_ROW
    from disjunct.queues.files import queues_of_file
    from disjunct.queues.filling import check_request
    from disjunct.scoring.answers import ScoredRows, rule_points_appendix
    from disjunct.scoring.file_rows import FileRows
    from disjunct.scoring.flagged_share import flagged_notes
    from disjunct.storage.model_file import read_model

    inputs.protect_inputs([out], [model_file], data)
    model = read_model(model_file).at(threshold, budget).with_reasons_from(reasons_from)
    from_cut = reasons_from != AVERAGE_ROW
    check_request(
        model, top, per, threshold=threshold, budget=budget, what_if=what_if, reasons_from=from_cut
    )
    typed = is_parquet(out)
    appendices = [rule_points_appendix(model)] if rule_points else []
    adviser = None if what_if is None else _adviser(model, what_if)
    with inputs.open_for(model, data, reading, per, shows_progress=out is not None) as table:
        reader = FileRows(table, model, reading, every_column=typed)
        if adviser:
            from disjunct.what_if.appendix import what_if_appendix

            appendices.append(what_if_appendix(adviser, reader, typed))
        queued = queues_of_file(table, model, reading, top, per) if top else None
        scored = ScoredRows(reader, typed, reasons, points or rule_points, appendices, queued)
        write_frames(scored, out, raw=raw)
    terminal.tell(reader.notes())
    flagged = f"{scored.flagged:,} of {scored.rows:,} rows ({scored.flagged / scored.rows:.1%})"
    summary = f"Flagged {flagged} as {model.target.positive!r}"
    if queued:
        order = ", by expected amount" if model.amount else ""
        terminal.note(f"{summary}{order}. {queued.facts.sentence()}")
    else:
        if out or budget or threshold:
            terminal.note(f"{summary}{_cut_in_words(model, threshold)}.")
        is_broken = bool(reader.checks.warnings())
        terminal.tell(
            flagged_notes(model, scored.flagged, scored.rows, threshold, budget, is_broken)
        )
    if adviser:
        terminal.tell(adviser.notes())
    if out:
        terminal.note(f"Wrote {out}.")


def _cut_in_words(model: "Model", threshold: str | None) -> str:
    if model.amount_threshold is not None:
        return f", above an expected amount of {amount_text(model.amount_threshold)}"
    if model.threshold is not None and (threshold or not model.amount):
        return f", above a probability of {model.threshold:.1%}"
    return ""


def _adviser(model: "Model", given: list[str]) -> "Adviser":
    from disjunct.what_if.advice import Adviser

    known = [column.name for column in model.schema]  # a name may have a comma of its own
    names: list[str] = []
    for text in given:
        names += [text] if text in known else options.names_in(text)
    return Adviser(model, names)
