"""Another model's predictions or scores, as the rows that it flags."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats
from disjunct.errors import DisjunctError, Note, listing
from disjunct.io.inference.cells import TextColumn
from disjunct.io.inference.level_codes import as_number
from disjunct.io.matching.labels import class_codes, labels_of
from disjunct.metrics.ranking import auc
from disjunct.table.problem import Problem
from disjunct.table.schema import Column

DEFAULT_THRESHOLD = 0.5
REVERSED_AUC = 0.4  # scores that rank this badly are more likely those of the other class


class Predicted(NamedTuple):
    """Arrays are for the problem's rows, and NaN where there is no prediction."""

    flagged: Floats  # 1 where predicted positive, and otherwise 0
    n_rows: int  # of the whole table
    scores: Floats | None = None
    threshold: float | None = None


def read_predictions(
    cells: TextColumn, problem: Problem, threshold: object, decimal: str = ""
) -> tuple[Predicted, list[Note]]:
    """The cells are scores if there is a threshold or they hold fractions, or else classes."""
    if not cells.n_filled:
        raise DisjunctError(
            f"The predictions {cells.name!r} have no values.", "Name others with {prediction}."
        )
    numbers = cells.numbers.under(decimal or cells.numbers.evident_mark())
    unread = cells.unread(numbers)
    known = numbers[~np.isnan(numbers)]
    has_fractions = not len(unread) and (known % 1).any()
    if threshold is None and not has_fractions:
        return Predicted(_from_classes(cells, problem), len(numbers)), []

    if len(unread):
        raise DisjunctError(
            f"The score {cells.where(unread[0])} is not a number.",
            "Mend it or, if the predictions are classes, leave out {threshold}.",
        )
    if threshold is None and (known.min() < 0 or known.max() > 1):
        raise DisjunctError(
            f"The predictions {cells.name!r} are neither classes of {problem.target.name!r} nor "
            "probabilities.",
            "If they are scores, give the {threshold} above which a row is flagged.",
        )
    cut = DEFAULT_THRESHOLD if threshold is None else _as_number(threshold)
    scores = numbers[problem.rows]
    flagged, notes = _from_scores(scores, cut, problem)
    return Predicted(flagged, len(numbers), scores, cut), notes


def _from_classes(cells: TextColumn, problem: Problem) -> Floats:
    target = problem.target
    classes = (*target.labels, *(target.left_out or ()))
    codes = class_codes(cells, Column(target.name, "nominal", classes))
    if len(unknown_rows := cells.unseen(codes)):
        raise DisjunctError(
            f"The prediction {cells.where(unknown_rows[0])} is not a class of {target.name!r}, "
            f"which has {listing(classes)}.",
            "Spell the predictions as the classes are spelled or, if they are scores, give "
            "{threshold}.",
        )
    return labels_of(codes, target)[problem.rows]


def _from_scores(scores: Floats, cut: float, problem: Problem) -> tuple[Floats, list[Note]]:
    positive = problem.target.positive
    text = f"A score above {cut:g} is read as a prediction of {positive!r}."
    notes = [Note(text, "To change that, give {threshold}.", "format")]
    is_scored = ~np.isnan(scores)
    if auc(problem.table.labels[is_scored] == 1, scores[is_scored]) < REVERSED_AUC:
        text = f"The scores are lower for {positive!r} than for other rows."
        notes.append(Note(text, "If they score another class, name it with {positive}.", "warning"))
    return np.where(is_scored, scores > cut, np.nan), notes


def _as_number(threshold: object) -> float:
    text = str(threshold).strip()
    if (number := as_number(text.removesuffix("%"))) is None:
        raise DisjunctError(
            f"The threshold must be a number, such as 0.3 or 30%, not {threshold!r}."
        )
    return float(number / 100 if text.endswith("%") else number)
