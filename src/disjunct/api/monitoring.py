"""`evaluate` and `errors` from Python."""

import copy
from collections.abc import Callable
from functools import partial
from os import PathLike
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from disjunct._files import Json, jsonable
from disjunct.api.arguments import (
    as_vector,
    encode_labels,
    python_problem,
    require_same_length,
    seed_from,
)
from disjunct.api.persistence import load_model, our_classifier
from disjunct.errors import DisjunctError, warn_of
from disjunct.io.inference.cells import TextColumn
from disjunct.io.inference.kinds import Inference
from disjunct.io.read_options import ReadOptions
from disjunct.models.new_rows import python_rows
from disjunct.monitor.groups import groups_of, groups_of_text
from disjunct.monitor.predictions import flagged_rows
from disjunct.monitor.segments import find_segments
from disjunct.monitor.verdict import check_model
from disjunct.report.monitor_pages import errors_page, evaluation_page
from disjunct.report.pages import framed
from disjunct.table.frames import ColumnChoice, as_tabular, column_names, positions_of
from disjunct.table.schema import level_text
from disjunct.table.screening import our_answers
from disjunct.table.series import column_of, is_pandas, read_cells, read_levels


class Findings(dict[str, Any]):
    """The command's JSON. Its keys are attributes too, and in a notebook it shows its page."""

    def __init__(self, document: Json, page: Callable[[], str]) -> None:
        super().__init__(document)
        self._page = page

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]

    def __str__(self) -> str:
        return "\n".join(self["verdict"])

    def to_dict(self) -> Json:
        return copy.deepcopy(dict(self))

    def to_html(self) -> str:
        return self._page()

    def _repr_html_(self) -> str:
        return framed(self.to_html())


def evaluate_model(model: Any, X: Any, y: Any = None, *, by: Any = None) -> Findings:
    """Check a fitted model on new rows, as `disjunct evaluate` does.

    Parameters
    ----------
    model : any of our classifiers, or the path of a saved one
    X : array, or pandas or polars frame
    y : array-like of shape (n_rows,), optional
        Without it, only drift and each rule's share of the rows are checked.
    by : column name or array-like, optional
        Also check each of its groups. Dates are cut into months.

    Returns
    -------
    dict
        With the keys of ``evaluate --json``, and ``to_html()``. ``alarm`` is true if a rule
        decayed or a column that the model uses drifted.

    Examples
    --------
    >>> from disjunct import ScorecardClassifier, load_dataset
    >>> X, y = load_dataset("pima")
    >>> card = ScorecardClassifier().fit(X[::2], y[::2])
    >>> evaluate_model(card, X[1::2], y[1::2])["alarm"]
    False
    """
    final = our_classifier(load_model(model) if isinstance(model, str | PathLike) else model)
    check_is_fitted(final)
    X, groups = as_tabular(X), None
    if y is not None:
        require_same_length(X.shape[0], y := as_vector(y), "y")
    rows = python_rows(X, final._model, type(final).__name__, y, every_column=True)
    warn_of(rows.notes)
    if by is not None:
        name, cells = _column(X, by, "by")
        if (found := read_cells(cells)).levels is None and not (
            np.abs(found.values) >= 2**53
        ).any():
            groups = groups_of(found.column(name), found.values)
        else:
            groups = groups_of_text(
                TextColumn.of(name, read_levels(cells)), Inference(ReadOptions(), ",")
            )
    result = check_model(final._model, rows, groups)
    return Findings(jsonable(result), partial(evaluation_page, result, "your data"))


def find_errors(
    X: Any,
    y: Any,
    predictions: Any,
    *,
    threshold: float | None = None,
    positive: Any = None,
    nominal: ColumnChoice = None,
    random_state: Any = 0,
) -> Findings:
    """Find the segments in which any model's errors gather, as `disjunct errors` does.

    Parameters
    ----------
    X : array, or pandas or polars frame
        The columns to describe segments by, which need not be the model's own.
    y : array-like of shape (n_rows,)
    predictions : array-like of shape (n_rows,) or (n_rows, 2)
        Classes, scores for the positive class, or what ``predict_proba`` returns.
    threshold : float, optional
        A score above it flags its row. For probabilities it is 0.5 by default.
    positive : optional
        The positive class; by default the rarest.
    nominal : list of str or int, optional
    random_state : int, default=0

    Returns
    -------
    dict
        With the keys of ``errors --json``, and ``to_html()``. ``segments`` has the worst first.

    Examples
    --------
    >>> from disjunct import load_dataset
    >>> X, y = load_dataset("german")
    >>> find_errors(X, y, y)["segments"]
    []
    """
    X = as_tabular(X)
    if answers := our_answers(column_names(X)):
        kept = [place for place in range(X.shape[1]) if place not in answers]
        X = X.iloc[:, kept] if is_pandas(X) else X[:, kept]
    problem = python_problem(X, y, positive, nominal, warns=False)
    if np.ndim(predictions) == 2 and np.shape(predictions)[1] > 1:
        classes = [level_text(label) for label in encode_labels(y)[0].tolist()]
        if np.shape(predictions)[1] != len(classes):
            raise DisjunctError(
                f"The predictions have {np.shape(predictions)[1]} columns, but y has "
                f"{len(classes)} classes. Give one for each."
            )
        predictions = np.asarray(predictions)[:, classes.index(problem.target.positive)]
    name, cells = _column(X, predictions, "predictions")
    flagged, notes = flagged_rows(TextColumn.of(name, read_levels(cells)), problem, threshold, ".")
    warn_of([*problem.notes, *notes])
    report = find_segments(problem, flagged, seed_from(random_state))
    return Findings(jsonable(report), partial(errors_page, report, "your data"))


def _column(X: Any, given: Any, role: str) -> tuple[str, Any]:
    """The name and the cells of a column of X, or of an array."""
    if isinstance(given, str):
        return given, column_of(X, positions_of([given], column_names(X)).pop())
    require_same_length(X.shape[0], cells := as_vector(given), role)
    return str(getattr(given, "name", None) or role), cells
