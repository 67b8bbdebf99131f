"""The registry of kinds of model. A new kind is a package beside this file, and an entry here.

A kind's code is imported only when it is used, so that the command's help can list the names.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from disjunct.models.spec import ALERT_RULES, CARD_RULES, RULE_CONDITIONS, FitSpec

if TYPE_CHECKING:
    from disjunct.models.file import SavedModel
    from disjunct.models.learner import Learner
    from disjunct.table.problem import Problem


MakeLearner = Callable[[str, FitSpec, "Problem"], "Learner"]  # from a name in `Kind.learners`


class Kind(NamedTuple):
    learners: dict[str, str]  # the names by which users ask for it, each with its summary
    settings: dict[str, object]  # the fields of `FitSpec` that it takes, each with its default
    # These two are loaded apart, so that scoring rows does not wait for the code that trains.
    load_learner: Callable[[], MakeLearner]
    load_saved: "Callable[[], type[SavedModel]] | None"  # None if it is only for studies
    family: str | None = None  # the one name of all of its learners in a verdict, if they share one


def _tree_learner() -> MakeLearner:
    from disjunct.models.tree.learner import make_learner

    return make_learner


def _saved_tree() -> "type[SavedModel]":
    from disjunct.models.tree.file import SavedTree

    return SavedTree


def _scorecard_learner() -> MakeLearner:
    from disjunct.models.scorecard.learner import make_learner

    return make_learner


def _saved_scorecard() -> "type[SavedModel]":
    from disjunct.models.scorecard.file import SavedScorecard

    return SavedScorecard


def _alerts_learner() -> MakeLearner:
    from disjunct.models.alerts.learner import make_learner

    return make_learner


def _saved_alerts() -> "type[SavedModel]":
    from disjunct.models.alerts.file import SavedAlerts

    return SavedAlerts


def _sklearn_learner() -> MakeLearner:
    from disjunct.models.sklearn.learner import make_learner

    return make_learner


KINDS = {
    "tree": Kind(
        learners={
            "pruned": "a C4.5 tree with its usual pruning",
            "unpruned": "a C4.5 tree without pruning",
            "hellinger": "a tree that splits by Hellinger distance",
            "shrunk": "a tree whose small rules borrow their scores from larger ones",
            "soft": "a tree that blends neighbouring rules",
            "hybrid": "a tree with nearest neighbours in place of small rules",
        },
        settings={"cost_ratio": None},
        load_learner=_tree_learner,
        load_saved=_saved_tree,
        family="c45",
    ),
    "scorecard": Kind(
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
        load_learner=_scorecard_learner,
        load_saved=_saved_scorecard,
    ),
    "alerts": Kind(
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
        load_learner=_alerts_learner,
        load_saved=_saved_alerts,
    ),
    "sklearn": Kind(
        learners={
            "cart": "scikit-learn's decision tree",
            "logistic": "logistic regression",
            "forest": "a random forest of 100 trees",
            "boosting": "scikit-learn's gradient boosting",
            "lightgbm": "LightGBM's gradient boosting",
            "xgboost": "XGBoost's gradient boosting",
        },
        settings={"cost_ratio": None},
        load_learner=_sklearn_learner,
        load_saved=None,
    ),
}
