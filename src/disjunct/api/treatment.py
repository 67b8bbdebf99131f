"""Any of a study's own treatments as a scikit-learn classifier."""

from typing import Any, Self

from disjunct.api.arguments import seed_from
from disjunct.api.base import TreeClassifier
from disjunct.api.cards import CardClassifier
from disjunct.models.spec import DEFAULT_TREE, FitSpec
from disjunct.models.user_settings import make_spec
from disjunct.table.frames import ColumnChoice


class TreatmentClassifier(CardClassifier, TreeClassifier):
    """The two-class model that `disjunct fit --treatment` makes. A tree takes every column of X.

    Its probabilities refer to the real class balance, its rules are audited, and `predict` uses a
    threshold chosen on folds of the training rows.

    Parameters
    ----------
    treatment : str, default="pruned"
        Any that `disjunct fit` takes, such as unpruned, smote_enn, soft or scorecard. A tree has
        the methods of `C45Classifier`, and a scorecard those of `ScorecardClassifier`. A hybrid
        model holds its training rows.
    positive : optional
        The positive class; by default the rarer.
    cost_ratio : float, optional
        How many false alarms one missed positive costs. By default, the threshold maximises
        balanced accuracy.
    budget : float or str, optional
        Or the share of rows to flag, such as 0.05 or "5%".
    nominal, keep : list of str or int, optional
        As in `ScorecardClassifier`.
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
        treatment: str = DEFAULT_TREE,
        *,
        positive: Any = None,
        cost_ratio: float | None = None,
        budget: float | str | None = None,
        nominal: ColumnChoice = None,
        keep: ColumnChoice = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.treatment = treatment
        self.positive = positive
        self.cost_ratio = cost_ratio
        self.budget = budget
        self.nominal = nominal
        self.keep = keep
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(
        self,
        X: Any,
        y: Any,
        groups: Any = None,
        time: Any = None,
        sample_weight: Any = None,
        amount: str | None = None,
        flag_means: str | None = None,
        follow_up: Any = None,
        horizon: float | None = None,
        protected: ColumnChoice = None,
    ) -> Self:
        """Fit the treatment, choose its threshold and audit its rules.

        Parameters
        ----------
        X : array, or pandas or polars frame
        y : array-like of shape (n_rows,)
        groups, time : array-like of shape (n_rows,), optional
            Keep each group within one inner fold, or run the inner folds forward in time.
        sample_weight : array-like or column name, optional
            How much of the population each row stands for. Only their ratios matter.
        amount : column name, optional
            What is at stake in each row. The model then flags by probability times amount.
        flag_means : {"harm", "benefit"}, optional
            What being flagged is for the people in a protected group.
        follow_up : array-like or column name, optional
            How long each case ran: until its event, or until it was last seen without one.
        horizon : float, optional
            With `follow_up`, the outcome is the event by this time. Cases that ended earlier
            without it are left out, and the others are weighted to stand for them.
        protected : list of str or int, optional
            Columns that are never learned from. The results are given by their groups.
        """
        return self._fit(
            X, y, sample_weight, groups, time, amount, flag_means, follow_up, horizon, protected
        )

    @property
    def _treatment(self) -> str:
        return self.treatment

    def _spec(self) -> FitSpec:
        seed = seed_from(self.random_state)
        return make_spec(self.treatment, seed=seed, budget=self.budget, cost_ratio=self.cost_ratio)
