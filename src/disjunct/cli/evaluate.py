"""`disjunct evaluate`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from disjunct.cli import options
from disjunct.io.read_options import ReadOptions

if TYPE_CHECKING:
    from disjunct.monitor.records import Evaluation

# So many keep the output to about two screens.
MOST_TROUBLES = 3
MOST_RULES = 30
_AS_TRAINED = "as in training"
_SCHEDULED = "For a scheduler"


@options.reads_tables
def evaluate(
    model_file: options.ModelFile,
    data: options.Data,
    *,
    target: Annotated[
        str | None,
        Option(metavar="COL", help="The column of true classes.", show_default=_AS_TRAINED),
    ] = None,
    out: options.Page = None,
    by: Annotated[
        str | None, Option(metavar="COL", help="Also check each group, or each month of a date.")
    ] = None,
    against: Annotated[
        Path | None,
        Option(metavar="MODEL", help="Compare it with this model, on the same rows."),
    ] = None,
    strict: Annotated[
        bool,
        Option(
            "--strict",
            help="Exit with 3 if anything needs attention, or else with 2 if no row has a label.",
            rich_help_panel=_SCHEDULED,
        ),
    ] = False,
    no_labels: Annotated[
        bool,
        Option(
            "--no-labels",
            help="The rows have none yet, so --strict checks only drift.",
            rich_help_panel=_SCHEDULED,
        ),
    ] = False,
    group: Annotated[
        str | None,
        options.role_option(
            "Rows that share this, such as a customer, are not independent evidence.",
            default=_AS_TRAINED,
        ),
    ] = None,
    weight: Annotated[
        str | None,
        options.role_option("How much of the population each row stands for.", default=_AS_TRAINED),
    ] = None,
    protected: Annotated[
        list[str] | None,
        options.role_option("Give the results by these columns, beside the model's own.", "A,B"),
    ] = None,
    flag_means: options.FlagMeans = None,
    negative: Annotated[
        list[str] | None,
        Option(
            metavar="CLASS,...",
            help="The classes that count as negative. Rows of any third class are left out.",
            show_default=_AS_TRAINED,
            rich_help_panel=options.OUTCOME,
        ),
    ] = None,
    follow_up: options.FollowUp = None,
    horizon: options.Horizon = None,
    top: options.Top = None,
    per: options.Per = None,
    everything: Annotated[
        bool,
        Option("--all", help="List every rule, band and column.", rich_help_panel=options.OUTPUT),
    ] = False,
    swapped: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="With --against, save the rows that only one of them flags.",
            rich_help_panel=options.OUTPUT,
        ),
    ] = None,
    as_json: options.AsJson = False,
    reading: ReadOptions,
) -> None:
    """Check a model on new rows: its result, decayed rules and drifted columns."""
    from disjunct._files import json_text, require_writable, write_together
    from disjunct.cli import inputs, terminal
    from disjunct.cli.new_rows import open_rows_to_check
    from disjunct.errors import DisjunctError, Note
    from disjunct.io.loading import NamedRoles
    from disjunct.io.writers import write_frames
    from disjunct.models.spec import checked_flag_means
    from disjunct.monitor.against import require_same_outcome
    from disjunct.monitor.evaluation import check_model
    from disjunct.queues.files import queues_of_file
    from disjunct.queues.filling import check_request
    from disjunct.storage.model_file import read_model

    means = checked_flag_means(flag_means)
    if swapped and not against:
        raise DisjunctError("Rows can only swap between two models.", "Give {against} too.")
    inputs.protect_inputs([out, swapped], [model_file, against], data)
    for path in filter(None, [out, swapped]):
        require_writable(path)
    model = read_model(model_file)
    model = replace(model, roles=model.roles.with_follow_up(follow_up, horizon))
    check_request(model, top, per, against=against)
    if negative:
        model = replace(model, target=model.target.with_negative(tuple(negative)))
    other = read_model(against) if against else None
    if other:
        require_same_outcome(model, other)
    named = NamedRoles(
        target, group=group, weight=weight, protected=tuple(protected or ()), follow_up=follow_up
    )
    with open_rows_to_check(data, reading, model, named, by, other) as checked:
        notes = checked.rows.notes
        if checked.rows.labels is None and not no_labels:
            text = (
                f"The data lacks the target column {model.target.name!r}, so only drift is checked."
            )
            notes.append(Note(text, "If it has another name, give {target}.", "warning"))
        terminal.tell(notes)
        roles = checked.roles._replace(flag_means=means)
        queued = queues_of_file(checked.raw, model, reading, top, per) if top else None
        found = check_model(
            model, checked.rows, roles, checked.by, checked.rival, checked.all_rows, queued
        )
        if swapped and checked.swapped:
            write_frames(checked.swapped(), swapped, raw=False)
    if checked.all_rows:
        terminal.tell(checked.all_rows.warnings())
        notes += checked.all_rows.warnings()

    other_name = against.name if against else ""
    if out:  # first, since whoever reads the output may stop early
        from disjunct.report.monitor_pages import Subject, evaluation_page

        subject = Subject(inputs.file_name(data), model_file.name, other_name, notes)
        write_together({out: evaluation_page(found, model, subject)})
    if as_json:
        print(json_text(found), end="")
    else:
        _print(found, everything, (model_file.name, other_name))
    for path in filter(None, [out, swapped]):
        terminal.note(f"Wrote {path}.")
    if strict and found.alarm:
        raise Exit(3)
    if strict and found.base_rate is None and not no_labels:
        raise DisjunctError(
            f"No row has a value of {model.target.name!r}, so the check has not been passed.",
            "Name the labels with {target} or, if there are none yet, give {no_labels}.",
        )


def _print(found: "Evaluation", everything: bool, names: tuple[str, str]) -> None:
    from disjunct.cli import terminal
    from disjunct.report import monitor_tables as tables

    terminal.say(found.verdict[0], "bold")
    if found.against:
        terminal.show(tables.comparison_table(found, names))
    for sentence in found.verdict[1:]:
        terminal.say(sentence)
    for title, lines in tables.trouble_lines(found, None if everything else MOST_TROUBLES).items():
        terminal.say_pairs(title, lines)
    if found.groups:
        terminal.show(tables.group_table(found))
    for table in tables.measure_tables(found):
        terminal.show(table)
    terminal.show_fairness(found.fairness, found.fairness_gaps, found.rows_words)
    rules = found.rules
    caption = "`disjunct rules` gives their conditions."
    if len(rules) > MOST_RULES and not everything:
        rules = tables.decayed_first(found)[:MOST_RULES]
        caption = (
            f"These are {len(rules)} of {len(found.rules):,} rules; --all lists every one. "
            f"{caption}"
        )
    terminal.show(tables.rule_table(found, rules, caption))
    if everything and (bands := tables.band_table(found)).rows:
        terminal.show(bands)
