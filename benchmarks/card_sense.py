"""Whether scorecards make sense: on real tables, and on tables whose causes were planted."""

import argparse
import warnings
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from held_out import tables
from joblib import Parallel, delayed
from scipy import special
from timing import heading, row

from disjunct import ScorecardClassifier
from disjunct.datasets.catalogue import BUNDLED
from disjunct.rules.conditions import Range
from disjunct.rules.tables import PointsTable

PLANTED_TABLES = 40
PLANTED_ROWS = 4_000
CAUSES = (
    lambda x: 1.2 * (x > 1),
    lambda x: 0.5 * x,
    lambda x: 1.0 * (x == "a"),
    lambda x: 1.1 * (x < -0.8),
    lambda x: 0.9 * x.clip(0, 2),
    lambda x: -0.4 * x,
)


def card_of(X, y):
    with warnings.catch_warnings(action="ignore"):
        return ScorecardClassifier(positive=1).fit(X, y)


def reversing_columns(card):
    """The numeric columns whose points rise in one place on the card and fall in another."""
    ways = defaultdict(set)
    for factor in card._model.scorer.factors:
        if isinstance(factor, PointsTable):
            ranges = [line for line in factor.lines if isinstance(line.condition, Range)]
            points = [each for line in ranges for each in factor.points_of(line)]
            ways[factor.column] |= {b > a for a, b in pairwise(points) if b != a}
            continue
        for condition in factor.rule:
            if isinstance(condition, Range):
                ways[condition.column].add((condition.high == np.inf) == (factor.points > 0))
    return sum(len(each) == 2 for each in ways.values())


def sense(X, y):
    card = card_of(X, y)
    rules = card.rules_
    return len(rules), (rules["trust"] != "solid").sum(), reversing_columns(card)


def planted(seed, n_noise):
    """The causes that a card misses, and its rules beyond one for each cause that it finds."""
    random = np.random.default_rng(seed)
    n_causes = 2 + seed % 5
    n_columns = n_causes + n_noise
    X = pd.DataFrame(random.normal(size=(PLANTED_ROWS, n_columns)).round(2)).add_prefix("x")
    for name in ("x2", *X.columns[-2:]):
        X[name] = random.choice(list("abcdef"), PLANTED_ROWS)
    log_odds = -3.2 + sum(CAUSES[n](X[f"x{n}"]) for n in range(n_causes))
    rules = card_of(X, 1 * (random.random(PLANTED_ROWS) < special.expit(log_odds))).rules_
    used = {name for factor in rules["factor"] for name in factor.split(" and ")}
    n_found = len(used & set(X.columns[:n_causes]))
    return n_causes - n_found, len(rules) - n_found


def main(folder):
    heading("Table", "Rules", "Not solid", "Columns that reverse")
    names, *columns = zip(*tables(folder), strict=True)
    results = Parallel(-1)(delayed(sense)(X, y) for X, y in zip(*columns, strict=True))
    for name, figures in zip(names, results, strict=True):
        row(name, *figures)
    row("**mean**", *(f"**{figure:.2f}**" for figure in np.mean(results, axis=0)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=BUNDLED, help="a folder with a datasets.json")
    parser.add_argument("--planted", action="store_true", help="use synthetic tables instead")
    given = parser.parse_args()
    if given.planted:
        seeds = range(1_000, 1_000 + PLANTED_TABLES)
        heading("Columns of noise", "Causes missed", "Further rules")
        for n_noise in (4, 44):
            results = Parallel(-1)(delayed(planted)(seed, n_noise) for seed in seeds)
            row(n_noise, *(f"{mean:.2f}" for mean in np.mean(results, axis=0)))
    else:
        main(given.data)
