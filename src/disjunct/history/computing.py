"""Work out a history's columns, with the events in order of key and time."""

import numpy as np
import polars as pl

from disjunct._arrays import Array, Floats, Ints
from disjunct._jit import for_steps, kernel
from disjunct.expressions.nodes import MICROSECONDS
from disjunct.history.events import Events
from disjunct.history.request import SUM_SCALE, SUM_SLACK, SUM_SLACK_SHARE, Request


def history_of(request: Request, events: Events) -> list[pl.Series]:
    """In the events' own order. They are null for one without a key or a time."""
    frame = pl.DataFrame({"key": events.keys, "time": events.times})
    ordered = frame.with_row_index("row").drop_nulls().sort("key", "time", maintain_order=True)
    rows = ordered["row"].to_numpy()
    times = ordered["time"].to_numpy()
    keys = ordered["key"].rle_id().to_numpy()
    places = pl.repeat(None, frame.height, dtype=pl.UInt32, eager=True)
    places = places.scatter(rows, np.arange(len(rows), dtype=np.uint32))

    first_from = for_steps(first_events_from, len(rows))
    stops = first_from(keys, times, 0)
    starts = [first_from(keys, times, width) for width in request.windows.values()]
    columns = [pl.Series(stops - own) for own in starts]
    for amounts in events.amounts:
        in_order = np.nan_to_num(amounts[rows])
        sums = for_steps(sums_between, len(rows))
        columns += [pl.Series(_snapped(sums(in_order, own, stops))) for own in starts]
    has_earlier = (stops > 0) & (keys[stops - 1] == keys)
    since_last = np.where(has_earlier, (times - times[stops - 1]) / MICROSECONDS, np.nan)
    columns.append(pl.Series(since_last, nan_to_null=True))

    columns = [each.gather(places) for each in columns]
    columns += [_is_first(frame.with_columns(value=values)) for values in events.values]
    return list(map(pl.Series.alias, columns, request.names))


def _is_first(frame: pl.DataFrame) -> pl.Series:
    is_first = pl.col("time") == pl.col("time").min().over("key", "value")
    is_known = pl.col("key").is_not_null() & pl.col("value").is_not_null()
    return frame.select(pl.when(is_known).then(is_first.cast(pl.Int8))).to_series()


def _snapped(sums: Floats) -> Floats:
    with np.errstate(over="ignore", invalid="ignore"):
        short = np.floor(sums * SUM_SCALE + 0.5) / SUM_SCALE
        return np.where(
            np.abs(short - sums) <= SUM_SLACK + SUM_SLACK_SHARE * np.abs(sums), short, sums
        )


@kernel
def first_events_from(keys: Array, times: Ints, width: int) -> Ints:
    """[event]: its key's first that is at most `width` earlier."""
    firsts = np.empty(len(keys), np.int64)
    first = 0
    for event in range(len(keys)):
        while keys[first] != keys[event] or times[first] < times[event] - width:
            first += 1
        firsts[event] = first
    return firsts


@kernel
def sums_between(amounts: Floats, starts: Ints, stops: Ints) -> Floats:
    """The sum of each stretch, where neither end ever moves back.

    Nothing is subtracted, so a huge amount leaves no error behind once its window has passed.
    A stretch is split in two: the sums from each start up to the split are kept, and the rest is
    added up as it comes. When a start reaches the split, that moves to the stop.
    """
    sums = np.empty(len(starts))
    to_split = np.zeros(len(amounts) + 1)
    split = 0
    reached = 0
    after_split = 0.0
    for event in range(len(starts)):
        start = starts[event]
        stop = stops[event]
        if start >= split:
            split = stop
            reached = stop
            after_split = 0.0
            to_split[stop] = 0.0
            for each in range(stop - 1, start - 1, -1):
                to_split[each] = to_split[each + 1] + amounts[each]
        while reached < stop:
            after_split += amounts[reached]
            reached += 1
        sums[event] = to_split[start] + after_split
    return sums
