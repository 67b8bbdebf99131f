"""Read a command's DATA to learn from, and say what was found in it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import numpy as np

from disjunct._memory import WHOLE_TABLE, Job, require_memory
from disjunct._text import fine_percent
from disjunct.cli import terminal
from disjunct.cli.inputs import bundled, file_name, open_data
from disjunct.errors import Note, listing
from disjunct.io.loading import Loaded, NamedRoles, load_problem
from disjunct.io.raw import RawTable
from disjunct.io.read_options import ReadOptions
from disjunct.models.all_rows import AllRows
from disjunct.models.derived import InputTable, with_derived
from disjunct.models.spec import FitSpec
from disjunct.policy.binding import protected_positions
from disjunct.scoring.file_parts import FileParts
from disjunct.table.problem import Problem


def read_problem(
    data: str,
    reading: ReadOptions,
    named: NamedRoles,
    spec: FitSpec | None = None,
    job: Job = WHOLE_TABLE,
) -> tuple[Loaded, Problem, int]:
    """All rows, which will be held for this `job`."""
    reading, named = with_defaults(data, reading, named)
    with open_data(data, reading, named.column_names()) as raw:
        n_columns = len(raw.names) - len(raw.positions(reading.ignore))
        require_memory(job, raw.n_rows, n_columns, is_file=True)
        return problem_in(raw, file_name(data), reading, named, spec, may_sample=False)


@contextmanager
def open_problem(
    data: str, reading: ReadOptions, named: NamedRoles, spec: FitSpec
) -> Iterator[tuple[Problem, AllRows | None]]:
    """The rows or, of a long file, a sample and the means to read it again."""
    reading, named = with_defaults(data, reading, named)
    with open_data(data, reading, named.column_names()) as raw:
        loaded, problem, target = problem_in(
            raw, file_name(data), reading, named, spec, may_sample=True
        )
        del loaded  # every cell's text, which would otherwise be held while the rules are sought
        yield problem, FileParts(raw.reopen, reading, target) if problem.sampling else None


def with_defaults(
    data: str, reading: ReadOptions, named: NamedRoles
) -> tuple[ReadOptions, NamedRoles]:
    entry = bundled(data)
    return entry.with_defaults(reading, named) if entry else (reading, named)


def problem_in(
    raw: RawTable,
    name: str,
    reading: ReadOptions,
    named: NamedRoles,
    spec: FitSpec | None,
    may_sample: bool,
) -> tuple[Loaded, Problem, int]:
    if spec and spec.policy:
        protected = [raw.names[each] for each in protected_positions(spec.policy, raw.names)]
        named = named._replace(protected=(*named.protected, *protected))
    loaded, problem, target = load_problem(raw, reading, named, may_sample)
    problem = replace(problem, name=name)
    terminal.tell([*map(Note, _overview(problem, named)), *problem.notes])
    if spec is not None:
        n_told = len(problem.notes)
        text_at = partial(loaded.cells, options=reading)
        source = InputTable(loaded.schema, loaded.values.__getitem__, text_at)
        problem = with_derived(problem, spec, source)
        terminal.tell(list(problem.notes[n_told:]))
    return loaded, problem, target


def _overview(problem: Problem, named: NamedRoles) -> list[str]:
    table = problem.table
    target = problem.target
    kinds = Counter("date" if column.is_date else column.kind for column in problem.columns)
    found = ", ".join(f"{count:,} {kind}" for kind, count in sorted(kinds.items(), reverse=True))
    stands_for = problem.stands_for
    n_rows = round(stands_for.sum())
    n_positives = round(stands_for[table.labels == 1].sum())
    n_gaps = round(np.isnan(table.values).sum(axis=0) @ stands_for)
    # A sample knows the size of each class, but not how many of its rows weigh nothing.
    about = "about " if problem.sampling and named.weight else ""
    gaps = f"{n_gaps:,}"
    if problem.sampling:
        gaps = f"about {gaps}" if n_gaps else "none in the sample"
    verb = "Kept" if named.follow_up else "Read"
    how_chosen = "" if named.positive or named.trained else " (the rarest; see --positive)"
    lines = [
        f"{verb} {about}{n_rows:,} rows. Columns: {found}. Missing cells: {gaps}.",
        f"Target: {target.name!r}{'' if named.target else ' (by default; see --target)'}. Positive "
        f"class: {target.positive!r}{how_chosen}, "
        f"{about}{n_positives:,} rows ({n_positives / n_rows:.1%}), "
        f"against {listing(target.others, 5)}.",
    ]
    if named.weight:
        rate = fine_percent(float(np.average(table.labels, weights=table.weights)))
        lines.append(f"Weighted by {named.weight!r}, the positive class is {rate} of all.")
    if problem.roles.protected:
        lines.append(f"Protected, and not learned from: {listing(problem.roles.protected)}.")
    if nominal := [f"{c.name} ({len(c.levels):,})" for c in table.schema if c.kind == "nominal"]:
        rest = f" and {len(nominal) - 8:,} more" if len(nominal) > 8 else ""
        lines.append(f"Nominal (levels): {', '.join(nominal[:8])}{rest}.")
    return lines
