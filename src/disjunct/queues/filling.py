"""Fill the queues from the parts of a table, holding only the rows that may still get a place."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from disjunct._arrays import Floats
from disjunct.errors import DisjunctError, require_whole
from disjunct.io.inference.dates import TIME_OF_DAY, read_date
from disjunct.io.inference.gaps import GAPS
from disjunct.io.raw import as_text
from disjunct.models.model import Model
from disjunct.scoring.queued import Queued, QueueFacts
from disjunct.table.hashes import feature_hashes, only_columns
from disjunct.table.table import Table

Part = tuple[Floats, pl.Series | None]  # a model's values, and the cells that name their queues

# Odd, and 2 ** 64 over the golden ratio. Multiplying by it scatters the rows' numbers, so that a
# file which is sorted by its labels gains nothing from ties.
SCATTER = np.uint64(0x9E3779B97F4A7C15)


def check_request(model: Model, top: int | None, per: object, **others: object) -> None:
    """`others` are the options that a queue leaves no room for, by their names."""
    if top is None:
        if per is not None:
            raise DisjunctError("A queue needs a length.", "Give {top} with {per}.")
        return
    require_whole("The length of a queue", top, 1)
    if len(model.classes) != 2:
        raise DisjunctError("A queue needs a model of two classes.")
    for name, value in others.items():
        if value:
            raise DisjunctError(
                "A queue takes the riskiest rows, and has no one cut.",
                f"Give {{top}} or {{{name}}}, not both.",
            )


def fill_queues(model: Model, parts: Iterable[Part], top: int, per: str | None) -> Queued:
    held: list[pl.DataFrame] = []
    n_rows = 0
    for values, cells in parts:
        held.append(_best(_candidates(model, values, cells, n_rows), top))
        n_rows += values.shape[1]
        if sum(each.height for each in held[1:]) > held[0].height:
            held = [_best(pl.concat(held), top)]
    best = _best(pl.concat(held), top)
    flags = np.zeros(n_rows, np.bool_)
    flags[best["row"].to_numpy()] = True
    lengths = best["queue"].unique_counts()
    return Queued(flags, QueueFacts(top, per, len(lengths), int((lengths < top).sum())))


def _candidates(model: Model, values: Floats, cells: pl.Series | None, start: int) -> pl.DataFrame:
    n_rows = values.shape[1]
    priority = model.probabilities(values)[:, model.positive]
    if model.amount:
        priority = priority * model.amount.amounts(values)
    table = Table(model.schema, values, np.zeros(n_rows, np.int64))
    rows = np.arange(start, start + n_rows, dtype=np.uint64)
    return pl.DataFrame(
        {
            "queue": pl.repeat("", n_rows, eager=True) if cells is None else queue_names(cells),
            "priority": priority,
            # Ties go by what the model reads, and only then by the row's place.
            "cells": feature_hashes(only_columns(table, sorted(model.needed_columns()))),
            "place": rows * SCATTER,
            "row": rows,
        }
    )


def _best(candidates: pl.DataFrame, top: int) -> pl.DataFrame:
    in_order = candidates.sort("priority", "cells", "place", descending=True)
    return in_order.filter(pl.int_range(pl.len()).over("queue") < top)


def queue_names(cells: pl.Series) -> pl.Series:
    """A date or a time counts by its day as it is written, in its own zone. Gaps share one name."""
    text = as_text(cells).str.strip_chars().fill_null("")
    starts = text.str.replace(f"(?i){TIME_OF_DAY}", "")
    days = {}
    for start in starts.unique():
        day = read_date(start, "dmy") or read_date(start, "mdy")
        if day is not None or start in GAPS:
            days[start] = "" if day is None else f"day {day}"
    return starts.replace_strict(days, default=text, return_dtype=pl.String)
