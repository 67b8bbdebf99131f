"""`evaluate` and `errors` from Python."""

import copy
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from disjunct._arrays import Array
from disjunct._files import Json, jsonable
from disjunct._memory import WHOLE_TABLE
from disjunct.api.arguments import (
    encode_labels,
    seed_from,
)
from disjunct.api.long_frames import Frame, held_whole
from disjunct.api.new_rows import (
    column_to_group_by,
    name_as_column,
    named_column,
    role_name,
    rows_to_check,
    several,
)
from disjunct.api.persistence import fitted_model
from disjunct.api.problems import python_problem
from disjunct.api.queues import queues_of
from disjunct.errors import DisjunctError, among_rows, warn_of
from disjunct.io.inference.cells import TextColumn
from disjunct.models.spec import checked_flag_means
from disjunct.monitor.against import Rival, require_same_outcome
from disjunct.monitor.errors.finding import find_segments
from disjunct.monitor.errors.predictions import read_predictions
from disjunct.monitor.evaluation import check_model
from disjunct.queues.filling import check_request
from disjunct.report.monitor_pages import Subject, errors_page, evaluation_page
from disjunct.report.pages import framed
from disjunct.scoring.python_rows import python_rows
from disjunct.table.frames import ColumnChoice, as_tabular, column_names
from disjunct.table.long_tables import place_of
from disjunct.table.schema import level_text
from disjunct.table.screening import our_answers
from disjunct.table.series import is_pandas, read_levels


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


def evaluate_model(
    model: Any,
    X: Any,
    y: Any = None,
    *,
    by: Any = None,
    against: Any = None,
    groups: Any = None,
    sample_weight: Any = None,
    protected: Any = None,
    flag_means: str | None = None,
    top: int | None = None,
    per: Any = None,
    follow_up: Any = None,
    horizon: float | None = None,
) -> Findings:
    """Check a fitted model on new rows, as `disjunct evaluate` does.

    Parameters
    ----------
    model : any of our classifiers, or the path of a saved one
    X : array, or pandas or polars frame
        A polars LazyFrame is streamed, and may be larger than memory.
    y : array-like or column name, optional
        Without it, only drift and each rule's share of the rows are checked.
    by : column name or array-like, optional
        Also check each of its groups. Dates are cut into months.
    against : another model, or its path, optional
        Give the gain in AUC over it and the rows that swap sides, in ``against``.
    groups : column name or array-like, optional
        Rows that share a value, such as one customer's, are not independent evidence. By default,
        the column that grouped the training rows, if X has it.
    sample_weight : column name or array-like, optional
        How much of the population each row stands for. By default, the column that weighted the
        training rows, if X has it.
    protected : column name, list of them or array-like, optional
        Give the results by its groups, in ``fairness``. The model's own protected columns are
        used too, if X has them.
    flag_means : {"harm", "benefit"}, optional
        What being flagged is for the people in those groups. By default, as in training.
    top, per : optional
        Judge a queue of the riskiest rows, as `predict` fills it, in place of the threshold.
    follow_up, horizon : optional
        As in `fit`. By default, the model's own, if X has that column.

    Returns
    -------
    dict
        With the keys of ``evaluate --json``, and ``to_html()``. ``alarm`` is true whenever
        the first sentence of ``verdict`` asks for attention.

    Examples
    --------
    >>> from disjunct import ScorecardClassifier, load_dataset
    >>> X, y = load_dataset("pima")
    >>> card = ScorecardClassifier().fit(X[::2], y[::2])
    >>> evaluate_model(card, X[1::2], y[1::2])["alarm"]
    False
    """
    means = checked_flag_means(flag_means)
    owner, fitted = fitted_model(model)
    check_request(fitted, top, per, against=against is not None)
    lengths_name = role_name(follow_up, "follow_up")
    fitted = replace(fitted, roles=fitted.roles.with_follow_up(lengths_name, horizon))
    if fitted.roles.follow_up:
        X, y = held_whole(X, y, WHOLE_TABLE)
    frame = Frame(X, y, is_training=False, may_sample=not fitted.roles.follow_up)
    X = frame.X

    def sampled(given: Any, role: str) -> Any:
        return frame.sampled(given, role, name=name_as_column(given, role))

    weights = sampled(sample_weight, "sample_weight")
    protected = [sampled(each, "protected") for each in several(protected, X, frame.n_rows)]
    groups = frame.sampled(groups, "groups")
    column = None if by is None else column_to_group_by(X, sampled(by, "by"), "by")
    with among_rows(place_of(frame.sampling)):
        rows, roles = rows_to_check(
            fitted, owner, X, frame.y, weights, protected, groups, follow_up, by=column
        )
    roles = roles._replace(flag_means=means)
    if frame.sampling:
        rows = rows.as_sample(frame.sampling)
    warn_of(rows.notes)
    rival = None
    if against is not None:
        other_owner, other = fitted_model(against)
        require_same_outcome(fitted, other)
        rival = Rival(other, python_rows(X, other, other_owner).values)
    queued = None
    if top:
        queued = queues_of((part.X for part in frame.parts()), frame.n_rows, fitted, top, per)
    all_rows = frame if frame.sampling else None
    result = check_model(fitted, rows, roles, column, rival, all_rows, queued)
    warn_of(frame.warnings())
    notes = [*rows.notes, *frame.warnings()]
    subject = Subject("your data", _name_of(model), _name_of(against), notes)
    return Findings(jsonable(result), partial(evaluation_page, result, fitted, subject))


