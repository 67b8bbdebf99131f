"""Any of the study's tree treatments as a scikit-learn classifier."""

from dataclasses import replace
from typing import Any, Self

from disjunct._files import jsonable
from disjunct._threads import thread_count
from disjunct.api.arguments import encode_labels, python_problem, seed_from
from disjunct.api.base import ModelClassifier
from disjunct.errors import DisjunctError, listing, warn_of
from disjunct.models.fit import fit_model
from disjunct.models.training import TrainingOptions
from disjunct.models.treatments import treatment_named
from disjunct.table.frames import ColumnChoice, encode, has_names
from disjunct.table.schema import level_text
from disjunct.table.series import Cells


class TreatmentClassifier(ModelClassifier):
    """A two-class tree exactly as `disjunct fit` makes it.

    Its probabilities refer to the real class balance, its rules are audited, and `predict` uses a
    threshold chosen on folds of the training rows.

    Parameters
    ----------
    treatment : str, default="pruned"
        pruned, unpruned, random_over, smote, smote_enn, smote_tomek, smote_pruned, random_under,
        weighted, hellinger, shrunk, soft or hybrid. A hybrid model holds its training rows.
    positive : optional
        The positive class; by default the rarer.
    cost_ratio : float, optional
        How many false alarms one missed positive costs. By default, the threshold maximises
        balanced accuracy.
    nominal : list of str or int, optional
        Numeric columns to treat as levels.
    random_state : int, default=0
    n_jobs : int, optional

    Attributes
    ----------
    threshold_ : float
        The probability of the positive class above which it is predicted.
    classes_, n_features_in_, feature_names_in_, feature_importances_
        As in scikit-learn.

    Examples
    --------
    >>> from disjunct import load_dataset
    >>> X, y = load_dataset("pima")
    >>> model = TreatmentClassifier("soft").fit(X, y)
    >>> model.predict_proba(X).shape
    (768, 2)
    >>> model.export("sql").startswith("SELECT")
    True
    """

    def __init__(
        self,
        treatment: str = "pruned",
        *,
        positive: Any = None,
        cost_ratio: float | None = None,
        nominal: ColumnChoice = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.treatment = treatment
        self.positive = positive
        self.cost_ratio = cost_ratio
        self.nominal = nominal
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, groups: Any = None, time: Any = None) -> Self:
        """Fit the treatment, choose its threshold and audit its rules.

        Parameters
        ----------
        X : array, or pandas or polars frame
        y : array-like of shape (n_rows,)
        groups, time : array-like of shape (n_rows,), optional
            Keep each group within one inner fold, or run the inner folds forward in time.
        """
        treatment, (classes, labels) = treatment_named(self.treatment), encode_labels(y)
        names = [level_text(label) for label in classes.tolist()]
        if len(classes) != 2:
            encode(X)  # its errors come first
            raise DisjunctError(
                f"Only binary classification is supported, but y has {len(classes)} class(es): "
                f"{listing(names)}. Pass y == the class that matters."
            )
        cells = Cells(1.0 * labels, names)
        problem = python_problem(
            X, y, self.positive, self.nominal, None, groups, time, False, cells
        )
        options = TrainingOptions(cost_ratio=self.cost_ratio, jobs=thread_count(self.n_jobs))
        model, notes = fit_model(problem, treatment, seed_from(self.random_state), options)
        warn_of(notes)
        classes = classes[[names.index(name) for name in model.classes]]
        self._adopt(
            replace(model, classes=tuple(jsonable(classes.tolist())), by_name=has_names(X)), classes
        )
        return self

    @property
    def threshold_(self) -> float | None:
        return self._model.threshold

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
