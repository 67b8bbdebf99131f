"""From a raw frame with text and gaps to a tuned pipeline and its rules.

Needs pandas and imbalanced-learn, besides disjunct.
"""

from pathlib import Path

import pandas as pd
from imblearn.pipeline import Pipeline
from sklearn.model_selection import GridSearchCV, train_test_split

from disjunct import SMOTEENN, C45Classifier, audit_rules, ec_scorer, read_table

frame = read_table(Path(__file__).with_name("churn.csv"), library="pandas", ignore=["customer"])
X, y = frame.drop(columns="churn"), frame["churn"]
X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=0)

# No encoding and no imputing. The sampler acts on training folds only.
pipeline = Pipeline([("balance", SMOTEENN(random_state=0)), ("tree", C45Classifier())])
grid = {"balance__sampling_strategy": [0.5, 1.0], "tree__min_cases": [5, 20, 40]}
search = GridSearchCV(pipeline, grid, scoring="roc_auc").fit(X_train, y_train)

print("Chosen:", search.best_params_)
print(
    f"Held-out AUC {search.score(X_test, y_test):.1%}, EC {ec_scorer(search, X_test, y_test):.1%}"
)

rules = audit_rules(search, X_train, y_train).sort_values("real_size", ascending=False)
with pd.option_context("display.max_colwidth", 90, "display.precision", 2):
    print(rules[["conditions", "class", "real_size", "precision", "trust"]].to_string(index=False))
