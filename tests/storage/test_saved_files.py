"""Saved models and studies: the fixtures that every release must open, and damaged files."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import ROOT, customers, split_off
from sklearn.base import clone

from disjunct import C45Classifier, DisjunctError, load_model, load_study, save_model
from disjunct.storage.model_file import checksum

FIXTURES = ROOT / "tests/fixtures"
MODELS = sorted(FIXTURES.glob("v*/model-*.json"))


@pytest.mark.slow
@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_saved_model_predicts_and_reads_as_it_did(cli, path):
    cli("predict --out found.csv", path, path.with_name("rows.csv"))
    cli("rules --format csv --out rules.csv", path)
    for name, kind in (("found.csv", "predictions"), ("rules.csv", "rules")):
        expected = pd.read_csv(path.with_suffix(f".{kind}.csv"))
        pd.testing.assert_frame_equal(pd.read_csv(name)[expected.columns], expected, rtol=1e-12)
    assert load_model(path).n_features_in_ == 5


def test_a_saved_model_still_knows_a_part_of_its_parents_rows(cli):
    path = FIXTURES / "v4/model-marked.json"
    assert "many of them trained it" in cli("evaluate", path, path.with_suffix(".seen.csv")).out
    assert "flatter" not in cli("evaluate", path, path.with_name("rows.csv")).out


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("v*/study.json")))
def test_a_saved_study_opens_whole(cli, path):
    study = load_study(path)
    assert study.to_dict() == json.loads(path.read_text())
    cli("report --out page.html", path)
    assert study.verdict["command"] in Path("page.html").read_text()


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")
@pytest.mark.parametrize(
    "options",
    [
        "--treatment scorecard --max-rules 4 --max-conditions 2 --no-ramps --cost-ratio 3",
        "--treatment scorecard --rules own.sql --extend --budget 20%",
        "--treatment alerts",
        "--treatment alerts --budget 20% --min-precision 40% --seed 3",
        "--rules own.sql",
        "--treatment scorecard --rules ramps.sql",
        "--treatment smote --budget 10%",
    ],
)
def test_a_model_from_the_command_opens_in_python_and_refits_to_itself(cli, churn, options):
    churn.to_csv("t.csv", index=False)
    Path("own.sql").write_text("age < 35\ncity = 'Oslo'\n")
    Path("ramps.sql").write_text("age < 50 -- ramp to 25\nincome / age < 60\n")
    cli(f"fit t.csv --target churn {options} --out m.json")
    loaded, (X, y) = load_model("m.json"), split_off(churn)
    again = clone(loaded).fit(X, y)
    assert again.predict_proba(X).tolist() == loaded.predict_proba(X).tolist()
    assert again.threshold_ == loaded.threshold_


def test_a_model_holds_no_training_rows(cli, churn):
    churn.assign(ref=[f"secret{n}" for n in range(300)]).to_csv("t.csv", index=False)
    cli("fit t.csv --target churn --treatment smote --out m.json")
    text = Path("m.json").read_text()
    assert "secret" not in text
    assert sum(f"{income}," in text for income in churn.income.dropna()) < 10  # only thresholds


@pytest.mark.parametrize("labels", [[3, 7], [True, False], ["b", "a"], [1.0, 2.0]])
def test_classes_and_parameters_keep_their_types(tmp_path, labels):
    X, y = split_off(customers())
    tree = C45Classifier(class_weight={labels[0]: 2.0}, nominal=["age"]).fit(
        X, np.where(y == "yes", *labels)
    )
    save_model(tree, tmp_path / "m.json")
    loaded = load_model(tmp_path / "m.json")
    assert (repr(loaded.predict(X).tolist()), loaded.get_params()) == (
        repr(tree.predict(X).tolist()),
        tree.get_params(),
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace('"version": 1', '"version": 99'), "version 99, which is newer"),
        (lambda text: text[: len(text) // 2], "is damaged"),
        (lambda text: text.replace('"positive"', '"other"'), "is damaged"),
        (lambda _: "[" * 100_000, "nesting"),
        (lambda _: "[1]", "is not a disjunct"),
    ],
)
def test_damaged_or_newer_files(cli, change, message):
    for command, name in (("rules", "model-smote.json"), ("report", "study.json")):
        Path("f.json").write_text(change((FIXTURES / "v1" / name).read_text()))
        assert message in cli(f"{command} f.json", status=2).err


def test_a_changed_number_is_noticed(tmp_path):
    document = json.loads((FIXTURES / "v1/model-smote.json").read_text())
    (tmp_path / "m.json").write_text(json.dumps(document, indent=2, sort_keys=True))
    assert load_model(tmp_path / "m.json").threshold_ == document["threshold"]
    (tmp_path / "m.json").write_text(json.dumps(document | {"threshold": 0.9}))
    with pytest.raises(DisjunctError, match="checksum"):
        load_model(tmp_path / "m.json")


@settings(max_examples=200)
@given(st.data())
def test_a_tree_with_wrong_links_is_refused_even_with_a_good_checksum(tmp_path_factory, data):
    document = json.loads((FIXTURES / "v1/model-smote.json").read_text())
    del document["checksum"]
    links = document["tree"][data.draw(st.sampled_from(["parent", "n_children", "route_child"]))]
    place = data.draw(st.integers(0, len(links) - 1))
    links[place] = data.draw(st.sampled_from([-7, 10**6, 10**30, None, "x", [1]]))
    path = tmp_path_factory.getbasetemp() / "wrong.json"
    path.write_text(json.dumps(document | {"checksum": checksum(document)}))
    with pytest.raises(DisjunctError, match="is damaged"):
        load_model(path)
