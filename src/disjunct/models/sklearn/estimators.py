"""Look inside scikit-learn's pipelines and searches."""

from typing import Any

from sklearn.utils.validation import has_fit_parameter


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
    name, last = estimator.steps[-1]
    argument = weight_argument(last)
    return None if argument is None else f"{name}__{argument}"
