"""The seven samplers. Each takes numbers, text and gaps, and fits imbalanced-learn's Pipeline."""

from typing import Any

from disjunct.api.sampler_base import Sampler
from disjunct.table.frames import ColumnChoice


class _RandomSampler(Sampler):
    def __init__(
        self,
        *,
        sampling_strategy: Any = "auto",
        random_state: Any = None,
        nominal: ColumnChoice = None,
        n_jobs: int | None = None,
    ) -> None:
        self.sampling_strategy = sampling_strategy
        self.random_state = random_state
        self.nominal = nominal
        self.n_jobs = n_jobs


class RandomOverSampler(_RandomSampler):
    """Add copies of rare rows, drawn with replacement.

    Parameters
    ----------
    sampling_strategy : str, float, dict or callable, default="auto"
        As in imbalanced-learn. By default, every class grows to the size of the largest.
    random_state : int or generator, optional
    nominal, n_jobs : optional
        Without effect here; accepted so that one sampler can stand in for another.

    Examples
    --------
    >>> RandomOverSampler().fit_resample([[1], [2], [3]], [0, 0, 1])[1].tolist()
    [0, 0, 1, 1]
    """

    _method = "random_over"


class RandomUnderSampler(_RandomSampler):
    """Keep a random subset of the common rows.

    Parameters
    ----------
    sampling_strategy : str, float, dict or callable, default="auto"
        As in imbalanced-learn. By default, every class shrinks to the size of the smallest.
    random_state : int or generator, optional
    nominal, n_jobs : optional
        Without effect here; accepted so that one sampler can stand in for another.

    Examples
    --------
    >>> RandomUnderSampler().fit_resample([[1], [2], [3]], [0, 0, 1])[1].tolist()
    [0, 1]
    """

    _method = "random_under"


class SMOTE(Sampler):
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

    _method = "smote"

    def __init__(
        self,
        *,
        sampling_strategy: Any = "auto",
        random_state: Any = None,
        k_neighbors: int = 5,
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


class TomekLinks(Sampler):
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

    _method = "tomek"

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


class EditedNearestNeighbours(Sampler):
    """Remove each row that most of its nearest neighbours disagree with (Wilson's rule).

    Parameters
    ----------
    sampling_strategy : str, list or callable, default="all"
        The classes that may lose rows; "auto" spares the smallest. No class is ever emptied.
    n_neighbors : int, default=3
    nominal : list of str or int, optional
    n_jobs : int, optional

    Examples
    --------
    >>> X, y = [[0], [1], [2], [3], [10], [11], [12]], [0, 0, 1, 0, 1, 1, 1]
    >>> EditedNearestNeighbours().fit(X, y).removed_indices_.tolist()
    [2]
    """

    _method = "enn"

    def __init__(
        self,
        *,
        sampling_strategy: Any = "all",
        n_neighbors: int = 3,
        nominal: ColumnChoice = None,
        n_jobs: int | None = None,
    ) -> None:
        self.sampling_strategy = sampling_strategy
        self.n_neighbors = n_neighbors
        self.nominal = nominal
        self.n_jobs = n_jobs


class SMOTETomek(SMOTE):
    """SMOTE, then the removal of Tomek links among all rows.

    Parameters
    ----------
    sampling_strategy, random_state, k_neighbors, round_integers, nominal, n_jobs
        As in `SMOTE`.
    cleaning_strategy : str, list or callable, default="all"
        The classes that may lose rows, named by their sizes in the input.

    Examples
    --------
    >>> from disjunct import load_dataset
    >>> list(SMOTETomek(random_state=0).fit(*load_dataset("german")).stage_counts_)
    ['input', 'smote', 'tomek']
    """

    _method = "smote_tomek"

    def __init__(
        self,
        *,
        sampling_strategy: Any = "auto",
        random_state: Any = None,
        k_neighbors: int = 5,
        cleaning_strategy: Any = "all",
        round_integers: bool = True,
        nominal: ColumnChoice = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(
            sampling_strategy=sampling_strategy,
            random_state=random_state,
            k_neighbors=k_neighbors,
            round_integers=round_integers,
            nominal=nominal,
            n_jobs=n_jobs,
        )
        self.cleaning_strategy = cleaning_strategy


class SMOTEENN(SMOTE):
    """SMOTE, then Wilson's edited nearest neighbours among all rows.

    Parameters
    ----------
    sampling_strategy, random_state, k_neighbors, round_integers, nominal, n_jobs
        As in `SMOTE`.
    n_neighbors : int, default=3
        The neighbours that vote on each row.
    cleaning_strategy : str, list or callable, default="all"
        The classes that may lose rows, named by their sizes in the input.

    Examples
    --------
    >>> from disjunct import load_dataset
    >>> SMOTEENN(random_state=0).fit(*load_dataset("german")).stage_counts_["smote"]
    {0: 700, 1: 700}
    """

    _method = "smote_enn"

    def __init__(
        self,
        *,
        sampling_strategy: Any = "auto",
        random_state: Any = None,
        k_neighbors: int = 5,
        n_neighbors: int = 3,
        cleaning_strategy: Any = "all",
        round_integers: bool = True,
        nominal: ColumnChoice = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(
            sampling_strategy=sampling_strategy,
            random_state=random_state,
            k_neighbors=k_neighbors,
            round_integers=round_integers,
            nominal=nominal,
            n_jobs=n_jobs,
        )
        self.n_neighbors = n_neighbors
        self.cleaning_strategy = cleaning_strategy
