"""Draw a sample of a long table in one pass, in memory that does not grow with its rows.

Every class gets the same number of places, and those that a small one leaves go to the others. So a
rare class is kept whole for as long as it fits. Each row draws a random key, and a class keeps the
rows with its lowest keys. The keys depend only on the rows' positions, so a table gives the same
sample whatever its format and however it is cut into parts.
"""

from collections.abc import Callable, Iterable
from typing import Generic, NamedTuple, TypeVar

import numpy as np
import polars as pl

from disjunct import limits
from disjunct._arrays import Floats, Ints
from disjunct._random import random_for

Rows = TypeVar("Rows")

LONG_ROWS = 300_000  # up to here, a table of 20 columns is held and fitted in well under 1 GB
SAMPLE_ROWS = 200_000  # a card gains under a tenth of a point of AUC from ten times as many
# A class may have several spellings. Any beyond these share their places, and are refused later.
MOST_CLASSES = 10 * limits.CLASSES


class Sampling(NamedTuple):
    """Arrays by sampled row."""

    rows: Ints  # its position in the whole table
    stands_for: Floats  # so many rows of its class
    n_rows: int  # of the whole table

    def take(self, rows: Ints) -> "Sampling":
        return Sampling(self.rows[rows], self.stands_for[rows], self.n_rows)


def is_long(n_rows: int | None) -> bool:
    return n_rows is not None and n_rows > LONG_ROWS


def draw_sample(
    parts: Iterable[tuple[Rows, pl.Series]],
    take: Callable[[Rows, Ints], Rows],
    join: Callable[[list[Rows]], Rows],
) -> tuple[Rows, Sampling | None]:
    """From each part's rows and their classes. A table that is not long comes back whole."""
    reservoir = _Reservoir(take, join)
    for rows, classes in parts:
        reservoir.add(rows, classes)
    return reservoir.finish()


def place_of(sampling: Sampling | None) -> str:
    """For a note or an error that counts the rows at hand. It is empty if they are all rows."""
    return "the sample" if sampling else ""


def places_per_class(counts: Ints) -> int:
    """The most rows that any class may keep, so that together they fill the sample."""
    room = SAMPLE_ROWS
    ascending = np.sort(counts[counts > 0]).tolist()
    for index, count in enumerate(ascending):
        even_share = room // (len(ascending) - index)
        if count > even_share:
            return max(1, even_share)
        room -= count
    return SAMPLE_ROWS


class _Reservoir(Generic[Rows]):
    def __init__(self, take: Callable[[Rows, Ints], Rows], join: Callable[[list[Rows]], Rows]):
        self._take = take
        self._join = join
        self._random = random_for("long table")
        self._numbers: dict[str, int] = {}  # of the classes, by their text
        self._counts = np.zeros(MOST_CLASSES + 1, np.int64)
        self._bars = np.ones(MOST_CLASSES + 1)  # [class]: no higher key can get a place any more
        self._parts: list[Rows] = []
        # By held row:
        self._positions = np.empty(0, np.int64)
        self._classes = np.empty(0, np.int64)
        self._keys = np.empty(0)

    def add(self, rows: Rows, texts: pl.Series) -> None:
        classes = self._numbered(texts)
        keys = self._random.random(len(classes))
        held = np.flatnonzero(keys < self._bars[classes])
        self._parts.append(rows if len(held) == len(keys) else self._take(rows, held))
        self._positions = np.append(self._positions, self._counts.sum() + held)
        self._classes = np.append(self._classes, classes[held])
        self._keys = np.append(self._keys, keys[held])
        self._counts += np.bincount(classes, minlength=len(self._counts))
        if len(self._keys) > LONG_ROWS:
            self._thin()

    def finish(self) -> tuple[Rows, Sampling | None]:
        n_rows = int(self._counts.sum())
        if not is_long(n_rows):
            return self._join(self._parts), None
        self._thin()
        n_kept = np.bincount(self._classes)
        stands_for = self._counts[self._classes] / n_kept[self._classes]
        return self._parts[0], Sampling(self._positions, stands_for, n_rows)

    def _numbered(self, texts: pl.Series) -> Ints:
        texts = texts.cast(pl.String).fill_null("")
        for text in texts.unique(maintain_order=True).head(MOST_CLASSES):
            if len(self._numbers) < MOST_CLASSES:
                self._numbers.setdefault(text, len(self._numbers))
        numbers = texts.replace_strict(self._numbers, default=MOST_CLASSES, return_dtype=pl.Int64)
        return numbers.to_numpy()

    def _thin(self) -> None:
        """Drop the rows that have lost their place. More rows can only leave a class fewer."""
        places = places_per_class(self._counts)
        for number in np.flatnonzero(np.bincount(self._classes) > places):
            self._bars[number] = np.partition(self._keys[self._classes == number], places)[places]
        kept = np.flatnonzero(self._keys < self._bars[self._classes])
        self._parts = [self._take(self._join(self._parts), kept)]
        self._positions = self._positions[kept]
        self._classes = self._classes[kept]
        self._keys = self._keys[kept]
