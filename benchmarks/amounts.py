"""How much of the positives' amount a queue catches, with and without knowing of the amount."""

import argparse
import warnings
from pathlib import Path

import numpy as np
from held_out import boosted, folds, tables
from timing import heading, row

from disjunct import AlertClassifier, ScorecardClassifier, TreatmentClassifier

KINDS = {"scorecard": ScorecardClassifier, "alerts": AlertClassifier, "pruned": TreatmentClassifier}


def top(scores, budget):
    return scores > np.quantile(scores, 1 - budget)


def queues(X, y, train, test, amount, budget):
    """Each queue's name, and which of the test rows it takes."""
    for name, kind in KINDS.items():
        for label, column in ((name, None), (f"{name}, by amount", amount)):
            with warnings.catch_warnings(action="ignore"):
                model = kind(budget=budget, positive=1).fit(X.iloc[train], y[train], amount=column)
            yield label, model.predict(X.iloc[test]) == 1
    amounts = at_stake(X, amount)[test]
    yield "the largest amounts", top(amounts, budget)
    yield "LightGBM times the amount", top(boosted(X, y, train, test) * amounts, budget)


def at_stake(X, amount):
    return X[amount].fillna(0).clip(lower=0).to_numpy(float)


def main(X, y, amount, budget):
    flagged = {}
    for train, test in folds(y):
        for name, is_taken in queues(X, y, train, test, amount, budget):
            flagged.setdefault(name, np.zeros(len(y), bool))[test] = is_taken
    lost = y * at_stake(X, amount)
    heading("Queue", "Amount caught", "Positives caught", "Rows flagged")
    for name, is_taken in flagged.items():
        shares = [lost[is_taken].sum() / lost.sum(), is_taken[y == 1].mean(), is_taken.mean()]
        row(name, *(f"{100 * share:.1f}" for share in shares))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder with a datasets.json")
    parser.add_argument("--table", default="credit")
    parser.add_argument("--amount", default="BILL_AMT1")
    parser.add_argument("--budget", type=float, default=0.02)
    given = parser.parse_args()
    X, y = next((X, y) for name, X, y in tables(given.data) if name == given.table)
    main(X, y, given.amount, given.budget)
