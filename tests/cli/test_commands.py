"""fit, predict, evaluate, rules and resample, and how they fail."""

import csv
import errno
import gzip
import io
import json
import os
import re
import sqlite3
import subprocess
import sys
from pathlib import Path

import arff
import numpy as np
import pandas as pd
import pytest
from samples import customers, split_off
from sklearn.metrics import confusion_matrix, roc_auc_score

from disjunct import (
    C45Classifier,
    DisjunctWarning,
    TreatmentClassifier,
    _jit,
    limits,
    load_model,
    load_study,
    read_table,
    run_study,
    save_model,
)
from disjunct.cli.precompile import helped_to_compile
from disjunct.io import raw

pytestmark = pytest.mark.slow

NEW = customers(200, seed=1)


@pytest.fixture
def model(cli, churn):
    cli("fit churn.csv --treatment smote --out model.json")
    NEW.to_csv("new.csv", index=False)
    return load_model("model.json")


def table(text):
    return pd.read_csv(io.StringIO(text), float_precision="round_trip")


def test_predict_adds_four_columns_that_match_python_and_the_rules(cli, model):
    out, rules = (
        table(cli("predict model.json new.csv").out),
        table(cli("rules model.json --format csv").out),
    )
    assert list(out.columns) == [*NEW.columns, "prediction", "probability", "rule", "trust"]
    assert out.probability.tolist() == model.predict_proba(NEW)[:, 1].tolist()
    assert out.prediction.tolist() == model.predict(NEW).tolist()
    whole = out.dropna().merge(rules, on="rule", suffixes=("", "_of_rule"))
    assert len(whole) == len(NEW.dropna())
    assert (whole.probability == whole.probability_of_rule).mean() > 0.95  # all but empty leaves
    assert set(out.trust) == {"solid", "fragile", "unproven"}


def test_sql_on_the_files_own_cells(cli, model):
    with sqlite3.connect(":memory:") as connection:
        pd.read_csv("new.csv").to_sql("data", connection)
        found = pd.read_sql(cli("rules model.json --format sql").out, connection).probability
    np.testing.assert_allclose(found, model.predict_proba(NEW)[:, 1])


def test_predict_reads_by_the_models_schema_in_any_batches(cli, model, monkeypatch):
    expected = table(cli("predict model.json new.csv").out).probability.tolist()
    shouted = NEW.assign(city=NEW.city.str.upper()).rename(columns=str.upper).iloc[:, ::-1]
    shouted.to_csv("other.csv", index=False, sep=";", decimal=",", date_format="%d/%m/%Y")
    NEW.to_excel("other.xlsx", index=False)
    NEW.to_parquet("other.parquet")
    monkeypatch.setattr(raw, "BATCH_CELLS", 1)
    pd.concat([NEW] * 3).to_csv("long.csv", index=False)
    for name in ("other.csv", "other.xlsx", "other.parquet", "long.csv"):
        assert table(cli("predict model.json", name).out).probability.tolist()[-200:] == expected
    cli("predict model.json long.csv --out out.parquet")
    assert pd.read_parquet("out.parquet").probability.tolist() == expected * 3


def test_fit_makes_a_card_unless_told_otherwise_and_saves_only_if_asked(cli, churn):
    printed = cli("fit churn.csv")
    assert printed.out.startswith("Scorecard for churn = yes")
    assert "give --out" in printed.err
    assert [path.name for path in Path().iterdir()] == ["churn.csv"]
    assert cli("fit churn.csv --treatment scorecard --out m.json").out == printed.out


@pytest.mark.parametrize("treatment", ["scorecard", "alerts", "pruned"])
def test_only_a_tree_is_shown_with_its_error_concentration(cli, churn, treatment):
    printed = cli(f"fit churn.csv --treatment {treatment} --out m.json").out
    printed += cli("evaluate m.json churn.csv --out page.html").out
    for text in (printed, Path("page.html").read_text()):
        assert ("Error Concentration" in text) == (treatment == "pruned")
    assert json.loads(cli("evaluate m.json churn.csv --json").out)["ec"] is not None


