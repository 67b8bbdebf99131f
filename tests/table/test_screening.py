"""The guards against a faked result: copies, repeated cases and leaks."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from samples import ROOT, SHARED, needs_shared, noise

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")]


def fit_says(cli, frame, *more):
    frame.to_csv("t.csv", index=False)
    return cli("fit t.csv --target y --treatment pruned --out m.json", *more).err


def test_repeated_positives_are_warned_of_and_can_be_kept_together(cli):
    data, labels = noise(900, 50 / 900)
    frame = pd.DataFrame(data).add_prefix("x").assign(y=labels)
    assert "--group duplicates" in fit_says(cli, pd.concat([frame, frame[:50], frame[:50]]))
    cli("study t.csv --group duplicates --treatments soft --repeats 1 --folds 5 --out o")
    assert json.loads(Path("o/study.json").read_text())["treatments"]["soft"]["auc"]["mean"] < 0.65


def test_repeated_patients_suggest_a_group(cli):
    random, patient = np.random.default_rng(0), np.repeat(np.arange(100), 8)
    frame = pd.DataFrame({"patient_id": patient, "x": random.random(800)})
    frame["y"] = 1 * (random.random(100) < 0.3)[patient]
    assert "--group" in fit_says(cli, frame)
    assert "--group" not in fit_says(cli, frame, "--group", "patient_id")


def test_leaks_are_named(cli):
    data, labels = noise(1_000, 0.2)
    frame = pd.DataFrame(data).add_prefix("x").assign(y=labels)
    assert not re.search("leak|alone nearly|leans on", fit_says(cli, frame))
    assert "Possible leak in 'mode'" in fit_says(
        cli, frame.assign(mode=labels * (frame.index % 3 == 0))
    )
    assert "'copy' alone nearly" in fit_says(
        cli, frame.assign(copy=labels ^ (frame.index % 20 == 0))
    )


@pytest.mark.parametrize(("shift", "is_too_good"), [(1.0, False), (1.4, False), (2.4, True)])
def test_a_strong_column_is_questioned_only_if_it_is_too_good_to_be_true(cli, shift, is_too_good):
    """Alone, it has an AUC of 76, 84 or 96."""
    data, labels = noise(2_000, 0.2)
    frame = pd.DataFrame(data).add_prefix("x").assign(y=labels)
    said = fit_says(cli, frame.assign(x0=frame.x0 + shift * labels))
    assert ("leans on 'x0'" in said) == is_too_good


def test_a_loss_is_a_leak_and_no_group(cli):
    said = cli("fit --treatment pruned --out m.json", ROOT / "tests/cases/loss-leak.csv").err
    assert "'written_off' alone gives the target away" in said
    assert "--group" not in said


@needs_shared
@pytest.mark.parametrize("name", ["telco", "bank", "ai4i", "fraud", "hmeq", "stroke", "credit"])
def test_real_tables_are_accused_only_of_their_leaks(cli, name):
    entry = json.loads((SHARED / "data/real/datasets.json").read_text())[name]
    line = (
        "fit --treatment unpruned --out m.json",
        SHARED / "data/real" / entry["file"],
        "--target",
        entry["target"],
    )
    leaks = ["--ignore", ",".join(entry["leaks"])] if entry["leaks"] else []
    assert "Warning" not in cli(*line, *leaks).err
    if leaks:
        doubts = [
            each for each in cli(*line).err.splitlines() if each.startswith(("Warning", "Question"))
        ]
        assert entry["leaks"][0] in " ".join(doubts)
