"""Notice test rows that training has seen, on which every rule would look better than it is."""

import numpy as np

from disjunct.models.marks import MANY_SEEN
from disjunct.table.copies import could_repeat_by_chance
from disjunct.table.hashes import only_columns, row_hashes
from disjunct.table.table import Table


def among_training(test: Table, columns: set[int], training: Table) -> str:
    """A sentence, if many are. With both tables at hand they can be counted, however few.

    `columns` are those that were read.
    """
    shared = sorted(column for column in columns if column < len(training.schema))
    training = only_columns(training, shared)
    if could_repeat_by_chance(training):
        return ""
    distinct = np.unique(row_hashes(only_columns(test, shared)))
    n_seen = int(np.isin(distinct, row_hashes(training)).sum())
    if n_seen < MANY_SEEN * len(distinct):
        return ""
    return f"{n_seen:,} of the {test.n_rows:,} test rows are training rows, and flatter the model."
