"""study.json and paper.json. Their schemas are the records in `study` and `paper`."""

from pathlib import Path

import msgspec

from disjunct._files import Json, PathLike, json_text, jsonable, write_together
from disjunct._text import csv_text
from disjunct.paper.results import PaperResults
from disjunct.report.study_page import study_page
from disjunct.storage.versions import PAPER, STUDY, stamp
from disjunct.study.results import StudyResults

STUDY_FILES = ("study.json", "folds.csv", "report.html")


def as_document(results: StudyResults | PaperResults) -> Json:
    document: Json = jsonable(results)
    return stamp(STUDY if isinstance(results, StudyResults) else PAPER) | document


def write_study(document: Json, folder: PathLike, raw: bool) -> None:
    results = msgspec.convert(document, StudyResults)
    folds = csv_text(list(results.folds[0]), [list(row.values()) for row in results.folds], raw)
    contents = (json_text(document), folds, study_page(results))
    write_together({Path(folder, n): text for n, text in zip(STUDY_FILES, contents, strict=True)})
