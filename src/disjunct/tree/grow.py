"""Grow an unpruned tree: set the kernels up, drive them, and finish their nodes."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from disjunct._arrays import Array, Floats, Ints
from disjunct._jit import kernel
from disjunct._threads import Threads
from disjunct.errors import DisjunctError
from disjunct.tree.growth import nodes, state
from disjunct.tree.growth.offers import scan_columns
from disjunct.tree.growth.partition import partition_columns
from disjunct.tree.growth.state import Growth, Recipe
from disjunct.tree.sorting import SortedTable
from disjunct.tree.structure import NONE, Draft, Tree, assemble

CRITERIA = {"gain_ratio": state.GAIN_RATIO, "gain": state.GAIN, "hellinger": state.HELLINGER}
# Below this many cells, handing a node to threads costs more than it saves.
THREADED_CELLS = 100_000


@dataclass(frozen=True)
class GrowthSettings:
    criterion: Literal["gain_ratio", "gain", "hellinger"] = "gain_ratio"
    min_cases: float = 2
    subsets: bool = False
    max_depth: int | None = None


def usable_weights(weights: Floats) -> tuple[Ints, Floats]:
    """The rows that weigh something, and their weights scaled to average at least 1."""
    rows = np.flatnonzero(weights > 0)
    return rows, weights[rows] / min(1.0, weights[rows].mean())


def grow(data: SortedTable, weights: Floats, settings: GrowthSettings, jobs: int = 1) -> Tree:
    """C4.5's unpruned tree. Every weight must be positive: see `usable_weights`."""
    table = data.table
    recipe = _recipe(data, settings)
    growth = _start(data, weights, settings)
    n_columns = len(table.schema)
    limit = THREADED_CELLS // n_columns + 1 if jobs > 1 else table.n_rows + 1
    spare = np.empty(table.n_rows, np.int64)
    with Threads(jobs) as threads:
        pack = partial(
            _pack, table.values, data.order, table.labels.astype(np.int16), recipe, growth
        )
        threads.share(pack, n_columns)
        while size := nodes.next_size(growth):
            if size < 0:
                growth = _enlarged(growth)
            elif size < limit:
                nodes.grow_small_nodes(growth, recipe, spare, 0, n_columns, limit)
            elif nodes.open_node(growth, recipe):
                threads.share(partial(scan_columns, growth, recipe), n_columns)
                if nodes.split_node(growth, recipe):
                    threads.share(partial(_partition, growth, recipe, size), n_columns)
    return _finish(growth, data, settings)


def _partition(growth: Growth, recipe: Recipe, size: int, first: int, stop: int) -> None:
    partition_columns(growth, recipe, np.empty(size, np.int64), first, stop)


def _recipe(data: SortedTable, settings: GrowthSettings) -> Recipe:
    table = data.table
    class_bits, row_bits = (table.n_classes - 1).bit_length(), table.n_rows.bit_length()
    gap_rank = max(table.n_rows, int(table.n_levels.max()))
    if class_bits > 15 or class_bits + row_bits + gap_rank.bit_length() > 63:
        raise DisjunctError(
            f"{table.n_rows:,} rows with {table.n_classes:,} classes are too many for one tree. "
            "Merge classes or use fewer rows."
        )
    return Recipe(
        criterion=CRITERIA[settings.criterion],
        min_cases=float(settings.min_cases),
        max_depth=table.n_rows if settings.max_depth is None else int(settings.max_depth),
        subsets=bool(settings.subsets),
        class_mask=(1 << class_bits) - 1,
        row_shift=class_bits,
        row_mask=(1 << row_bits) - 1,
        rank_shift=class_bits + row_bits,
        gap_rank=gap_rank,
    )


