"""The scorecard and the alert list as scikit-learn classifiers."""

from typing import Any, Self

from disjunct.api.arguments import seed_from
from disjunct.api.cards import CardClassifier
from disjunct.api.fitting import BinaryClassifier
from disjunct.models.spec import ALERT_RULES, CARD_RULES, RULE_CONDITIONS, FitSpec, MaxRules
from disjunct.models.user_settings import GivenRules, make_spec
from disjunct.policy.reading import GivenPolicy
from disjunct.table.frames import ColumnChoice


class RuleListClassifier(BinaryClassifier):
    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        groups: Any = None,
        time: Any = None,
        amount: str | None = None,
        flag_means: str | None = None,
        follow_up: Any = None,
        horizon: float | None = None,
        protected: ColumnChoice = None,
    ) -> Self:
        """Find the rules, and audit them by repeating the search on folds.

        Parameters
        ----------
        X : array, or pandas or polars frame
            Text, dates and gaps are taken as they are. Identifiers are left out, with a warning.
            A polars LazyFrame is streamed, and may be larger than memory.
        y : array-like or column name
        sample_weight : array-like or column name, optional
            How much of the population each row stands for. Only their ratios matter.
        groups, time : array-like or column name, optional
            Keep each group within one fold, or run the folds forward in time.
        amount : column name, optional
            What is at stake in each row. A card then flags by probability times amount, and
            alerts are searched for the amount that they catch.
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


class ScorecardClassifier(RuleListClassifier, CardClassifier):
    """A few literal rules that each add or take away points, as `disjunct fit` makes them.

    Parameters
    ----------
    max_rules : int or "all", default=12
        The card has fewer where more would be noise. With "all", it is the full model: every rule
        that matters, each with as many lines as it needs.
    max_conditions : int, default=3
        In a rule that joins several columns. With 1, each rule is about one column.
    ramps : bool, default=True
        Let a rule be a column's table of points. Otherwise each gives all of its points or none.
    budget : float or str, optional
        The share of rows to flag, such as 0.05 or "5%".
    cost_ratio : float, optional
        Or how many false alarms one missed positive costs. By default, the threshold maximises
        balanced accuracy.
    rules : path, str or list of str, optional
        Your own rules, as SQL conditions, to be given points.
    extend : bool, default=False
        Search for more rules beside yours.
    policy : path or dict, optional
        Directions, bands, the scale, reasons and protected columns: a TOML file, or a dict shaped
        like one.
    derive : bool, default=False
        Look for ratios, products, differences and totals of columns, and use any that clearly help.
    positive : optional
        The positive class; by default the rarer.
    nominal, keep : list of str or int, optional
        Columns to treat as plain levels, although they look like numbers or a scale; and columns
        to use as they are, although they look like identifiers or codes.
    random_state : int, default=0
    n_jobs : int, optional

    Attributes
    ----------
    rules_ : DataFrame
        Each rule with its points and its audit.
    threshold_ : float
    changes_ : list of dict
        After `refresh`: what changed, and why.
    classes_, n_features_in_, feature_names_in_
        As in scikit-learn.

    Examples
    --------
    >>> from disjunct import load_dataset
    >>> X, y = load_dataset("pima")
    >>> card = ScorecardClassifier(max_rules=5).fit(X, y)
    >>> len(card.rules_), card.explain(X, reasons=1).columns
    (5, ['prediction', 'probability', 'rule', 'trust', 'reason_1'])
    """

    _treatment = "scorecard"

    def __init__(
        self,
        max_rules: MaxRules = CARD_RULES,
        *,
        max_conditions: int = RULE_CONDITIONS,
        ramps: bool = True,
        budget: float | str | None = None,
        cost_ratio: float | None = None,
        rules: GivenRules = None,
        extend: bool = False,
        policy: GivenPolicy = None,
        derive: bool = False,
        positive: Any = None,
        nominal: ColumnChoice = None,
        keep: ColumnChoice = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.max_rules = max_rules
        self.max_conditions = max_conditions
        self.ramps = ramps
        self.budget = budget
        self.cost_ratio = cost_ratio
        self.rules = rules
        self.extend = extend
        self.policy = policy
        self.derive = derive
        self.positive = positive
        self.nominal = nominal
        self.keep = keep
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _spec(self) -> FitSpec:
        return make_spec(
            self._treatment,
            seed=seed_from(self.random_state),
            budget=self.budget,
            cost_ratio=self.cost_ratio,
            max_rules=self.max_rules,
            max_conditions=self.max_conditions,
            ramps=self.ramps,
            rules=self.rules,
            extend=self.extend,
            policy=self.policy,
            derive=self.derive,
        )


class AlertClassifier(RuleListClassifier):
    """A few literal rules that together flag a share of the rows, as `disjunct fit` makes them.

    Parameters
    ----------
    budget : float or str, optional
        The share of rows to flag: by default 5%, or 5% more where your own rules fill most of that.
    min_precision : float or str, optional
        Keep only rules that should reach it on new rows. If none can, the best is kept, with a
        warning.
    max_rules : int, default=8
    max_conditions : int, default=3
    rules : path, str or list of str, optional
        Your own rules, as SQL conditions, to be audited.
    extend, policy, derive, positive, nominal, keep, random_state, n_jobs
        As in `ScorecardClassifier`, whose attributes it has too.

    Examples
    --------
    >>> from disjunct import load_dataset
    >>> X, y = load_dataset("pima")
    >>> alerts = AlertClassifier(budget="10%").fit(X, y)
    >>> bool(0.05 < alerts.predict(X).mean() < 0.12)
    True
    """

    _treatment = "alerts"

    def __init__(
        self,
        budget: float | str | None = None,
        *,
        min_precision: float | str | None = None,
        max_rules: int = ALERT_RULES,
        max_conditions: int = RULE_CONDITIONS,
        rules: GivenRules = None,
        extend: bool = False,
        policy: GivenPolicy = None,
        derive: bool = False,
        positive: Any = None,
        nominal: ColumnChoice = None,
        keep: ColumnChoice = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.budget = budget
        self.min_precision = min_precision
        self.max_rules = max_rules
        self.max_conditions = max_conditions
        self.rules = rules
        self.extend = extend
        self.policy = policy
        self.derive = derive
        self.positive = positive
        self.nominal = nominal
        self.keep = keep
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _spec(self) -> FitSpec:
        return make_spec(
            self._treatment,
            seed=seed_from(self.random_state),
            budget=self.budget,
            min_precision=self.min_precision,
            max_rules=self.max_rules,
            max_conditions=self.max_conditions,
            rules=self.rules,
            extend=self.extend,
            policy=self.policy,
            derive=self.derive,
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # it flags its budget, however common the class
        return tags
