"""How little a refresh changes, and how near it comes to a model that is fitted afresh."""

import argparse
import warnings
from pathlib import Path

import numpy as np
from held_out import tables
from joblib import Parallel, delayed
from monitoring import condition, halves
from scipy import special
from short_rules import quietly
from sklearn.metrics import roc_auc_score
from timing import heading, row

from disjunct import AlertClassifier, ScorecardClassifier, evaluate_model
from disjunct.datasets.catalogue import BUNDLED

LASTING = ("dead", "doubled", "new", "base rate", "reversed")
NEW_EFFECT = 1.5  # in the log-odds
SWINGS = ("reversed, then anew", "anew each time", "reversed, then as at first")
N_SEASONS = 8
SEASON_EFFECT = 0.6  # the spread of their log-odds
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
    aucs = [auc_of(each, *judged) for each in (old, refreshed, fresh)]
    return [*aucs, n_changed(old, refreshed), n_changed(old, fresh)]


def drawer(X, random):
    """Draws with a column of noise, so that rows which are drawn twice do not pass for copies."""

    def drawn(log_odds, n_rows):
        rows = random.choice(len(X), n_rows)
        labels = (random.random(n_rows) < special.expit(log_odds[rows])).astype(int)
        return X.iloc[rows].assign(noise=random.normal(size=n_rows)), labels

    return drawn


def true_card(X, y):
    truth = ScorecardClassifier(positive=1).fit(X, y)
    return truth, special.logit(truth.predict_proba(X)[:, 1])


def lasting(X, y, change, seed):
    """Outcomes are drawn from a card that was fitted on the table, and then from a changed one."""
    random = np.random.default_rng(seed)
    truth, before = true_card(X, y)
    effect = strongest_effect(truth, X)
    inside = np.zeros(len(y), bool)
    while not 0.1 < inside.mean() < 0.4:
        inside = condition(X[random.choice(X.columns)], random)
    moves = {"dead": -effect, "doubled": effect, "reversed": -2 * effect}
    moves["new"] = NEW_EFFECT * inside
    after = before - 1 if change == "base rate" else before + moves[change] - moves[change].mean()

    drawn = drawer(X, random)
    old = ScorecardClassifier(positive=1).fit(*drawn(before, ROWS))
    if change == "reversed":  # it is retired, and taken up again if the next period bears it out
        once = old.refresh(*drawn(after, ROWS))
        first = compared(old, drawn(after, ROWS), drawn(after, 5 * ROWS))
        return [*first, auc_of(once.refresh(*drawn(after, ROWS)), *drawn(after, 5 * ROWS))]
    return compared(old, drawn(after, ROWS), drawn(after, 5 * ROWS))


def swinging(X, y, swing, seed):
    """A season is added to the table. Its effects differ in each of three periods."""
    random = np.random.default_rng(seed)
    _, log_odds = true_card(X, y)
    season = random.integers(N_SEASONS, size=len(y))
    X = X.assign(season=np.array(list("ABCDEFGH"))[season])
    first, second, third = SEASON_EFFECT * random.normal(size=(3, N_SEASONS))
    periods = {
        "reversed, then anew": (first, -first, third),
        "anew each time": (first, second, third),
        "reversed, then as at first": (first, -first, first),
    }
    drawn = drawer(X, random)
    sizes = (ROWS, ROWS, 5 * ROWS)
    pairs = zip(periods[swing], sizes, strict=True)
    early, later, judged = (drawn(log_odds + each[season], n_rows) for each, n_rows in pairs)
    return swung(early, later, judged, "season")


def swung(early, later, judged, *columns):
    """The AUC of the old card, of one without the columns and of the refreshed; and its promise."""
    old = ScorecardClassifier(positive=1).fit(*early)
    without = ScorecardClassifier(positive=1).fit(later[0].drop(columns=list(columns)), later[1])
    refreshed = old.refresh(*later)
    aucs = [auc_of(each, *judged) for each in (old, without, refreshed)]
    return [*aucs, 100 * evaluate_model(refreshed, *judged).promised["auc"]]


def auc_of(card, X, y):
    return 100 * roc_auc_score(y, card.predict_proba(X)[:, 1])


def strongest_effect(card, X):
    """[row]: the log-odds from the rule whose points vary most."""
    scorer = card._model.scorer
    effects = scorer.points[:, None] * scorer.activations(card._values(X)) * np.log(2) / 10
    return effects[effects.var(axis=1).argmax()]


def by_year(X, y):
    years = [
        (X[X.Year == year].drop(columns="Year"), y[X.Year == year]) for year in (1994, 1995, 1996)
    ]
    return swung(*years, "Month", "MonthClaimed")


def needless(named, runs):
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


def mean_row(check, name, named):
    jobs = (delayed(quietly)(check, X, y, name, seed) for seed, (_, X, y) in enumerate(named))
    row(name, *(f"{each:.1f}" for each in np.mean(Parallel(-1)(jobs), axis=0)))


def main(folder, runs):
    named = list(tables(folder))
    if runs:
        needless(named, runs)
    rules = ("Rules changed: refreshed", "afresh")
    heading("A change that lasts", "AUC: old", "refreshed", "afresh", *rules, "Refreshed twice")
    for change in LASTING:
        mean_row(lasting, change, named)
    heading("A column that swings", "AUC: old", "without it", "refreshed", "promised")
    for swing in SWINGS:
        mean_row(swinging, swing, named)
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
