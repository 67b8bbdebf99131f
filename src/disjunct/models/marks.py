"""Tell whether a table overlaps the training rows, by marks that prove nothing of any one row.

Each positive training row is hashed to a bit, which it sets. Other rows find their bit set only by
chance, so a table in which far more positives do has some of the same rows. Negatives would tell
less: they flatter a model little, and an idle account recurs unchanged in honest new rows.

As in a randomised response, a single answer is unreliable both ways. Some positives are left out
at random, and the bits are so few that rows which were never seen often match.
"""

import numpy as np

from disjunct.metrics.shares import Share
from disjunct.policy.records import Marks
from disjunct.table.copies import TWINS_BY_CHANCE, could_repeat_by_chance
from disjunct.table.hashes import only_columns, row_hashes
from disjunct.table.table import Table

# With these two, a training row matches four times in five, and any other about once in five.
MARKED_SHARE = 0.75
BITS_PER_ROW = 3
MOST_KEPT_BITS = 2_048  # a sample of about 700 positives, which gives the share seen within 0.06
MANY_SEEN = 0.1  # fewer flatter a card by a fraction of a point, and honest tables repeat some
FALSE_MATCH = 1e-4  # for each known table, of which a card that is often refreshed has dozens


def marks_of(table: Table, used: set[int], readable: set[int]) -> Marks | None:
    """Of the `used` columns, which every new table has, if they tell the positives apart.

    Otherwise of all that are `readable`. None if even these are too coarse.
    """
    if not used:  # no rows flatter a model without rules
        return None
    positives = _positives(table)
    rows = only_columns(positives, sorted(used))
    if could_repeat_by_chance(rows) or _chance_of_repeat(rows) > TWINS_BY_CHANCE:
        rows = only_columns(positives, sorted(used | readable))
    distinct, counts = np.unique(row_hashes(rows), return_counts=True)
    hashes = distinct[counts == 1]  # a row that recurs here will recur in new rows too
    if could_repeat_by_chance(rows) or not len(hashes):
        return None

    # Seeded by the rows, so that every fit leaves out the same ones and no reader can tell which.
    random = np.random.default_rng(hashes.view(np.uint32))
    marked = random.permutation(hashes)[: round(MARKED_SHARE * len(hashes))]
    n_bits = BITS_PER_ROW * len(hashes)
    bits = np.zeros(n_bits, np.bool_)
    bits[marked % n_bits] = True
    kept = bits[:MOST_KEPT_BITS]

    by_chance = 1 - (1 - kept.mean()) * (1 - _chance_of_repeat(rows))
    names = tuple(column.name for column in rows.schema)
    return Marks(names, n_bits, np.packbits(kept).tobytes().hex(), round(float(by_chance), 4))


def has_seen_many(marks: Marks, table: Table) -> bool:
    """Of a long table, a sample will do."""
    positions = {column.name: position for position, column in enumerate(table.schema)}
    if not set(marks.columns) <= set(positions):
        return False
    rows = only_columns(_positives(table), [positions[name] for name in marks.columns])
    places = np.unique(row_hashes(rows)) % marks.n_bits
    bits = np.unpackbits(np.frombuffer(bytes.fromhex(marks.bits), np.uint8))
    is_set = bits[places[places < len(bits)]]
    if not len(is_set):
        return False

    matched = Share(float(is_set.mean()), len(is_set))
    by_chance = Share(marks.by_chance, MOST_KEPT_BITS)
    if matched.value <= by_chance.value + MANY_SEEN * MARKED_SHARE * (1 - by_chance.value):
        return False
    return matched.chance_of_so_high(by_chance) < FALSE_MATCH


def _positives(table: Table) -> Table:
    return table.take(np.flatnonzero(table.labels == 1))


def _chance_of_repeat(table: Table) -> float:
    """That a distinct new row equals one which this table has once, by Good and Turing's rule."""
    _, counts = np.unique(row_hashes(table), return_counts=True)
    return min(1.0, 2 * float(np.mean(counts == 2)))
