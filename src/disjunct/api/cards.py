"""The methods of a classifier that holds a scorecard."""

from typing import Any

from sklearn.utils.metaestimators import available_if

from disjunct._arrays import Floats
from disjunct.api.changed_frames import with_changes
from disjunct.api.fitting import BinaryClassifier
from disjunct.errors import warn_of
from disjunct.models.grades import points_by_rule, totals_of
from disjunct.models.treatments import recipe_of
from disjunct.scoring.python_rows import positions_in
from disjunct.table.frames import ColumnChoice, as_tabular, column_names, has_names, positions_of
from disjunct.what_if.advice import Adviser
from disjunct.what_if.gains import Rows


class CardClassifier(BinaryClassifier):
    def _holds_a_card(self) -> bool:
        """Or will, once it is fitted."""
        if hasattr(self, "_model"):
            return self._model.kind == "scorecard"
        return recipe_of(self._treatment).kind.name == "scorecard"

    @available_if(_holds_a_card)
    def points(self, X: Any, by_rule: bool = False) -> Floats:
        """Return each row's total on the card's scale or, `by_rule`, a column for each rule."""
        values = self._values(X)
        if by_rule:
            return points_by_rule(self._model, values).T
        return totals_of(self._model, values)

    @available_if(_holds_a_card)
    def what_if(
        self, X: Any, columns: ColumnChoice, *, threshold: Any = None, budget: Any = None
    ) -> Any:
        """Return X with the smallest change that clears each flagged row.

        That is a change in the fewest columns, and then the shortest move among the training rows.
        A row that no change clears is left as it is, and a warning counts those.

        Parameters
        ----------
        X : array, or pandas or polars frame
        columns : list of str or int
            Those that may change, within the policy's ``can_change``.
        threshold, budget : optional
            As in `predict`.
        """
        X = as_tabular(X)
        rows = self._rows(X)
        model = self._model.at(threshold, budget)
        if model.by_name and has_names(X):
            names = column_names(X)
        else:
            names = list(model.inputs) or model.input_names()
        adviser = Adviser(model, [names[each] for each in sorted(positions_of(columns, names))])
        changes = adviser.changes(Rows(rows.values, rows.inputs))
        warn_of(adviser.notes())
        positions = positions_in(X, model, model.sources, type(self).__name__)
        by_position = {
            positions[column]: (model.schema[column], cells)
            for column, cells in changes.cells.items()
        }
        return with_changes(X, by_position)
