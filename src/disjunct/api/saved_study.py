"""A finished study, and its files."""

import copy
from pathlib import Path
from typing import Any

import msgspec

from disjunct._files import Json, PathLike, jsonable, reporting_damage
from disjunct.report.pages import framed
from disjunct.report.study_page import study_page
from disjunct.storage.results_file import STUDY_FILES, write_study
from disjunct.storage.versions import STUDY, read_versioned
from disjunct.study.results import StudyResults


class Study:
    """What `run_study` found. In a notebook it displays its report.

    Measures are fractions, and an undefined figure is None.

    Attributes
    ----------
    verdict : dict
        ``use``, the readable model to fit; ``rebalancing``, by learner; ``text``; and, against
        the ``baseline``, ``better``, ``worse``, ``comparisons`` and the ``recommended`` tree.
    treatments : dict
        For each treatment, each measure's ``mean``, ``sd`` and ``folds``, and the pooled curves.
    folds : list of dict
        One record per treatment and fold.
    rules : list of dict
        The audited rules of the recommended tree, fitted on all rows.
    data, settings : dict
        What was studied, and how.

    Examples
    --------
    >>> from disjunct import load_dataset, run_study
    >>> study = run_study(*load_dataset("haberman"), ["unpruned", "smote"], repeats=1)
    >>> study.summary()["treatment"].to_list()
    ['unpruned', 'smote']
    """

    def __init__(self, document: Json) -> None:
        self._document: Json = jsonable(document)
        self.data: Json = self._document["data"]
        self.settings: Json = self._document["settings"]
        self.treatments: Json = self._document["treatments"]
        self.verdict: Json = self._document["verdict"]
        self.folds: list[Json] = self._document["folds"]
        model = self._document["model"]
        self.rules: list[Json] = model["rules"] if model else []

    def to_dict(self) -> Json:
        """Return a copy of the content of study.json."""
        return copy.deepcopy(self._document)

    def summary(self) -> Any:
        """Return a polars frame of each treatment's mean measures."""
        import polars as pl

        measures = [key for key in self.folds[0] if key not in ("treatment", "repeat", "fold")]
        return pl.DataFrame(
            {"treatment": name} | {key: summary[key]["mean"] for key in measures}
            for name, summary in self.treatments.items()
        )

    def to_html(self) -> str:
        """Return the report as one self-contained page."""
        return study_page(msgspec.convert(self._document, StudyResults))

    def save(self, folder: PathLike, *, raw: bool = False) -> None:
        """Write study.json, folds.csv and report.html into a folder.

        Parameters
        ----------
        folder : path
        raw : bool, default=False
            Do not escape text that a spreadsheet would run as a formula.
        """
        write_study(self._document, folder, raw)

    def __repr__(self) -> str:
        return f"<Study of {len(self.treatments)} treatments. {self.verdict['text']}>"

    def _repr_html_(self) -> str:
        return framed(self.to_html())


def load_study(path: PathLike) -> Study:
    """Open a saved study.

    Parameters
    ----------
    path : path
        A study.json, or the folder that holds it.

    Returns
    -------
    Study

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from disjunct import load_dataset, run_study
    >>> study = run_study(*load_dataset("haberman"), treatments=["pruned"], repeats=1)
    >>> with TemporaryDirectory() as folder:
    ...     study.save(folder)
    ...     load_study(folder).verdict["recommended"]
    'pruned'
    """
    path = Path(path, STUDY_FILES[0]) if Path(path).is_dir() else path
    document = read_versioned(path, STUDY)
    with reporting_damage(path):
        msgspec.convert(document, StudyResults)
        return Study(document)