@pytest.mark.parametrize("command", ["columns", "study", "fit", "rules", "predict", "evaluate"])
def test_help_leads_with_a_few_flags(cli, command):
    _, first, *others = cli(f"{command} --help").out.split("╰")
    assert "Options" in first
    assert "--out" in first
    assert len(re.findall(r"(?m)^│ +--", first)) <= 8
    assert "--seed" not in first
    assert "Reading the table" in others[-2]


def test_codes_stay_codes_in_a_batch_that_looks_numeric(cli):
    Path("t.csv").write_text("zip,y\n" + "01234,a\n20500,b\nNA1,b\n" * 9)
    Path("one.csv").write_text("zip\n20500\n01234\n99\n")
    cli("fit t.csv --treatment pruned --out m.json")
    finished = cli("predict m.json one.csv")
    assert table(finished.out).prediction.tolist()[:2] == ["b", "a"]
    assert "'99' on line 4 of column 'zip': the model has not seen that level" in finished.err


def test_a_row_of_gaps_is_predicted(cli, model):
    Path("gaps.csv").write_text("age,income,city,member,joined\n,,,,\n?,?,?,?,?\n")
    assert table(cli("predict model.json gaps.csv").out).probability.between(0, 1).tolist() == [
        True,
        True,
    ]


def test_evaluate_and_a_test_file(cli, model):
    found = json.loads(cli("evaluate model.json new.csv --json").out)
    assert found["auc"] == pytest.approx(roc_auc_score(NEW.churn, model.predict_proba(NEW)[:, 1]))
    assert [found["confusion"][k] for k in ("tn", "fp", "fn", "tp")] == confusion_matrix(
        NEW.churn, model.predict(NEW)
    ).ravel().tolist()
    assert sum(rule["rows"] for rule in found["rules"]) == 200
    assert "Each rule's record" in cli("evaluate model.json new.csv").out
    tested = cli("rules model.json --format csv --test new.csv").out
    cli("fit churn.csv --treatment smote --test new.csv --out tested.json")
    assert (
        cli("rules tested.json --format csv").out
        == tested
        != cli("rules model.json --format csv").out
    )
    assert (
        load_model("tested.json").predict_proba(NEW).tolist() == model.predict_proba(NEW).tolist()
    )


def test_a_many_class_model_from_python_works_in_the_commands(cli, churn):
    X, y = split_off(churn.dropna(), "city")
    save_model(tree := C45Classifier().fit(X, y), "m.json")
    churn.dropna().to_csv("t.csv", index=False)
    assert table(cli("predict m.json t.csv").out).prediction.tolist() == tree.predict(X).tolist()
    assert "AUC" in cli("evaluate m.json t.csv").out


def test_formulas_are_escaped_unless_raw_and_resample_warns(cli, churn):
    cells = ["=1+1", "@cmd", "+A1", "-2+3", "-5", "+1.5e3", "-", "+", "plain"]
    churn.assign(**{"=note": np.resize(cells, 300)}).replace({"churn": {"yes": "=yes"}}).to_csv(
        "t.csv", index=False
    )
    cli("fit t.csv --target churn --out m.json")
    for flag, quote in (("", "'"), ("--raw", "")):
        rows = list(csv.DictReader(io.StringIO(cli(f"predict m.json t.csv {flag}").out)))
        assert [row[f"{quote}=note"] for row in rows[:9]] == [
            quote + cell for cell in cells[:4]
        ] + cells[4:]
        assert {row["prediction"] for row in rows} == {"no", f"{quote}=yes"}
        assert f",{quote}=yes," in cli(f"rules m.json --format csv {flag}").out
    assert (
        "would run as a formula"
        in cli("resample t.csv --target churn --method random_over --out r.csv").err
    )
    assert Path("r.csv").read_text().startswith(Path("t.csv").read_text())


