"""Score rows with an exported Python module, and with PMML in JPMML, an independent evaluator."""

import datetime
import os
import shutil
from functools import cache

import pandas as pd
import pytest


def module_of(source):
    names = {}
    exec(compile(source, "model.py", "exec"), names)
    return names


def by_module(source, rows, n_reasons=0):
    """With the columns of `predict`. `rows` are dicts."""
    predict = module_of(source)["predict"]
    answers = pd.DataFrame([predict(row) for row in rows])
    for name, lists in (("reason", answers["reasons"]), ("reason_code", answers["reason_codes"])):
        for place in range(n_reasons):
            answers[f"{name}_{place + 1}"] = [(each[place:] or [None])[0] for each in lists]
    return answers.astype({"prediction": str}).drop(columns=["reasons", "reason_codes"])


def as_requests(frame):
    """Each row as a service would get it in JSON."""

    def plain(cell):
        if pd.isna(cell):
            return None
        if isinstance(cell, datetime.date):
            return cell.isoformat()
        return cell.item() if hasattr(cell, "item") else cell

    singles = frame.select_dtypes("float32").columns
    frame = frame.astype(dict.fromkeys(singles, str)).astype(dict.fromkeys(singles, float))
    return [{name: plain(cell) for name, cell in row.items()} for row in frame.to_dict("records")]


@cache
def _java():
    if shutil.which("java") is None:
        (pytest.fail if os.environ.get("DISJUNCT_TEST_SERVERS") else pytest.skip)(
            "Java is not installed"
        )
    from jpmml_evaluator.py4j import Py4JBackend

    return Py4JBackend()  # in a process of its own, which ends with this one


def by_pmml(document, rows):
    """`rows` are dicts."""
    backend = _java()
    from jpmml_evaluator import make_evaluator

    evaluator = make_evaluator(document.encode(), backend=backend).verify()
    names = [each.getName() for each in evaluator.getInputFields()]
    return pd.DataFrame([evaluator.evaluate({name: row[name] for name in names}) for row in rows])
