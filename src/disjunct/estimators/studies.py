"""A study from Python."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from disjunct._threads import thread_count
from disjunct.data.frames import ColumnChoice, as_tabular
from disjunct.data.libraries import library_of, take_rows
from disjunct.data.problem import Problem
from disjunct.errors import DisjunctError
from disjunct.estimators.inputs import as_vector, python_problem, seed_from, warn_of
from disjunct.estimators.outside import OutsideLearner, yardstick
from disjunct.estimators.trees import unwrap
from disjunct.model.training import TrainingOptions
from disjunct.model.treatments import TREATMENTS, expand_names
from disjunct.results.study import Study
from disjunct.study.conduct import Origin, conduct_study
from disjunct.study.learners import Learner, TreeLearner
from disjunct.study.plan import Design
from disjunct.study.runner import Execution


def run_study(
    X: Any,
    y: Any,
    treatments: str | Iterable[Any] | Mapping[str, Any] = "default",
    *,
    positive: Any = None,
    folds: int = 10,
    repeats: int | None = None,
    groups: Any = None,
    time: Any = None,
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
    positive : optional
        The positive class; by default the rarest. The others are merged.
    folds : int, default=10
    repeats : int, optional
        By default 5 for up to 5,000 rows, and otherwise 1.
    groups, time : array-like or column name, optional
        Keep each group within one fold, or run the folds forward in time.
    cost_ratio : float, optional
        How many false alarms one missed positive costs, for the decision threshold.
    nominal : list of str or int, optional
        Numeric columns to treat as levels.
    keep : list of str or int, optional
        Columns to use even though they look like identifiers.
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
    problem = python_problem(X, y, positive, nominal, keep, groups=groups, time=time)
    warn_of([*problem.notes, *problem.warnings])
    learners = _learners(treatments, problem, X, y)
    execution = Execution(thread_count(n_jobs), scheduler, on_forecast=lambda note: warn_of([note]))
    design, options = (
        Design(folds, repeats, seed_from(random_state)),
        TrainingOptions(cost_ratio=cost_ratio),
    )
    return conduct_study(problem, learners, design, options, execution, Origin("your data", ()))


def _learners(treatments: Any, problem: Problem, X: Any, y: Any) -> list[Learner]:
    if isinstance(treatments, str):
        treatments = [name.strip() for name in treatments.split(",")]
    learners: dict[str, Learner] = {}
    for item in treatments.items() if isinstance(treatments, Mapping) else treatments:
        label, choice = item if isinstance(item, tuple) else (None, item)
        if isinstance(choice, str):
            for name in expand_names([choice]):
                ours = name in TREATMENTS
                learners[name] = (
                    TreeLearner(TREATMENTS[name]) if ours else yardstick(name, problem.table)
                )
            continue
        if not hasattr(choice, "fit"):
            raise DisjunctError(f"A treatment is a name or an estimator, not {choice!r}.")
        steps, final = unwrap(choice)
        summary = " + ".join(type(step).__name__ for step in (*steps, final))
        name = str(label or summary)
        if name in learners:
            raise DisjunctError(
                f"Two treatments are called {name!r}. Pass (name, estimator) pairs."
            )
        learners[name] = OutsideLearner(
            name, summary, "custom", choice, _own_rows(X, problem), _own_labels(y, problem)
        )
    if not learners:
        raise DisjunctError("No treatments were given. Name at least one.")
    return list(learners.values())


def _own_rows(X: Any, problem: Problem) -> Any:
    return take_rows(X if library_of(X) != "numpy" else as_tabular(X), problem.rows)


def _own_labels(y: Any, problem: Problem) -> tuple[Any, Any]:
    """The user's two classes, which their estimators may name; 0 and 1 where some were merged."""
    if len(problem.target.others) > 1:
        return 0, 1
    labels = problem.table.labels
    negative, positive = np.asarray(as_vector(y))[
        problem.rows[[labels.argmin(), labels.argmax()]]
    ].tolist()
    return negative, positive
