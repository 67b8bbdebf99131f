"""Whether what a review says of the next rule comes true, on the simulated family of tables."""

import re
import warnings

import numpy as np
from joblib import Parallel, delayed
from simulated_tables import GROUPS, simulated
from sklearn.metrics import roc_auc_score
from timing import heading, row

from disjunct import ScorecardClassifier, review_columns

FEW_RULES = 4  # so that most tables have a next one
MOST_FURTHER_RULES = 3  # which are tried, since the very next may be on columns that are in use


def outcome(group, seed):
    """Whether the named column is the next that a card takes; the AUC stated, and that gained."""
    X, y, new, truth = simulated(group, seed)

    def fitted(n_rules):
        card = ScorecardClassifier(n_rules).fit(X, y)
        review = review_columns(X, y, card).set_index("column")
        return review, 100 * roc_auc_score(truth, card.predict_proba(new)[:, 1])

    with warnings.catch_warnings(action="ignore"):
        review, auc = fitted(FEW_RULES)
        named = review[review["why"].str.contains("next rule")]
        if named.empty:
            return None
        stated = float(re.search(r"([\d.]+) points", named["why"].iloc[0])[1])
        for n_further in range(1, MOST_FURTHER_RULES + 1):
            larger, larger_auc = fitted(FEW_RULES + n_further)
            added = set(larger.index[larger["used"]]) - set(review.index[review["used"]])
            if added:
                return bool(added & set(named.index)), stated, (larger_auc - auc) / n_further
    return False, stated, 0.0


if __name__ == "__main__":
    heading("Tables", "With a next rule", "Came true", "AUC stated", "AUC gained on new rows")
    for group in ("small", "medium", "tangled"):
        seeds = range(GROUPS[group].n_tables)
        found = [each for each in Parallel(-1)(delayed(outcome)(group, n) for n in seeds) if each]
        came_true, stated, gained = np.array(found).T
        row(group, len(found), int(came_true.sum()), f"{stated.mean():.2f}", f"{gained.mean():.2f}")
