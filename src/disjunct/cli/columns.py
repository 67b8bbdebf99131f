"""`disjunct columns`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from disjunct.cli import options
from disjunct.errors import DisjunctError
from disjunct.io.read_options import ReadOptions

if TYPE_CHECKING:
    from disjunct.columns.records import TableReview
    from disjunct.io.loading import NamedRoles
    from disjunct.io.raw import RawTable
    from disjunct.models.model import Model

PAGE_ENDINGS = (".html", ".htm")


@options.reads_tables
def columns(
    data: options.Data,
    *,
    target: options.Target = None,
    positive: options.Positive = None,
    model_file: Annotated[
        Path | None,
        Option("--model", metavar="MODEL.json", help="Say which it uses, and why no other."),
    ] = None,
    policy: Annotated[
        Path | None, Option(metavar="FILE", help="Its cuts, groups and special codes set the bins.")
    ] = None,
    time: Annotated[
        str | None, options.role_option("Compare each column from period to period.")
    ] = None,
    group: options.Group = None,
    weight: options.Weight = None,
    protected: Annotated[
        list[str] | None, options.role_option("Mark these columns as never to be used.", "A,B")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="A .html page, or a .csv with a line a column.")
    ] = None,
    negative: options.Negative = None,
    follow_up: options.FollowUp = None,
    horizon: options.Horizon = None,
    raw: options.Raw = False,
    reading: ReadOptions,
) -> None:
    """Review every column: its bins, its strength, its missing values, and any leak or copy."""
    from disjunct._files import require_writable, write_together
    from disjunct.cli import inputs, problems, terminal
    from disjunct.columns.review import review_of, with_questions
    from disjunct.columns.with_model import policy_for
    from disjunct.io.loading import NamedRoles
    from disjunct.io.writers import OutputRows, write_frames
    from disjunct.models.spec import FitSpec
    from disjunct.policy.reading import read_policy
    from disjunct.report.column_tables import flat_table
    from disjunct.report.columns_page import columns_page
    from disjunct.storage.model_file import read_model

    inputs.protect_inputs([out], [model_file, policy], data)
    if out:
        _require_known_ending(out)
        require_writable(out)
    model = read_model(model_file) if model_file else None
    given_policy = read_policy(policy)
    named = NamedRoles(
        target,
        tuple(positive or ()),
        group,
        time,
        weight=weight,
        protected=tuple(protected or ()),
        negative=tuple(negative or ()),
        follow_up=follow_up,
        horizon=horizon,
    )
    if model:
        reading, named = _with_cells_as_trained(model, reading, named)
    reading, named = problems.with_defaults(data, reading, named)
    with inputs.open_data(data, reading, named.column_names()) as table:
        if model:
            reading, named = _with_columns_as_trained(model, table, reading, named)
        name = inputs.file_name(data)
        own_policy = policy_for(given_policy, model, table.names)
        spec = FitSpec(policy=own_policy)
        _, read, _ = problems.problem_in(table, name, reading, named, spec, may_sample=True)
    problem = with_questions(read)
    terminal.tell(problem.notes[len(read.notes) :])
    review = review_of(problem, own_policy, model)

    if out and out.suffix.lower() in PAGE_ENDINGS:
        write_together({out: columns_page(review, problem, model_file.name if model_file else "")})
    elif out:
        write_frames([OutputRows(flat_table(review))], out, raw=raw)
    _print(review, with_bins=out is None)
    if out:
        terminal.note(f"Wrote {out}.")


def _require_known_ending(out: Path) -> None:
    if out.suffix.lower() not in (*PAGE_ENDINGS, ".csv", ".tsv", ".parquet"):
        raise DisjunctError(
            f"Cannot tell what to write to {out.name}.", "End {out} in .html or .csv."
        )


def _with_cells_as_trained(
    model: "Model", reading: ReadOptions, named: "NamedRoles"
) -> tuple[ReadOptions, "NamedRoles"]:
    """What the user gives now comes first."""
    trained = model.reading
    reading = replace(
        reading,
        missing=(*trained.missing, *reading.missing),
        date_order=reading.date_order or trained.date_order,
    )
    return reading, named._replace(target=named.target or model.target.name, trained=model.target)


def _with_columns_as_trained(
    model: "Model", table: "RawTable", reading: ReadOptions, named: "NamedRoles"
) -> tuple[ReadOptions, "NamedRoles"]:
    from disjunct.columns.with_model import as_trained

    roles, nominal, numeric = as_trained(model, table.names)
    chosen = table.positions([*reading.nominal, *reading.numeric, *reading.ignore])
    reading = replace(
        reading,
        nominal=(*reading.nominal, *(each for each in nominal if table.find(each) not in chosen)),
        numeric=(*reading.numeric, *(each for each in numeric if table.find(each) not in chosen)),
    )
    roles = roles.with_follow_up(named.follow_up, named.horizon)
    named = named._replace(
        follow_up=roles.follow_up,
        horizon=roles.horizon,
        group=named.group or roles.group,
        time=named.time or roles.time,
        weight=named.weight or roles.weight,
        protected=(*named.protected, *roles.protected),
    )
    return reading, named


def _print(review: "TableReview", with_bins: bool) -> None:
    """The summary comes last, where it stays in view."""
    from disjunct.cli import terminal
    from disjunct.report import column_tables as tables

    if with_bins:
        terminal.say(tables.BINS_METHOD, "dim")
        for column in filter(lambda each: each.bins, review.columns):
            terminal.show(tables.bin_table(column))
    terminal.show(tables.summary_table(review))
