"""A seeded family of tables whose truth is known. The card's recipe is chosen on these."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit

NEW_ROWS = 20_000


class Group(NamedTuple):
    n_tables: int
    rows: tuple[int, int]  # the least and the most
    columns: tuple[int, int]
    decay: tuple[float, float]  # the k-th strongest effect is 1 / k ** decay of the first
    interactions: tuple[int, ...] = (0, 0, 1, 4)  # a table has one of these numbers of them


GROUPS = {
    "small": Group(60, (250, 1_600), (5, 40), (0.3, 1.5)),
    "medium": Group(40, (3_000, 30_000), (8, 50), (0.5, 1.5)),
    "large": Group(4, (200_000, 200_000), (30, 50), (0.3, 0.6)),
    "tangled": Group(40, (4_000, 30_000), (6, 25), (0.2, 0.8), interactions=(6, 10, 16)),
}

# Of a column's hidden normal score, and of a cut on that.
SHAPES = (
    lambda z, cut: z,
    lambda z, cut: z,
    lambda z, cut: np.tanh(1.5 * (z - cut)),
    lambda z, cut: np.maximum(0, z - cut),
    lambda z, cut: 1.0 * (z > cut),
    lambda z, cut: np.abs(z - cut / 2),
)


def simulated(group, seed):
    """Training rows and their labels, and then new ones."""
    sizes = GROUPS[group]
    random = np.random.default_rng([list(GROUPS).index(group), seed])
    n_rows, n_columns = (_between(random, *ends) for ends in (sizes.rows, sizes.columns))
    scores = _correlated(random, n_rows + NEW_ROWS, n_columns)

    X = {}
    effects = []
    for index, z in enumerate(scores):
        X[f"x{index}"], effect = _column(random, z)
        effects.append(effect)
    n_causes = max(2, round(n_columns * random.uniform(0.15, 0.9)))
    effects = effects[:n_causes]
    n_interactions = random.choice(sizes.interactions)
    effects += [_interaction(random, scores[:n_causes]) for _ in range(n_interactions)]

    strengths = (1.0 + random.permutation(len(effects))) ** -random.uniform(*sizes.decay)
    signs = random.choice([-1, 1], len(effects), p=[0.25, 0.75])
    log_odds = (strengths * signs) @ [_standard(each) for each in effects]
    log_odds = _standard(log_odds) * random.uniform(0.8, 2.8)
    rate = max(30 / n_rows, np.exp(random.uniform(np.log(0.02), np.log(0.4))))
    base = brentq(lambda base: expit(base + log_odds).mean() - rate, -30, 30)
    y = 1 * (random.random(len(log_odds)) < expit(base + log_odds))
    X = pd.DataFrame(X)
    return X[:n_rows], y[:n_rows], X[n_rows:], y[n_rows:]


def _between(random, least, most):
    return round(np.exp(random.uniform(np.log(least), np.log(most))))


def _standard(values):
    return (values - values.mean()) / (values.std() + 1e-9)


def _correlated(random, n_rows, n_columns):
    """[column, row]: each shares some of its variance with one of a few hidden factors."""
    factors = random.normal(size=(max(2, n_columns // 5), n_rows))
    shared = random.uniform(0, random.uniform(0.2, 0.95), (n_columns, 1))
    own = random.normal(size=(n_columns, n_rows))
    of_column = factors[random.integers(len(factors), size=n_columns)]
    return np.sqrt(shared) * of_column + np.sqrt(1 - shared) * own


def _column(random, z):
    """Its cells as a user would have them, and its effect were it a cause."""
    kind = random.choice(["amount", "skewed", "mostly 0", "count", "flag", "levels"])
    if kind == "levels":
        n_levels = _between(random, 3, 30)
        codes = np.digitize(z, np.sort(random.normal(size=n_levels - 1)))
        names = random.permutation(n_levels)[codes]
        effects = np.linspace(-1, 1, n_levels) + random.normal(size=n_levels)
        return pd.Categorical.from_codes(names, [f"l{n}" for n in range(n_levels)]), effects[codes]
    if kind == "flag":
        cells = 1.0 * (z > random.uniform(0, 1.6))
        return cells, cells

    cells = {
        "amount": (50 + 10 * z).round(1),
        "skewed": np.exp(5 + z).round(),
        "mostly 0": np.maximum(0, 100 * np.expm1(z - 0.5)).round(),
        "count": np.floor(np.exp(0.7 * z)),
    }[kind]
    effect = _standard(SHAPES[random.integers(len(SHAPES))](z, random.uniform(-0.8, 1.5)))
    if random.random() < 0.2:
        is_gap = random.random(len(z)) < random.uniform(0.02, 0.3)
        cells[is_gap] = np.nan
        effect[is_gap] = random.choice([0, 0, 1.5])
    return cells, effect


def _interaction(random, scores):
    """Two or three cuts that hold together, or a cut that switches a slope on."""
    size = min(len(scores), random.choice([2, 2, 3]))
    first, *others = scores[random.choice(len(scores), size, replace=False)]
    effect = np.maximum(0, first) if random.random() < 0.4 else 1.0 * (first > random.random())
    for z in others:
        effect = effect * (random.choice([-1, 1]) * z > random.uniform(-0.5, 0.7))
    return effect