def test_markup_and_escape_codes_stay_text_in_the_terminal(cli, churn):
    churn.replace({"yes": "[red]y[/]\x1b[2J"}).rename(columns={"city": "[/bold]\x1b]0;x"}).to_csv(
        "t.csv", index=False
    )
    for line in (
        "study t.csv --treatments pruned --repeats 1",
        "fit t.csv --out m.json",
        "rules m.json",
        "evaluate m.json t.csv",
    ):
        _, out, err = cli(line)
        assert "[red]y[/]" in out + err
        assert "\x1b" not in out + err


@pytest.mark.parametrize(
    "method", ["random_over", "random_under", "smote", "tomek", "enn", "smote_tomek", "smote_enn"]
)
def test_resample_keeps_the_text_of_the_rows_that_it_keeps(cli, churn, method):
    churn.to_csv(
        "t.csv",
        index=False,
        sep=";",
        decimal=",",
        float_format="%.4f",
        na_rep="?",
        date_format="%d.%m.%Y",
    )
    cli(f"resample t.csv --method {method} --origin --out r.csv")
    before, after = (Path(name).read_text().splitlines() for name in ("t.csv", "r.csv"))
    for line in after[1:]:
        cells, origin, source, partner = line.rsplit(";", 3)
        assert (origin == "synthetic") == bool(partner)
        assert origin == "synthetic" or cells == before[int(source)]
    assert read_table("r.csv").dtypes[:6] == read_table("t.csv").dtypes


def test_resample_writes_the_same_rows_in_each_format(cli, churn):
    for name in ("r.csv", "r.csv.gz", "r.tsv", "r.parquet", "r.arff"):
        cli("resample churn.csv --method smote --out", name)
        assert read_table(name).rows() == read_table("r.csv").rows()
    cli("resample churn.csv --method smote --ignore joined --origin --out r.arff")
    assert len(arff.loads(Path("r.arff").read_text())["data"]) == 2 * (churn.churn == "no").sum()


def test_standard_input_in_another_process(cli, model):
    command = [sys.executable, "-m", "disjunct", "predict", "model.json", "-"]
    piped = subprocess.run(
        command, input=gzip.compress(Path("new.csv").read_bytes()), capture_output=True, check=True
    )
    assert piped.stdout.decode() == cli("predict model.json new.csv").out
    assert b"Compiling" not in piped.stderr  # the kernels came from the cache


@pytest.mark.parametrize(
    "line",
    [
        "fit churn.csv --out ./churn.csv",
        "fit churn.csv --test new.csv --out new.csv",
        "resample churn.csv --method smote --out link.csv",
        "predict model.json new.csv --out new.csv",
        "predict model.json new.csv --out model.json",
        "rules model.json --out model.json",
        "study folds.csv --out .",
    ],
)
def test_no_command_overwrites_its_input(cli, model, line):
    Path("link.csv").symlink_to("churn.csv")
    Path("folds.csv").write_bytes(Path("churn.csv").read_bytes())
    assert "is an input" in cli(line, status=2).err


@pytest.mark.parametrize(
    "command",
    ["fit none.csv", "study none.csv", "resample none.csv --method enn", "paper --data none"],
)
def test_an_output_that_cannot_be_written_is_refused_before_any_work(
    cli, churn, command, monkeypatch
):
    assert "churn.csv is not a folder" in cli(f"{command} --out churn.csv/out", status=2).err
    monkeypatch.setattr(os, "access", lambda *_: False)  # no real folder is closed to root
    assert "read-only for you" in cli(f"{command} --out new/out", status=2).err


def test_a_failed_run_or_a_full_disk_leaves_earlier_results_whole(cli, model, monkeypatch):
    def snapshot():
        return {path: path.read_bytes() for path in Path().iterdir()}

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    cli("predict model.json new.csv --out out.csv")
    Path("cut.csv").write_text(pd.concat([NEW] * 3).to_csv(index=False) + "3,4\n")
    before = snapshot()
    monkeypatch.setattr(raw, "BATCH_CELLS", 1)
    assert "line 602" in cli("predict model.json cut.csv --out out.csv", status=2).err
    monkeypatch.setattr(os, "fsync", full)
    for line in ("predict model.json churn.csv --out out.csv", "fit new.csv --out model.json"):
        assert "No space left" in cli(line, status=2).err
    assert snapshot() == before


