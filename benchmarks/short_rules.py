"""Held-out catch of alert rules, honesty of all short rules, and imodels on the same folds."""

import argparse
import warnings
from pathlib import Path

import duckdb
import numpy as np
from held_out import boosted, encoded, folds, noise_table, tables
from joblib import Parallel, delayed
from sklearn.metrics import average_precision_score, roc_auc_score
from timing import heading, row

from disjunct import AlertClassifier, ScorecardClassifier
from disjunct.datasets.catalogue import BUNDLED

BUDGET = 0.05


def by_table(folder, measure, names, digits=1):
    """Print the mean over the folds of what `measure` returns, for each table and for all."""
    heading("Table", *names)
    results = []
    for name, X, y in tables(folder):
        each = Parallel(-1)(delayed(quietly)(measure, X, y, *fold) for fold in folds(y))
        results.append(100 * np.ma.masked_invalid(each).mean(axis=0).filled(np.nan))
        row(name, *(f"{value:.{digits}f}" for value in results[-1]))
    row("**mean**", *(f"**{value:.2f}**" for value in np.nanmean(results, axis=0)))


def quietly(job, *arguments):
    with warnings.catch_warnings(action="ignore"):
        return job(*arguments)


def ranked(y, scores):
    return [
        metric(y, each) for metric in (roc_auc_score, average_precision_score) for each in scores
    ]


def columns_for(*models):
    return [f"{metric}: {model}" for metric in ("AUC", "AP") for model in models]


def peers(folder):
    def measure(X, y, train, test):
        from imodels import FastRiskScoreClassifier, FIGSClassifier

        X = encoded(X, train)
        models = FIGSClassifier(max_rules=25), FastRiskScoreClassifier(k=12, time_limit=10)
        scores = [each.fit(X[train], y[train]).predict_proba(X[test])[:, 1] for each in models]
        return ranked(y[test], scores)

    by_table(folder, measure, columns_for("FIGS", "FastRiskScore"))


def observed(rules, X, y):
    """The rows and the positive rate of each rule, as a database finds them."""
    database = duckdb.connect()
    database.register("new", X.assign(is_positive=y))
    query = "SELECT count(*), coalesce(avg(is_positive), 0) FROM new WHERE "
    found = [database.execute(query + where).fetchall() for where in rules["where"]]
    return np.reshape(found, (-1, 2)).T


def weighted_mean(values, weights):
    return np.average(values, weights=weights) if weights.sum() else np.nan


def precision(folder):
    def measure(X, y, train, test):
        rules = ScorecardClassifier().fit(X.iloc[train], y[train]).rules_
        rules = rules[(rules["points"] > 0) & rules["precision"].notna()]
        counts, rates = observed(rules, X.iloc[test], y[test])
        stated = rules["precision"].to_numpy()
        pair = [np.mean(each[counts > 0]) if counts.any() else np.nan for each in (stated, rates)]
        return [*pair, pair[0] - pair[1]]

    by_table(folder, measure, ["Stated precision", "Held out", "Difference"])


def alerts(folder):
    def measure(X, y, train, test):
        model = AlertClassifier(budget=BUDGET).fit(X.iloc[train], y[train])
        flagged, truth = model.predict(X.iloc[test]) == 1, y[test]
        solid = model.rules_[model.rules_["trust"] == "solid"]
        counts, rates = observed(solid, X.iloc[test], truth)
        return [
            truth[flagged].sum() / truth.sum(),
            caught(truth, boosted(X, y, train, test)),
            flagged.mean(),
            model.rules_["cumulative_precision"].dropna().iloc[-1],
            weighted_mean(truth, flagged),
            weighted_mean(rates > model.threshold_, counts > 0),
        ]

    names = "Caught", "LightGBM", "Flagged", "Stated precision", "Held out", "Solid rules that hold"
    by_table(folder, measure, names)


def caught(truth, scores):
    """The share of the positives that are among the highest scores."""
    top = np.argsort(-scores, kind="stable")[: round(BUDGET * len(truth))]
    return truth[top].sum() / truth.sum()


def miner(folder):
    def measure(X, y, train, test):
        from imodels import SkopeRulesClassifier

        X = encoded(X, train)
        model = SkopeRulesClassifier(precision_min=y[train].mean(), random_state=0)
        scores = model.fit(X[train], y[train]).predict_proba(X[test])[:, 1]
        return [caught(y[test], scores), len(model.rules_) / 100]

    by_table(folder, measure, ["Caught by skope-rules", "Rules"])


def later_year(folder):
    for X, y in (table for name, *table in tables(folder) if name == "fraud"):
        early, late = X["Year"] < 1996, X["Year"] == 1996
        model = AlertClassifier(budget=BUDGET).fit(X[early].drop(columns="Year"), y[early])
        heading("Rule of 1994 and 1995", "Trust", "Stated precision", "In 1996", "Rows in 1996")
        found = observed(model.rules_, X[late], y[late])
        for rule, count, rate in zip(model.rules_.itertuples(), *found, strict=True):
            row(rule.conditions, rule.trust, f"{rule.precision:.1%}", f"{rate:.1%}", f"{count:.0f}")
        row("Every row", "", f"{y[early].mean():.1%}", f"{y[late].mean():.1%}", late.sum())


def noise(_):
    def has_solid_rule(model, seed):
        return (model.fit(*noise_table(seed)).rules_["trust"] == "solid").any()

    heading("Model", "Tables of noise with a solid rule")
    for model in (ScorecardClassifier(), AlertClassifier(budget=BUDGET)):
        found = Parallel(-1)(delayed(quietly)(has_solid_rule, model, seed) for seed in range(100))
        row(type(model).__name__, f"{sum(found)} of 100")


if __name__ == "__main__":
    every = peers, precision, alerts, miner, later_year, noise
    parts = {part.__name__: part for part in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=BUNDLED, help="a folder with a datasets.json")
    parser.add_argument("--only", choices=parts, action="append")
    arguments = parser.parse_args()
    for name in arguments.only or parts:
        quietly(parts[name], arguments.data)
