"""SMOTE on mixed columns with gaps."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct._jit import kernel
from disjunct.errors import Note
from disjunct.neighbors.hvdm import Hvdm
from disjunct.neighbors.search import nearest
from disjunct.sampling.resampled import NO_PARTNER, Resampled
from disjunct.table.schema import SECONDS_PER_DAY
from disjunct.table.table import Table

# From a class's rows and how many new ones it needs, each new row's seed, as a place among them.
Seeding = Callable[[Ints, int], Ints]


class Recipe(NamedTuple):
    name: str
    k: int
    round_integers: bool
    toward_rivals: bool = False  # whether a partner may be of another class


def evenly(count: int, needed: int, random: np.random.Generator) -> Ints:
    """Each of `count` places, about equally often."""
    extra = random.choice(count, needed % count, replace=False)
    return np.repeat(np.arange(count), needed // count + np.bincount(extra, minlength=count))


def smote(
    before: Resampled,
    wanted: Ints,
    metric: Hvdm,
    random: np.random.Generator,
    recipe: Recipe,
    seeding: Seeding,
    jobs: int,
) -> Resampled:
    """Interpolate new rows until each class has `wanted` of them."""
    table = before.table
    counts, notes = table.class_counts(), []
    seeds, partners = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    for label in np.flatnonzero(wanted > counts):
        rows, needed = np.flatnonzero(table.labels == label), wanted[label] - counts[label]
        k, own = min(recipe.k, len(rows) - 1), seeding(rows, needed)
        seeds.append(rows[own])
        if k == 0:
            notes.append(
                "A class has 1 row: there was nothing to interpolate, so it is duplicated."
            )
            partners.append(rows[own])
            continue
        if k < recipe.k:
            notes.append(f"A class has only {len(rows)} rows, so SMOTE uses k = {k}.")
        among = np.arange(table.n_rows) if recipe.toward_rivals else rows
        space, places = metric.embed(table.values.take(among, axis=1)), np.arange(len(among))
        neighbours = nearest(space, places, k, rows if recipe.toward_rivals else None, jobs)
        partners.append(among[neighbours[own, random.integers(k, size=len(own))]])
    seed, partner = np.concatenate(seeds), np.concatenate(partners)
    values = np.empty((len(table.schema), table.n_rows + len(seed)))
    values[:, : table.n_rows] = table.values
    along, no_rounding = random.random(len(seed)), np.empty(0)
    if recipe.toward_rivals:  # a new row stays on its seed's side
        along[table.labels[seed] != table.labels[partner]] /= 2
    for column, cells in enumerate(values):
        nominal = bool(table.n_levels[column])
        unit = whole_unit(table, column) if recipe.round_integers and not nominal else 0.0
        uniform = random.random(len(seed)) if unit else no_rounding
        _interpolate(cells, seed, partner, along, nominal, unit, uniform)
    labels = np.concatenate([table.labels, table.labels[seed]])
    weights = table.weights
    if weights is not None:
        weights = np.concatenate([weights, weights[seed]])
    larger = replace(table, values=values, labels=labels, weights=weights)
    partner[partner == seed] = NO_PARTNER
    return before.extended(larger, seed, partner, recipe.name).noting(
        [Note(text) for text in notes]
    )


def whole_unit(table: Table, column: int) -> float:
    """A day or 1 if every value is a whole number of those, else 0."""
    units = (SECONDS_PER_DAY, 1) if table.schema[column].is_date else (1,)
    return next((float(u) for u in units if _all_whole(table.values[column], float(u))), 0.0)


@kernel
def _all_whole(cells: Floats, unit: float) -> bool:
    position = 0
    while position < len(cells) and not cells[position] > np.floor(cells[position] / unit) * unit:
        position += 1
    return position == len(cells)


@kernel
def _interpolate(
    cells: Floats,
    seed: Ints,
    partner: Ints,
    along: Floats,
    nominal: bool,
    unit: float,
    uniform: Floats,
) -> None:
    """Fill the end of one column. Rounding up with the remainder's chance has no bias."""
    new = cells[len(cells) - len(seed) :]
    for i in range(len(seed)):
        a, b = cells[seed[i]], cells[partner[i]]
        value = a + along[i] * (b - a)
        if nominal or not np.isfinite(value):
            value = a if along[i] < 0.5 else b
        elif unit:
            below = np.floor(value / unit)
            value = (below + (uniform[i] < value / unit - below)) * unit
        new[i] = value