def test_other_refusals(cli, model, monkeypatch):
    NEW.drop(columns="age").to_csv("less.csv", index=False)
    NEW.assign(joined=12).to_csv("counts.csv", index=False)
    NEW.replace({"churn": {"yes": "1"}}).to_csv("relabelled.csv", index=False)
    Path("other.json").write_text("{}")
    monkeypatch.setattr(limits, "LEVELS", 3)
    for line, message in {
        "predict model.json less.csv": "lacks the column(s) 'age'",
        "predict model.json counts.csv": "it is not a date",
        "predict model.json new.csv --out o.xlsx": ".csv or .parquet",
        "predict model.json new.csv --nominal age": "reads 'age' as numeric",
        "evaluate model.json relabelled.csv": "holds '1'",
        "rules model.json --format yaml": "no format 'yaml'",
        "fit churn.csv --treatment forest --out m.json": "studies only",
        "fit churn.csv --out m.json": "'city' has more than the limit of 3 levels",
        "resample churn.csv --method magic --out r.csv": "no method",
        "report other.json": "not a disjunct.study",
    }.items():
        assert message in cli(line, status=2).err


@pytest.mark.parametrize("treatment", ["pruned", "smote_enn", "soft"])
def test_the_command_and_python_fit_the_same_model(cli, churn, treatment):
    cli(f"fit churn.csv --treatment {treatment} --seed 4 --out m.json")
    fitted = TreatmentClassifier(treatment, random_state=4).fit(*split_off(churn))
    assert cli("rules m.json --format csv").out == fitted.export("csv")
    assert load_model("m.json").threshold_ == fitted.threshold_


def test_the_command_and_python_give_the_same_study(cli, churn):
    cli("study churn.csv --treatments paper,soft,cart --folds 3 --repeats 1 --cost-ratio 2")
    theirs = run_study(*split_off(churn), "paper,soft,cart", folds=3, repeats=1, cost_ratio=2)
    ours = load_study("churn-study")
    assert (ours.treatments, ours.rules) == (theirs.treatments, theirs.rules)
    assert ours.verdict | {"command": None} == theirs.verdict


def test_each_front_door_words_advice_in_its_own_terms(cli, churn):
    frame = churn.assign(**{"{leak}": churn.churn})
    frame.to_csv("t.csv", index=False)
    advice = "'{leak}' alone gives the target away. If it is only known after the outcome, "
    assert f"{advice}leave it out with --ignore." in cli("fit t.csv --target churn --out m").err
    with pytest.warns(DisjunctWarning, match=re.escape(f"{advice}drop it from X.")):
        run_study(*split_off(frame), "pruned", folds=2, repeats=1)


def test_a_helper_compiles_only_while_a_first_study_needs_it(monkeypatch):
    started = []

    class Recorded(subprocess.Popen):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            started.append(self)

    monkeypatch.setattr(subprocess, "Popen", Recorded)
    monkeypatch.setattr(_jit, "before_compiling", [])
    with helped_to_compile(jobs=2):
        pass
    assert (started, _jit.before_compiling) == ([], [])
    with helped_to_compile(jobs=2):
        _jit.before_compiling.pop()()  # as Numba's first compilation does
        assert started[0].wait() == 0
    with helped_to_compile(jobs=2):
        _jit.before_compiling.pop()()
    assert started[1].returncode < 0  # it was stopped


@pytest.mark.parametrize(
    "line", ["evaluate model.json new.csv", "errors new.csv --target churn --prediction churn2"]
)
def test_the_page_is_written_though_nobody_reads_the_output(model, line):
    rows = pd.read_csv("new.csv")
    rows.assign(churn2=rows.churn).to_csv("new.csv", index=False)
    command = [sys.executable, "-m", "disjunct", *line.split(), "--out", "page.html"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        process.stdout.close()
    assert "</html>" in Path("page.html").read_text(encoding="utf-8")
