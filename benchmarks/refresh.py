"""How little a refresh changes, and how near it comes to a model that is fitted afresh."""

import argparse
import warnings
from pathlib import Path

import numpy as np
from held_out import tables
from joblib import Parallel, delayed
from monitoring import condition, halves, selected
from scipy import special
from short_rules import quietly
from sklearn.metrics import roc_auc_score
from timing import heading, row

from disjunct import AlertClassifier, ScorecardClassifier
from disjunct.datasets.catalogue import BUNDLED

CHANGES = ("dead", "reversed", "new", "base rate")
NEW_EFFECT = 1.5  # in the log-odds
ROWS = 6_000  # of each period


def changes_nothing(X, y, kind, seed):
    old, new = halves(X, y, np.random.default_rng(seed))
    return not kind(positive=1).fit(*old).refresh(*new).changes_


def n_changed(old, new):
    """The rules that were dropped, added or given other points. A swap counts once."""
    before, now = (
        set(
            zip(each.rules_["where"], each.rules_["conditions"], each.rules_["points"], strict=True)
        )
        for each in (old, new)
    )
    return max(len(before - now), len(now - before))


def compared(old, later, judged):
    """The AUC of the old card, the refreshed and a fresh one, and the rules that those changed."""
    refreshed = old.refresh(*later)
    fresh = ScorecardClassifier(positive=1).fit(*later)
    X, y = judged
    aucs = [roc_auc_score(y, each.predict_proba(X)[:, 1]) for each in (old, refreshed, fresh)]
    return [*np.multiply(100, aucs), n_changed(old, refreshed), n_changed(old, fresh)]


def planted(X, y, change, seed):
    """Outcomes are drawn from a card that was fitted on the table, and then from a changed one."""
    random = np.random.default_rng(seed)
    truth = ScorecardClassifier(positive=1).fit(X, y)
    before = special.logit(truth.predict_proba(X)[:, 1])
    rules = truth.rules_[truth.rules_["real_rows"].between(0.05 * len(y), 0.7 * len(y))]
    strongest = rules.loc[(rules["points"] ** 2 * rules["real_rows"]).idxmax()]
    effect = rule_effect(truth, X, strongest)
    inside = np.zeros(len(y), bool)
    while not 0.1 < inside.mean() < 0.4:
        inside = condition(X[random.choice(X.columns)], random)
    moves = {"dead": -effect, "reversed": -2 * effect, "new": NEW_EFFECT * inside, "base rate": -1}
    after = before + moves[change] - (np.mean(moves[change]) if change != "base rate" else 0)

    def drawn(log_odds, n_rows):
        """With a column of noise, so that rows which are drawn twice do not pass for copies."""
        rows = random.choice(len(y), n_rows)
        labels = (random.random(n_rows) < special.expit(log_odds[rows])).astype(int)
        return X.iloc[rows].assign(noise=random.normal(size=n_rows)), labels

    old = ScorecardClassifier(positive=1).fit(*drawn(before, ROWS))
    return compared(old, drawn(after, ROWS), drawn(after, 5 * ROWS))


def rule_effect(card, X, rule):
    """[row]: about the log-odds that this rule gives it."""
    inside = selected(X, rule["where"])
    log_odds = special.logit(card.predict_proba(X)[:, 1])
    by_points = rule["points"] * np.log(2) / 10
    mean_gap = log_odds[inside].mean() - log_odds[~inside].mean()
    return inside * min(by_points, mean_gap, key=abs)


def by_year(X, y):
    years = [
        (X[X.Year == year].drop(columns="Year"), y[X.Year == year]) for year in (1994, 1995, 1996)
    ]
    return compared(ScorecardClassifier(positive=1).fit(*years[0]), years[1], years[2])


def main(folder, runs):
    named = list(tables(folder))
    heading("Changes nothing on a random half", *(name for name, *_ in named), "All")
    for kind in (ScorecardClassifier, AlertClassifier):
        counts = []
        for _, X, y in named:
            jobs = (delayed(quietly)(changes_nothing, X, y, kind, seed) for seed in range(runs))
            counts.append(sum(Parallel(-1)(jobs)))
        row(
            kind.__name__,
            *(f"{n} of {runs}" for n in counts),
            f"{sum(counts)} of {runs * len(named)}",
        )

    heading("Change", "AUC: old", "refreshed", "afresh", "Rules changed: refreshed", "afresh")
    for change in CHANGES:
        jobs = (delayed(quietly)(planted, X, y, change, 0) for _, X, y in named)
        row(change, *(f"{each:.1f}" for each in np.mean(Parallel(-1)(jobs), axis=0)))
    for name, X, y in named:
        if name == "fraud":
            row("fraud, 1994 to 1995, judged on 1996", *(f"{each:.1f}" for each in by_year(X, y)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=BUNDLED, help="a folder with a datasets.json")
    parser.add_argument("--runs", type=int, default=10, help="for each table")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    main(arguments.data, arguments.runs)
