"""How often `evaluate` and `errors` find what was planted, and how often they cry wolf."""

import argparse
import warnings
from collections import defaultdict
from pathlib import Path

import duckdb
import numpy as np
from held_out import tables
from joblib import Parallel, delayed
from short_rules import quietly
from timing import heading, row

from disjunct import TreatmentClassifier, evaluate_model, find_errors
from disjunct.datasets.catalogue import BUNDLED

PLANTED_ROWS = 200


def halves(X, y, random):
    order = random.permutation(len(y))
    return [(X.iloc[rows].reset_index(drop=True), y[rows]) for rows in np.array_split(order, 2)]


def selected(X, where):
    database = duckdb.connect()
    database.register("new", X)
    found = database.execute(f"SELECT coalesce({where}, false) FROM new").fetchall()
    return np.ravel(found)


def false_alarm(X, y, treatment, seed):
    """Whether `--strict` would fail on the other random half of the table."""
    old, new = halves(X, y, np.random.default_rng(seed))
    found = evaluate_model(TreatmentClassifier(treatment, positive=1).fit(*old), *new)
    has_decayed = any(rule["status"] == "decayed" for rule in found["rules"])
    return has_decayed or any(column["used"] for column in found["drift"])


def halving(X, y, treatment, seed):
    """Whether a rule is caught once it is right half as often, on 200 new rows of its own."""
    random = np.random.default_rng(seed)
    old, (X, y) = halves(X, y, random)
    model = TreatmentClassifier(treatment, positive=1).fit(*old)
    rules = model.rules_[(model.rules_["class"] == 1) & (model.rules_["trust"] == "solid")]
    covered = [(rule, selected(X, rule.where)) for rule in rules.itertuples()]
    if not (large := [pair for pair in covered if pair[1].sum() >= PLANTED_ROWS]):
        return np.nan
    rule, inside = max(large, key=lambda pair: pair[0].precision)
    kept = ~inside
    kept[random.choice(np.flatnonzero(inside), PLANTED_ROWS, replace=False)] = True
    y = np.where(inside & (random.random(len(y)) < 0.5), 0, y)
    found = {each["rule"]: each for each in evaluate_model(model, X[kept], y[kept])["rules"]}
    return found[rule.rule]["status"] == "decayed"


def weak_segment(X, y, seed):
    """Whether two conditions, within which 40% of predictions are wrong and not 5%, come first."""
    random, inside = np.random.default_rng(seed), np.zeros(len(y), bool)
    while not 0.05 < inside.mean() < 0.2:
        first, second = (condition(X[name], random) for name in random.choice(X.columns, 2, False))
        inside = first & second
    is_wrong = random.random(len(y)) < np.where(inside, 0.4, 0.05)
    if not (segments := find_errors(X, y, y ^ is_wrong, positive=1)["segments"]):
        return False
    found = selected(X, segments[0]["where"])
    return (found & inside).sum() / (found | inside).sum() > 0.7


def condition(column, random):
    if column.dtype.kind in "if":
        return (column > column.quantile(random.uniform(0.4, 0.8))).to_numpy()
    return (column == random.choice(column.dropna())).to_numpy(bool, na_value=False)


def random_errors(X, y, seed):
    is_wrong = np.random.default_rng(seed).random(len(y)) < 0.1
    return bool(find_errors(X, y, y ^ is_wrong, positive=1)["segments"])


def main(folder, runs):
    checks = {
        "--strict fails on a random half: scorecard": (false_alarm, "scorecard"),
        "--strict fails on a random half: alerts": (false_alarm, "alerts"),
        "--strict fails on a random half: smote tree": (false_alarm, "smote"),
        "A halved precision is caught: scorecard": (halving, "scorecard"),
        "A planted segment comes first": (weak_segment,),
        "Random errors yield a segment": (random_errors,),
    }
    named, results = list(tables(folder)), defaultdict(list)
    heading("Check", *(name for name, *_ in named), "All")
    for label, (check, *more) in checks.items():
        for _, X, y in named:
            jobs = (delayed(quietly)(check, X, y, *more, seed) for seed in range(runs))
            results[label].append(np.array(Parallel(-1)(jobs), float))
        counts = [*results[label], np.concatenate(results[label])]
        row(label, *(f"{np.nansum(each):.0f} of {np.isfinite(each).sum()}" for each in counts))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=BUNDLED, help="a folder with a datasets.json")
    parser.add_argument("--runs", type=int, default=15, help="for each table")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    main(arguments.data, arguments.runs)
