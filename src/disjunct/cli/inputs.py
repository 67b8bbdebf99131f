"""Open what a command's DATA names, and say what was found in it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import tee
from pathlib import Path
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats
from disjunct._text import fine_percent
from disjunct.cli import terminal
from disjunct.datasets.catalogue import Entry, read_catalogue
from disjunct.errors import DisjunctError, Note, listing
from disjunct.io.formats.opening import open_table
from disjunct.io.loading import Loaded, NamedRoles, load_problem
from disjunct.io.raw import RawTable
from disjunct.io.read_options import ReadOptions
from disjunct.models.derived import InputTable, with_derived
from disjunct.models.model import Model
from disjunct.models.spec import FitSpec
from disjunct.monitor.against import Rival
from disjunct.policy.binding import protected_positions
from disjunct.scoring.file_rows import FileRows
from disjunct.scoring.new_rows import NewRows
from disjunct.scoring.roles import NewRoles, role_names
from disjunct.scoring.seen_rows import seen_warnings
from disjunct.table.groups import Groups, groups_of
from disjunct.table.problem import ColumnCells, Problem
from disjunct.table.schema import Column, underived
from disjunct.table.table import Table


def bundled(data: str) -> Entry | None:
    """The bundled set of this name, unless there is such a file."""
    catalogue = read_catalogue()
    if data == "-" or (Path(data).exists() and not (Path(data).is_dir() and data in catalogue)):
        return None
    if data not in catalogue:
        raise DisjunctError(
            f"There is no file {data!r}. Check the path, or name a bundled data set: "
            f"{', '.join(catalogue)}."
        )
    return catalogue[data]


def input_files(*data: str | None) -> list[Path]:
    """The files that reading these would open, which no output may replace."""
    paths = [Path("/dev/stdin" if each == "-" else each) for each in data if each]
    described = [path for path in paths if path.suffix.lower() in (".names", ".data", ".test")]
    return paths + [
        path.with_suffix(suffix) for path in described for suffix in (".names", ".data")
    ]


def file_name(data: str) -> str:
    return "standard input" if data == "-" else Path(data).name


def name_of(data: str) -> str:
    return "stdin" if data == "-" else Path(Path(data).name.removesuffix(".gz")).stem


@contextmanager
def open_data(data: str, reading: ReadOptions, expected: tuple[str, ...]) -> Iterator[RawTable]:
    entry = bundled(data)
    with open_table(str(entry.path) if entry else data, replace(reading, expected=expected)) as raw:
        yield raw


def read_problem(
    data: str, reading: ReadOptions, named: NamedRoles, spec: FitSpec | None = None
) -> tuple[Loaded, Problem, int]:
    if entry := bundled(data):
        reading, named = entry.with_defaults(reading, named)
    columns = (named.target, named.group, named.time, named.prediction, named.weight, named.amount)
    expected = tuple(name for name in columns if name)
    with open_data(data, reading, expected) as raw:
        if spec and spec.policy:
            protected = [raw.names[each] for each in protected_positions(spec.policy, raw.names)]
            named = named._replace(protected=(*named.protected, *protected))
        loaded, problem, target = load_problem(raw, reading, named)
    problem = replace(problem, name=file_name(data))
    terminal.tell([*map(Note, _overview(problem, named)), *problem.notes])
    if spec is not None:
        n_told = len(problem.notes)
        text_at = partial(loaded.cells, options=reading)
        source = InputTable(loaded.schema, loaded.values.__getitem__, text_at)
        problem = with_derived(problem, spec, source)
        terminal.tell(list(problem.notes[n_told:]))
    return loaded, problem, target


@contextmanager
def open_for(
    model: Model, data: str, reading: ReadOptions, every_column: bool = False, *names: str | None
) -> Iterator[FileRows]:
    """New rows for a model. `names` are other columns that the file should have."""
    expected = (*(column.name for column in underived(model.schema)), *filter(None, names))
    with open_data(data, reading, expected) as raw:
        yield FileRows(raw, model, reading, every_column)


class RowsToCheck(NamedTuple):
    rows: NewRows
    roles: NewRoles
    groups: Groups | None  # by the column that the user asked for
    rival: Rival | None


def read_rows_to_check(
    data: str,
    reading: ReadOptions,
    model: Model,
    named: NamedRoles,
    by: str | None = None,
    against: Model | None = None,
) -> RowsToCheck:
    """All rows, with their labels and the model's other roles wherever the file has them."""
    expected = (named.target or model.target.name, by, named.weight, named.group)
    with open_for(model, data, reading, True, *expected) as reader:
        raw = reader.raw
        rival = None if against is None else Rival(against, _read_ahead(raw, against, reading))
        target = named.target or _if_present(raw, model.target.name)
        group = named.group or _if_present(raw, model.roles.group)
        protected = [raw.names[each] for each in sorted(raw.positions(named.protected))]
        present = [name for name in role_names(model) if raw.find(name) is not None]
        wanted = list(dict.fromkeys(filter(None, [by, *protected, *present])))
        rows, texts = reader.whole(target, list(filter(None, [*wanted, group])), named.weight)

    inference = reader.matcher.inference
    if group:  # as levels, so that long identifiers stay apart
        _, group_codes = inference.read(texts[group], Column("", "nominal"))
        rows = rows.grouped(texts[group].name, group_codes)
    else:
        rows = rows.ungrouped(model)
    columns = {name: ColumnCells(*inference.read(texts[name], None)) for name in wanted}
    roles = NewRoles.of(model, columns.get, tuple(columns[name] for name in protected))
    return RowsToCheck(rows, roles, groups_of(*columns[by]) if by else None, rival)


def _if_present(raw: RawTable, name: str | None) -> str | None:
    return name if name and raw.find(name) is not None else None


def _read_ahead(raw: RawTable, model: Model, reading: ReadOptions) -> Floats:
    """The rows as a second model reads them. They are left to be read again, even from a pipe."""
    raw.batches, copies = tee(raw.batches)
    rows, _ = FileRows(replace(raw, batches=copies, notes=[]), model, reading).whole(None, [])
    return rows.values


def read_test_rows(
    data: str, reading: ReadOptions, model: Model, training: Table | None = None
) -> Table:
    """With the `training` rows at hand, any that are among them are noticed."""
    with open_for(model, data, reading, training is not None, model.target.name) as reader:
        rows, _ = reader.whole(model.target.name, [])
    terminal.tell(rows.notes)
    test = rows.labelled(model)
    terminal.tell(seen_warnings(model, test, rows.present, training))
    return test


def _overview(problem: Problem, named: NamedRoles) -> list[str]:
    table, target = problem.table, problem.target
    kinds = Counter("date" if column.is_date else column.kind for column in problem.columns)
    gaps = int((table.values != table.values).sum())
    found = ", ".join(f"{count:,} {kind}" for kind, count in sorted(kinds.items(), reverse=True))
    positives = int(table.labels.sum())
    lines = [
        f"Read {table.n_rows:,} rows. Columns: {found}. Missing cells: {gaps:,}.",
        f"Target: {target.name!r}{'' if named.target else ' (by default; see --target)'}. Positive "
        f"class: {target.positive!r}{'' if named.positive else ' (the rarest; see --positive)'}, "
        f"{positives:,} rows ({positives / table.n_rows:.1%}), "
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
