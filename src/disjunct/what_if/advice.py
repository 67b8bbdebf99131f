"""The one way to advise flagged rows, for the command and for Python."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Flags, Floats
from disjunct.errors import DisjunctError, Note, counted, listing
from disjunct.models.model import Model
from disjunct.policy.binding import position_of
from disjunct.rules.formulas import SumOfPoints
from disjunct.what_if.gains import Rows, as_input
from disjunct.what_if.layout import Layout, points_to_lose
from disjunct.what_if.moves import moves_of

# Of a point. A row that would land on the cut itself may fall on either side, by the last bit of
# a sum. So it is tried there first and, if the card still flags it, once more short of the cut.
MARGINS = (-1e-9, 1e-9)


class Changes(NamedTuple):
    cells: dict[int, Floats]  # by each column that can move. They are NaN where a cell stays
    is_cleared: Flags


class Adviser:
    """`columns` are the model's, in the order in which the user named them."""

    def __init__(self, model: Model, names: Sequence[str]) -> None:
        _require_card(model)
        self.model = model
        self.columns = list(dict.fromkeys(_column_called(name, model) for name in names))
        used = [each for each in model.watched_columns() if not model.schema[each].expression]
        used.sort(key=lambda each: model.schema[each].name)  # so that ties always fall alike
        self._unused = [each for each in self.columns if each not in used]
        if self._unused == self.columns:
            raise DisjunctError(
                "The card uses none of the named columns, so no change there clears a row. Name "
                f"some of {self._listed(used, most=20)}."
            )
        every = [moves_of(model, column) for column in used if column in self.columns]
        self.moves = {moves.column: moves for moves in every if len(moves)}
        self._singles = [Layout(model, [moves]) for moves in self.moves.values()]
        self._together = Layout(model, list(self.moves.values())) if len(self.moves) > 1 else None
        self._n_flagged = 0
        self._n_cleared = 0

    def changes(self, rows: Rows) -> Changes:
        is_flagged = self._flags(rows.values)
        changes = self._no_changes(len(is_flagged))
        waiting = np.flatnonzero(is_flagged)
        for margin in MARGINS:
            if not len(waiting):
                break
            some = self._with_levels_of_inputs(rows.take(waiting))
            found = self._found(some, points_to_lose(self.model, some.values) + margin)
            is_clear = ~self._flags(self._changed_values(some, found))
            changes.is_cleared[waiting[is_clear]] = True
            for column, cells in found.cells.items():
                changes.cells[column][waiting[is_clear]] = cells[is_clear]
            waiting = waiting[found.is_cleared & ~is_clear]
        self._n_flagged += int(is_flagged.sum())
        self._n_cleared += int(changes.is_cleared.sum())
        return changes

    def notes(self) -> list[Note]:
        """On all rows so far."""
        notes = []
        if self._unused:
            notes.append(Note(f"Not on the card, so never changed: {self._listed(self._unused)}."))
        flagged = counted(self._n_flagged, "flagged row")
        if self._n_cleared:
            notes.append(Note(f"A change clears {self._n_cleared:,} of {flagged}.", kind="format"))
        if n_stuck := self._n_flagged - self._n_cleared:
            names = self._listed(self.columns)
            notes.append(Note(f"No change in {names} clears {n_stuck:,} of {flagged}."))
        return notes

    def _found(self, rows: Rows, needs: Floats) -> Changes:
        """Single columns come first, which spares most rows the tables of their combinations."""
        found = self._no_changes(len(needs))
        shortest = np.full(len(needs), np.inf)
        for layout in self._singles:
            cells, lengths = layout.best(rows, needs, limits=shortest)
            is_shorter = lengths < shortest
            shortest[is_shorter] = lengths[is_shorter]
            for column, own in found.cells.items():
                own[is_shorter] = cells[column][is_shorter] if column in cells else np.nan

        left = np.flatnonzero(shortest == np.inf)
        if self._together:
            cells, shortest[left] = self._together.best(
                rows.take(left), needs[left], shortest[left]
            )
            for column, own in found.cells.items():
                own[left] = cells[column]
        return found._replace(is_cleared=shortest < np.inf)

    def _no_changes(self, n_rows: int) -> Changes:
        cells: dict[int, Floats] = {column: np.full(n_rows, np.nan) for column in self.moves}
        return Changes(cells, np.zeros(n_rows, np.bool_))

    def _with_levels_of_inputs(self, rows: Rows) -> Rows:
        """Text that only an expression reads has not been matched with its levels yet."""
        sources = self.model.sources
        for column in (sources.texts - sources.encoded) & self.moves.keys():
            from disjunct.expressions.computing import as_cells  # sqlglot is slow to import

            described = self.model.schema[column]
            rows.values[column] = as_cells(described, rows.inputs[described.name])
        return rows

    def _changed_values(self, rows: Rows, changes: Changes) -> Floats:
        values = rows.values.copy()
        inputs = dict(rows.inputs)
        for column, cells in changes.cells.items():
            changed = np.flatnonzero(~np.isnan(cells))
            values[column, changed] = cells[changed]
            name = self.model.schema[column].name
            if name in inputs:
                moved = as_input(self.moves[column], cells[changed])
                inputs[name] = inputs[name].clone().scatter(changed, moved)
        return self.model.sources.completed(values, inputs)

    def _flags(self, values: Floats) -> Flags:
        """As `classify` decides, which for a card would also find each row's rule."""
        model = self.model
        return np.asarray(model.decide_rows(values, model.probabilities(values)) == model.positive)

    def _listed(self, columns: list[int], most: int = 8) -> str:
        return listing((self.model.schema[column].name for column in columns), most)


def _require_card(model: Model) -> None:
    if not isinstance(model.formula(), SumOfPoints):
        what = "an alert list" if model.kind == "alerts" else "a tree"
        raise DisjunctError(
            f"Only a scorecard can tell what would change a row, and this model is {what}.",
            "Fit one with {treatment=scorecard}.",
        )
    if model.baseline is None or model.baseline.usual is None:
        raise DisjunctError(
            "This card was saved by an earlier release, without the values that training had.",
            "Refresh it on labelled rows, with its points kept, or fit it again.",
        )


def _column_called(name: str, model: Model) -> int:
    names = [*(column.name for column in model.schema), *model.left_out]
    position = position_of(name, names)
    name = names[position]
    if name in model.roles.protected:
        raise DisjunctError(f"{name!r} is protected, so no change in it is advised. Leave it out.")
    if position >= len(model.schema):
        raise DisjunctError(
            f"{name!r} was not learned from, so it cannot be changed. Leave it out."
        )
    column = model.schema[position]
    if column.expression is not None:
        raise DisjunctError(
            f"{name!r} is derived. Name what it comes from: {listing(column.source_names)}."
        )
    return position
