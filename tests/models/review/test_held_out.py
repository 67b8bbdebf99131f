"""No row is judged by a calibration, a threshold or a setting that saw it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from samples import accounts
from scipy.special import expit
from simulations import compare, draw

from disjunct import AlertClassifier, ScorecardClassifier, TreatmentClassifier
from disjunct.api.problems import python_problem
from disjunct.assess.records import Estimate, Source
from disjunct.models.registry import make_treatment
from disjunct.models.review import held_out
from disjunct.models.review.held_out import held_out_rows
from disjunct.models.review.sentences import cost_sentence
from disjunct.models.saved_review import PolicyCost
from disjunct.models.spec import FitSpec
from disjunct.models.training import Training

X, y, _ = accounts(2_000)
pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")


def folds_of(classifier):
    return classifier._model.review.folds


def with_other_labels(fitted, is_changed):
    """The same scorers, where every choice that is still to be made finds those labels flipped."""
    training = fitted.training
    labels = training.table.labels ^ is_changed
    changed = Training(training.data, training.splitter, training.seed, thorough=True)
    changed.evidence = replace(training.evidence, labels=labels)
    folds = [fold._replace(positive=labels[fold.held_out_rows] == 1) for fold in fitted.folds]
    return replace(fitted, training=changed, folds=tuple(folds))


@pytest.mark.slow
@pytest.mark.parametrize("time", [None, np.arange(len(y)) // 20], ids=["at random", "in time"])
@pytest.mark.parametrize("name", ["scorecard", "smote", "soft", "hybrid"])
def test_a_parts_own_labels_do_not_reach_its_answers(name, time, monkeypatch):
    # Flipped labels spoil the other parts' thresholds, and then all would take the model's share.
    monkeypatch.setattr(held_out, "LEAST_WITH_FLAGS", 0)
    problem = python_problem(X, y, positive=1, time=time)
    treatment = make_treatment(name, FitSpec(), problem)
    learner = treatment.learner
    training = Training(learner.sorted(problem.table, 1), problem.splitter, (0,), thorough=True)
    fitted = learner.fit_with_folds(training, treatment.chain, jobs=1)
    final = learner.decided(learner.tuned(fitted))
    part = training.parts()[0]

    before, after = (
        held_out_rows(learner, each, final, Source("folds"), jobs=1).every
        for each in (fitted, with_other_labels(fitted, part))
    )
    is_own = part[before.rows]
    np.testing.assert_array_equal(before.probabilities[is_own], after.probabilities[is_own])
    has_flags = is_own & ~np.isnan(before.flagged + after.flagged)
    assert has_flags.sum() > 100
    np.testing.assert_array_equal(before.flagged[has_flags], after.flagged[has_flags])
    # The other parts do go by those labels.
    assert (before.probabilities != after.probabilities).any() or (
        before.flagged != after.flagged
    ).any()


@pytest.mark.slow
def test_a_card_that_is_too_sure_on_purpose_shows_it():
    def slope(points):
        rules = [
            {"where": "calls >= 3", "points": points},
            {"where": "plan = 'monthly'", "points": points},
            {"where": "age < 35", "points": points},
        ]
        card = ScorecardClassifier(policy={"rules": rules, "card": {"search": False}})
        return folds_of(card.fit(X, y)).calibration.slope

    # The true log-odds of 1.2 to 1.5 are about 19 points.
    assert slope(19).low < 1 < slope(19).high
    assert slope(38).high < 0.8


def test_a_calibration_that_does_not_carry_over_shows_it():
    """Each site has its own cause, so what fits the others is too sure of it."""
    random = np.random.default_rng(0)
    site = np.arange(5_000) % 5
    sites = pd.DataFrame(random.normal(size=(5_000, 2)).round(2), columns=["a", "b"])
    strength = np.array([3.0, 0.2, 0.2, 0.2, 0.2])[site]
    labels = random.random(5_000) < expit(-2 + strength * sites["a"])
    folds = folds_of(ScorecardClassifier().fit(sites, labels, groups=site))
    assert abs(folds.calibration.slope.value - 1) > 0.2


@pytest.mark.slow
@pytest.mark.parametrize("name", ["scorecard", "alerts", "pruned", "smote"])
def test_four_unequal_groups_give_one_confusion_matrix(name):
    group = np.digitize(X["fee"] + 20 * y, [80, 95, 105])
    model = TreatmentClassifier(name).fit(X, y, groups=group)
    folds = folds_of(model)
    promise = model._model.baseline.promise
    assert (folds.rows, folds.base_rate) == (len(y), pytest.approx(y.mean()))
    assert promise.flagged * (promise.precision or 0) == pytest.approx(promise.recall * y.mean())
    assert sum(grade.rows for grade in folds.grades) == len(y)


@pytest.mark.parametrize("role", ["groups", "time"])
def test_a_case_that_recurs_in_other_groups_or_times_is_not_new_there(role):
    random = np.random.default_rng(0)
    noise = pd.DataFrame(random.normal(size=(400, 5)).round(3)).add_prefix("noise")
    rows = random.permutation(np.repeat(np.arange(400), 3))
    labels = (random.random(400) < 0.2)[rows]
    model = TreatmentClassifier("unpruned").fit(
        noise.iloc[rows], labels, **{role: np.arange(1_200) // 10}
    )
    assert folds_of(model).ranking.auc.value < 0.6


@pytest.mark.parametrize(("n_recent", "lowest", "highest"), [(3, 0.4, 0.7), (12, 0, 0.05)])
def test_a_rules_recent_rows_undo_it_only_if_they_are_enough(n_recent, lowest, highest):
    """Rates change elsewhere. The strong rule's few recent rows are all negative."""
    random = np.random.default_rng(0)
    day = np.arange(6_000) // 60
    table = pd.DataFrame({"fee": random.random(6_000).round(2), "vip": 0})
    table.loc[[*range(0, 4_500, 50), *range(6_000 - n_recent, 6_000)], "vip"] = 1
    risk = np.where(table["fee"] > 0.8, np.where(day < 60, 0.5, 0.1), 0.04)
    labels = random.random(6_000) < np.where(table["vip"], 0.66 * (day < 90), risk)
    alerts = AlertClassifier(rules=["vip = 1", "fee > 0.8"]).fit(table, labels, time=day)
    assert alerts._model.recency is not None
    strong, faded = alerts.rules_.to_dict("records")
    assert strong["precision_low"] < 0.1
    assert lowest < strong["precision"] < highest
    assert faded["precision"] == pytest.approx(0.1, abs=0.05)
    assert alerts.predict_proba(table[table["vip"] == 1])[:, 1].min() > lowest