def _start(data: SortedTable, weights: Floats, settings: GrowthSettings) -> Growth:
    table, total = data.table, weights.sum()
    few_levels = (table.n_levels < 0.3 * total) | (table.n_levels == 0) | settings.subsets
    most_slots = min(int(table.n_levels.max()), table.n_rows) + 4
    whole = np.arange(int(min(total, 4 * table.n_rows)) + 1.0)
    growth = Growth(
        state=np.zeros(state.N_SLOTS + 1, np.int64),
        cells=np.empty(table.values.shape, np.int64),
        weight_of=weights.astype(np.float64),
        gap_weights=np.empty(table.n_rows),
        slot_of=np.empty(table.n_rows, np.int32),
        side_of=np.empty(table.n_rows // 64 + 1, np.int64),
        slot_starts=np.empty(most_slots, np.int64),
        tasks=np.zeros((256 + most_slots, state.GAP_STOP + 1), np.int64),
        task_shares=np.empty(256 + most_slots),
        nodes=np.empty((1024, state.RANK_ABOVE + 1), np.int64),
        node_weights=np.zeros((1024, table.n_classes)),
        routes=np.empty((1024 + most_slots, 3), np.int64),
        offers=np.empty((len(table.schema), 3)),
        n_levels=table.n_levels,
        averaged=few_levels if few_levels.any() else ~few_levels,
        xlogx=whole * np.log2(np.maximum(whole, 1)),
    )
    growth.tasks[0, [state.PARENT, state.STOP]] = NONE, table.n_rows
    growth.state[state.N_TASKS] = 1
    return growth


def _enlarged(growth: Growth) -> Growth:
    """The same growth, with room for the top task."""

    def roomy(array: Array, needed: int) -> Array:
        if needed <= len(array):
            return array
        return np.concatenate([array, np.zeros((needed, *array.shape[1:]), array.dtype)])

    n_tasks, n_nodes, n_routes = growth.state[: state.N_ROUTES + 1]
    task, branches = growth.tasks[n_tasks - 1], len(growth.slot_starts)
    stop = task[state.STOP] + task[state.GAP_STOP] - task[state.GAP_START]
    cells = growth.cells
    if stop > cells.shape[1]:
        cells = np.pad(cells, [(0, 0), (0, stop + stop // 2 - cells.shape[1])], "empty")
    return growth._replace(
        cells=cells,
        gap_weights=roomy(growth.gap_weights, cells.shape[1]),
        tasks=roomy(growth.tasks, n_tasks + branches),
        task_shares=roomy(growth.task_shares, n_tasks + branches),
        nodes=roomy(growth.nodes, n_nodes + 1),
        node_weights=roomy(growth.node_weights, n_nodes + 1),
        routes=roomy(growth.routes, n_routes + branches),
    )


def _finish(growth: Growth, data: SortedTable, settings: GrowthSettings) -> Tree:
    n_nodes = growth.state[state.N_NODES]
    parent, key, _, column, below, above = growth.nodes[:n_nodes].T.copy()
    weights = growth.node_weights[:n_nodes]
    heaviest = weights.max(axis=1)
    if settings.criterion != "hellinger":  # counting errors would undo its splits
        _collapse(parent, column, weights.sum(axis=1) - heaviest, np.zeros(n_nodes))
    numeric = np.flatnonzero((column != NONE) & (growth.n_levels[column] == 0))
    threshold = np.full(n_nodes, np.nan)
    threshold[numeric] = _thresholds(
        data.table.values, data.order, column[numeric], below[numeric], above[numeric]
    )
    label = (weights >= heaviest[:, None] - state.WEIGHT_TOLERANCE).argmax(axis=1)
    routes = growth.routes[: growth.state[state.N_ROUTES]]
    draft = Draft(parent, key, column, threshold, label, weights, routes, empty_label=label)
    return assemble(draft, growth.n_levels, bool(settings.subsets))


@kernel
def _pack(
    values: Floats, order: Ints, labels: Ints, recipe: Recipe, growth: Growth, first: int, stop: int
) -> None:
    """Fill the cells. A number's rank is the first position of its value; a level's is its code."""
    for column in range(first, stop):
        previous, rank, nominal = np.nan, 0, growth.n_levels[column] > 0
        own, rows, cells = values[column], order[column], growth.cells[column]
        for position in range(len(rows)):
            row = rows[position]
            value = own[np.uint64(row)]
            if np.isnan(value):
                rank = recipe.gap_rank
            elif value != previous:
                rank = int(value) if nominal else position
            previous = value
            label = labels[np.uint64(row)]
            cells[position] = rank << recipe.rank_shift | row << recipe.row_shift | label


@kernel
def _collapse(parent: Ints, column: Ints, errors: Floats, errors_below: Floats) -> None:
    """Bottom up, make a leaf of each test whose branches err no less than it would alone."""
    for node in range(len(parent) - 1, -1, -1):
        if column[node] != NONE and errors_below[node] < errors[node] - 1e-3:
            errors[node] = errors_below[node]
        else:
            column[node] = NONE
        if node > 0:
            errors_below[parent[node]] += errors[node]


@kernel
def _thresholds(values: Floats, order: Ints, columns: Ints, below: Ints, above: Ints) -> Floats:
    """For each cut, the largest training value that does not pass its midpoint."""
    thresholds = np.empty(len(columns))
    for cut in range(len(columns)):
        column, rows = values[columns[cut]], order[columns[cut]]
        low, high = below[cut], above[cut]
        lower, upper = column[rows[low]], column[rows[high]]
        middle = lower / 2 + upper / 2 + 2e-9 * (upper / 2 - lower / 2)
        while high - low > 1:
            between = (low + high) // 2
            if column[rows[between]] <= middle and column[rows[between]] < upper:
                low = between
            else:
                high = between
        thresholds[cut] = column[rows[low]]
    return thresholds
