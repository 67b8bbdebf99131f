"""Save and load classifiers, in the JSON that the commands use."""

import os
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

from sklearn.utils.validation import check_is_fitted

from disjunct._files import Json, PathLike, jsonable, reporting_damage
from disjunct.api.base import ModelClassifier
from disjunct.api.c45 import C45Classifier
from disjunct.api.rule_lists import AlertClassifier, ScorecardClassifier
from disjunct.api.treatment import TreatmentClassifier
from disjunct.errors import DisjunctError
from disjunct.models.model import Model
from disjunct.models.sklearn.estimators import is_sampler, unwrap
from disjunct.storage.model_file import read_model, write_model

# The treatments that have a classifier of their own. TreatmentClassifier holds any other.
_OWN_CLASSIFIERS: dict[str, type[ModelClassifier]] = {
    "scorecard": ScorecardClassifier,
    "alerts": AlertClassifier,
}


def save_model(model: Any, path: PathLike) -> None:
    """Save a fitted classifier as versioned JSON, atomically.

    The file holds no training rows, unless the treatment is ``hybrid``.

    Parameters
    ----------
    model : any of our classifiers
        Or a search or pipeline that ends in one, if its other steps are only samplers.
    path : path

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> tree = C45Classifier().fit([[1], [2], [8], [9]], ["low", "low", "high", "high"])
    >>> with TemporaryDirectory() as folder:
    ...     save_model(tree, f"{folder}/model.json")
    ...     load_model(f"{folder}/model.json").predict([[7]]).tolist()
    ['high']
    """
    classifier = our_classifier(model)
    check_is_fitted(classifier)
    parameters = classifier.get_params()
    for name in ("rules", "policy"):  # the spec has what they say, since a file may not last
        parameters.pop(name, None)
    settings = {name: _storable(value) for name, value in parameters.items()}
    if isinstance(parameters.get("class_weight"), dict):  # JSON keys can only be text
        settings["class_weight"] = jsonable(list(parameters["class_weight"].items()))
    saved = replace(classifier._model, settings=settings, from_pandas=classifier._from_pandas)
    write_model(saved, path)


def load_model(path: PathLike) -> Any:
    """Open a model saved by `save_model` or by `disjunct fit`.

    Parameters
    ----------
    path : path

    Returns
    -------
    ScorecardClassifier, AlertClassifier, TreatmentClassifier or C45Classifier
        Fitted, and predicting exactly as it did. A damaged or newer file raises `DisjunctError`.

    Examples
    --------
    >>> load_model("no-such-model.json")  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    disjunct.errors.DisjunctError: Cannot read no-such-model.json: No such file or directory...
    """
    model = read_model(path)
    with reporting_damage(path):
        classifier = _classifier_for(model)
    classifier._adopt(model)
    classifier._from_pandas = model.from_pandas and find_spec("pandas") is not None
    return classifier


def our_classifier(model: Any) -> ModelClassifier:
    """The classifier itself, or the one at the end of a search or of a pipeline of samplers."""
    steps, final = unwrap(model)
    transformers = [step for step in steps if not is_sampler(step)]
    if not transformers and isinstance(final, ModelClassifier):
        return final
    obstacle = transformers[0] if transformers else final
    raise DisjunctError(
        f"{type(obstacle).__name__} cannot be saved or evaluated as a disjunct model, which holds "
        "one of our classifiers and nothing else. Use pickle or find_errors for other estimators."
    )


def fitted_model(model: Any) -> tuple[str, Model]:
    """Of a classifier or a saved one: what to call it in an error, and what it holds."""
    if isinstance(model, str | os.PathLike):
        model = load_model(model)
    classifier = our_classifier(model)
    check_is_fitted(classifier)
    return type(classifier).__name__, classifier._model


def _storable(value: Any) -> Any:
    """A parameter as JSON; None for one that has no such form, such as a random generator."""
    is_collection = hasattr(value, "__iter__") and not isinstance(value, str)
    value = jsonable(list(value) if is_collection else value)
    return value if isinstance(value, str | int | float | list) else None


def _classifier_for(model: Model) -> ModelClassifier:
    """An unfitted classifier whose parameters would fit this model again."""
    settings = dict(model.settings)
    if model.spec is None:
        if isinstance(settings.get("class_weight"), list):
            settings["class_weight"] = dict(settings["class_weight"])
        return C45Classifier(**settings)

    classifier: ModelClassifier = TreatmentClassifier()
    was_treatment_classifier = "treatment" in settings
    if model.spec.treatment in _OWN_CLASSIFIERS and not was_treatment_classifier:
        classifier = _OWN_CLASSIFIERS[model.spec.treatment]()
    from_spec: Json = jsonable(vars(model.spec))
    from_spec |= {"random_state": model.spec.seed, "positive": model.classes[1]}
    parameters = from_spec | settings  # as the user wrote them, where they were saved from Python
    taken = classifier.get_params()
    classifier.set_params(**{name: value for name, value in parameters.items() if name in taken})
    return classifier