@pytest.mark.slow
@pytest.mark.parametrize("name", ["scorecard", "alerts", "pruned", "smote", "soft", "hybrid"])
def test_no_probability_is_0_or_1_even_where_a_column_tells_all(name):
    labels = X["calls"] >= 4
    model = TreatmentClassifier(name).fit(X, labels)
    probabilities = np.append(model.predict_proba(X), model.rules_["probability"])
    assert 0 < probabilities.min() <= probabilities.max() < 1


def test_alerts_of_yours_that_are_always_or_never_right_are_not_certain():
    alerts = AlertClassifier(rules=["calls >= 4", "calls = 0 AND age = 20"]).fit(X, X["calls"] >= 4)
    assert alerts.predict_proba(X).min() > 0


def test_where_one_fold_alone_can_cut_at_the_budget_all_split_their_ties():
    """A sixth of the rows have the cause. Only one fold's card can tell those apart."""
    random = np.random.default_rng(0)
    table = pd.DataFrame({"cause": random.random(8_000) < 1 / 6, "fee": random.random(8_000)})
    labels = 1 * (random.random(8_000) < expit(-3 + 4 * table["cause"] + table["fee"]))
    problem = python_problem(table, labels, positive=1)
    learners = [
        make_treatment("scorecard", FitSpec(budget=0.08, max_rules=n_rules), problem).learner
        for n_rules in (1, 2)
    ]
    training = Training(learners[0].sorted(problem.table, 1), problem.splitter, (0,), thorough=True)
    tied, finer = (each.fit_with_folds(training, (), jobs=1) for each in learners)
    fitted = replace(finer, inner=(finer.inner[0], *tied.inner[1:]))

    final = learners[1].decided(fitted)
    scored = held_out_rows(learners[1], fitted, final, Source("folds"), jobs=1).every
    assert scored.flagged.mean() == pytest.approx(0.08, abs=0.005)
    assert not scored.flagged[~table["cause"].to_numpy()[scored.rows]].any()


@pytest.mark.slow
def test_a_threshold_that_no_part_finds_again_still_promises_its_own_share():
    """The tree's largest leaf lies a hair under its threshold, and over that of every part."""
    found = compare(TreatmentClassifier(positive=1), draw("a pattern that stops", 2_053))
    assert abs(found.errors["flagged"]) < 0.05


@pytest.mark.parametrize(
    ("lost", "words"),
    [
        ((0.023, 0.011, 0.035), "cost 2.3 points of held-out AUC (1.1 to 3.5)"),
        ((-0.023, -0.035, -0.011), "gained 2.3 points of held-out AUC (1.1 to 3.5)"),
        ((-0.003, -0.012, 0.006), "cost nothing that is clear, at -0.3 points"),
    ],
)
def test_the_words_on_a_policys_cost_agree_with_its_figure(lost, words):
    assert words in cost_sentence(PolicyCost(0.8, 0.5, Estimate(*lost)), ("auc",))
