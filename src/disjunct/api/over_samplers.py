"""The samplers that add rows."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from disjunct._arrays import Array, Ints
from disjunct.api.sampler_base import OVER, Sampler
from disjunct.api.strategies import neighbour_count
from disjunct.errors import DisjunctError, listing, unknown
from disjunct.sampling.over import Adasyn, BorderlineSmote, RandomOver, Smote
from disjunct.sampling.resampled import Resampled
from disjunct.sampling.steps import Chain
from disjunct.table.frames import ColumnChoice


class RandomOverSampler(Sampler):
    """Add copies of rare rows, drawn with replacement.

    Parameters
    ----------
    sampling_strategy : str, float, dict or callable, default="auto"
        As in imbalanced-learn. By default, every class grows to the size of the largest.
    random_state : int or generator, optional
    shrinkage : float or dict, optional
        Jitter the copies' numbers by this multiple of Silverman's bandwidth, by class in a dict.
    nominal : list of str or int, optional
        Numeric columns never to jitter.
    n_jobs : int, optional
        Without effect here; accepted so that one sampler can stand in for another.

    Examples
    --------
    >>> RandomOverSampler().fit_resample([[1], [2], [3]], [0, 0, 1])[1].tolist()
    [0, 0, 1, 1]
    """

    _sampling_type = OVER

    def __init__(
        self,
        *,
        sampling_strategy: Any = "auto",
        random_state: Any = None,
        shrinkage: Any = None,
        nominal: ColumnChoice = None,
        n_jobs: int | None = None,
    ) -> None:
        self.sampling_strategy = sampling_strategy
        self.random_state = random_state
        self.shrinkage = shrinkage
        self.nominal = nominal
        self.n_jobs = n_jobs

    @property
    def _reads_cells(self) -> bool:
        return self.shrinkage is not None

    def _chain(self, classes: Array, labels: Ints) -> Chain:
        wanted = self._wanted(classes, labels)
        given = self.shrinkage
        if given is None:
            self.shrinkage_ = None
            return (RandomOver(wanted),)
        by_class = (
            given if isinstance(given, Mapping) else dict.fromkeys(self.sampling_strategy_, given)
        )
        if missing := [label for label in self.sampling_strategy_ if label not in by_class]:
            raise DisjunctError(
                f"shrinkage has no factor for the class(es) {listing(missing)}. Add them."
            )
        if not all(isinstance(each, Real) and float(each) >= 0 for each in by_class.values()):
            raise DisjunctError(f"shrinkage must be a number of 0 or more, not {given!r}.")
        self.shrinkage_ = dict(by_class)
        return (RandomOver(wanted, tuple(by_class.get(label, 0.0) for label in classes.tolist())),)


class Interpolator(Sampler):
    """A sampler whose new rows lie between two others."""

    _sampling_type = OVER
    _interpolates = True


class SMOTE(Interpolator):
    """Add rare rows by interpolating between neighbours, under the HVDM distance.

    A nominal cell, or one that either parent lacks, is copied from the nearer parent.

    Parameters
    ----------
    sampling_strategy : str, float, dict or callable, default="auto"
        As in imbalanced-learn. By default, every class grows to the size of the largest.
    random_state : int or generator, optional
    k_neighbors : int, default=5
        Lowered, with a warning, for a class that has too few rows.
    round_integers : bool, default=True
        Keep columns of whole numbers whole, by unbiased random rounding. If False, they come
        back as floats.
    nominal : list of str or int, optional
        Numeric columns to treat as levels.
    n_jobs : int, optional
        Threads for the neighbour search. The result does not depend on it.

    Examples
    --------
    >>> X = [["a", 1.0], ["a", 2.5], ["b", 7.0], ["b", None], ["b", 9.0]]
    >>> sampler = SMOTE(k_neighbors=1, random_state=0)
    >>> X_new, y_new = sampler.fit_resample(X, [1, 1, 0, 0, 0])
    >>> X_new[-1, 0], sampler.stage_counts_["smote"]
    ('a', {0: 3, 1: 3})
    """

    def __init__(
        self,
        *,
        sampling_strategy: Any = "auto",
        random_state: Any = None,
        k_neighbors: Any = 5,
        round_integers: bool = True,
        nominal: ColumnChoice = None,
        n_jobs: int | None = None,
    ) -> None:
        self.sampling_strategy = sampling_strategy
        self.random_state = random_state
        self.k_neighbors = k_neighbors
        self.round_integers = round_integers
        self.nominal = nominal
        self.n_jobs = n_jobs

    def _chain(self, classes: Array, labels: Ints) -> Chain:
        k = neighbour_count("k_neighbors", self.k_neighbors)
        return (Smote(self._wanted(classes, labels), k, self.round_integers),)


class BorderlineSMOTE(Interpolator):
    """SMOTE from the rare rows on the class border only (Han, Wang and Mao, 2005).

    A row is on the border if at least half of its neighbours, but not all, are of other classes.
    A class that has no such row gets no new rows, with a warning.

    Parameters
    ----------
    sampling_strategy, random_state, k_neighbors, round_integers, nominal, n_jobs
        As in `SMOTE`.
    m_neighbors : int, default=10
        The neighbours that tell whether a row is on the border.
    kind : {"borderline-1", "borderline-2"}, default="borderline-1"
        The second also interpolates toward neighbours of other classes, at most halfway.

    Examples
    --------
    >>> from disjunct import load_dataset
    >>> sampler = BorderlineSMOTE(random_state=0).fit(*load_dataset("german"))
    >>> sampler.stage_counts_["borderline_smote"]
    {0: 700, 1: 700}
    """

    def __init__(
        self,
        *,
        sampling_strategy: Any = "auto",
        random_state: Any = None,
        k_neighbors: Any = 5,
        m_neighbors: Any = 10,
        kind: str = "borderline-1",
        round_integers: bool = True,
        nominal: ColumnChoice = None,
        n_jobs: int | None = None,
    ) -> None:
        self.sampling_strategy = sampling_strategy
        self.random_state = random_state
        self.k_neighbors = k_neighbors
        self.m_neighbors = m_neighbors
        self.kind = kind
        self.round_integers = round_integers
        self.nominal = nominal
        self.n_jobs = n_jobs

    def _chain(self, classes: Array, labels: Ints) -> Chain:
        kinds = ("borderline-1", "borderline-2")
        if self.kind not in kinds:
            raise unknown("kind", str(self.kind), kinds)
        k = neighbour_count("k_neighbors", self.k_neighbors)
        m = neighbour_count("m_neighbors", self.m_neighbors)
        wanted = self._wanted(classes, labels)
        toward_rivals = self.kind == "borderline-2"
        return (BorderlineSmote(wanted, k, self.round_integers, m, toward_rivals),)

    @property
    def in_danger_indices(self) -> Any:
        """Each class's rows that seeded new ones, under imbalanced-learn's name."""
        return self._in_danger

    def _record(self, rows: Resampled, classes: Array, labels: Ints) -> None:
        super()._record(rows, classes, labels)
        seeds = np.unique(rows.source[rows.added])
        self._in_danger = {
            classes.tolist()[label]: seeds[labels[seeds] == label]
            for label in np.unique(labels[seeds])
        }


class ADASYN(Interpolator):
    """SMOTE with more new rows where the rare class is outnumbered (He, Bai, Garcia and Li, 2008).

    Each class gets exactly the rows asked for. If none of its rows has a neighbour of another
    class, this works as plain SMOTE, with a warning.

    Parameters
    ----------
    sampling_strategy, random_state, round_integers, nominal, n_jobs
        As in `SMOTE`.
    n_neighbors : int, default=5

    Examples
    --------
    >>> from disjunct import load_dataset
    >>> ADASYN(random_state=0).fit(*load_dataset("german")).stage_counts_["adasyn"]
    {0: 700, 1: 700}
    """

    def __init__(
        self,
        *,
        sampling_strategy: Any = "auto",
        random_state: Any = None,
        n_neighbors: Any = 5,
        round_integers: bool = True,
        nominal: ColumnChoice = None,
        n_jobs: int | None = None,
    ) -> None:
        self.sampling_strategy = sampling_strategy
        self.random_state = random_state
        self.n_neighbors = n_neighbors
        self.round_integers = round_integers
        self.nominal = nominal
        self.n_jobs = n_jobs

    def _chain(self, classes: Array, labels: Ints) -> Chain:
        k = neighbour_count("n_neighbors", self.n_neighbors)
        return (Adasyn(self._wanted(classes, labels), k, self.round_integers),)
