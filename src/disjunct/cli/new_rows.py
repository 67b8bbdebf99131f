"""Read a command's DATA as new rows for a model."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from disjunct._memory import WHOLE_TABLE, require_memory
from disjunct.cli import terminal
from disjunct.cli.inputs import file_name, open_for
from disjunct.errors import among_rows
from disjunct.io.loading import NamedRoles, sample_of_file
from disjunct.io.raw import RawTable
from disjunct.io.read_options import ReadOptions
from disjunct.io.writers import OutputRows
from disjunct.models.all_rows import AllRows
from disjunct.models.model import Model
from disjunct.monitor.against import Rival
from disjunct.monitor.tested import TestRows
from disjunct.scoring.file_parts import FileParts
from disjunct.scoring.file_rows import FileRows
from disjunct.scoring.new_rows import NewRows
from disjunct.scoring.roles import NewRoles, followed, role_names
from disjunct.scoring.swapped import swapped_rows
from disjunct.table.long_tables import place_of
from disjunct.table.problem import ColumnCells
from disjunct.table.schema import Column
from disjunct.table.table import Table


class RowsToCheck(NamedTuple):
    raw: RawTable
    rows: NewRows
    roles: NewRoles
    by: ColumnCells | None = None  # the column that the user wants the rows divided by
    rival: Rival | None = None
    all_rows: AllRows | None = None  # if the others are only a sample
    swapped: Callable[[], Iterator[OutputRows]] | None = None  # reads the file again


@contextmanager
def open_rows_to_check(
    data: str,
    reading: ReadOptions,
    model: Model,
    named: NamedRoles,
    by: str | None,
    against: Model | None,
) -> Iterator[RowsToCheck]:
    """The rows or, of a long file, a sample and the means to read it again."""
    names = (named.target or model.target.name, by, named.weight, named.group)
    with open_for(model, data, reading, *names) as raw:
        # Made first, since they tell of a missing column without reading any row.
        reader = FileRows(raw, model, reading, every_column=True)
        rival_reader = FileRows(replace(raw, notes=[]), against, reading) if against else None
        target = reader.target_position(named.target or _if_present(raw, model.target.name))
        for name in filter(None, [by, named.weight, named.group, named.follow_up]):
            raw.position(name)

        if _if_present(raw, model.roles.follow_up):  # every row's weight depends on the others
            require_memory(WHOLE_TABLE, raw.n_rows, len(raw.names), is_file=True)
            batch, sampling = raw.read_all(), None
        else:
            batch, sampling = sample_of_file(raw, target)
        raw.batches = iter([batch])
        with among_rows(place_of(sampling)):
            checked = _rows_to_check(reader, named, by)
        if rival_reader:
            rival = Rival(rival_reader.model, rival_reader.values_of(batch))
            rival_reader.require_fit()
            swapped = partial(_swapped, raw, model, rival.model, reading)
            checked = checked._replace(rival=rival, swapped=swapped)
        if sampling:
            all_rows = FileParts(raw.reopen, reading, target)
            checked = checked._replace(rows=checked.rows.as_sample(sampling), all_rows=all_rows)
        yield checked


def _swapped(
    raw: RawTable, model: Model, other: Model, reading: ReadOptions
) -> Iterator[OutputRows]:
    again = raw.reopen()
    return swapped_rows(FileRows(again, model, reading), FileRows(again, other, reading))


def read_whole_rows(
    data: str, reading: ReadOptions, model: Model, named: NamedRoles
) -> tuple[NewRows, NewRoles]:
    """All rows, with their labels and the model's other roles wherever the file has them."""
    names = (named.target or model.target.name, named.weight, named.group)
    with open_for(model, data, reading, *names) as raw:
        require_memory(WHOLE_TABLE, raw.n_rows, len(model.schema), is_file=False)
        checked = _rows_to_check(FileRows(raw, model, reading, every_column=True), named, by=None)
    return checked.rows, checked.roles


def read_test_rows(
    data: str, reading: ReadOptions, model: Model, training: Table | None = None
) -> TestRows:
    rows, roles = read_whole_rows(data, reading, model, NamedRoles())
    test = TestRows.of(model, rows, roles, file_name(data), training)
    terminal.tell(test.rows.notes)
    return test


def _rows_to_check(reader: FileRows, named: NamedRoles, by: str | None) -> RowsToCheck:
    raw = reader.raw
    model = reader.model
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
    by_column = columns[by] if by else None
    lengths = columns.get(model.roles.follow_up or "")
    return RowsToCheck(raw, followed(model, rows, lengths, roles.time, by_column), roles, by_column)


def _if_present(raw: RawTable, name: str | None) -> str | None:
    return name if name and raw.find(name) is not None else None
