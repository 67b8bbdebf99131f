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


class Code(NamedTuple):
    """What a kind's package provides."""

    make_learner: Callable[[str, FitSpec, "Problem"], "Learner"]  # from a name in `learners`
    saved: "type[SavedModel] | None"  # None if its models are only for comparison in studies


class Kind(NamedTuple):
    learners: dict[str, str]  # the names by which users ask for it, each with its summary
    settings: dict[str, object]  # the fields of `FitSpec` that it takes, each with its default
    load: Callable[[], Code]
    family: str | None = None  # the one name of all of its learners in a verdict, if they share one


def _load_tree() -> Code:
    from disjunct.models.tree import file, learner

    return Code(learner.make_learner, file.SavedTree)


def _load_scorecard() -> Code:
    from disjunct.models.scorecard import file, learner

    return Code(learner.make_learner, file.SavedScorecard)


def _load_alerts() -> Code:
    from disjunct.models.alerts import file, learner

    return Code(learner.make_learner, file.SavedAlerts)


def _load_sklearn() -> Code:
    from disjunct.models.sklearn import learner

    return Code(learner.make_learner, None)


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
        load=_load_tree,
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
        },
        load=_load_scorecard,
    ),
    "alerts": Kind(
        learners={"alerts": "a few rules that each flag a row for review"},
        settings={
            "max_rules": ALERT_RULES,
            "max_conditions": RULE_CONDITIONS,
            "min_precision": None,
            "rules": None,
            "extend": False,
        },
        load=_load_alerts,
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
        load=_load_sklearn,
    ),
}
