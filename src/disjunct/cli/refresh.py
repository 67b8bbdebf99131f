"""`disjunct fit --from`."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec import structs

from disjunct.cli import inputs, terminal
from disjunct.cli.new_rows import read_whole_rows
from disjunct.cli.options import names_in
from disjunct.columns.review import with_column_uses
from disjunct.errors import DisjunctError
from disjunct.io.loading import NamedRoles
from disjunct.io.read_options import ReadOptions
from disjunct.models.model import Model
from disjunct.models.spec import FitSpec
from disjunct.storage.model_file import read_model
from disjunct.table.problem import Problem
from disjunct.table.schema import loose_key


class Given(NamedTuple):
    """The other options of the command."""

    treatment: str | None
    spec: FitSpec
    named: NamedRoles
    reading: ReadOptions


def refreshed(
    path: Path, data: str, keep: str | None, given: Given, jobs: int
) -> tuple[Model, Problem]:
    from disjunct.refresh.refreshing import ready_to_refresh, refresh_model  # only --from needs it
    from disjunct.refresh.rows import problem_for

    old = ready_to_refresh(read_model(path), keep)
    _refuse_other_settings(old, given)
    assert old.spec is not None
    followed = old.roles.with_follow_up(given.named.follow_up, given.named.horizon)
    old = replace(
        old,
        spec=replace(old.spec, seed=given.spec.seed or old.spec.seed),
        roles=structs.replace(followed, time=given.named.time or old.roles.time),
    )
    if given.named.negative:
        old = replace(old, target=old.target.with_negative(given.named.negative))
    named = given.named._replace(protected=())
    rows, roles = read_whole_rows(data, given.reading, old, named)
    if given.named.time and roles.time is None:
        raise DisjunctError(
            f"The data has no column {given.named.time!r} of dates or numbers.",
            "Give {time} one that it has.",
        )
    ignored = {loose_key(name) for text in given.reading.ignore for name in (text, *names_in(text))}
    is_ignored = [loose_key(column.name) in ignored for column in old.schema]
    rows.values[is_ignored] = np.nan  # the columns must keep their places

    problem = problem_for(old, rows, roles, inputs.file_name(data))
    missing = tuple(dict.fromkeys([*old.reading.missing, *given.reading.missing]))
    problem = replace(problem, reading=structs.replace(old.reading, missing=missing))
    n_positives = int(problem.table.labels.sum())
    terminal.note(
        f"Read {problem.table.n_rows:,} rows as {path.name} reads them. Of those, {n_positives:,} "
        f"are {old.target.positive!r}."
    )
    model = refresh_model(old, problem, keep, path.name, jobs, terminal.tell)
    return with_column_uses(model, problem), problem


def _refuse_other_settings(old: Model, given: Given) -> None:
    """One that only repeats the earlier model's does no harm."""
    assert old.spec is not None
    named = given.named
    differs = {
        name: value is not None and value != getattr(old.spec, name)
        for name, value in vars(given.spec).items()
        if name not in ("treatment", "seed")
    }
    differs["no_ramps"] = differs.pop("ramps")
    differs["treatment"] = given.treatment not in (None, old.treatment)
    differs["positive"] = bool(named.positive) and (
        ",".join(named.positive) != ",".join(old.target.positive_classes)
    )
    differs["negative"] = bool(named.negative) and (
        old.target.with_negative(named.negative).others != old.target.others
    )
    differs["amount"] = named.amount not in (None, old.roles.amount)
    protected = {name for text in named.protected for name in names_in(text)}
    differs["protected"] = not protected <= set(old.roles.protected)
    for option, is_different in differs.items():
        if is_different:
            raise DisjunctError(
                "A refresh takes its settings from the earlier model.",
                f"Leave out {{{option}}} or, to fit afresh with it, {{from}}.",
            )
