"""Cards under a policy, beside peers on the same folds: pocket scores, and monotone scorecards."""

import argparse
import tomllib
from functools import partial
from pathlib import Path

import numpy as np
from cards import accuracy
from held_out import tables
from joblib import Parallel
from sklearn.linear_model import LogisticRegression
from timing import heading, row

from disjunct import ScorecardClassifier

POLICIES = Path(__file__).with_name("policy_files")
POCKET_TABLES = ("adult", "mammo", "spambase", "heloc")
MOST_POINTS = 5
MOST_COLUMNS = 12
PEER_CUTS = np.arange(1, 10) / 10  # FasterRisk takes yes/no columns, so it gets one for each tenth
TRENDS = {"up": "ascending", "down": "descending"}


def pocket_score(n_items, X, y, new):
    policy = {"card": {"max_points": MOST_POINTS}}
    card = ScorecardClassifier(n_items, max_conditions=1, policy=policy, positive=1).fit(X, y)
    return card.points(new), len(card.rules_)


def fasterrisk(n_items, X, y, new):
    from fasterrisk.fasterrisk import RiskScoreOptimizer

    items, new_items = yes_or_no(X, new)
    search = RiskScoreOptimizer(items, 2.0 * y - 1, k=n_items, lb=-MOST_POINTS, ub=MOST_POINTS)
    search.optimize()
    _, _, points = search.get_models(0)
    return new_items @ points, np.count_nonzero(points)


def fast_risk_score(n_items, X, y, new):
    from imodels import FastRiskScoreClassifier

    model = FastRiskScoreClassifier(k=n_items, max_points=MOST_POINTS).fit(X, y)
    return model.predict_proba(new)[:, 1], len(model.points_)


def yes_or_no(X, new):
    cuts = []
    for name, cells in X.items():
        values = np.unique(cells.quantile([0, *PEER_CUTS], interpolation="lower"))
        cuts += [(name, value) for value in values if value < cells.max()]
    return [1.0 * np.column_stack([rows[name] > cut for name, cut in cuts]) for rows in (X, new)]


def constrained_card(policy, X, y, new):
    """Its size is its columns. It has no conjunctions, so that those are at most its rules."""
    card = ScorecardClassifier(MOST_COLUMNS, max_conditions=1, policy=policy, positive=1).fit(X, y)
    return card.predict_proba(new)[:, 1], len(card.rules_)


def monotone_optbinning(policy, X, y, new):
    """With the same directions and special codes, each code in a bin of its own."""
    from optbinning import BinningProcess, Scorecard

    settings = {}
    for name, own in policy["columns"].items():
        settings[name] = {
            "monotonic_trend": TRENDS.get(own.get("direction"), "auto"),
            "special_codes": {str(code): code for code in own["special"]},
        }
    selection = {"iv": {"strategy": "highest", "top": MOST_COLUMNS}}
    binning = BinningProcess(list(X), binning_fit_params=settings, selection_criteria=selection)
    card = Scorecard(binning, LogisticRegression(max_iter=1_000))
    card.fit(X, y, metric_special="empirical", metric_missing="empirical")
    return card.predict_proba(new)[:, 1], card.binning_process_.get_support().sum()


POCKET_MODELS = {"ours": pocket_score, "fasterrisk": fasterrisk, "imodels": fast_risk_score}
MONOTONE_MODELS = {"ours": constrained_card, "optbinning": monotone_optbinning}


def pocket_scores(by_name, wanted, parallel):
    models = {name: model for name, model in POCKET_MODELS.items() if name in wanted}
    heading("Pocket scores: AUC (items)", *models)
    for table in POCKET_TABLES:
        for n_items in (5, 10):
            results = [
                accuracy(partial(model, n_items), *by_name[table], parallel)
                for model in models.values()
            ]
            row(f"{table}, {n_items}", *(f"{auc:.2f} ({size:.1f})" for auc, _, size in results))


def monotone_cards(by_name, wanted, parallel):
    policy = tomllib.loads((POLICIES / "heloc.toml").read_text())
    heading("heloc, with directions", "AUC", "AP", "Columns")
    for name, model in MONOTONE_MODELS.items():
        if name in wanted:
            figures = accuracy(partial(model, policy), *by_name["heloc"], parallel)
            row(name, *(f"{figure:.2f}" for figure in figures))


if __name__ == "__main__":
    names = list(POCKET_MODELS | MONOTONE_MODELS)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder with a datasets.json")
    parser.add_argument("--models", nargs="+", default=names, choices=names)
    parser.add_argument("--jobs", type=int, default=-1)
    given = parser.parse_args()
    found = {name: (X, y) for name, X, y in tables(given.data)}
    monotone_cards(found, given.models, Parallel(given.jobs))
    pocket_scores(found, given.models, Parallel(given.jobs))
