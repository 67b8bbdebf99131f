"""Open what a command's DATA names, and say what was found in it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from disjunct._text import fine_percent
from disjunct.cli import terminal
from disjunct.datasets.catalogue import Entry, read_catalogue
from disjunct.errors import DisjunctError, Note, listing
from disjunct.io.formats.opening import open_table
from disjunct.io.loading import Loaded, NamedRoles, load_problem
from disjunct.io.raw import RawTable
from disjunct.io.read_options import ReadOptions
from disjunct.models.model import Model
from disjunct.scoring.file_rows import FileRows
from disjunct.scoring.seen_rows import seen_warnings
from disjunct.table.problem import Problem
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


def name_of(data: str) -> str:
    return "stdin" if data == "-" else Path(Path(data).name.removesuffix(".gz")).stem


@contextmanager
def open_data(data: str, reading: ReadOptions, expected: tuple[str, ...]) -> Iterator[RawTable]:
    entry = bundled(data)
    with open_table(str(entry.path) if entry else data, replace(reading, expected=expected)) as raw:
        yield raw


def read_problem(data: str, reading: ReadOptions, named: NamedRoles) -> tuple[Loaded, Problem, int]:
    if entry := bundled(data):
        reading, named = entry.with_defaults(reading, named)
    columns = (named.target, named.group, named.time, named.prediction, named.weight)
    expected = tuple(name for name in columns if name)
    with open_data(data, reading, expected) as raw:
        loaded, problem, target = load_problem(raw, reading, named)
    terminal.tell([*map(Note, _overview(problem, named)), *problem.notes])
    return loaded, problem, target


@contextmanager
def open_for(
    model: Model, data: str, reading: ReadOptions, every_column: bool = False, *names: str | None
) -> Iterator[FileRows]:
    """New rows for a model. `names` are other columns that the file should have."""
    expected = (*(column.name for column in model.schema), *filter(None, names))
    with open_data(data, reading, expected) as raw:
        yield FileRows(raw, model, reading, every_column)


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
    if nominal := [f"{c.name} ({len(c.levels):,})" for c in table.schema if c.kind == "nominal"]:
        rest = f" and {len(nominal) - 8:,} more" if len(nominal) > 8 else ""
        lines.append(f"Nominal (levels): {', '.join(nominal[:8])}{rest}.")
    return lines
