"""A study from Python."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from disjunct._threads import thread_count
from disjunct.api.arguments import as_vector, python_problem, seed_from
from disjunct.api.saved_study import Study
from disjunct.errors import DisjunctError, Note, in_python, listing, warn_of
from disjunct.io.writers import unused_name
from disjunct.models.estimators import EstimatorLearner
from disjunct.models.learner import Treatment
from disjunct.models.training import TrainingOptions
from disjunct.models.treatments import learner_named, treatments_named, with_learners
from disjunct.models.tree_view import unwrap
from disjunct.storage.results_file import as_document
from disjunct.study.compare import compare_treatments
from disjunct.study.plan import Design
from disjunct.study.runner import Execution
from disjunct.table.frames import ColumnChoice, as_tabular
from disjunct.table.problem import Problem
from disjunct.table.series import take_rows
from disjunct.table.shares import as_share


def run_study(
    X: Any,
    y: Any,
    treatments: str | Iterable[Any] | Mapping[str, Any] = "default",
    *,
    learner: Any = None,
    metric: str = "auc",
    budget: float | str | None = None,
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
    learner : str, estimator or a list of them, optional
        Also study this learner alone and after each way of rebalancing. An estimator gets the
        screened columns as numbers, encoded inside each fold.
    metric : {"auc", "average_precision", "recall"}, default="auc"
        What the verdict is judged on. Recall is taken at the budget, or else at 5%.
    budget : float or str, optional
        The share of rows to flag, for the decision threshold.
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
    design = Design(folds, repeats, seed_from(random_state))
    execution = Execution(thread_count(n_jobs), scheduler, tell=_warn_of_doubts)
    chosen = with_learners(_treatments(treatments, problem, X, y), _learners(learner))
    problem = replace(problem, notes=(*problem.notes, *_still_seen(problem, chosen, X)))
    warn_of(problem.notes)
    options = TrainingOptions(cost_ratio, as_share("budget", budget))
    results = compare_treatments(
        problem, chosen, design, options, execution, "your data", in_python, metric
    )
    return Study(as_document(results))


def _warn_of_doubts(notes: list[Note]) -> None:
    warn_of(note for note in notes if note.kind in ("warning", "question"))


def _still_seen(problem: Problem, treatments: list[Treatment], X: Any) -> list[Note]:
    own = [each.name for each in treatments if getattr(each.learner, "X", None) is not None]
    left_out = [c.name for c in problem.columns[: as_tabular(X).shape[1]] if c.kind == "ignored"]
    text = (
        f"{listing(own)} gets X as you gave it, so it still sees {listing(left_out)}, which can "
        "flatter it. "
        "To stop that, drop such columns from X (`groups` and `time` take arrays), or pass the "
        "estimator as `learner`."
    )
    return [Note(text, kind="warning")] if own and left_out else []


def _learners(given: Any) -> list[Treatment]:
    if isinstance(given, str):
        given = [name.strip() for name in given.split(",")]
    found: dict[str, Treatment] = {}
    for each in given if isinstance(given, list | tuple) else [] if given is None else [given]:
        if isinstance(each, str):
            found[each] = learner_named(each)
        elif hasattr(each, "fit"):
            name = unused_name(summary := type(unwrap(each)[1]).__name__, set(found))
            found[name] = Treatment(name, f"your {summary}", (), EstimatorLearner(each), name)
        else:
            raise DisjunctError(f"A learner is a name or an estimator, not {each!r}.")
    return list(found.values())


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
        found[name] = Treatment(name, summary, (), learner, name)
    if not found:
        raise DisjunctError("No treatments were given. Name at least one.")
    return list(found.values())


def _own_labels(y: Any, problem: Problem) -> tuple[Any, ...]:
    """The user's two classes, which their estimators may name; 0 and 1 where some were merged."""
    if len(problem.target.others) > 1:
        return 0, 1
    rows = problem.rows[[problem.table.labels.argmin(), problem.table.labels.argmax()]]
    return tuple(np.asarray(as_vector(y))[rows].tolist())
