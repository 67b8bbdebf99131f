"""A study from Python."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn import get_config

from disjunct._memory import STUDY
from disjunct._threads import thread_count
from disjunct.api.arguments import as_vector, seed_from
from disjunct.api.long_frames import held_whole
from disjunct.api.problems import python_problem
from disjunct.api.saved_study import Study
from disjunct.errors import DisjunctError, Note, in_python, listing, warn_of
from disjunct.io.writers import unused_name
from disjunct.models.registry import Treatment, make_treatment, with_learners
from disjunct.models.sklearn.estimators import takes_any_labels, unwrap, weight_argument
from disjunct.models.sklearn.learner import (
    EncodedEstimatorLearner,
    EstimatorLearner,
    RawEstimatorLearner,
)
from disjunct.models.spec import FitSpec, MaxRules
from disjunct.models.treatments import expand_groups, require_combining
from disjunct.models.user_settings import make_spec
from disjunct.policy.reading import GivenPolicy
from disjunct.storage.results_file import as_document
from disjunct.study.compare import compare_treatments
from disjunct.study.plan import Design
from disjunct.study.runner import Execution
from disjunct.table.frames import ColumnChoice, column_names
from disjunct.table.problem import Problem
from disjunct.table.series import take_rows


def run_study(
    X: Any,
    y: Any,
    treatments: str | Iterable[Any] | Mapping[str, Any] = "default",
    *,
    learner: Any = None,
    metric: str = "auc",
    budget: float | str | None = None,
    max_rules: MaxRules | None = None,
    max_conditions: int | None = None,
    ramps: bool | None = None,
    policy: GivenPolicy = None,
    derive: bool = False,
    flag_means: str | None = None,
    positive: Any = None,
    negative: Any = None,
    folds: int = 10,
    repeats: int | None = None,
    groups: Any = None,
    time: Any = None,
    sample_weight: Any = None,
    amount: str | None = None,
    follow_up: Any = None,
    horizon: float | None = None,
    protected: ColumnChoice = None,
    cost_ratio: float | None = None,
    nominal: ColumnChoice = None,
    keep: ColumnChoice = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
    scheduler: str | None = None,
) -> Study:
    """Compare treatments on shared cross-validation folds, and say what helps.

    Parameters
    ----------
    X : array, or pandas or polars frame
    y : array-like of shape (n_rows,)
        Rows without a class are dropped, and counted in the notes.
    treatments : str, list or dict, default="default"
        Names as in `disjunct study` ("paper" and "all" are groups), and your own scikit-learn
        estimators or imbalanced-learn pipelines: bare, as (name, estimator), or in a dict by
        name. Yours are cloned for each fold and get X as you gave it.
    learner : str, estimator or a list of them, optional
        Also study this learner alone and after each way of rebalancing. An estimator gets the
        screened columns as numbers, encoded inside each fold.
    metric : {"auc", "average_precision", "recall"}, default="auc"
        What the verdict is judged on. Recall is taken at the budget, or else at 5%.
    budget : float or str, optional
        The share of rows to flag, for the decision threshold.
    max_rules, max_conditions, ramps, policy, derive : optional
        As in `ScorecardClassifier`, for each treatment that takes them. The policy's protected
        columns are kept from all of them.
    flag_means : {"harm", "benefit"}, optional
        What being flagged is for the people in a protected group.
    positive : optional
        The positive class; by default the rarest. The others are merged.
    negative : optional
        The negative class, or a list. Rows of any third class are then left out.
    folds : int, default=10
    repeats : int, optional
        By default 5 for up to 5,000 rows, and otherwise 1.
    groups, time : array-like or column name, optional
        Keep each group within one fold, or run the folds forward in time.
    sample_weight : array-like or column name, optional
        How much of the population each row stands for.
    amount : column name, optional
        What is at stake in each row. Models then flag by probability times amount.
    follow_up, horizon, protected : optional
        As in `ScorecardClassifier.fit`.
    cost_ratio : float, optional
        How many false alarms one missed positive costs, for the decision threshold.
    nominal : list of str or int, optional
        Columns to treat as plain levels, although they look like numbers or a scale.
    keep : list of str or int, optional
        Columns to use as they are, although they look like identifiers or codes.
    random_state : int, default=0
    n_jobs : int, optional
        Folds run side by side: on threads or, with outside estimators, in processes.
        Results do not depend on it.
    scheduler : str, optional
        The address of a Dask scheduler. Inside ``joblib.parallel_config(backend="dask")``, that
        cluster is used.

    Returns
    -------
    Study

    Examples
    --------
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from disjunct import load_dataset
    >>> X, y = load_dataset("pima")
    >>> study = run_study(X, y, ["pruned", "soft", ("bayes", GaussianNB())], repeats=2)
    >>> study.verdict["recommended"]
    'soft'
    """
    spec = make_spec(
        seed=seed_from(random_state),
        budget=budget,
        cost_ratio=cost_ratio,
        max_rules=max_rules,
        max_conditions=max_conditions,
        ramps=ramps,
        policy=policy,
        derive=derive,
        flag_means=flag_means,
    )
    X, y = held_whole(X, y, STUDY)
    problem = python_problem(
        X,
        y,
        positive,
        nominal,
        keep,
        groups,
        time,
        sample_weight,
        spec=spec,
        amount=amount,
        negative=negative,
        follow_up=follow_up,
        horizon=horizon,
        protected=protected,
    )
    design = Design(folds, repeats, spec.seed)
    execution = Execution(thread_count(n_jobs), scheduler, tell=_warn_of_doubts)
    chosen = with_learners(
        _treatments(treatments, spec, problem, X, y), _learners(learner, spec, problem)
    )
    doubts = [*_still_seen(problem, chosen, X), *_unweighted(problem, chosen)]
    problem = replace(problem, notes=(*problem.notes, *doubts))
    warn_of(problem.notes)
    results = compare_treatments(
        problem, chosen, design, spec, execution, "your data", in_python, metric
    )
    return Study(as_document(results))


def _warn_of_doubts(notes: list[Note]) -> None:
    warn_of(note for note in notes if note.kind in ("warning", "question"))


def _still_seen(problem: Problem, treatments: list[Treatment], X: Any) -> list[Note]:
    """Warn where the user's own estimators get columns that ours are kept from."""
    own = [each.name for each in treatments if isinstance(each.learner, RawEstimatorLearner)]
    columns_of_x = problem.columns[: X.shape[1]]
    left_out = [column.name for column in columns_of_x if column.kind == "ignored"]
    if not own or not left_out:
        return []
    text = (
        f"{listing(own)} gets X as you gave it, so it still sees {listing(left_out)}, which can "
        "flatter it. To stop that, drop such columns from X (`groups` and `time` take arrays), or "
        "pass the estimator as `learner`."
    )
    return [Note(text, kind="warning")]


