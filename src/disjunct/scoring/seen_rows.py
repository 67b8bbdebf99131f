"""Notice test rows that training has seen, on which every rule would look better than it is."""

import numpy as np

from disjunct.models.known_tables import known_tables, recognised, seen_sentence
from disjunct.models.model import Model
from disjunct.table.copies import could_repeat_by_chance
from disjunct.table.hashes import only_columns, row_hashes
from disjunct.table.table import Table

MANY_SEEN = 0.1  # of the test rows; blocks of blank rows recur in honest test files too


def how_seen(model: Model, test: Table, columns: set[int], training: Table | None) -> str:
    """A sentence, if they were seen. Without `training`, only a whole known table shows.

    `columns` are those that were read.
    """
    if matches := recognised(known_tables(model), test):
        return seen_sentence(matches)
    if training is None:
        return ""
    shared = sorted(column for column in columns if column < len(training.schema))
    training = only_columns(training, shared)
    if could_repeat_by_chance(training):
        return ""
    distinct = np.unique(row_hashes(only_columns(test, shared)))
    n_seen = int(np.isin(distinct, row_hashes(training)).sum())
    if n_seen < MANY_SEEN * len(distinct):
        return ""
    return f"{n_seen:,} of the {test.n_rows:,} test rows are training rows, and flatter the model."
