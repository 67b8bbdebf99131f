"""What the paper reports."""

import csv
from pathlib import Path
from typing import NamedTuple

from disjunct.study.results import Figure


class PaperSet(NamedTuple):
    rows: int
    positives: int
    share: float  # as the paper's Table 2 states it


SETS = {
    "sonar": PaperSet(208, 97, 0.4637),
    "bupa": PaperSet(345, 145, 0.4203),
    "pima": PaperSet(768, 268, 0.3477),
    "german": PaperSet(1000, 300, 0.3000),
    "haberman": PaperSet(306, 81, 0.2647),
    "new-thyroid": PaperSet(215, 35, 0.1628),
    "ecoli": PaperSet(336, 35, 0.1042),
    "satimage": PaperSet(6435, 626, 0.0973),
    "flag": PaperSet(194, 17, 0.0876),
    "glass": PaperSet(214, 17, 0.0794),
}


def is_paper_set(name: str, rows: int, positives: int) -> bool:
    """A researcher's own table may share a name with one of the ten."""
    return name in SETS and SETS[name][:2] == (rows, positives)


def published_figures(name: str | None, treatment: str) -> dict[str, Figure]:
    """A cell of Tables 3 to 5, as fractions; undefined for any other data set."""
    with Path(__file__).with_name("published.csv").open(encoding="utf-8") as file:
        rows = [
            r for r in csv.DictReader(file) if (r["dataset"], r["treatment"]) == (name, treatment)
        ]
    return {
        key: Figure(
            round(float(rows[0][key]) / 100, 6), round(float(rows[0][f"{key}_sd"]) / 100, 6), 10
        )
        if rows
        else Figure(None, None)
        for key in ("auc", "ec")
    }
