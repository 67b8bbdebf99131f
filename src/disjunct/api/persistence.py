"""Save and load classifiers, in the JSON that the commands use."""

from dataclasses import replace
from typing import Any

from sklearn.utils.validation import check_is_fitted

from disjunct._files import Json, PathLike, jsonable, reporting_damage
from disjunct.api.base import ModelClassifier
from disjunct.api.c45 import C45Classifier
from disjunct.api.rule_lists import AlertClassifier, ScorecardClassifier
from disjunct.api.treatment import TreatmentClassifier
from disjunct.errors import DisjunctError
from disjunct.models.model import Model
from disjunct.models.tree_view import unwrap
from disjunct.storage.model_file import read_model, write_model

_RULE_LISTS: dict[str, Any] = {"scorecard": ScorecardClassifier, "alerts": AlertClassifier}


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
    final = our_classifier(model)
    check_is_fitted(final)
    settings = {name: _storable(value) for name, value in final.get_params().items()}
    if isinstance(getattr(final, "class_weight", None), dict):  # JSON keys can only be text
        settings["class_weight"] = jsonable(list(final.class_weight.items()))
    if getattr(final, "rules", None) is not None:  # their file may be gone when this is opened
        settings["rules"] = [r.where for r in final._model.records()[: final._model.scorer.n_given]]
    write_model(replace(final._model, settings=final._model.settings | settings), path)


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
    settings = dict(model.settings)
    with reporting_damage(path):
        if isinstance(settings.get("class_weight"), list):
            settings["class_weight"] = dict(settings["class_weight"])
        classifier: ModelClassifier
        if model.treatment is None:
            classifier = C45Classifier(**settings)
        elif model.treatment in _RULE_LISTS and "treatment" not in settings:
            classifier = _with_settings(_RULE_LISTS[model.treatment](), model, settings)
        else:
            classifier = _with_settings(TreatmentClassifier(model.treatment), model, settings)
    classifier._adopt(model)
    return classifier


def our_classifier(model: Any) -> Any:
    """The classifier itself, or the one at the end of a search or of a pipeline of samplers."""
    steps, final = unwrap(model)
    others = [step for step in steps if not hasattr(step, "fit_resample")]
    if others or not isinstance(final, ModelClassifier):
        raise DisjunctError(
            f"{type([*others, final][0]).__name__} cannot be saved or evaluated as a disjunct "
            "model, which "
            "holds one of our classifiers and nothing else. Use pickle or find_errors for other "
            "estimators."
        )
    return final


def _storable(value: Any) -> Any:
    """A parameter as JSON; None for one that has no such form, such as a random generator."""
    is_collection = hasattr(value, "__iter__") and not isinstance(value, str)
    value = jsonable(list(value) if is_collection else value)
    return value if isinstance(value, str | int | float | list) else None


def _with_settings(classifier: ModelClassifier, model: Model, settings: Json) -> ModelClassifier:
    """The command saves the same settings for every kind, so a classifier takes only its own."""
    known = classifier.get_params()
    own = {name: value for name, value in settings.items() if name in known}
    classifier.set_params(**{"positive": model.classes[1]} | own)
    return classifier
