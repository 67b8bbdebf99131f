"""Look inside scikit-learn's pipelines and searches."""

from typing import Any

from sklearn.utils.validation import has_fit_parameter

_ONE_BY_DEFAULT = ("sklearn", "imblearn", "disjunct")


def unwrap(estimator: Any) -> tuple[list[Any], Any]:
    """The steps before the last estimator, and that estimator. A fitted search gives its best."""
    steps: list[Any] = []
    while True:
        if hasattr(estimator, "best_estimator_"):
            estimator = estimator.best_estimator_
        elif is_pipeline(estimator):
            steps += [step for _, step in estimator.steps[:-1] if step not in (None, "passthrough")]
            _, estimator = estimator.steps[-1]
        else:
            return steps, estimator


def is_pipeline(estimator: Any) -> bool:
    return hasattr(estimator, "steps")


def is_sampler(step: Any) -> bool:
    return hasattr(step, "fit_resample")


def transformed(steps: list[Any], X: Any) -> Any:
    """X as the last estimator sees it. Samplers act only in training."""
    for step in steps:
        if not is_sampler(step):
            X = step.transform(X)
    return X


def weight_argument(estimator: Any) -> str | None:
    """The name under which `fit` takes the rows' weights, if it takes them."""
    if not is_pipeline(estimator):
        return "sample_weight" if has_fit_parameter(estimator, "sample_weight") else None
    if any(is_sampler(step) for _, step in estimator.steps):
        return None  # the rows that reach the last step are not those that were weighted
    name, last = estimator.steps[-1]
    argument = weight_argument(last)
    return None if argument is None else f"{name}__{argument}"


def takes_any_labels(estimator: Any) -> bool:
    """XGBoost takes only 0 and 1."""
    _, final = unwrap(getattr(estimator, "estimator", None) or estimator)
    return not type(final).__module__.startswith("xgboost")


def on_one_core(estimator: Any) -> Any:
    """The folds already fill the cores. Outside scikit-learn, no `n_jobs` means all of them."""
    parts = {"": estimator} | {f"{name}__": part for name, part in estimator.get_params().items()}
    for prefix, part in parts.items():
        if not hasattr(part, "get_params") or not hasattr(part, "n_jobs"):
            continue
        means_one = part.n_jobs is None and type(part).__module__.startswith(_ONE_BY_DEFAULT)
        if not means_one and (part.n_jobs or 0) < 1:
            estimator.set_params(**{f"{prefix}n_jobs": 1})
    return estimator
