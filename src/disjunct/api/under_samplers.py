"""The samplers that remove rows."""

from numbers import Real
from typing import Any

import numpy as np

from disjunct._arrays import Array, Ints
from disjunct.api.sampler_base import CLEAN, UNDER, Sampler, as_ours
from disjunct.api.strategies import cleaned_classes, neighbour_count
from disjunct.errors import DisjunctError, require_whole, unknown
from disjunct.sampling.steps import Chain
from disjunct.sampling.under import Enn, NeighbourhoodCleaning, OneSided, RandomUnder, Tomek
from disjunct.table.frames import ColumnChoice
from disjunct.table.table import rarest


class RandomUnderSampler(Sampler):
    """Keep a random subset of the common rows.

    Parameters
    ----------
    sampling_strategy : str, float, dict or callable, default="auto"
        As in imbalanced-learn. By default, every class shrinks to the size of the smallest.
    random_state : int or generator, optional
    replacement : bool, default=False
        Whether a row may be drawn more than once.
    nominal, n_jobs : optional
        Without effect here; accepted so that one sampler can stand in for another.

    Examples
    --------
    >>> RandomUnderSampler().fit_resample([[1], [2], [3]], [0, 0, 1])[1].tolist()
    [0, 1]
    """

    _sampling_type = UNDER
    _reads_cells = False

    def __init__(
        self,
        *,
        sampling_strategy: Any = "auto",
        random_state: Any = None,
        replacement: bool = False,
        nominal: ColumnChoice = None,
        n_jobs: int | None = None,
    ) -> None:
        self.sampling_strategy = sampling_strategy
        self.random_state = random_state
        self.replacement = replacement
        self.nominal = nominal
        self.n_jobs = n_jobs

    def _chain(self, classes: Array, labels: Ints) -> Chain:
        return (RandomUnder(self._wanted(classes, labels), bool(self.replacement)),)


class Cleaner(Sampler):
    """A sampler that removes rows for what their neighbours are, so it cannot promise counts."""

    _sampling_type = CLEAN

    def _classes(self, classes: Array, labels: Ints) -> tuple[bool, ...]:
        cleaned = cleaned_classes(self.sampling_strategy, classes, labels)
        self.sampling_strategy_ = dict.fromkeys(
            classes[cleaned].tolist(), int(np.bincount(labels).min())
        )
        return tuple(cleaned.tolist())


class TomekLinks(Cleaner):
    """Remove pairs of rows from different classes that are each other's nearest neighbour.

    Parameters
    ----------
    sampling_strategy : str, list or callable, default="all"
        The classes that may lose rows; "auto" spares the smallest. No class is ever emptied.
    nominal : list of str or int, optional
    n_jobs : int, optional

    Examples
    --------
    >>> sampler = TomekLinks().fit([[0], [1], [5], [5], [9], [10]], [0, 0, 0, 1, 1, 1])
    >>> sampler.removed_indices_.tolist()
    [2, 3]
    """

    def __init__(
        self,
        *,
        sampling_strategy: Any = "all",
        nominal: ColumnChoice = None,
        n_jobs: int | None = None,
    ) -> None:
        self.sampling_strategy = sampling_strategy
        self.nominal = nominal
        self.n_jobs = n_jobs

    def _chain(self, classes: Array, labels: Ints) -> Chain:
        return (Tomek(self._classes(classes, labels)),)


class EditedNearestNeighbours(Cleaner):
    """Remove each row that most of its nearest neighbours disagree with (Wilson's rule).

    Parameters
    ----------
    sampling_strategy : str, list or callable, default="all"
        The classes that may lose rows; "auto" spares the smallest. No class is ever emptied.
    n_neighbors : int, default=3
    kind_sel : {"mode", "all"}, default="mode"
        With "all", one neighbour that disagrees is enough to remove a row.
    nominal : list of str or int, optional
    n_jobs : int, optional

    Examples
    --------
    >>> X, y = [[0], [1], [2], [3], [10], [11], [12]], [0, 0, 1, 0, 1, 1, 1]
    >>> EditedNearestNeighbours().fit(X, y).removed_indices_.tolist()
    [2]
    """

    def __init__(
        self,
        *,
        sampling_strategy: Any = "all",
        n_neighbors: Any = 3,
        kind_sel: str = "mode",
        nominal: ColumnChoice = None,
        n_jobs: int | None = None,
    ) -> None:
        self.sampling_strategy = sampling_strategy
        self.n_neighbors = n_neighbors
        self.kind_sel = kind_sel
        self.nominal = nominal
        self.n_jobs = n_jobs

    def _chain(self, classes: Array, labels: Ints) -> tuple[Enn]:
        if self.kind_sel not in ("mode", "all"):
            raise unknown("kind_sel", str(self.kind_sel), ["mode", "all"])
        k = neighbour_count("n_neighbors", self.n_neighbors)
        return (Enn(self._classes(classes, labels), k, self.kind_sel == "all"),)


