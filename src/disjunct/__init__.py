"""Learn from imbalanced tables, and know which rules to trust.

The names in `__all__` are the public interface; the subpackages are internal. Each name is
imported on first use, so that importing `disjunct` loads nothing heavy.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from disjunct._version import __version__ as __version__

if _TYPE_CHECKING:
    from disjunct.datasets.catalogue import load_dataset as load_dataset
    from disjunct.errors import DisjunctError as DisjunctError
    from disjunct.errors import DisjunctWarning as DisjunctWarning
    from disjunct.estimators.auditing import audit_rules as audit_rules
    from disjunct.estimators.c45 import C45Classifier as C45Classifier
    from disjunct.estimators.persistence import load_model as load_model
    from disjunct.estimators.persistence import save_model as save_model
    from disjunct.estimators.plots import plot_error_concentration as plot_error_concentration
    from disjunct.estimators.plots import plot_roc as plot_roc
    from disjunct.estimators.plots import plot_tree as plot_tree
    from disjunct.estimators.samplers import SMOTE as SMOTE
    from disjunct.estimators.samplers import SMOTEENN as SMOTEENN
    from disjunct.estimators.samplers import EditedNearestNeighbours as EditedNearestNeighbours
    from disjunct.estimators.samplers import RandomOverSampler as RandomOverSampler
    from disjunct.estimators.samplers import RandomUnderSampler as RandomUnderSampler
    from disjunct.estimators.samplers import SMOTETomek as SMOTETomek
    from disjunct.estimators.samplers import TomekLinks as TomekLinks
    from disjunct.estimators.scoring import ec_scorer as ec_scorer
    from disjunct.estimators.studies import run_study as run_study
    from disjunct.estimators.treatment import TreatmentClassifier as TreatmentClassifier
    from disjunct.io.frames import read_table as read_table
    from disjunct.metrics.concentration import error_concentration as error_concentration
    from disjunct.metrics.concentration import (
        error_concentration_curve as error_concentration_curve,
    )
    from disjunct.results.study import Study as Study
    from disjunct.results.study import load_study as load_study

_NAMES_BY_MODULE = {
    "datasets.catalogue": "load_dataset",
    "errors": "DisjunctError DisjunctWarning",
    "estimators.auditing": "audit_rules",
    "estimators.c45": "C45Classifier",
    "estimators.persistence": "load_model save_model",
    "estimators.plots": "plot_error_concentration plot_roc plot_tree",
    "estimators.samplers": "EditedNearestNeighbours RandomOverSampler RandomUnderSampler SMOTE "
    "SMOTEENN SMOTETomek TomekLinks",
    "estimators.scoring": "ec_scorer",
    "estimators.studies": "run_study",
    "estimators.treatment": "TreatmentClassifier",
    "io.frames": "read_table",
    "metrics.concentration": "error_concentration error_concentration_curve",
    "results.study": "Study load_study",
}
_HOMES = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names.split()}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'disjunct' has no attribute {name!r}")
    return getattr(_import_module(f"disjunct.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
