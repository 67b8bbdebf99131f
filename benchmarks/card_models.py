"""The scorecard and its peers, each as a function from training rows to scores and a size."""

from functools import partial

import numpy as np
from lightgbm import LGBMClassifier, early_stopping
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

from disjunct import ScorecardClassifier

MOST_COLUMNS = 12  # for optbinning: as many as a card has rules


def scorecard(X, y, new, **settings):
    """Its size is its rules."""
    card = ScorecardClassifier(positive=1, **settings).fit(X, y)
    return card.predict_proba(new)[:, 1], len(card.rules_)


def tuned_lightgbm(X, y, new):
    """Leaves and rounds are chosen by the loss on three inner folds. Its size is its leaves."""
    X, new = (each.set_axis(range(X.shape[1]), axis=1) for each in (X, new))

    def model(leaves, rounds):
        settings = {"learning_rate": 0.04, "colsample_bytree": 0.6, "n_jobs": 1, "verbose": -1}
        least_rows = min(20, len(y) // 20)
        return LGBMClassifier(
            num_leaves=leaves, n_estimators=rounds, min_child_samples=least_rows, **settings
        )

    trials = []
    for leaves in (2, 4, 8, 31):
        losses = []
        rounds = []
        for train, test in StratifiedKFold(3, shuffle=True, random_state=0).split(X, y):
            fitted = model(leaves, 1_500).fit(
                X.iloc[train],
                y[train],
                eval_set=[(X.iloc[test], y[test])],
                callbacks=[early_stopping(50, verbose=False)],
            )
            losses.append(fitted.best_score_["valid_0"]["binary_logloss"])
            rounds.append(fitted.best_iteration_)
        trials.append((np.mean(losses), leaves, round(np.mean(rounds))))
    _, leaves, rounds = min(trials)
    fitted = model(leaves, rounds).fit(X, y)
    trees = fitted.booster_.dump_model()["tree_info"]
    return fitted.predict_proba(new)[:, 1], sum(tree["num_leaves"] for tree in trees)


def ebm(X, y, new):
    """Every column and ten pairs, in two bags. Its size is its terms."""
    from interpret.glassbox import ExplainableBoostingClassifier

    model = ExplainableBoostingClassifier(interactions=10, outer_bags=2, n_jobs=1)
    if len(y) < 2_000:  # where the classes can be parted exactly, it would never stop early
        model.set_params(max_rounds=1_000)
    model.fit(X, y)
    return model.predict_proba(new)[:, 1], len(model.term_names_)


def optbinning(X, y, new):
    """The columns with the most information value. Its size is those columns."""
    from optbinning import BinningProcess, Scorecard

    text = list(X.select_dtypes("category"))
    X, new = (each.astype(dict.fromkeys(text, object)) for each in (X, new))
    binning = BinningProcess(
        list(X), categorical_variables=text, selection_criteria={"iv": _highest(MOST_COLUMNS)}
    )
    card = Scorecard(binning, LogisticRegression(max_iter=1_000))
    card.fit(X, y, metric_missing="empirical")
    return card.predict_proba(new)[:, 1], card.binning_process_.get_support().sum()


def _highest(count):
    return {"strategy": "highest", "top": count}


MODELS = {
    "scorecard": scorecard,
    "full": partial(scorecard, max_rules="all"),
    "derived": partial(scorecard, derive=True),
    "lightgbm": tuned_lightgbm,
    "ebm": ebm,
    "optbinning": optbinning,
}
