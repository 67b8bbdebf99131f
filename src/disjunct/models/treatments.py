"""The learners by name, and the treatments: each a name for a (resamplers, learner) pair.

This module loads nothing heavy, so that the command's help can list the names.
"""

from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING, Any

from disjunct.errors import unknown

if TYPE_CHECKING:
    from disjunct.models.learner import Treatment

_TREE, _ESTIMATOR = "tree_learner.TreeLearner", "estimators.EstimatorLearner"
# Each learner's class in this package, and its settings.
LEARNERS: dict[str, tuple[str, dict[str, Any]]] = {
    "pruned": (_TREE, {"prune": True}),
    "unpruned": (_TREE, {}),
    "hellinger": (_TREE, {"criterion": "hellinger"}),
    "shrunk": (_TREE, {"scoring": "shrunk"}),
    "soft": (_TREE, {"criterion": "hellinger", "scoring": "soft"}),
    "hybrid": (_TREE, {"scoring": "hybrid"}),
    **{name: (_ESTIMATOR, {"recipe": name}) for name in ("cart", "logistic", "forest")},
}
# Each treatment's resamplers, learner and summary.
TREATMENTS = {
    "pruned": (None, "pruned", "C4.5 with its usual pruning"),
    "unpruned": (None, "unpruned", "C4.5 without pruning"),
    "random_over": ("random_over", "unpruned", "copies of rare rows, unpruned"),
    "smote": ("smote", "unpruned", "interpolated rare rows, unpruned"),
    "smote_enn": ("smote_enn", "unpruned", "SMOTE, less the rows that their neighbours outvote"),
    "smote_tomek": ("smote_tomek", "unpruned", "SMOTE, less the Tomek links"),
    "smote_pruned": ("smote", "pruned", "SMOTE, then pruning"),
    "random_under": ("random_under", "unpruned", "a sample of the common rows, unpruned"),
    "weighted": ("weighted", "unpruned", "both classes given equal weight, unpruned"),
    "hellinger": (None, "hellinger", "splits by Hellinger distance"),
    "shrunk": (None, "shrunk", "leaf scores drawn toward their ancestors'"),
    "soft": (None, "soft", "Hellinger splits, soft thresholds and shrunk scores"),
    "hybrid": (None, "hybrid", "nearest neighbours in place of small rules"),
    "cart": (None, "cart", "scikit-learn's decision tree"),
    "logistic": (None, "logistic", "logistic regression"),
    "forest": (None, "forest", "a random forest of 100 trees"),
}
TREES = tuple(name for name, entry in TREATMENTS.items() if LEARNERS[entry[1]][0] == _TREE)
PAPER = ("pruned", "unpruned", "random_over", "smote", "smote_enn", "smote_tomek")
DEFAULT = (*PAPER, "weighted", "shrunk", "soft")
GROUPS = {"paper": PAPER, "default": DEFAULT, "all": tuple(TREATMENTS)}


def treatment_named(name: str) -> "Treatment":
    from disjunct.models.learner import Treatment
    from disjunct.sampling.resamplers import RESAMPLERS

    if name not in TREATMENTS:
        raise unknown("treatment", name, TREATMENTS)
    sampler, learner, summary = TREATMENTS[name]
    path, settings = LEARNERS[learner]
    module, _, cls = path.partition(".")
    made = getattr(import_module(f"disjunct.models.{module}"), cls)(**settings)
    return Treatment(name, summary, RESAMPLERS[sampler] if sampler else (), made)


def treatments_named(names: Iterable[str]) -> list["Treatment"]:
    """Each group's name stands for its members."""
    expanded = [member for name in names for member in GROUPS.get(name, (name,))]
    return [treatment_named(name) for name in dict.fromkeys(expanded)]
