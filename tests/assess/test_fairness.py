"""Gaps between protected groups: none by chance, and the right group named."""

import json

import numpy as np
import pandas as pd
import pytest
from samples import ROOT, SHARED, accounts, applicants, needs_shared, split_off
from simulations import has_gap_by_chance

from disjunct import (
    AlertClassifier,
    DisjunctError,
    ScorecardClassifier,
    evaluate_model,
    load_model,
    run_study,
)

PROTECTS = {"columns": {"sex": {"protected": True}}}
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")]


@pytest.mark.parametrize("flagged_share", [0.05, 0.3])
@pytest.mark.parametrize("n_groups", [2, 3, 10, 50])
def test_random_groups_show_a_gap_in_at_most_one_table_in_twenty(n_groups, flagged_share):
    shown = [has_gap_by_chance(seed, n_groups, flagged_share) for seed in range(300)]
    assert np.mean(shown) <= 0.05


def test_random_ages_show_no_gap_and_get_no_warning(cli):
    said = cli(
        "fit --treatment alerts --protected age --out m.json",
        ROOT / "tests/cases/age-by-chance.csv",
    )
    assert "That gap could be chance." in said.out
    assert "ratio" not in said.err
    assert "Without each column" not in said.out


def test_one_group_of_twenty_that_truly_differs_is_found():
    X, y, _ = accounts(8_000)
    card = ScorecardClassifier().fit(X, y)
    rows, _, _ = accounts(8_000, seed=1)
    region = rows.index % 20
    rows.loc[region == 7, "plan"] = "monthly"
    (gap,) = evaluate_model(card, rows, protected=region).fairness_gaps
    assert (gap["group"], gap["stand_ins"][0]["column"]) == ("7", "plan")


@pytest.mark.parametrize(
    ("options", "said", "unsaid"),
    [
        ("", ["if being flagged is a harm", "If it is a benefit", "--flag-means"], []),
        ("--flag-means harm", ["impact ratio", "'F' against group 'M'"], ["selection ratio"]),
        ("--flag-means benefit", ["selection ratio", "'M' against group 'F'"], ["impact ratio"]),
        ("--policy scale.toml", ["impact ratio"], ["selection ratio", "--flag-means"]),
        ("--policy scale.toml --flag-means benefit", ["selection ratio"], ["impact ratio"]),
    ],
)
def test_both_ratios_stand_until_it_is_known_what_a_flag_means(
    cli, tmp_path, options, said, unsaid
):
    applicants(2_000).to_csv("t.csv", index=False)
    applicants(2_000, seed=1).to_csv("new.csv", index=False)
    (tmp_path / "scale.toml").write_text("[scale]")
    fit = cli(f"fit t.csv --treatment scorecard --protected sex {options} --out m.json")
    assert all(words in fit.out + fit.err for words in said)
    cli("report m.json --test new.csv")
    for text in (fit.out, cli("evaluate m.json new.csv").out, (tmp_path / "m.html").read_text()):
        assert said[0] in text
        assert not any(words in text for words in unsaid)


def test_evaluate_and_a_study_take_it_at_both_doors(cli):
    frame = applicants(1_500)
    X, y = split_off(frame, "bad")
    frame.to_csv("t.csv", index=False)
    cli("fit t.csv --treatment scorecard --protected sex --flag-means harm --out m.json")
    found = json.loads(cli("evaluate m.json t.csv --flag-means benefit --json").out)
    assert found == evaluate_model("m.json", X, y, flag_means="benefit").to_dict()
    flagged = {each["group"]: each["flagged"] for each in found["fairness"]}
    ratios = {each["group"]: each["selection_ratio"] for each in found["fairness"]}
    assert ratios == pytest.approx({"F": 1, "M": flagged["M"] / flagged["F"]})

    options = "--treatments pruned --repeats 1 --folds 3 --protected sex --flag-means benefit"
    said = cli(f"study t.csv {options}").out
    assert ("selection ratio" in said, "impact ratio" in said) == (True, False)
    assert "--flag-means benefit" in said.splitlines()[-1]
    study = run_study(X, y, "pruned", folds=3, repeats=1, policy=PROTECTS, flag_means="benefit")
    assert "impact ratio" not in study.to_html()
    with pytest.raises(DisjunctError, match="harm"):
        AlertClassifier().fit(X, y, flag_means="good")


@needs_shared
def test_where_a_flag_is_a_benefit_the_group_that_gets_fewer_is_named(cli):
    options = "--target Over50K --protected Female --treatment scorecard --out m.json"
    said = cli(f"fit {options}", SHARED / "data/more/adult.csv.gz").out
    (gap,) = load_model("m.json")._model.review.folds.gaps
    assert gap.selection_ratio.value == pytest.approx(0.25, abs=0.1)
    assert said.partition("If it is a benefit")[2].count("group '1' against group '0'") == 1


@pytest.mark.parametrize("treatment", ["scorecard", "smote"])
def test_an_amount_that_makes_the_gap_is_named_and_tried_without(cli, treatment):
    X, y, _ = accounts(4_000)
    random = np.random.default_rng(1)
    sex = random.choice(["F", "M"], len(X))
    owed = (random.lognormal(4, 0.5, len(X)) * np.where(sex == "M", 6, 1)).round()
    pd.concat([X.assign(sex=sex, owed=owed), y], axis=1).to_csv("t.csv", index=False)
    options = f"--treatment {treatment} --amount owed --protected sex --budget 20%"
    cli(f"fit t.csv {options} --out m.json")
    (gap,) = load_model("m.json")._model.review.folds.gaps
    (stand_in,) = gap.stand_ins
    assert (gap.group, stand_in.column) == ("M", "owed")
    assert stand_in.share > 0.85
    assert stand_in.without.flagged == pytest.approx(0.2, abs=0.04)
    assert gap.selection_ratio.value < 0.3 < 0.85 < stand_in.without.selection_ratio
