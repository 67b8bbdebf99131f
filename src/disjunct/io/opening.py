"""Open any table. A new file format is a module and an entry in `FORMATS`."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

from disjunct._urls import is_url
from disjunct.errors import DisjunctError
from disjunct.io.formats import arff, c45, delimited, excel, parquet, statistics
from disjunct.io.formats.source import Source, open_source
from disjunct.io.raw import RawTable
from disjunct.io.read_options import ReadOptions
from disjunct.io.stores.database import query_reader
from disjunct.io.stores.delta import delta_reader
from disjunct.io.stores.folders import is_delta_table
from disjunct.io.stores.parts import folder_reader

# (Recognise, read). Content decides where it can, since standard input has no name.
FORMATS: tuple[tuple[Callable[[Source], bool], Callable[[Source, ReadOptions], RawTable]], ...] = (
    (parquet.is_parquet, parquet.read_parquet),
    (excel.is_workbook, excel.read_workbook),
    (statistics.is_statistics_file, statistics.read_statistics_file),
    (arff.is_arff, arff.read_arff),
    (c45.is_c45, c45.read_c45),
    (lambda _: True, delimited.read_delimited),
)


@cache
def _first_reader() -> int:
    """A forked child inherits the answer, as it does polars' pool without the threads."""
    return os.getpid()


@contextmanager
def open_table(path: str, options: ReadOptions) -> Iterator[RawTable]:
    if _first_reader() != os.getpid():
        raise DisjunctError(
            "This process was forked from one that had read a file, so polars would hang in it.",
            'Read the file before forking, or start workers with get_context("spawn").',
        )
    with _reader(path, options) as read:
        raw = read()
        raw.reopen = read
        yield raw


@contextmanager
def _reader(path: str, options: ReadOptions) -> Iterator[Callable[[], RawTable]]:
    if is_url(path):
        with query_reader(path, options.query) as read:
            yield read
    elif is_delta_table(Path(path)):
        yield delta_reader(Path(path))
    elif Path(path).is_dir():
        yield folder_reader(Path(path))
    else:
        with open_source(c45.data_file_for(path)) as source:
            read_file = next(read for recognise, read in FORMATS if recognise(source))
            yield partial(read_file, source, options)