class NeighbourhoodCleaningRule(Cleaner):
    """Remove the common rows that are outvoted, or that outvote a rare row (Laurikkala, 2001).

    Parameters
    ----------
    sampling_strategy : str, list or callable, default="auto"
        The classes that may lose rows; by default, all but the smallest.
    edited_nearest_neighbours : EditedNearestNeighbours, optional
        Finds the outvoted rows.
    n_neighbors : int, default=3
    threshold_cleaning : float, default=0.5
        A class loses rows for outvoting rare ones only if it is this many times their class's size.
    nominal : list of str or int, optional
    n_jobs : int, optional

    Examples
    --------
    >>> X, y = [[0], [1], [2], [3], [4], [20], [21], [22]], [0, 0, 0, 0, 1, 1, 1, 0]
    >>> NeighbourhoodCleaningRule().fit(X, y).removed_indices_.tolist()
    [1, 2, 3, 7]
    """

    def __init__(
        self,
        *,
        sampling_strategy: Any = "auto",
        edited_nearest_neighbours: Any = None,
        n_neighbors: Any = 3,
        threshold_cleaning: float = 0.5,
        nominal: ColumnChoice = None,
        n_jobs: int | None = None,
    ) -> None:
        self.sampling_strategy = sampling_strategy
        self.edited_nearest_neighbours = edited_nearest_neighbours
        self.n_neighbors = n_neighbors
        self.threshold_cleaning = threshold_cleaning
        self.nominal = nominal
        self.n_jobs = n_jobs

    def _chain(self, classes: Array, labels: Ints) -> Chain:
        size = self.threshold_cleaning
        k = neighbour_count("n_neighbors", self.n_neighbors)
        if not isinstance(size, Real) or not size >= 0:
            raise DisjunctError(f"threshold_cleaning must be a number of 0 or more, not {size!r}.")
        usual = EditedNearestNeighbours(sampling_strategy=self.sampling_strategy, n_neighbors=k)
        self.edited_nearest_neighbours_ = as_ours(self.edited_nearest_neighbours, usual)
        (editing,) = self.edited_nearest_neighbours_._chain(classes, labels)
        counts = np.bincount(labels)
        is_large = (counts >= size * counts.min()) & (np.arange(len(counts)) != rarest(counts))
        self.classes_to_clean_ = classes[is_large].tolist()
        return (NeighbourhoodCleaning(self._classes(classes, labels), k, float(size), editing),)


class OneSidedSelection(Cleaner):
    """Remove the redundant common rows, then those in Tomek links (Kubat and Matwin, 1997).

    Parameters
    ----------
    sampling_strategy : str, list or callable, default="auto"
        The classes that may lose rows; by default, all but the smallest.
    random_state : int or generator, optional
    n_neighbors : int, optional
        The neighbours that judge whether a row is redundant; by default 1.
    n_seeds_S : int, default=1
        The rows of each common class to start from.
    nominal : list of str or int, optional
    n_jobs : int, optional

    Examples
    --------
    >>> from disjunct import load_dataset
    >>> OneSidedSelection(random_state=0).fit(*load_dataset("german")).stage_counts_["oss"][1]
    300
    """

    def __init__(
        self,
        *,
        sampling_strategy: Any = "auto",
        random_state: Any = None,
        n_neighbors: Any = None,
        n_seeds_S: int = 1,
        nominal: ColumnChoice = None,
        n_jobs: int | None = None,
    ) -> None:
        self.sampling_strategy = sampling_strategy
        self.random_state = random_state
        self.n_neighbors = n_neighbors
        self.n_seeds_S = n_seeds_S
        self.nominal = nominal
        self.n_jobs = n_jobs

    def _chain(self, classes: Array, labels: Ints) -> Chain:
        # Here, an estimator's neighbours do not include the row itself.
        given = 1 if self.n_neighbors is None else self.n_neighbors
        k = getattr(given, "n_neighbors", given)
        require_whole("n_neighbors", k, 1)
        require_whole("n_seeds_S", self.n_seeds_S, 1)
        return (OneSided(self._classes(classes, labels), k, self.n_seeds_S),)
