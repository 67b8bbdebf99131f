"""How often `evaluate` and `errors` find what was planted, and how often they cry wolf."""

import argparse
import warnings
from collections import defaultdict
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
from held_out import tables
from joblib import Parallel, delayed
from short_rules import quietly
from timing import heading, row

from disjunct import ScorecardClassifier, TreatmentClassifier, evaluate_model, find_errors
from disjunct.datasets.catalogue import BUNDLED

PLANTED_ROWS = 200
CUSTOMERS = 260
ROWS_OF_CUSTOMER = 25
KEPT_NEGATIVES = 0.2


def halves(X, y, random):
    order = random.permutation(len(y))
    return [(X.iloc[rows].reset_index(drop=True), y[rows]) for rows in np.array_split(order, 2)]


def selected(X, where):
    database = duckdb.connect()
    database.register("new", X)
    found = database.execute(f"SELECT coalesce({where}, false) FROM new").fetchall()
    return np.ravel(found)


def months(n_rows, random):
    starts = pd.date_range("2025-01-01", periods=12, freq="MS")
    return pd.Series(random.choice(starts, n_rows), name="month")


def on_a_random_half(X, y, treatment, seed):
    """Whether `--strict` fails on the other half, and whether a collapsed month is named."""
    random = np.random.default_rng(seed)
    old, (X, y) = halves(X, y, random)
    model = TreatmentClassifier(treatment, positive=1).fit(*old)
    month = months(len(y), random)
    used = [name for name in X.columns if any(f'"{name}"' in sql for sql in model.rules_["where"])]
    results = {
        "False alarm, plain": evaluate_model(model, X, y).alarm,
        "False alarm, by month": evaluate_model(model, X, y, by=month).alarm,
    }
    if used:
        by_column = evaluate_model(model, X, y, by=str(random.choice(used)))
        results["False alarm, by a used column"] = by_column.alarm
    if treatment == "scorecard":
        is_last = (month == month.max()).to_numpy()
        for name, labels in (("shuffled", random.permutation(y)), ("inverted", 1 - y)):
            found = evaluate_model(model, X, np.where(is_last, labels, y), by=month)
            results[f"A month of {name} labels is named"] = "2025-12" in found.verdict[0]
        results["A halved precision is caught"] = halving(model, X, y, random)
    return {f"{name}: {treatment}": result for name, result in results.items()}


def halving(model, X, y, random):
    """Whether a rule is caught once it is right half as often, on 200 new rows of its own."""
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


def feeds(X, y, seed):
    """Whether `predict` warns of the other half's columns or its share flagged, whole or broken."""
    random = np.random.default_rng(seed)
    old, (X, _) = halves(X, y, random)
    card = ScorecardClassifier(positive=1).fit(*old)

    def warnings_on(rows):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            card.predict(rows)
        texts = [str(each.message) for each in caught]
        return " ".join(text for text in texts if not text.startswith("Could not match"))

    results = {f"A warning on {n} unchanged rows": bool(warnings_on(X[:n])) for n in (10, 100)}
    results["A warning on the unchanged half"] = bool(warnings_on(X))
    numbers = [name for name in card.rules_["factor"] if name in X.select_dtypes("number")]
    if numbers:
        name = random.choice(numbers)
        breaks = {"0": 0, "blank but for one row": X[name][:1], "a hundredfold": 100 * X[name]}
        for fault, cells in breaks.items():
            results[f"A column that is {fault} is named"] = repr(str(name)) in warnings_on(
                X.assign(**{name: cells})
            )
    return results


def overlaps(X, y, seed):
    """Whether the other half is called seen, once some of its rows give way to training rows."""
    (old_X, old_y), (X, y) = halves(X, y, np.random.default_rng(seed))
    card = ScorecardClassifier(positive=1).fit(old_X, old_y)
    results = {}
    for share in (0, 0.25, 0.5, 0.9):
        n_seen = int(share * len(y))
        rows = pd.concat([old_X[:n_seen], X[n_seen:]], ignore_index=True)
        labels = np.concatenate([old_y[:n_seen], y[n_seen:]])
        is_seen = bool(evaluate_model(card, rows, labels)["seen"])
        results[f"Called seen, with {share:.0%} training rows"] = is_seen
    return results


