"""Notice test rows that training has seen, on which every rule would look better than it is."""

import numpy as np

from disjunct.errors import Note
from disjunct.models.model import Model
from disjunct.table.copies import could_repeat_by_chance
from disjunct.table.hashes import digest_of, only_columns, row_hashes
from disjunct.table.table import Table

MANY_SEEN = 0.1  # of the test rows; blocks of blank rows recur in honest test files too


def seen_warnings(
    model: Model, test: Table, columns: set[int], training: Table | None
) -> list[Note]:
    """`columns` are those that were read. Without `training`, only the very same rows show."""
    consequence = "so the rules' figures and trust are flattered."
    advice = "Give {test} rows that training never saw, or leave it out."
    if model.baseline and model.baseline.digest == digest_of(test, model.used_columns()):
        return [Note(f"The test rows are the training rows, {consequence}", advice, "warning")]
    if training is None:
        return []
    training = only_columns(training, columns)
    if could_repeat_by_chance(training):
        return []
    distinct = np.unique(row_hashes(only_columns(test, columns)))
    n_seen = int(np.isin(distinct, row_hashes(training)).sum())
    if n_seen < MANY_SEEN * len(distinct):
        return []
    text = f"{n_seen:,} of the {test.n_rows:,} test rows are training rows too, {consequence}"
    return [Note(text, advice, "warning")]
