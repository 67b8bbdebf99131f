"""The learners by name, and the treatments: each a name for a (resamplers, learner) pair.

This module loads nothing heavy, so that the command's help can list the names.
"""

from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, Any

from disjunct.errors import unknown

if TYPE_CHECKING:
    from disjunct.models.learner import Treatment
    from disjunct.sampling.steps import Chain

_TREE, _ESTIMATOR = "tree_learner.TreeLearner", "estimators.EstimatorLearner"
YARDSTICKS = {
    "cart": "scikit-learn's decision tree",
    "logistic": "logistic regression",
    "forest": "a random forest of 100 trees",
    "boosting": "scikit-learn's gradient boosting",
    "lightgbm": "LightGBM's gradient boosting",
    "xgboost": "XGBoost's gradient boosting",
}
# Each learner's class in this package, and its settings.
LEARNERS: dict[str, tuple[str, dict[str, Any]]] = {
    "pruned": (_TREE, {"prune": True}),
    "unpruned": (_TREE, {}),
    "hellinger": (_TREE, {"criterion": "hellinger"}),
    "shrunk": (_TREE, {"scoring": "shrunk"}),
    "soft": (_TREE, {"criterion": "hellinger", "scoring": "soft"}),
    "hybrid": (_TREE, {"scoring": "hybrid"}),
    "scorecard": ("scorecard_learner.ScorecardLearner", {}),
    "alerts": ("alerts_learner.AlertLearner", {}),
    **{name: (_ESTIMATOR, {"recipe": name}) for name in YARDSTICKS},
}
SAMPLERS = {
    "weighted": "both classes given equal weight",
    "random_over": "copies of rare rows",
    "random_under": "a sample of the common rows",
    "smote": "interpolated rare rows",
    "smote_tomek": "SMOTE, less the Tomek links",
    "smote_enn": "SMOTE, less the rows that their neighbours outvote",
    "borderline_smote": "rare rows interpolated near the class border",
    "adasyn": "rare rows interpolated where they are outnumbered",
    "ncr": "without the common rows that crowd the rare ones",
    "oss": "without the redundant and the borderline common rows",
    "tomek": "without the Tomek links",
    "enn": "without the rows that their neighbours outvote",
}
# The learners that may follow any sampler, and the samplers that a learner's study tries.
COMBINING, REBALANCERS = (*YARDSTICKS, "scorecard"), tuple(SAMPLERS)[:6]


def _unpruned_after(*samplers: str) -> dict[str, tuple[str | None, str, str]]:
    return {name: (name, "unpruned", f"{SAMPLERS[name]}; an unpruned tree") for name in samplers}


# Each treatment's sampler, learner and summary.
TREATMENTS: dict[str, tuple[str | None, str, str]] = {
    "pruned": (None, "pruned", "a C4.5 tree with its usual pruning"),
    "unpruned": (None, "unpruned", "a C4.5 tree without pruning"),
    **_unpruned_after("random_over", "smote", "smote_enn", "smote_tomek"),
    "smote_pruned": ("smote", "pruned", "interpolated rare rows; a pruned tree"),
    **_unpruned_after("random_under", "weighted", "borderline_smote", "adasyn", "ncr", "oss"),
    "hellinger": (None, "hellinger", "a tree that splits by Hellinger distance"),
    "shrunk": (None, "shrunk", "a tree whose small rules borrow their scores from larger ones"),
    "soft": (None, "soft", "a tree that blends neighbouring rules"),
    "hybrid": (None, "hybrid", "a tree with nearest neighbours in place of small rules"),
    "scorecard": (None, "scorecard", "a few rules that each add or take away points"),
    "alerts": (None, "alerts", "a few rules that each flag a row for review"),
    **{name: (None, name, summary) for name, summary in YARDSTICKS.items()},
}
FITTABLE = tuple(name for name in TREATMENTS if name not in YARDSTICKS)
TREES = tuple(name for name, entry in TREATMENTS.items() if LEARNERS[entry[1]][0] == _TREE)
PAPER = ("pruned", "unpruned", "random_over", "smote", "smote_enn", "smote_tomek")
DEFAULT = (*PAPER, "weighted", "shrunk", "soft", "scorecard")
GROUPS = {
    "paper": PAPER,
    "default": DEFAULT,
    "all": tuple(name for name in TREATMENTS if name not in ("lightgbm", "xgboost")),
}


def treatment_named(name: str) -> "Treatment":
    """One of `TREATMENTS`, or LEARNER+SAMPLER."""
    from disjunct.models.learner import Treatment

    first, plus, second = str(name).partition("+")
    if plus:
        return after_sampler(learner_named(first), second)
    if name not in TREATMENTS:
        raise unknown("treatment", str(name), TREATMENTS)
    sampler, learner, summary = TREATMENTS[name]
    path, settings = LEARNERS[learner]
    module, _, cls = path.partition(".")
    made = getattr(import_module(f"disjunct.models.{module}"), cls)(**settings)
    return Treatment(name, summary, _chain(sampler), made, "c45" if path == _TREE else learner)


def treatments_named(names: Iterable[str]) -> list["Treatment"]:
    """Each group's name stands for its members."""
    expanded = [member for name in names for member in GROUPS.get(name, (name,))]
    return [treatment_named(name) for name in dict.fromkeys(expanded)]


def learner_named(name: str) -> "Treatment":
    if name not in COMBINING:
        raise unknown("learner", name, COMBINING)
    return treatment_named(name)


def after_sampler(plain: "Treatment", sampler: str) -> "Treatment":
    if sampler not in SAMPLERS:
        raise unknown("sampler", sampler, SAMPLERS)
    name, summary = f"{plain.name}+{sampler}", f"{SAMPLERS[sampler]}; {plain.summary}"
    return replace(plain, name=name, summary=summary, chain=_chain(sampler))


def with_learners(chosen: list["Treatment"], learners: list["Treatment"]) -> list["Treatment"]:
    """Add each learner, alone and after each way of rebalancing that it can take."""
    found = {treatment.name: treatment for treatment in chosen}
    for plain in learners:
        samplers = [s for s in REBALANCERS if s != "weighted" or plain.learner.takes_weights]
        found |= {t.name: t for t in (plain, *(after_sampler(plain, s) for s in samplers))}
    return list(found.values())


def _chain(sampler: str | None) -> "Chain":
    if sampler is None:
        return ()
    from disjunct.sampling.resamplers import RESAMPLERS

    return RESAMPLERS[sampler]
