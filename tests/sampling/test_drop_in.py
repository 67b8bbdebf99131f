"""Our samplers in place of imbalanced-learn's: in its tests, its checks and its ensembles."""

import os
import re
import subprocess
import sys
from pathlib import Path

import imblearn
import numpy as np
import pytest
from imblearn.ensemble import BalancedBaggingClassifier
from imblearn.tensorflow import balanced_batch_generator
from imblearn.utils import estimator_checks as their_checks
from samples import ROOT, noise
from sklearn.utils import estimator_checks
from twin_neighbors import neighbours, outvoted, squared_distances

import disjunct

NAMES = sorted(
    name for name in disjunct.__all__ if hasattr(getattr(disjunct, name), "fit_resample")
)
THEIR_TESTS = [
    "over_sampling/tests/test_random_over_sampler.py",
    "over_sampling/tests/test_adasyn.py",
    "over_sampling/_smote/tests/test_smote.py",
    "over_sampling/_smote/tests/test_borderline_smote.py",
    "combine/tests",
    *(
        f"under_sampling/_prototype_selection/tests/test_{name}.py"
        for name in (
            "random_under_sampler",
            "tomek_links",
            "edited_nearest_neighbours",
            "neighbourhood_cleaning_rule",
            "one_sided_selection",
        )
    ),
]
X, y = noise(300, 0.25)
X[:, 0] += 1.5 * y
X = (X - X.mean(axis=0)) / X.std(axis=0)
DISTANCES = squared_distances(X.T, [0] * X.shape[1], 1 * y)
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")]


# Their tests that fail on our samplers by design, by what each expects.
EXPECT_OTHERWISE = {
    "its exact random rows": [
        "test_ros_fit_resample",
        "test_rus_fit_resample",
        "test_rus_fit_resample_half",
        "test_sample_regular",
        "test_sample_regular_half",
        "test_sample_regular_with_nn",
        "test_sample_regular_pass_smote_enn",
        "test_validate_estimator_init",
        "test_validate_estimator_default",
        "test_ada_fit_resample",
        "test_ada_fit_resample_nn_obj",
        "test_oss_fit_resample",
        "test_oss_with_object",
    ],
    "its distance, defaults or order of rows": [
        "test_tl_fit_resample",
        "test_enn_init",
        "test_enn_fit_resample",
        "test_enn_fit_resample_mode",
        "test_enn_fit_resample_with_nn_object",
        "test_ncr_threshold_cleaning",
    ],
    "its wording or refusals": [
        "test_random_over_sampler_shrinkage_error",
        "test_random_over_sampling_heterogeneous_data_smoothed_bootstrap",
    ],
    "its inner parts, or lists": ["test_parallelisation", "test_one_sided_selection_multiclass"],
}


def seeded(name):
    sampler = getattr(disjunct, name)()
    return sampler.set_params(random_state=0) if "random_state" in sampler.get_params() else sampler


def test_their_tests_pass_but_for_those_that_differ_by_design():
    options = ["-c", os.devnull, "-p", "no:cacheprovider", "-p", "swap_samplers", "--tb=no", "-rA"]
    printed = subprocess.run(
        [sys.executable, "-m", "pytest", *options, *THEIR_TESTS],
        cwd=Path(imblearn.__file__).parent,
        env=os.environ | {"PYTHONPATH": str(ROOT / "tests")},
        capture_output=True,
        text=True,
        check=False,
    ).stdout
    listed = [name for names in EXPECT_OTHERWISE.values() for name in names]
    assert set(re.findall(r"(?m)^(?:FAILED|ERROR) \S*::(\w+)", printed)) == set(listed)
    assert "PASSED" in printed


@pytest.mark.parametrize("name", NAMES)
def test_estimator_checks(name):
    results = estimator_checks.check_estimator(seeded(name), on_skip=None)
    assert sum(each["status"] == "passed" for each in results) > 30
    for sampler, check in their_checks.estimator_checks_generator(seeded(name)):
        if check.func.__name__ != "check_samplers_list":  # lists come back as arrays
            check(sampler)


@pytest.mark.parametrize("name", NAMES)
def test_in_balanced_bagging(name):
    bag = BalancedBaggingClassifier(sampler=seeded(name), n_estimators=5, random_state=0)
    assert bag.fit(X, y).score(X, y) > 0.75


def test_batches_are_balanced_or_refused():
    sampler = disjunct.RandomOverSampler(random_state=0)
    batches, steps = balanced_batch_generator(X, y, sampler=sampler, batch_size=2, random_state=0)
    assert np.mean([next(batches)[1] for _ in range(steps)]) == 0.5
    with pytest.raises(ValueError, match=r"synthetic|new rows"):
        balanced_batch_generator(X, y, sampler=disjunct.SMOTE(), random_state=0)


def rivals(k):
    """How many of each rare row's k nearest are common."""
    return {row: int((y[neighbours(DISTANCES, row, k)] == 0).sum()) for row in np.flatnonzero(y)}


def seeds_of(sampler):
    sampler.fit_resample(X, y)
    return np.asarray(sampler.sample_indices_)[sampler.is_added_]


def test_borderline_smote_seeds_only_rows_in_danger():
    in_danger = {row for row, count in rivals(10).items() if 5 <= count < 10}
    assert set(seeds_of(seeded("BorderlineSMOTE"))) == in_danger


def test_adasyn_seeds_in_proportion_to_the_rivals():
    counts, seeds = rivals(5), seeds_of(seeded("ADASYN"))
    expected = len(seeds) * np.array(list(counts.values())) / sum(counts.values())
    assert np.bincount(seeds, minlength=len(y))[list(counts)] == pytest.approx(expected, abs=1)


def test_the_neighbourhood_cleaning_rule_follows_its_definition():
    lost = outvoted(DISTANCES, y, 3)
    around = {
        near for row in np.flatnonzero(lost & (y == 1)) for near in neighbours(DISTANCES, row, 3)
    }
    expected = {row for row in np.flatnonzero(y == 0) if lost[row] or row in around}
    assert set(seeded("NeighbourhoodCleaningRule").fit(X, y).removed_indices_) == expected


def test_one_sided_selection_keeps_every_rare_row_and_no_link():
    sampler = seeded("OneSidedSelection")
    _, labels = sampler.fit_resample(X, y)
    assert labels.sum() == y.sum()
    nearest = np.array([neighbours(DISTANCES, row, 1)[0] for row in range(len(y))])
    linked = np.flatnonzero((nearest[nearest] == np.arange(len(y))) & (y[nearest] > y))
    assert len(linked) > 2
    assert len(set(linked) & set(sampler.sample_indices_)) <= 1  # the random seed may be one
