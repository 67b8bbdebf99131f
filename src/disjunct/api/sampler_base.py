"""What the samplers share: encode, resample, record the origins, and rebuild the input."""

from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin

from disjunct._arrays import Array, Ints
from disjunct._threads import thread_count
from disjunct.api.arguments import labelled_table, seed_from
from disjunct.api.strategies import cleaned_classes, wanted_counts
from disjunct.errors import DisjunctError, require_whole, warn_of
from disjunct.sampling.over import RandomOver, Smote
from disjunct.sampling.resampled import NO_PARTNER, Resampled
from disjunct.sampling.resamplers import RESAMPLERS, resample
from disjunct.sampling.steps import Chain
from disjunct.table.frames import as_tabular, has_names
from disjunct.table.series import (
    column_of,
    frame_like,
    is_frame,
    is_pandas,
    take_rows,
    with_new_numbers,
)
from disjunct.table.table import Table


class Sampler(OneToOneFeatureMixin, BaseEstimator):
    _method: ClassVar[str]
    sampling_strategy: Any
    # The parameters that only some samplers have.
    random_state: Any = 0
    k_neighbors = 5
    n_neighbors = 3
    round_integers = True
    cleaning_strategy: Any = "all"
    nominal: Any = None
    n_jobs: int | None = None

    def fit(self, X: Any, y: Any) -> Self:
        """Resample, and keep only the attributes."""
        self.fit_resample(X, y)
        return self

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        """Return the resampled X and y, in the library and dtypes in which they came.

        Input rows come first, in their order. Afterwards the sampler has these attributes:

        - ``sample_indices_``: for each output row, the input row that it is, copies or grew from;
        - ``partner_indices_``: an interpolated row's second parent, or -1;
        - ``is_added_``: whether a row is a copy or interpolated;
        - ``removed_indices_``: the input rows that are gone;
        - ``stage_counts_``: the rows per class in the input and after each stage.
        """
        X = as_tabular(X)
        table, classes = labelled_table(X, y, self.nominal)
        if len(classes) < 2:
            raise DisjunctError("Resampling needs at least two classes, but y has 1 class.")
        chain = self._chain(classes, table.labels)
        rows = resample(table, chain, seed_from(self.random_state), thread_count(self.n_jobs))
        warn_of(rows.notes)
        self.n_features_in_ = len(table.schema)
        if has_names(X):
            self.feature_names_in_ = np.array(list(X.columns), dtype=object)
        self.sample_indices_, self.partner_indices_ = rows.source, rows.partner
        self.is_added_, self.removed_indices_ = rows.added, rows.removed()
        self.stage_counts_ = {
            stage: dict(zip(classes.tolist(), counts.tolist(), strict=True))
            for stage, counts in rows.stages
        }
        y = y if is_frame(y) else np.asarray(y)
        new_x, new_y = self._rebuilt(X, table, rows), take_rows(y, rows.source)
        if isinstance(chain[0], Smote | RandomOver):  # the old index cannot label new rows
            new_x, new_y = (d.reset_index(drop=True) if is_pandas(d) else d for d in (new_x, new_y))
        return new_x, new_y

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.target_tags.required = True
        tags.estimator_type = "sampler"
        return tags

    def _chain(self, classes: Array, labels: Ints) -> Chain:
        """Our chain, each step given those of our parameters that it has a field for."""
        require_whole("k_neighbors", self.k_neighbors, 1)
        require_whole("n_neighbors", self.n_neighbors, 1)
        steps: list[Any] = list(RESAMPLERS[self._method])
        for place, step in enumerate(steps):
            strategy = self.cleaning_strategy if place else self.sampling_strategy
            if step.balances:
                wanted = wanted_counts(strategy, classes, labels, step.name != "random_under")
                given = {"wanted": tuple(wanted.tolist()), "k": self.k_neighbors}
            else:
                cleaned = cleaned_classes(strategy, classes, labels)
                given = {"classes": tuple(cleaned.tolist()), "k": self.n_neighbors}
            given = self.get_params() | given
            steps[place] = replace(
                step, **{name: given[name] for name in given.keys() & vars(step)}
            )
        return tuple(steps)

    def _rebuilt(self, X: Any, table: Table, rows: Resampled) -> Any:
        if not isinstance(RESAMPLERS[self._method][0], Smote):
            return take_rows(X, rows.source)
        n_kept, as_floats = int((~rows.added).sum()), not self.round_integers
        if not is_frame(X) and X.dtype.kind in "iuf":
            dtype = np.float64 if as_floats and X.dtype.kind != "f" else X.dtype
            if not table.n_levels.any() and (
                dtype != np.int64 or np.abs(table.values).max() < 2**53
            ):
                return rows.table.values.T.astype(dtype, copy=False)
        columns = []
        for place, values in enumerate(rows.table.values):
            column = column_of(X, place)
            if table.n_levels[place]:  # take the very cell, from whichever parent it came
                seeds = table.values[place, rows.source]
                from_seed = (values == seeds) | (np.isnan(values) & np.isnan(seeds))
                from_seed |= rows.partner == NO_PARTNER
                columns.append(take_rows(column, np.where(from_seed, rows.source, rows.partner)))
            else:
                columns.append(
                    with_new_numbers(column, rows.source[:n_kept], values[n_kept:], as_floats)
                )
        return frame_like(X, columns)
