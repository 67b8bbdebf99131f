"""Parquet files as one table, although their columns and types may differ."""

from collections.abc import Callable
from functools import partial
from itertools import groupby, takewhile
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from disjunct.errors import DisjunctError, Note, listing
from disjunct.io.formats.parquet import pandas_index, reporting_failure, scanned_table
from disjunct.io.raw import RawTable
from disjunct.io.stores.folders import contents_of

NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_PATH = "\0path"  # a working column, whose name no table has

Schemas = dict[Path, pl.Schema]


def folder_reader(folder: Path) -> Callable[[], RawTable]:
    """A subfolder such as year=2024 gives its rows that column."""
    parts, notes = contents_of(folder)
    schemas = schemas_of(parts)
    partitions = _partitions(folder, parts)
    in_every_part = set.intersection(*map(set, schemas.values()))
    if not in_every_part:
        raise DisjunctError(
            f"The Parquet files in {folder} have no column in common, so they are not one table. "
            "Name one of them, or move the others."
        )
    with reporting_failure(folder):
        scans = matched_scans(schemas, partitions)
        names = scans[0].collect_schema().names()
        never_targets = {*partitions, *pandas_index(parts[0])}
    if partial_columns := [name for name in names if name not in {*in_every_part, *partitions}]:
        text = f"Some parts of {folder} lack {listing(partial_columns)}, so their rows have gaps."
        notes.append(Note(text, "If they are another table's, move them.", "warning"))
    return partial(scanned_table, scans, folder, never_targets | set(partial_columns), notes)


def schemas_of(parts: list[Path]) -> Schemas:
    schemas = {}
    for part in parts:
        with reporting_failure(part):
            schemas[part] = _scan([part]).collect_schema()
    return schemas


def matched_scans(schemas: Schemas, partitions: dict[str, pl.Series]) -> list[pl.LazyFrame]:
    """One for each run of like parts, and all with the same columns and types.

    `partitions` has each such column's value in every part.
    """
    runs = [list(run) for _, run in groupby(schemas, key=schemas.__getitem__)]
    scans = [(schemas[run[0]], _scan(run, _PATH if partitions else None)) for run in runs]
    names = dict.fromkeys(name for schema, _ in scans for name in schema)
    types = {name: _common_type(name, scans) for name in names}
    types |= {name: values.dtype for name, values in partitions.items() if name not in types}
    paths = pl.Series([str(part) for part in schemas])

    def column(name: str, schema: pl.Schema) -> pl.Expr:
        if name in schema:
            return _converted(pl.nth(schema.names().index(name)), schema[name], types[name])
        if name in partitions:
            return pl.col(_PATH).replace_strict(paths, partitions[name]).cast(types[name])
        return pl.repeat(None, pl.len(), dtype=types[name])

    return [
        scan.select(column(name, schema).alias(name) for name in types) for schema, scan in scans
    ]


def _scan(parts: list[Path], path_column: str | None = None) -> pl.LazyFrame:
    return pl.scan_parquet(
        parts, glob=False, hive_partitioning=False, include_file_paths=path_column
    )


def _common_type(name: str, scans: list[tuple[pl.Schema, pl.LazyFrame]]) -> pl.DataType:
    """Text, unless all are of one family. Text is then read as that of a CSV file is."""
    having = [(schema[name], scan) for schema, scan in scans if name in schema]
    kinds = list(dict.fromkeys(kind for kind, _ in having if kind != pl.Null))
    if len(set(map(_family, kinds))) > 1:
        # A writer can only guess the type of a column without values, so such a part has no say.
        filled = [kind for kind, scan in having if _has_values(scan, name)]
        kinds = list(dict.fromkeys(filled))
    if len(set(map(_family, kinds))) != 1:
        return pl.String()
    empty = [pl.DataFrame(schema={name: kind}) for kind in kinds]
    return pl.concat(empty, how="vertical_relaxed").dtypes[0]


def _family(kind: pl.DataType) -> object:
    if kind.is_numeric() or kind == pl.Boolean:
        return "number"
    if kind in (pl.Date, pl.Datetime):
        return "moment", getattr(kind, "time_zone", None)
    return kind if kind == pl.Enum else kind.base_type()


def _has_values(scan: pl.LazyFrame, name: str) -> bool:
    return bool(scan.select(pl.selectors.by_name(name).count()).collect().item())


def _converted(column: pl.Expr, kind: pl.DataType, wanted: pl.DataType) -> pl.Expr:
    if kind == wanted:
        return column
    if kind == pl.Float32:  # by way of its text, in which 0.3 is 0.3
        return column.cast(pl.String).cast(wanted)
    if wanted != pl.String and _family(kind) != _family(wanted):  # so it has no values
        return pl.repeat(None, pl.len(), dtype=wanted)
    return column.cast(wanted)


def _partitions(folder: Path, parts: list[Path]) -> dict[str, pl.Series]:
    """The folder may itself be a partition of a larger table."""
    own = [*takewhile(lambda name: "=" in name, reversed(folder.resolve().parts))][::-1]
    texts: dict[str, list[str | None]] = {}
    for number, part in enumerate(parts):
        for segment in (*own, *part.parent.relative_to(folder).parts):
            name, is_partition, text = segment.partition("=")
            if is_partition:
                cells = texts.setdefault(unquote(name), [None] * len(parts))
                cells[number] = None if text == NULL_PARTITION else unquote(text)
    return {name: _typed(pl.Series(cells, dtype=pl.String)) for name, cells in texts.items()}


def _typed(texts: pl.Series) -> pl.Series:
    """Numbers or dates, if those would be written as the very same text. So 007 stays text."""
    for values in (texts.cast(pl.Int64, strict=False), texts.str.to_date("%F", strict=False)):
        if values.cast(pl.String).equals(texts):
            return values
    return texts
