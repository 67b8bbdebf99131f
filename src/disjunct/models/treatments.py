"""The treatments, each a name for a learner and the sampler before it, and the settings of each.

This module loads nothing heavy, so that the command's help can list the names.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from disjunct.errors import DisjunctError, unknown
from disjunct.models.kinds import KINDS, Kind
from disjunct.models.spec import FitSpec

KIND_OF_LEARNER = {learner: kind for kind in KINDS for learner in kind.learners}
BASELINES = tuple(name for name, kind in KIND_OF_LEARNER.items() if kind.name == "sklearn")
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
# The learners that may follow any sampler, as in boosting+smote.
COMBINING = (*BASELINES, "scorecard")
# The samplers that a study tries before each learner that it is asked about.
REBALANCERS = ("weighted", "random_over", "random_under", "smote", "smote_tomek", "smote_enn")


class Recipe(NamedTuple):
    """What a treatment's name stands for."""

    sampler: str | None
    learner: str
    summary: str

    @property
    def kind(self) -> Kind:
        return KIND_OF_LEARNER[self.learner]


def _alone(*learners: str) -> dict[str, Recipe]:
    return {name: Recipe(None, name, KIND_OF_LEARNER[name].learners[name]) for name in learners}


def _unpruned_after(*samplers: str) -> dict[str, Recipe]:
    return {
        name: Recipe(name, "unpruned", f"{SAMPLERS[name]}; an unpruned tree") for name in samplers
    }


# The order is that of `--treatments all`: the paper's six first.
TREATMENTS = {
    **_alone("pruned", "unpruned"),
    **_unpruned_after("random_over", "smote", "smote_enn", "smote_tomek"),
    "smote_pruned": Recipe("smote", "pruned", "interpolated rare rows; a pruned tree"),
    **_unpruned_after("random_under", "weighted", "borderline_smote", "adasyn", "ncr", "oss"),
    **_alone(*KIND_OF_LEARNER),
}
TREES = tuple(name for name, recipe in TREATMENTS.items() if recipe.kind.name == "tree")
STREAMED = ("scorecard", "alerts")  # which never hold the whole of a long table
PAPER = ("pruned", "unpruned", "random_over", "smote", "smote_enn", "smote_tomek")
DEFAULT = (*PAPER, "weighted", "shrunk", "soft", "scorecard", "boosting")
GROUPS = {
    "paper": PAPER,
    "default": DEFAULT,
    "all": tuple(name for name in TREATMENTS if name not in ("lightgbm", "xgboost")),
}

# The settings that only some kinds take, each with the option that sets it and an alternative.
_OPTIONAL_SETTINGS = {
    "cost_ratio": ("{cost_ratio}", "{budget}"),
    "max_rules": ("{max_rules}", "{treatment=scorecard}"),
    "max_conditions": ("{max_conditions}", "{treatment=scorecard}"),
    "ramps": ("{no_ramps}", "{treatment=scorecard}"),
    "min_precision": ("{min_precision}", "{treatment=alerts}"),
    "rules": ("{rules}", "{treatment=scorecard}"),
    "extend": ("{extend}", "{treatment=scorecard}"),
    "policy": ("{policy}", "{treatment=scorecard}"),
    "derive": ("{derive}", "{treatment=scorecard}"),
}


def recipe_of(name: str) -> Recipe:
    """The name is one of `TREATMENTS`, or LEARNER+SAMPLER."""
    if "+" not in name:
        if name not in TREATMENTS:
            raise unknown("treatment", name, TREATMENTS)
        return TREATMENTS[name]
    learner, _, sampler = name.partition("+")
    require_combining(learner)
    if sampler not in SAMPLERS:
        raise unknown("sampler", sampler, SAMPLERS)
    return Recipe(sampler, learner, f"{SAMPLERS[sampler]}; {TREATMENTS[learner].summary}")


def require_combining(learner: str) -> None:
    if learner not in COMBINING:
        raise unknown("learner", learner, COMBINING)


def expand_groups(names: Iterable[str]) -> list[str]:
    """Each treatment once, where a group's name stands for its members."""
    members = [member for name in names for member in GROUPS.get(name, (name,))]
    for member in members:
        recipe_of(member)  # refuses an unknown name before any work
    return list(dict.fromkeys(members))


def without_unused_settings(spec: FitSpec, name: str) -> FitSpec:
    """The spec for this treatment, less the settings that only other kinds take."""
    taken = recipe_of(name).kind.settings
    unused: dict[str, Any] = {each: None for each in _OPTIONAL_SETTINGS if each not in taken}
    return replace(spec, treatment=name, **unused)


def for_treatment(spec: FitSpec, name: str) -> FitSpec:
    """The same, with the kind's default for each setting that was not given."""
    settings = recipe_of(name).kind.settings.items()
    defaults: dict[str, Any] = {key: value for key, value in settings if getattr(spec, key) is None}
    return replace(without_unused_settings(spec, name), **defaults)


def require_fittable(spec: FitSpec) -> None:
    """Refuse a treatment that makes no model to keep, or a setting that it has no use for."""
    recipe = recipe_of(spec.treatment)
    for setting, (option, alternative) in _OPTIONAL_SETTINGS.items():
        if _is_given(spec, setting) and setting not in recipe.kind.settings:
            raise DisjunctError(
                f"The treatment {spec.treatment} has no use for",
                f"{option}. Leave it out, or give {alternative}.",
            )
    if recipe.learner in BASELINES:
        raise DisjunctError(
            f"{spec.treatment} is a baseline for studies only. Fit it with scikit-learn."
        )


def require_rule_settings_used(spec: FitSpec, used: list[FitSpec]) -> None:
    """Refuse a setting for rules that none of a study's specs has `used`."""
    for setting in ("max_rules", "max_conditions", "ramps", "policy", "derive"):
        is_used = any(getattr(each, setting) is not None for each in used)
        if _is_given(spec, setting) and not is_used:
            option, _ = _OPTIONAL_SETTINGS[setting]
            raise DisjunctError(
                "No treatment of this study has a use for",
                f"{option}. Leave it out, or add scorecard to {{treatments}}.",
            )


def _is_given(spec: FitSpec, setting: str) -> bool:
    if setting == "policy" and spec.policy is not None:
        return not spec.policy.only_protects
    return getattr(spec, setting) is not None
