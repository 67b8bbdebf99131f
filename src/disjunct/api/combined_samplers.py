"""SMOTE, then a cleaning of all rows."""

from typing import Any

from disjunct._arrays import Array, Ints
from disjunct.api.over_samplers import SMOTE
from disjunct.api.sampler_base import Sampler, as_ours
from disjunct.api.under_samplers import EditedNearestNeighbours, TomekLinks
from disjunct.sampling.steps import Chain
from disjunct.table.frames import ColumnChoice


class _SmoteThenClean(SMOTE):
    smote: Any

    def _chain(self, classes: Array, labels: Ints) -> Chain:
        own = {name: getattr(self, name) for name in SMOTE().get_params()}
        self.smote_ = as_ours(self.smote, SMOTE(**own))
        chain = (*self.smote_._chain(classes, labels), *self._cleaner()._chain(classes, labels))
        self.sampling_strategy_ = self.smote_.sampling_strategy_
        return chain

    def _setting(self, name: str) -> Any:
        """A `smote` that is given brings its own."""
        own = getattr(self.smote, name, None)
        return getattr(self, name) if own is None else own

    def _cleaner(self) -> Sampler:
        raise NotImplementedError


class SMOTETomek(_SmoteThenClean):
    """SMOTE, then the removal of Tomek links among all rows.

    Parameters
    ----------
    sampling_strategy, random_state, k_neighbors, round_integers, nominal, n_jobs
        As in `SMOTE`.
    cleaning_strategy : str, list or callable, default="all"
        The classes that may lose rows, named by their sizes in the input.
    smote, tomek : SMOTE and TomekLinks, optional
        Ours or imbalanced-learn's. Their settings take the place of those above.

    Examples
    --------
    >>> from disjunct import load_dataset
    >>> list(SMOTETomek(random_state=0).fit(*load_dataset("german")).stage_counts_)
    ['input', 'smote', 'tomek']
    """

    def __init__(
        self,
        *,
        sampling_strategy: Any = "auto",
        random_state: Any = None,
        k_neighbors: Any = 5,
        cleaning_strategy: Any = "all",
        smote: Any = None,
        tomek: Any = None,
        round_integers: bool = True,
        nominal: ColumnChoice = None,
        n_jobs: int | None = None,
    ) -> None:
        self.sampling_strategy = sampling_strategy
        self.random_state = random_state
        self.k_neighbors = k_neighbors
        self.cleaning_strategy = cleaning_strategy
        self.smote = smote
        self.tomek = tomek
        self.round_integers = round_integers
        self.nominal = nominal
        self.n_jobs = n_jobs

    def _cleaner(self) -> Sampler:
        self.tomek_ = as_ours(self.tomek, TomekLinks(sampling_strategy=self.cleaning_strategy))
        return self.tomek_


class SMOTEENN(_SmoteThenClean):
    """SMOTE, then Wilson's edited nearest neighbours among all rows.

    Parameters
    ----------
    sampling_strategy, random_state, k_neighbors, round_integers, nominal, n_jobs
        As in `SMOTE`.
    n_neighbors : int, default=3
        The neighbours that vote on each row.
    cleaning_strategy : str, list or callable, default="all"
        The classes that may lose rows, named by their sizes in the input.
    smote, enn : SMOTE and EditedNearestNeighbours, optional
        Ours or imbalanced-learn's. Their settings take the place of those above.

    Examples
    --------
    >>> from disjunct import load_dataset
    >>> SMOTEENN(random_state=0).fit(*load_dataset("german")).stage_counts_["smote"]
    {0: 700, 1: 700}
    """

    def __init__(
        self,
        *,
        sampling_strategy: Any = "auto",
        random_state: Any = None,
        k_neighbors: Any = 5,
        n_neighbors: Any = 3,
        cleaning_strategy: Any = "all",
        smote: Any = None,
        enn: Any = None,
        round_integers: bool = True,
        nominal: ColumnChoice = None,
        n_jobs: int | None = None,
    ) -> None:
        self.sampling_strategy = sampling_strategy
        self.random_state = random_state
        self.k_neighbors = k_neighbors
        self.n_neighbors = n_neighbors
        self.cleaning_strategy = cleaning_strategy
        self.smote = smote
        self.enn = enn
        self.round_integers = round_integers
        self.nominal = nominal
        self.n_jobs = n_jobs

    def _cleaner(self) -> Sampler:
        usual = EditedNearestNeighbours(
            sampling_strategy=self.cleaning_strategy, n_neighbors=self.n_neighbors
        )
        self.enn_ = as_ours(self.enn, usual)
        return self.enn_
