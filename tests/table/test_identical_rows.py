"""Identical rows: which stay in one fold, and which are one case's worth of evidence."""

import re

import numpy as np
import pandas as pd
import pytest
from samples import ROOT, split_off
from simulations import WAYS_TO_COPY, auc_under_copies, draw

from disjunct import ScorecardClassifier, TreatmentClassifier, find_errors, load_model, load_study
from disjunct.api.problems import python_problem

pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")

COPIED_NOISE = ROOT / "tests/cases/copies-relabelled.csv"


def splitter_of(X, y):
    return python_problem(X, y, None, None).splitter


def share_seen_in_training(X, splitter):
    """Of the held-out rows."""
    sets = pd.util.hash_pandas_object(X, index=False).to_numpy()
    folds = splitter.split(5, np.random.default_rng(0))
    return np.concatenate([np.isin(sets[test], sets[train]) for train, test in folds]).mean()


@pytest.mark.slow
@pytest.mark.parametrize("treatment", ["scorecard", "alerts", "pruned"])
def test_copied_noise_is_worth_nothing(cli, treatment):
    said = cli(f"fit {COPIED_NOISE} --treatment {treatment} --out m.json").err
    assert "1,807 of 2,007 rows duplicate an earlier row" in said
    # Its 21 positive cases leave a standard error of 7 points.
    assert 0.35 < load_model("m.json")._model.baseline.promise.auc < 0.65
    cli("rules m.json --format csv --out rules.csv")
    rules = pd.read_csv("rules.csv")
    assert "solid" not in list(rules.trust[rules["class"] == 1])


def test_a_study_of_copied_noise_finds_nothing(cli):
    cli(f"study {COPIED_NOISE} --treatments unpruned,smote --folds 5 --repeats 2 --out o")
    assert max(each["auc"]["mean"] for each in load_study("o").treatments.values()) < 0.65


@pytest.mark.parametrize("way", WAYS_TO_COPY)
@pytest.mark.parametrize("relabelled", [0, 0.01, 0.3])
def test_no_held_out_row_has_a_copy_in_training(way, relabelled):
    random = np.random.default_rng(0)
    X, y, times = WAYS_TO_COPY[way](random, 1_500)
    rows = np.repeat(np.arange(len(y)), times)
    X, y = X.iloc[rows], y[rows] ^ (random.random(len(rows)) < relabelled)
    assert share_seen_in_training(X, splitter_of(X, y)) == 0


@pytest.mark.slow
@pytest.mark.parametrize("relabelled", [0, 0.01, 0.1, 0.3])
def test_the_promised_auc_is_that_on_new_cases(relabelled):
    aucs = [
        auc_under_copies(TreatmentClassifier(treatment), "ten of each case", relabelled, seed)
        for treatment in ("scorecard", "pruned")
        for seed in range(10)
    ]
    promised, on_new_cases = np.mean(aucs, axis=0)
    assert promised == pytest.approx(on_new_cases, abs=0.02)


def test_a_block_without_a_record_is_dealt_out_and_counts_in_full():
    X, y = split_off(pd.read_csv(ROOT / "tests/cases/no-record-rows.csv"), "bad")
    splitter = splitter_of(X, y)
    assert splitter.copies is None
    assert share_seen_in_training(X, splitter) == X.duplicated(keep=False).mean()


def test_separate_cases_that_look_alike_count_in_full_and_draw_no_advice(cli):
    X, y, *_ = draw("coarse columns", 0)
    assert X.duplicated().mean() > 0.8
    assert splitter_of(X, y).copies is None
    X.assign(y=y).to_csv("t.csv", index=False)
    assert not re.search("duplicate|remove", cli("fit t.csv --treatment pruned --out m.json").err)


def test_separate_cases_are_no_copies_where_related_columns_make_them_alike():
    random = np.random.default_rng(0)
    kind = random.integers(8, size=4_000)
    X = pd.DataFrame((random.random((8, 25)) < 0.5)[kind] ^ (random.random((4_000, 25)) < 0.1))
    y = 1 * (random.random(4_000) < 0.05 + 0.03 * kind)
    assert X.duplicated().mean() > 0.15
    assert splitter_of(X, y).copies is None


@pytest.mark.slow
def test_the_order_of_copies_does_not_matter():
    table = pd.read_csv(COPIED_NOISE)
    cards = [
        ScorecardClassifier().fit(*split_off(rows, "fraud")).export()
        for rows in (table, table.sample(frac=1, random_state=0))
    ]
    assert cards[0] == cards[1]


@pytest.mark.parametrize("has_scores", [False, True])
def test_copies_of_chance_errors_make_no_segment(has_scores):
    n_found = 0
    for seed in range(5):
        random = np.random.default_rng(seed)
        X = pd.DataFrame(random.normal(size=(300, 4))).add_prefix("x")
        scores = random.uniform(0.1, 0.7, 300)
        y = 1 * (random.random(300) < scores)
        rows = np.repeat(np.arange(300), 10)
        predictions = scores if has_scores else 1 * (scores > 0.5)
        n_found += len(find_errors(X.iloc[rows], y[rows], predictions[rows]).to_dict()["segments"])
    assert n_found <= 1
