"""Learn from imbalanced tables, and know which rules to trust.

The names in `__all__` are the public interface; the subpackages are internal. Each name is
imported on first use, so that importing `disjunct` loads nothing heavy.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from disjunct._version import __version__ as __version__

if _TYPE_CHECKING:
    from disjunct.api.auditing import audit_rules as audit_rules
    from disjunct.api.auditing import ec_scorer as ec_scorer
    from disjunct.api.c45 import C45Classifier as C45Classifier
    from disjunct.api.combined_samplers import SMOTEENN as SMOTEENN
    from disjunct.api.combined_samplers import SMOTETomek as SMOTETomek
    from disjunct.api.monitoring import evaluate_model as evaluate_model
    from disjunct.api.monitoring import find_errors as find_errors
    from disjunct.api.over_samplers import ADASYN as ADASYN
    from disjunct.api.over_samplers import SMOTE as SMOTE
    from disjunct.api.over_samplers import BorderlineSMOTE as BorderlineSMOTE
    from disjunct.api.over_samplers import RandomOverSampler as RandomOverSampler
    from disjunct.api.persistence import load_model as load_model
    from disjunct.api.persistence import save_model as save_model
    from disjunct.api.plots import plot_error_concentration as plot_error_concentration
    from disjunct.api.plots import plot_roc as plot_roc
    from disjunct.api.plots import plot_tree as plot_tree
    from disjunct.api.rule_lists import AlertClassifier as AlertClassifier
    from disjunct.api.rule_lists import ScorecardClassifier as ScorecardClassifier
    from disjunct.api.saved_study import Study as Study
    from disjunct.api.saved_study import load_study as load_study
    from disjunct.api.studies import run_study as run_study
    from disjunct.api.tables import load_dataset as load_dataset
    from disjunct.api.tables import read_table as read_table
    from disjunct.api.treatment import TreatmentClassifier as TreatmentClassifier
    from disjunct.api.under_samplers import EditedNearestNeighbours as EditedNearestNeighbours
    from disjunct.api.under_samplers import NeighbourhoodCleaningRule as NeighbourhoodCleaningRule
    from disjunct.api.under_samplers import OneSidedSelection as OneSidedSelection
    from disjunct.api.under_samplers import RandomUnderSampler as RandomUnderSampler
    from disjunct.api.under_samplers import TomekLinks as TomekLinks
    from disjunct.errors import DisjunctError as DisjunctError
    from disjunct.errors import DisjunctWarning as DisjunctWarning
    from disjunct.metrics.concentration import error_concentration as error_concentration
    from disjunct.metrics.concentration import (
        error_concentration_curve as error_concentration_curve,
    )

_NAMES_BY_MODULE = {
    "errors": "DisjunctError DisjunctWarning",
    "api.auditing": "audit_rules ec_scorer",
    "api.monitoring": "evaluate_model find_errors",
    "api.c45": "C45Classifier",
    "api.persistence": "load_model save_model",
    "api.plots": "plot_error_concentration plot_roc plot_tree",
    "api.over_samplers": "ADASYN BorderlineSMOTE RandomOverSampler SMOTE",
    "api.under_samplers": "EditedNearestNeighbours NeighbourhoodCleaningRule OneSidedSelection "
    "RandomUnderSampler TomekLinks",
    "api.combined_samplers": "SMOTEENN SMOTETomek",
    "api.rule_lists": "AlertClassifier ScorecardClassifier",
    "api.studies": "run_study",
    "api.treatment": "TreatmentClassifier",
    "api.tables": "load_dataset read_table",
    "metrics.concentration": "error_concentration error_concentration_curve",
    "api.saved_study": "Study load_study",
}
_HOMES = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names.split()}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'disjunct' has no attribute {name!r}")
    return getattr(_import_module(f"disjunct.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