def _name_of(model: Any) -> str:
    return Path(model).name if isinstance(model, str | PathLike) else ""


def find_errors(
    X: Any,
    y: Any,
    predictions: Any,
    *,
    threshold: float | None = None,
    positive: Any = None,
    negative: Any = None,
    nominal: ColumnChoice = None,
    dialect: str | None = None,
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
    negative : optional
        The negative class, or a list. Rows of any third class are then left out.
    nominal : list of str or int, optional
    dialect : str, optional
        Of each segment's ``where``. By default, both SQLite and DuckDB run it.
    random_state : int, default=0

    Returns
    -------
    dict
        With the keys of ``errors --json``, and ``to_html()``. ``segments`` has the worst first.
        Given scores, they are where the outcomes differ from what the scores said, each with its
        ``observed`` and ``expected`` positives.

    Examples
    --------
    >>> from disjunct import load_dataset
    >>> X, y = load_dataset("german")
    >>> find_errors(X, y, y)["segments"]
    []
    """
    X = as_tabular(X)
    if added_by_predict := our_answers(column_names(X)):
        kept = [position for position in range(X.shape[1]) if position not in added_by_predict]
        X = X.iloc[:, kept] if is_pandas(X) else X[:, kept]
    problem = python_problem(X, y, positive, nominal, warns=False, negative=negative)
    if np.ndim(predictions) == 2 and np.shape(predictions)[1] > 1:
        predictions = _positive_column(np.asarray(predictions), y, problem.target.positive)
    name, cells = named_column(X, predictions, "predictions")
    texts = TextColumn.of(name, read_levels(cells))
    predicted, notes = read_predictions(texts, problem, threshold, ".")
    report, more_notes = find_segments(problem, predicted, seed_from(random_state), dialect)
    subject = Subject("your data", notes=[*problem.notes, *notes, *more_notes])
    warn_of(subject.notes)
    return Findings(jsonable(report), partial(errors_page, report, subject))


def _positive_column(probabilities: Array, y: Any, positive: str) -> Array:
    """Of what `predict_proba` returns, whose columns are y's classes in order."""
    classes, _ = encode_labels(y)
    names = [level_text(label) for label in classes.tolist()]
    if probabilities.shape[1] != len(names):
        raise DisjunctError(
            f"The predictions have {probabilities.shape[1]} columns, but y has "
            f"{len(names)} classes. Give one for each."
        )
    return probabilities[:, names.index(positive)]