def _unweighted(problem: Problem, treatments: list[Treatment]) -> list[Note]:
    """Warn where the user's own estimators cannot be given the weights."""
    names = [
        each.name
        for each in treatments
        if isinstance(each.learner, EstimatorLearner)
        and weight_argument(each.learner.estimator) is None
    ]
    if problem.table.weights is None or not names:
        return []
    text = f"{listing(names)} takes no weights, so it learns without them and is judged with them."
    return [Note(text, kind="warning")]


def _learners(given: Any, spec: FitSpec, problem: Problem) -> list[Treatment]:
    if given is None:
        given = []
    elif isinstance(given, str):
        given = _names_in(given)
    elif not isinstance(given, list | tuple):
        given = [given]

    found: dict[str, Treatment] = {}
    for each in given:
        if isinstance(each, str):
            require_combining(each)
            found[each] = make_treatment(each, spec, problem)
        elif hasattr(each, "fit"):
            _, final = unwrap(each)
            class_name = type(final).__name__
            name = unused_name(class_name, set(found))
            learner = EncodedEstimatorLearner(_for_estimators(spec), each)
            found[name] = Treatment(name, f"your {class_name}", (), learner, name)
        else:
            raise DisjunctError(f"A learner is a name or an estimator, not {each!r}.")
    return list(found.values())


def _treatments(given: Any, spec: FitSpec, problem: Problem, X: Any, y: Any) -> list[Treatment]:
    if isinstance(given, str):
        given = _names_in(given)
    elif isinstance(given, Mapping):
        given = given.items()

    found: dict[str, Treatment] = {}
    for item in given:
        label, choice = item if isinstance(item, tuple) else (None, item)
        if isinstance(choice, str):
            for name in expand_groups([choice]):
                found[name] = make_treatment(name, spec, problem)
            continue
        if not hasattr(choice, "fit"):
            raise DisjunctError(f"A treatment is a name or an estimator, not {choice!r}.")
        steps, final = unwrap(choice)
        summary = " + ".join(type(step).__name__ for step in (*steps, final))
        name = str(label or summary)
        if name in found:
            raise DisjunctError(
                f"Two treatments are called {name!r}. Pass (name, estimator) pairs."
            )
        barred = [*problem.roles.protected, problem.roles.follow_up]
        if seen := [each for each in column_names(X) if each in barred]:
            raise DisjunctError(
                f"{name!r} would get X as you gave it, with {listing(seen)}, which is protected or "
                "gives the outcome away. Pass the estimator as `learner`."
            )
        used_rows = take_rows(X, problem.rows)
        labels = _own_labels(y, problem) if takes_any_labels(choice) else (0, 1)
        output = get_config()["transform_output"]
        learner = RawEstimatorLearner(
            _for_estimators(spec), choice, used_rows, labels, output=output
        )
        found[name] = Treatment(name, summary, (), learner, name)
    if not found:
        raise DisjunctError("No treatments were given. Name at least one.")
    return list(found.values())


def _for_estimators(spec: FitSpec) -> FitSpec:
    """The settings that bear on any estimator."""
    return FitSpec(
        treatment="custom", seed=spec.seed, budget=spec.budget, cost_ratio=spec.cost_ratio
    )


def _names_in(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _own_labels(y: Any, problem: Problem) -> tuple[Any, ...]:
    """The user's two classes, which their estimators may name; 0 and 1 where ours differ."""
    if len(problem.target.others) > 1 or problem.target.joined or problem.roles.follow_up:
        return 0, 1
    labels = problem.table.labels
    one_row_of_each = problem.rows[[labels.argmin(), labels.argmax()]]
    return tuple(np.asarray(as_vector(y))[one_row_of_each].tolist())
