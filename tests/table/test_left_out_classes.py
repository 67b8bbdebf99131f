"""With --negative, a third class counts for nothing: as if its rows were not in the file."""

import json
from pathlib import Path

import pandas as pd
import pytest
from samples import ROOT, split_off

from disjunct import evaluate_model, find_errors, load_model, load_study, run_study

pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")

APPLICANTS = pd.read_csv(ROOT / "tests/cases/good-bad-reject.csv")
ACCEPTED = APPLICANTS[APPLICANTS.status != "R"]
FIT = "fit --target status --treatment scorecard"


@pytest.fixture(autouse=True)
def _files(tmp_path):
    for name, table in (("all", APPLICANTS), ("accepted", ACCEPTED)):
        table.to_csv(tmp_path / f"{name}.csv", index=False)
        # Nobody knows what a rejected applicant would have weighed or owed.
        size = (1 + table.index.to_series() % 3).where(table.status != "R")
        table.assign(size=size).to_csv(tmp_path / f"{name}-sized.csv", index=False)


def test_merging_is_said_plainly_with_the_way_out(cli):
    said = cli(f"{FIT} all.csv --out m.json").err
    assert "'G' (1,460 rows), 'R' (1,220 rows) are merged, and all count as negative" in said
    assert "--negative" in said


@pytest.mark.slow
@pytest.mark.parametrize("role", ["", "--weight size", "--amount size --budget 10%"])
def test_a_fit_and_its_checks_equal_those_of_a_file_without_the_class(cli, role):
    file = "{}-sized.csv" if role else "{}.csv"
    every, accepted = file.format("all"), file.format("accepted")
    fitted = cli(f"{FIT} {every} --negative G {role} --out m.json")
    assert "Left out, as neither positive nor negative: 'R' (1,220 rows)" in fitted.err
    assert fitted.out == cli(f"{FIT} {accepted} {role} --out plain.json").out
    for line in ("evaluate {} {} --all", "evaluate {} {} --by job", "rules {} --test {}"):
        checked = cli(line.format("m.json", every))
        assert checked.out == cli(line.format("plain.json", accepted)).out
        assert "'R' (1,220 rows)" in checked.err
    refreshed = cli(f"fit {every} --from m.json --out next.json").out
    assert refreshed == cli(f"fit {accepted} --from plain.json --out next.json").out


def test_every_row_is_still_scored(cli):
    cli(f"{FIT} all.csv --negative G --out m.json")
    cli("predict m.json all.csv --out scored.csv")
    scored = pd.read_csv("scored.csv")
    assert scored.probability.notna().sum() == len(APPLICANTS)
    assert set(scored.prediction) == {"B", "G"}


def test_a_model_that_merged_can_be_judged_without_the_class(cli):
    cli(f"{FIT} all.csv --out m.json")
    named = json.loads(cli("evaluate m.json all.csv --negative G --json").out)
    filtered = json.loads(cli("evaluate m.json accepted.csv --json").out)
    assert (named["rows"], named["auc"]) == (len(ACCEPTED), filtered["auc"])


def test_a_long_table_counts_only_the_two_classes(cli, shortened):
    shortened()
    pd.concat([APPLICANTS.assign(score=APPLICANTS.score + n / 8) for n in range(4)]).to_csv(
        "long.csv", index=False
    )
    assert "Read 7,120 rows" in cli(f"{FIT} long.csv --negative G --out m.json").err
    checked = json.loads(cli("evaluate m.json long.csv --json").out)
    assert (checked["rows"], checked["positives"]) == (7_120, 1_280)
    assert "Overall, 18% of rows are B" in " ".join(cli("rules m.json").out.split())


def test_a_study_leaves_it_out_at_both_doors_and_hands_that_on(cli):
    cli("study all.csv --negative G --treatments pruned --folds 3 --repeats 1 --out o")
    study = load_study("o")
    assert "--negative G" in study.verdict["command"]
    for table, named in ((APPLICANTS, {"negative": "G"}), (ACCEPTED, {})):
        other = run_study(*split_off(table, "status"), "pruned", folds=3, repeats=1, **named)
        assert other.treatments["pruned"]["auc"] == study.treatments["pruned"]["auc"]


def test_resample_errors_and_python_leave_it_out(cli):
    cli("resample all.csv --negative G --method random_over --out even.csv")
    assert pd.read_csv("even.csv").status.value_counts().to_dict() == {"G": 1_460, "B": 1_460}
    cli(f"{FIT} all.csv --negative G --out m.json")
    cli("predict m.json all.csv --out scored.csv")
    found = cli("errors scored.csv --target status --prediction prediction --negative G --json")
    assert json.loads(found.out)["rows"] == len(ACCEPTED)
    card, (X, y) = load_model("m.json"), split_off(APPLICANTS, "status")
    assert find_errors(X, y, card.predict(X), negative="G").to_dict()["rows"] == len(ACCEPTED)
    assert evaluate_model(card, X, y).to_dict()["rows"] == len(ACCEPTED)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--negative Good", "'Good'"),
        ("--negative G --positive G", "cannot be both positive and negative"),
        ("--negative G,B,R", "Every class of 'status' is named as negative"),
    ],
)
def test_classes_that_cannot_be_negative_are_refused(cli, flags, message):
    assert message in cli(f"{FIT} all.csv {flags} --out m.json", status=2).err
    assert not Path("m.json").exists()
