"""What the samplers share: encode, resample, record the origins, and rebuild the input."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin
from sklearn.utils import InputTags, Tags

from disjunct._arrays import Array, Ints
from disjunct._threads import thread_count
from disjunct.api.arguments import encode_labels, labelled_table, require_same_length, seed_from
from disjunct.api.resampled_frames import dense, label_vector, labels_like, rebuilt, sparse_like
from disjunct.api.strategies import wanted_counts
from disjunct.errors import DisjunctError, warn_of
from disjunct.sampling.resampled import Resampled
from disjunct.sampling.resamplers import resample
from disjunct.sampling.steps import Chain
from disjunct.table.frames import as_tabular, has_names
from disjunct.table.series import is_pandas, take_rows
from disjunct.table.table import Table

Ours = TypeVar("Ours", bound="Sampler")
# imbalanced-learn's words, by which its ensembles tell samplers apart.
OVER = "over-sampling"
UNDER = "under-sampling"
CLEAN = "clean-sampling"


class Sampler(OneToOneFeatureMixin, BaseEstimator):
    _sampling_type: ClassVar[str]
    _interpolates: ClassVar[bool] = False
    sampling_strategy: Any
    sampling_strategy_: dict[Any, int]
    # The parameters that only some samplers have.
    random_state: Any = 0
    round_integers = False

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
        - ``stage_counts_``: the rows per class in the input and after each stage;
        - ``sampling_strategy_``: as in imbalanced-learn.
        """
        given = X
        X = X.tocsr() if hasattr(X, "tocsr") else as_tabular(X)
        vector = label_vector(y)
        if self._reads_cells:
            cells = dense(X)
            table, classes = labelled_table(cells, vector, self._setting("nominal"))
        else:  # whatever the cells hold, they are copied as they are
            classes, labels = encode_labels(vector)
            require_same_length(X.shape[0], labels, "y")
            table = Table((), np.empty((0, len(labels))), labels, len(classes))
        if len(classes) < 2:
            raise DisjunctError("Resampling needs at least two classes, but y has 1 class.")
        chain = self._chain(classes, table.labels)
        seed = seed_from(self._setting("random_state"))
        rows = resample(table, chain, seed, thread_count(self._setting("n_jobs")))
        warn_of(rows.notes)

        self.n_features_in_ = X.shape[1]
        self.__dict__.pop("feature_names_in_", None)
        if has_names(X):
            self.feature_names_in_ = np.array(list(X.columns), dtype=object)
        self._record(rows, classes, table.labels)

        if self._reads_cells and self._sampling_type == OVER:
            new_x = rebuilt(cells, table, rows, as_floats=not self._setting("round_integers"))
        else:
            new_x = take_rows(X, rows.source)
        new_x = sparse_like(given, new_x)
        new_y = labels_like(y, rows.source)
        if self._sampling_type == OVER:
            return _with_new_index(new_x), _with_new_index(new_y)
        return new_x, new_y

    def __sklearn_tags__(self) -> Any:
        usual = super().__sklearn_tags__()
        tags = _Tags(estimator_type="sampler", target_tags=usual.target_tags)
        tags.input_tags = _InputTags(allow_nan=True, string=True, sparse=True)
        tags.target_tags.required = True
        return tags

    @property
    def _reads_cells(self) -> bool:
        return True

    def _setting(self, name: str) -> Any:
        return getattr(self, name)

    def _chain(self, classes: Array, labels: Ints) -> Chain:
        """Its steps. This also checks the parameters, and sets `sampling_strategy_`."""
        raise NotImplementedError

    def _wanted(self, classes: Array, labels: Ints) -> tuple[int, ...]:
        """Each class's rows after resampling. `sampling_strategy_` gets those added or kept."""
        adding = self._sampling_type == OVER
        wanted, targeted = wanted_counts(self.sampling_strategy, classes, labels, adding)
        counts = wanted - np.bincount(labels) if adding else wanted
        self.sampling_strategy_ = dict(
            zip(classes[targeted].tolist(), counts[targeted].tolist(), strict=True)
        )
        return tuple(wanted.tolist())

    def _record(self, rows: Resampled, classes: Array, labels: Ints) -> None:
        self.sample_indices_ = _Seeds.of(rows.source) if self._interpolates else rows.source
        self.partner_indices_ = rows.partner
        self.is_added_ = rows.added
        self.removed_indices_ = rows.removed()
        self.stage_counts_ = {
            stage: dict(zip(classes.tolist(), counts.tolist(), strict=True))
            for stage, counts in rows.stages
        }


def _with_new_index(data: Any) -> Any:
    """pandas' old index cannot label new rows."""
    return data.reset_index(drop=True) if is_pandas(data) else data


def as_ours(given: Any, usual: Ours) -> Ours:
    """Our sampler with the settings of a given namesake, which may be imbalanced-learn's."""
    if given is None:
        return usual
    name = type(usual).__name__
    if type(given).__name__ != name:
        raise DisjunctError(f"Expected a {name}, not {given!r}. Pass one, or None.")
    taken = usual.get_params(deep=False)
    settings = given.get_params(deep=False)
    usual.set_params(**{name: value for name, value in settings.items() if name in taken})
    return usual


class _Seeds(np.ndarray[Any, Any]):
    """`balanced_batch_generator` shuffles `sample_indices_` in place, and serves those input rows.

    It would lose every synthetic row without a word, so the shuffle is refused.
    """

    is_guarded = False  # copies and views are not

    @classmethod
    def of(cls, source: Ints) -> Ints:
        seeds = source.view(cls)
        seeds.is_guarded = True
        return seeds

    def __setitem__(self, key: Any, value: Any) -> None:
        if self.is_guarded:
            raise DisjunctError(
                "This sampler makes synthetic rows, which `sample_indices_` cannot stand for, so "
                "a batch generator would drop them. Make batches from what `fit_resample` returns."
            )
        super().__setitem__(key, value)


# imbalanced-learn reads these beside scikit-learn's own tags.
@dataclass
class _InputTags(InputTags):
    dataframe: bool = True


@dataclass(frozen=True)
class _SamplerTags:
    sample_indices: bool = True


@dataclass
class _Tags(Tags):
    sampler_tags: _SamplerTags = _SamplerTags()
