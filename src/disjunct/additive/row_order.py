"""An order of the rows that depends neither on the file's, nor on that of its columns.

Folds and samples are drawn by position. The most telling columns decide it, so that a column which
tells nothing leaves them as they were.
"""

import numpy as np

from disjunct._arrays import Ints
from disjunct.additive.bins import bin_table
from disjunct.additive.strength import most_telling_first
from disjunct.table.hashes import cell_hashes, only_columns, row_hashes
from disjunct.table.table import Table

LEADING_COLUMNS = 3  # enough to tell most rows apart; all others only break ties
RANKED_ROWS = 20_000
RANKING_BINS = 16


def own_order(table: Table) -> Ints:
    # Added up, the hashes of a row's cells do not depend on their order.
    anyhow = table.labels.astype(np.uint64)
    for hashes in map(cell_hashes, table.schema, table.values):
        if (hashes != hashes[0]).any():
            anyhow += hashes
    ranked = table.take(np.argsort(anyhow, kind="stable")[:RANKED_ROWS])
    leading = most_telling_first(bin_table(ranked, RANKING_BINS), ranked)[:LEADING_COLUMNS]
    by_leading = row_hashes(only_columns(table, leading.tolist()))
    return np.lexsort((table.row_weights(), anyhow, by_leading))
