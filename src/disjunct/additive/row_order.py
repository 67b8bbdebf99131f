"""An order of the rows that depends neither on the file's, nor on that of its columns.

Folds and samples are drawn by position. The rows are sorted by the most telling column, then by the
next, and so on. A column that tells nothing comes late, and so leaves nearly all where they were.
"""

import numpy as np
import polars as pl

from disjunct._arrays import Ints
from disjunct.additive.bins import bin_table
from disjunct.additive.strength import most_telling_first
from disjunct.table.hashes import cell_hashes, only_columns, row_hashes
from disjunct.table.problem import Problem
from disjunct.table.table import Table

SORTED_COLUMNS = 16  # enough to tell nearly all rows apart; all columns together break the ties
RANKING_BINS = 16


def in_own_order(problem: Problem) -> Problem:
    """So that sorting a file changes nothing. Groups and times set the folds by themselves."""
    if problem.splitter.kind != "stratified":
        return problem
    return problem.in_order(own_order(problem.table))


def own_order(table: Table) -> Ints:
    columns = most_telling_first(bin_table(table, RANKING_BINS), table).tolist()
    leading, rest = columns[:SORTED_COLUMNS], columns[SORTED_COLUMNS:]
    keys = [cell_hashes(table.schema[each], table.values[each]) for each in leading]
    keys += [row_hashes(only_columns(table, rest)), table.row_weights()]
    frame = pl.DataFrame(keys, orient="col")
    return frame.select(pl.arg_sort_by(frame.columns)).to_series().to_numpy().astype(np.int64)
