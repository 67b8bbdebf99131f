"""A table as a format's reader hands it over: named columns of text, in batches."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import islice
from typing import NamedTuple

import numpy as np
import polars as pl

from disjunct import limits
from disjunct._arrays import Ints
from disjunct.errors import DisjunctError, Note, unknown
from disjunct.table.schema import Column, loose_key

BATCH_CELLS = 200_000

Row = tuple[int, Sequence[str | None]]  # its line in the file, and its cells


class Batch(NamedTuple):
    columns: list[pl.Series]
    lines: Ints
    # Whether the file has types of its own. Then its columns keep them until their text is needed.
    is_typed: bool = False

    def take(self, rows: Ints) -> "Batch":
        columns = [column.gather(rows) for column in self.columns]
        return Batch(columns, self.lines[rows], self.is_typed)


def _not_reopened() -> "RawTable":
    raise AssertionError("Only a table from `open_table` can be read again.")


@dataclass
class RawTable:
    header: list[str]  # as the file has it
    batches: Iterator[Batch]
    notes: list[Note]  # may grow until the last batch is read
    declared: dict[int, Column] = field(default_factory=dict)  # kinds that the file states
    target: int | None = None
    separator: str | None = None
    decimal: str = ""  # the decimal mark, where the format settles it
    unit: str = "line"  # what a row's number counts
    # Columns that are not the default target, though they come last: an index, or a partition.
    never_targets: set[int] = field(default_factory=set)
    n_rows: int | None = None  # about, if that can be told without reading them
    reopen: Callable[[], "RawTable"] = _not_reopened  # gives the same table, from its start
    names: list[str] = field(init=False)

    def __post_init__(self) -> None:
        check_width(len(self.header))
        self.names = _distinct_names(self.header, self.notes)

    def is_unnamed(self, position: int) -> bool:
        return not self.header[position].strip()

    def untidy_name(self, position: int) -> str:
        """The column's name as the file has it, if ours is a tidied one."""
        own = self.header[position]
        ours = self.names[position]
        if ours != tidy_name(own):  # we made it up, since the file's was blank or repeated
            return ""
        return "" if own == ours else own

    def find(self, name: str) -> int | None:
        """The column with this name, or else the only one that differs in case or spaces."""
        return self._exact[name] if name in self._exact else self._loose.get(loose_key(name))

    @cached_property
    def _exact(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}

    @cached_property
    def _loose(self) -> dict[str, int | None]:
        places: dict[str, int | None] = {}
        for place, key in enumerate(map(loose_key, self.names)):
            places[key] = None if key in places else place
        return places

    def position(self, name: str) -> int:
        if (found := self.find(name)) is None:
            raise unknown("column", name, self.names)
        return found

    def positions(self, lists: Iterable[str]) -> set[int]:
        return {self.position(name) for name in self.named(lists)}

    def named(self, lists: Iterable[str]) -> tuple[str, ...]:
        """The columns in comma-separated lists; a name that itself holds a comma is taken whole."""
        names = []
        for text in lists:
            names += [text] if self.find(text) is not None else text.split(",")
        return tuple(
            dict.fromkeys(self.names[self.position(each)] for each in names if each.strip())
        )

    def read_all(self) -> Batch:
        return joined_batches(list(self.batches))


def joined_batches(batches: list[Batch]) -> Batch:
    if not batches:
        raise no_rows()
    by_column = zip(*(batch.columns for batch in batches), strict=True)
    columns = [reduce(pl.Series.append, rest, first.clone()) for first, *rest in by_column]
    lines = np.concatenate([batch.lines for batch in batches])
    return Batch(columns, lines, batches[0].is_typed)


def as_text(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested() or column.dtype == pl.Binary:
        texts = [None if cell is None else str(cell) for cell in column.to_list()]
        return pl.Series(texts, dtype=pl.String)
    if column.dtype == pl.Duration:
        column = column.dt.total_microseconds() / 1e6
    return column.cast(pl.String)


def no_rows() -> DisjunctError:
    return DisjunctError("The table has no data rows. Check that it was exported in full.")


def check_width(n_columns: int) -> None:
    if n_columns > limits.COLUMNS:
        raise DisjunctError(
            f"The table has {n_columns:,} columns, over the limit of {limits.COLUMNS:,}. "
            "Check its line ends and separator, or keep fewer columns."
        )


def cell_too_long(where: str) -> DisjunctError:
    return DisjunctError(
        f"A cell {where} is longer than the limit of {limits.CELL_CHARACTERS:,} characters. "
        "Shorten it, or close its quote if that was left open."
    )


def in_batches(rows: Iterator[Row], width: int, unit: str = "line") -> Iterator[Batch]:
    """Gather rows, each of which must have `width` cells."""
    while chunk := list(islice(rows, max(256, BATCH_CELLS // width))):
        lines, records = zip(*chunk, strict=True)
        if set(map(len, records)) != {width}:
            line, cells = next(row for row in chunk if len(row[1]) != width)
            raise ragged(unit, line, len(cells), width)
        columns = [
            pl.Series([cell or None for cell in cells], dtype=pl.String)
            for cells in zip(*records, strict=True)
        ]
        yield checked(Batch(columns, np.array(lines)), unit)


def checked(batch: Batch, unit: str) -> Batch:
    for column in batch.columns:
        if column.dtype == pl.String and column.estimated_size() > limits.CELL_CHARACTERS:
            long = (column.str.len_chars() > limits.CELL_CHARACTERS).arg_true()
            if len(long):
                raise cell_too_long(f"on {unit} {batch.lines[long[0]]}")
    return batch


def ragged(unit: str, line: int, found: int, width: int) -> DisjunctError:
    return DisjunctError(
        f"The row on {unit} {line} has {found} cell(s) where the table has {width}.",
        "Mend or remove it; a cell that holds the separator needs quotes. If the table was "
        "misjudged, give {separator} or {skip_rows}.",
    )


def tidy_name(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def _distinct_names(header: list[str], notes: list[Note]) -> list[str]:
    tidy = list(map(tidy_name, header))
    names: dict[str, None] = {}
    taken = set(tidy)
    for position, name in enumerate(tidy):
        wanted, number = name or f"column_{position + 1}", 1
        fresh = wanted
        while fresh in names or (fresh != name and fresh in taken):
            number += 1
            fresh = f"{wanted}_{number}"
        if name and fresh != name:
            notes.append(
                Note(f"Column {position + 1} repeats the name {name!r}, so it is called {fresh!r}.")
            )
        names[fresh] = None
    return list(names)
