"""What identical rows are: copies of one case, separate cases that look alike, or a block.

They always count in full in every rate. Two other things depend on what they are.

*Folds.* Identical rows stay in one fold, whatever their labels. Were they copies, a held-out row
would otherwise not be new. Were they separate cases, little is lost, since the other folds have
rows much like them. Only a large set of separate cases is dealt out: it is a pattern in itself,
which new rows will have too and the other folds would never see.

*Evidence.* Copies are one case's worth, and separate cases are not. Rows are taken for copies if
chance would not make so many alike, or if their labels agree as only copies' do.
"""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Array, Flags, Ints
from disjunct.table.hashes import cell_hashes, feature_hashes
from disjunct.table.table import Table, rarest, sampled

PROBED_ROWS = 2_000  # enough to tell how often two rows agree in a column
TWINS_BY_CHANCE = 0.05  # for each row, or each twin: so few that chance is no explanation
AGREEMENT_OF_COPIES = 0.75  # separate cases reach it only where the columns all but fix the class
MOST_ODDS = 10  # that two rows agree in a column. Beyond it, one edited copy would count too much
LEAST_COPIED = 0.01  # of either class; fewer copies move no figure by a point
# A set is large if it holds this share of the table, or half of what a fold has of its class.
LARGE_SHARE = 0.01
LARGE_SHARE_OF_CLASS = 0.1
# A large set is a block of separate cases, such as applicants without a record, if it is this many
# times the size of the sets that nearly all other rows of its class are in.
BLOCK_MULTIPLE = 10
NEARLY_ALL = 0.9  # and not half, since some cases may be copied far more often than most


class IdenticalRows(NamedTuple):
    """[row]: a number that some rows share, or None where none do."""

    together: Ints | None = None  # those that stay in one fold
    copies: Ints | None = None  # those that are one case's worth of evidence


def find_identical_rows(table: Table) -> IdenticalRows:
    _, sets, sizes = np.unique(feature_hashes(table), return_inverse=True, return_counts=True)
    if len(sizes) == table.n_rows:
        return IdenticalRows()
    by_class = np.bincount(2 * sets + table.labels, minlength=2 * len(sizes)).reshape(-1, 2)
    is_large = sizes > LARGE_SHARE * table.n_rows
    is_block = is_large & _stands_out(by_class)
    rows = np.flatnonzero(~is_block[sets])
    if _is_common(by_class[~is_block]) and _are_copies(table.take(rows), by_class[~is_block]):
        cases = _numbered(sets, table.labels, is_apart=is_block[sets])
        return IdenticalRows(together=cases, copies=cases)
    is_large |= (by_class > np.maximum(2, LARGE_SHARE_OF_CLASS * by_class.sum(axis=0))).any(axis=1)
    if (is_large | (sizes == 1)).all():
        return IdenticalRows()
    return IdenticalRows(together=_numbered(sets, table.labels, is_apart=is_large[sets]))


def could_repeat_by_chance(table: Table) -> bool:
    """Whether its columns have so few values that different cases could well look the same."""
    return _twins_if_independent(table) >= TWINS_BY_CHANCE


def _stands_out(by_class: Ints) -> Flags:
    """[set], from its rows [set, class]. A set belongs to the class that most of them have."""
    sizes = by_class.sum(axis=1)
    stands_out = np.zeros(len(sizes), np.bool_)
    for label in (0, 1):
        is_own = by_class.argmax(axis=1) == label
        # The largest is left out, or a block that is most of its class would be the usual set.
        others = np.sort(sizes[is_own])[:-1]
        usual = np.quantile(np.repeat(others, others) if len(others) else sizes, NEARLY_ALL)
        stands_out[is_own] = sizes[is_own] > BLOCK_MULTIPLE * usual
    return stands_out


def _is_common(by_class: Ints) -> bool:
    repeats = np.maximum(0, by_class - 1).sum(axis=0)
    return bool((repeats >= np.maximum(1, LEAST_COPIED * by_class.sum(axis=0))).any())


def _are_copies(table: Table, by_class: Ints) -> bool:
    sizes = by_class.sum(axis=1)
    twins = float(sizes @ (sizes - 1)) / table.n_rows  # of an average row
    if _twins_if_independent(table) >= twins / 2:
        return False
    if _agreement(by_class) >= AGREEMENT_OF_COPIES:
        return True
    return _twins_from_neighbours(table) < TWINS_BY_CHANCE * twins


def _agreement(by_class: Ints) -> float:
    """1 if the twins of the rarer class's rows all share it, and 0 if they do as any row would."""
    totals = by_class.sum(axis=0)
    rare = by_class[:, rarest(totals)]
    n_pairs = rare @ (by_class.sum(axis=1) - 1)
    if not n_pairs:
        return 0.0
    base_rate = rare.sum() / totals.sum()
    return float((rare @ (rare - 1) / n_pairs - base_rate) / (1 - base_rate))


def _twins_if_independent(table: Table) -> float:
    """How many twins chance would give a row, if no column said anything of another."""
    probed = table.values[:, sampled(table.n_rows, PROBED_ROWS)]
    # Sets of copies add about as many pairs in every column, so only chance multiplies up.
    return float(table.n_rows * np.prod([_share_alike(cells) for cells in probed]))


def _twins_from_neighbours(table: Table) -> float:
    """The same from the rows that differ in just one column, which holds where columns are related.

    If many pairs agree in all but sex, about as many agree in sex too. Copies have no such halo.
    """
    columns = list(zip(table.schema, table.values, strict=True))

    def hashes_of(place: int) -> Array:
        """Each column has an odd multiplier of its own, so that their sum tells them apart."""
        return cell_hashes(*columns[place]) * np.uint64(2 * place + 1)

    whole = np.zeros(table.n_rows, np.uint64)
    for place in range(len(columns)):
        whole += hashes_of(place)
    identical_pairs = _pairs_alike(whole)
    most = 0.0
    for place, (_, cells) in enumerate(columns):
        neighbours = _pairs_alike(whole - hashes_of(place)) - identical_pairs
        alike = _share_alike(cells[sampled(len(cells), PROBED_ROWS)])
        odds = alike / max(1 - alike, alike / MOST_ODDS)
        most = max(most, neighbours * odds / table.n_rows)
    return most


def _pairs_alike(cells: Array) -> float:
    _, counts = np.unique(cells, return_counts=True)
    return float(counts @ (counts - 1))


def _share_alike(cells: Array) -> float:
    return _pairs_alike(cells) / max(1, len(cells) * (len(cells) - 1))


def _numbered(sets: Ints, labels: Ints, is_apart: Flags) -> Ints:
    """A number for each set, or each of its rows that `is_apart`, whatever the rows' order."""
    order = np.lexsort((labels, sets))
    is_first = np.diff(sets[order], prepend=-1) != 0
    numbers = np.empty(len(sets), np.int64)
    numbers[order] = np.cumsum(is_first | is_apart[order]) - 1
    return numbers
