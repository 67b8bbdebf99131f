"""The columns that `predict --what-if` appends."""

from functools import partial

import numpy as np
import polars as pl

from disjunct._arrays import Floats
from disjunct.io.raw import Batch
from disjunct.io.writers import typed_series
from disjunct.rules.words import quoted
from disjunct.scoring.answers import Appendix
from disjunct.scoring.file_rows import FileRows
from disjunct.what_if.advice import Adviser, Changes
from disjunct.what_if.gains import Rows
from disjunct.what_if.moves import Moves


def what_if_appendix(adviser: Adviser, reader: FileRows, typed: bool) -> Appendix:
    names = [f"what_if_{adviser.model.schema[column].name}" for column in adviser.columns]
    return Appendix(["what_if", *names], partial(_columns, adviser, reader, typed))


def _columns(
    adviser: Adviser, reader: FileRows, typed: bool, batch: Batch, values: Floats
) -> list[pl.Series]:
    changes = adviser.changes(Rows(values, reader.inputs))
    schema = adviser.model.schema
    columns = [_in_words(adviser, changes, values)]
    for column in adviser.columns:
        described = schema[column]
        moved = changes.cells.get(column, np.full(len(batch.lines), np.nan))
        stays = changes.is_cleared & np.isnan(moved)
        if described.kind == "nominal":
            # A level that stays may be one that the card never saw, so it is taken from the file.
            as_given = reader.cells(batch, reader.raw.position(described.name)).text
            columns.append(as_given.zip_with(pl.Series(stays), typed_series(described, moved)))
            continue
        own = values[column] if column in reader.read else reader.other_column(batch, described)
        cells = typed_series(described, np.where(stays, own, moved), narrow=False)
        columns.append(cells if typed else _as_text(cells))
    return columns


def _as_text(cells: pl.Series) -> pl.Series:
    """Without a fraction or a time of day where a cell has none."""
    return cells.cast(pl.String).str.replace(r"( 00:00:00)?\.0+$", "")


def _in_words(adviser: Adviser, changes: Changes, values: Floats) -> pl.Series:
    """Such as: lower fee to 59; change plan to annual."""
    words = pl.repeat("", len(changes.is_cleared), eager=True)
    for column in adviser.columns:
        if column in changes.cells:
            phrases = _phrases(adviser.moves[column], values[column], changes.cells[column])
            words = words + (phrases + "; ").fill_null("")
    return words.str.strip_suffix("; ").replace("", None)


def _phrases(moves: Moves, cells: Floats, moved: Floats) -> pl.Series:
    """[row]: null where its cell stays."""
    described = moves.described
    verbs = np.full(len(cells), "change")
    if described.kind == "numeric" and not described.is_date:
        places = moves.places(cells)
        verbs = np.select([moved > places, moved < places], ["raise", "lower"], "set")
    targets = {cell: quoted(described.show(cell)) for cell in np.unique(moved[~np.isnan(moved)])}
    shown = pl.Series(moved).replace_strict(targets, default=None, return_dtype=pl.String)
    return pl.Series(verbs) + f" {quoted(described.title)} to " + shown
