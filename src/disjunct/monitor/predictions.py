"""Another model's predictions or scores, as the rows that it flags."""

import numpy as np

from disjunct._arrays import Floats
from disjunct.errors import DisjunctError, Note, listing
from disjunct.io.inference.cells import TextColumn
from disjunct.io.inference.level_codes import as_number
from disjunct.io.matching.labels import class_codes
from disjunct.metrics.ranking import auc
from disjunct.table.problem import Problem
from disjunct.table.schema import Column


def flagged_rows(
    cells: TextColumn, problem: Problem, threshold: object, decimal: str = ""
) -> tuple[Floats, list[Note]]:
    """For the problem's rows: 1 where predicted positive, 0 where not, and NaN for a gap."""
    target = problem.target
    classes = tuple(dict.fromkeys((target.positive, *target.others, target.negative)))
    numbers = cells.numbers.under(decimal or cells.numbers.evident_mark())
    is_numbers, known = not len(cells.unread(numbers)), numbers[~np.isnan(numbers)]
    if not cells.n_filled:
        raise DisjunctError(
            f"The predictions {cells.name!r} have no values.", "Name others with {prediction}."
        )
    if threshold is None and not (is_numbers and (known % 1).any()):
        codes = class_codes(cells, Column(target.name, "nominal", classes))
        if len(strange := cells.unseen(codes)):
            raise DisjunctError(
                f"The prediction {cells.where(strange[0])} is not a class of {target.name!r}, "
                f"which has {listing(classes)}.",
                "Spell the predictions as the classes are spelled or, if they are scores, give "
                "{threshold}.",
            )
        return np.where(codes >= 0, codes == 0, np.nan)[problem.rows], []
    if not is_numbers:
        raise DisjunctError(
            f"The score {cells.where(cells.unread(numbers)[0])} is not a number.",
            "Mend it or, if the predictions are classes, leave out {threshold}.",
        )
    if threshold is None and (known.min() < 0 or known.max() > 1):
        raise DisjunctError(
            f"The predictions {cells.name!r} are neither classes of {target.name!r} nor "
            "probabilities.",
            "If they are scores, give the {threshold} above which a row is flagged.",
        )
    cut, scores = _as_number(0.5 if threshold is None else threshold), numbers[problem.rows]
    text = f"A score above {cut:g} is read as a prediction of {target.positive!r}."
    notes, scored = [Note(text, "To change that, give {threshold}.", "format")], ~np.isnan(scores)
    if auc(problem.table.labels[scored] == 1, scores[scored]) < 0.4:
        text = f"The scores are lower for {target.positive!r} than for other rows."
        notes.append(Note(text, "If they score another class, name it with {positive}.", "warning"))
    return np.where(scored, scores > cut, np.nan), notes


def _as_number(threshold: object) -> float:
    text = str(threshold).strip()
    if (number := as_number(text.removesuffix("%"))) is None:
        raise DisjunctError(
            f"The threshold must be a number, such as 0.3 or 30%, not {threshold!r}."
        )
    return float(number / 100 if text.endswith("%") else number)
