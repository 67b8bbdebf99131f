"""A study from Python."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from disjunct._threads import thread_count
from disjunct.api.arguments import as_vector, python_problem, seed_from
from disjunct.api.saved_study import Study
from disjunct.errors import DisjunctError, Note, in_python, warn_of
from disjunct.models.estimators import EstimatorLearner
from disjunct.models.learner import Treatment
from disjunct.models.training import TrainingOptions
from disjunct.models.treatments import treatments_named
from disjunct.models.tree_view import unwrap
from disjunct.storage.results_file import as_document
from disjunct.study.compare import compare_treatments
from disjunct.study.plan import Design
from disjunct.study.runner import Execution
from disjunct.table.frames import ColumnChoice, as_tabular
from disjunct.table.problem import Problem
from disjunct.table.series import take_rows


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
    problem = python_problem(X, y, positive, nominal, keep, groups, time)
    warn_of(problem.notes)
    design = Design(folds, repeats, seed_from(random_state))
    execution = Execution(thread_count(n_jobs), scheduler, tell=_warn_of_warnings)
    chosen, options = _treatments(treatments, problem, X, y), TrainingOptions(cost_ratio=cost_ratio)
    results = compare_treatments(
        problem, chosen, design, options, execution, "your data", in_python
    )
    return Study(as_document(results))


def _warn_of_warnings(notes: list[Note]) -> None:
    warn_of(note for note in notes if note.kind == "warning")


def _treatments(given: Any, problem: Problem, X: Any, y: Any) -> list[Treatment]:
    if isinstance(given, str):
        given = [name.strip() for name in given.split(",")]
    found: dict[str, Treatment] = {}
    for item in given.items() if isinstance(given, Mapping) else given:
        label, choice = item if isinstance(item, tuple) else (None, item)
        if isinstance(choice, str):
            found |= {treatment.name: treatment for treatment in treatments_named([choice])}
            continue
        if not hasattr(choice, "fit"):
            raise DisjunctError(f"A treatment is a name or an estimator, not {choice!r}.")
        steps, final = unwrap(choice)
        summary = " + ".join(type(step).__name__ for step in (*steps, final))
        if (name := str(label or summary)) in found:
            raise DisjunctError(
                f"Two treatments are called {name!r}. Pass (name, estimator) pairs."
            )
        learner = EstimatorLearner(
            choice, take_rows(as_tabular(X), problem.rows), _own_labels(y, problem)
        )
        found[name] = Treatment(name, summary, (), learner)
    if not found:
        raise DisjunctError("No treatments were given. Name at least one.")
    return list(found.values())


def _own_labels(y: Any, problem: Problem) -> tuple[Any, ...]:
    """The user's two classes, which their estimators may name; 0 and 1 where some were merged."""
    if len(problem.target.others) > 1:
        return 0, 1
    rows = problem.rows[[problem.table.labels.argmin(), problem.table.labels.argmax()]]
    return tuple(np.asarray(as_vector(y))[rows].tolist())