def with_weights(X, y, seed):
    """Both halves keep a fifth of their negatives, each weighted to stand for five."""
    random = np.random.default_rng(seed)
    is_kept = (y == 1) | (random.random(len(y)) < KEPT_NEGATIVES)
    X = X.assign(row_weight=np.where(y == 1, 1, 1 / KEPT_NEGATIVES))
    old, new = halves(X[is_kept], y[is_kept], random)
    model = ScorecardClassifier(positive=1).fit(*old, sample_weight="row_weight")
    return {"False alarm, weighted: scorecard": evaluate_model(model, *new).alarm}


def with_groups(X, y, seed):
    """Each customer is one of the table's rows, seen many times, mostly with its own class."""
    random = np.random.default_rng(seed)
    samples = []
    for own_X, own_y in halves(X, y, random):
        rows = np.repeat(np.arange(min(CUSTOMERS, len(own_y))), ROWS_OF_CUSTOMER)
        keeps_class = random.random(len(rows)) < 0.7
        labels = np.where(keeps_class, own_y[rows], random.choice(y, len(rows)))
        samples.append((own_X.iloc[rows].assign(customer=rows), labels))
    model = ScorecardClassifier(positive=1).fit(*samples[0], groups="customer")
    return {"False alarm, grouped: scorecard": evaluate_model(model, *samples[1]).alarm}


def segments(X, y, seed):
    """The scores are a card's, and the outcomes are drawn from them, so the truth is known."""
    random = np.random.default_rng(seed)
    truth = ScorecardClassifier(positive=1).fit(*halves(X, y, random)[0]).predict_proba(X)[:, 1]
    drawn = (random.random(len(y)) < truth).astype(int)
    inside = np.zeros(len(y), bool)
    while not (0.05 < inside.mean() < 0.2 and truth[inside].mean() > truth.mean() / 2):
        first, second = (condition(X[name], random) for name in random.choice(X.columns, 2, False))
        inside = first & second

    def found(labels, predictions):
        return find_errors(X, labels, predictions, positive=1)["segments"]

    def comes_first(found):
        if not found:
            return False
        rows = selected(X, found[0]["where"])
        return (rows & inside).sum() / (rows | inside).sum() > 0.7

    is_wrong = random.random(len(y)) < np.where(inside, 0.4, 0.05)
    is_wrong_anywhere = random.random(len(y)) < 0.1
    too_low = np.where(inside, truth / 4, truth)
    return {
        "A fourfold under-prediction comes first": comes_first(found(drawn, too_low)),
        "True probabilities get a segment": bool(found(drawn, truth)),
        "A segment of wrong classes comes first": comes_first(found(y, y ^ is_wrong)),
        "Classes that are wrong at random get a segment": bool(found(y, y ^ is_wrong_anywhere)),
    }


def condition(column, random):
    if column.dtype.kind in "if":
        return (column > column.quantile(random.uniform(0.4, 0.8))).to_numpy()
    return (column == random.choice(column.dropna())).to_numpy(bool, na_value=False)


CHECKS = {
    "scorecard": (on_a_random_half, "scorecard"),
    "alerts": (on_a_random_half, "alerts"),
    "smote": (on_a_random_half, "smote"),
    "feeds": (feeds,),
    "overlaps": (overlaps,),
    "weights": (with_weights,),
    "groups": (with_groups,),
    "segments": (segments,),
}


def main(folder, runs, checks):
    named = list(tables(folder))
    heading("Check", *(name for name, *_ in named), "All")
    for check, *more in map(CHECKS.get, checks):
        results = defaultdict(lambda: defaultdict(list))
        for name, X, y in named:
            jobs = (delayed(quietly)(check, X, y, *more, seed) for seed in range(runs))
            for run in Parallel(-1)(jobs):
                for label, result in run.items():
                    results[label][name].append(result)
        for label, by_table in results.items():
            counts = [np.array(by_table[name], float) for name, *_ in named]
            counts.append(np.concatenate(counts))
            row(label, *(f"{np.nansum(each):.0f} of {np.isfinite(each).sum()}" for each in counts))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=BUNDLED, help="a folder with a datasets.json")
    parser.add_argument("--runs", type=int, default=15, help="for each table")
    parser.add_argument("--checks", nargs="+", choices=CHECKS, default=list(CHECKS))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    main(arguments.data, arguments.runs, arguments.checks)
