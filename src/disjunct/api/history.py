"""`history` from Python."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl

from disjunct.api.tables import as_pandas, as_series
from disjunct.errors import DisjunctError, warn_of
from disjunct.history.computing import history_of
from disjunct.history.events import read_events
from disjunct.history.request import Request, windows_of
from disjunct.io.inference.cells import TextColumn
from disjunct.io.inference.kinds import Inference
from disjunct.io.inference.numbers import typed_numbers
from disjunct.io.read_options import ReadOptions
from disjunct.table.frames import as_tabular, column_names, positions_of
from disjunct.table.series import column_of, is_frame, is_pandas


def add_history(
    events: Any,
    key: str,
    time: str,
    windows: Iterable[str] = ("1d", "7d"),
    sums: Iterable[str] = (),
    first_seen: Iterable[str] = (),
) -> Any:
    """Return a log with each event's history, as `disjunct history` writes it.

    Only strictly earlier events of the same key count. The rows may be in any order, and keep it.

    Parameters
    ----------
    events : pandas or polars frame
    key : str
        Whose event it is, such as an account.
    time : str
        Dates and times, or numbers of seconds.
    windows : list of str
        How far to look back, such as "15m", "1h", "7d" or "4w". Each gives a ``count_7d``.
    sums : list of str
        Columns to add up in each window, as ``sum_COL_7d``.
    first_seen : list of str
        Columns whose ``first_COL`` is 1 where the value is new for its key.

    Examples
    --------
    >>> import polars as pl
    >>> log = pl.DataFrame({"card": list("aaba"), "at": [0, 50, 55, 90], "paid": [1, 2, 4, 8]})
    >>> add_history(log, "card", "at", ["1m"], sums=["paid"]).rows()[-1]
    ('a', 90, 8, 1, 2.0, 40.0)
    """
    if isinstance(events, pl.LazyFrame):  # which is not collected until it is known to fit
        n_rows = events.select(pl.len()).collect().item()
        names = events.collect_schema().names()
    else:
        events = as_tabular(events)
        if not is_frame(events):
            raise DisjunctError("The events need named columns. Pass a pandas or polars frame.")
        n_rows, names = events.shape[0], column_names(events)

    def named(given: Iterable[str]) -> tuple[str, ...]:
        listed = [given] if isinstance(given, str) else given
        return tuple(dict.fromkeys(names[positions_of([each], names).pop()] for each in listed))

    widths = windows_of([windows] if isinstance(windows, str) else windows)
    request = Request(named(key)[0], named(time)[0], widths, named(sums), named(first_seen))
    request.check_against(names)
    request.require_memory(n_rows, len(names), is_file=False)
    events = as_tabular(events)

    def cells_of(name: str) -> TextColumn:
        series = as_series(column_of(events, names.index(name)))
        plain = typed_numbers(series) if name in (request.time, *request.sums) else None
        return TextColumn(name, series, np.arange(len(series)), "row", (), plain)

    inference = Inference(ReadOptions(), ",")
    read = read_events(request, cells_of, inference)
    warn_of([*inference.notes, *read.notes(request)])
    added = history_of(request, read)
    if is_pandas(events):
        return events.assign(**{name: cells.to_numpy() for name, cells in as_pandas(added).items()})
    return events.with_columns(added)
