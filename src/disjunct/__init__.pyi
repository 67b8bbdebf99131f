# The public names. `__init__.py` reads this list, and imports each name on first use.
from .api.auditing import audit_rules as audit_rules
from .api.c45 import C45Classifier as C45Classifier
from .api.columns import review_columns as review_columns
from .api.combined_samplers import SMOTEENN as SMOTEENN
from .api.combined_samplers import SMOTETomek as SMOTETomek
from .api.concentration import ec_scorer as ec_scorer
from .api.history import add_history as add_history
from .api.monitoring import evaluate_model as evaluate_model
from .api.monitoring import find_errors as find_errors
from .api.over_samplers import ADASYN as ADASYN
from .api.over_samplers import SMOTE as SMOTE
from .api.over_samplers import BorderlineSMOTE as BorderlineSMOTE
from .api.over_samplers import RandomOverSampler as RandomOverSampler
from .api.persistence import load_model as load_model
from .api.persistence import save_model as save_model
from .api.plots import plot_error_concentration as plot_error_concentration
from .api.plots import plot_roc as plot_roc
from .api.plots import plot_tree as plot_tree
from .api.rule_lists import AlertClassifier as AlertClassifier
from .api.rule_lists import ScorecardClassifier as ScorecardClassifier
from .api.saved_study import Study as Study
from .api.saved_study import load_study as load_study
from .api.studies import run_study as run_study
from .api.tables import load_dataset as load_dataset
from .api.tables import read_table as read_table
from .api.treatment import TreatmentClassifier as TreatmentClassifier
from .api.under_samplers import EditedNearestNeighbours as EditedNearestNeighbours
from .api.under_samplers import NeighbourhoodCleaningRule as NeighbourhoodCleaningRule
from .api.under_samplers import OneSidedSelection as OneSidedSelection
from .api.under_samplers import RandomUnderSampler as RandomUnderSampler
from .api.under_samplers import TomekLinks as TomekLinks
from .errors import DisjunctError as DisjunctError
from .errors import DisjunctWarning as DisjunctWarning
from .metrics.concentration import error_concentration as error_concentration
from .metrics.concentration import (
    error_concentration_curve as error_concentration_curve,
)

__version__: str
