"""The kinds of model: their learners' names, and the settings that they take.

A new kind is a package beside this file, with an entry here, in `registry.py` and, if it is saved,
in `storage/model_file.py`. This module loads nothing heavy, so that the help can list the names.
"""

from typing import NamedTuple

from disjunct.models.spec import ALERT_RULES, CARD_RULES, RULE_CONDITIONS


class Kind(NamedTuple):
    name: str
    learners: dict[str, str]  # the names by which users ask for it, each with its summary
    settings: dict[str, object]  # the fields of `FitSpec` that it takes, each with its default
    family: str | None = None  # the one name of all of its learners in a verdict, if they share one


KINDS = (
    Kind(
        name="tree",
        learners={
            "pruned": "a C4.5 tree with its usual pruning",
            "unpruned": "a C4.5 tree without pruning",
            "hellinger": "a tree that splits by Hellinger distance",
            "shrunk": "a tree whose small rules borrow their scores from larger ones",
            "soft": "a tree that blends neighbouring rules",
            "hybrid": "a tree with nearest neighbours in place of small rules",
        },
        settings={"cost_ratio": None},
        family="c45",
    ),
    Kind(
        name="scorecard",
        learners={"scorecard": "a few rules that each add or take away points"},
        settings={
            "cost_ratio": None,
            "max_rules": CARD_RULES,
            "max_conditions": RULE_CONDITIONS,
            "ramps": True,
            "rules": None,
            "extend": False,
            "policy": None,
            "derive": False,
        },
    ),
    Kind(
        name="alerts",
        learners={"alerts": "a few rules that each flag a row for review"},
        settings={
            "max_rules": ALERT_RULES,
            "max_conditions": RULE_CONDITIONS,
            "min_precision": None,
            "rules": None,
            "extend": False,
            "policy": None,
            "derive": False,
        },
    ),
    Kind(
        name="sklearn",
        learners={
            "cart": "scikit-learn's decision tree",
            "logistic": "logistic regression",
            "forest": "a random forest of 100 trees",
            "boosting": "scikit-learn's gradient boosting",
            "lightgbm": "LightGBM's gradient boosting",
            "xgboost": "XGBoost's gradient boosting",
        },
        settings={"cost_ratio": None},
    ),
)
