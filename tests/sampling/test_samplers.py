"""The samplers on frames, beside imbalanced-learn's, and their hard cases."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from imblearn import over_sampling, under_sampling
from imblearn.pipeline import make_pipeline
from samples import customers, noise, split_off

import disjunct
from disjunct import (
    SMOTE,
    SMOTEENN,
    DisjunctError,
    DisjunctWarning,
    EditedNearestNeighbours,
    TomekLinks,
)

NAMES = [
    "RandomOverSampler",
    "RandomUnderSampler",
    "SMOTE",
    "TomekLinks",
    "EditedNearestNeighbours",
    "SMOTETomek",
    "SMOTEENN",
    "BorderlineSMOTE",
    "ADASYN",
    "NeighbourhoodCleaningRule",
    "OneSidedSelection",
]
X, y = split_off(customers())


@pytest.fixture(params=NAMES)
def sampler(request):
    sampler = getattr(disjunct, request.param)()
    return sampler.set_params(random_state=0) if "random_state" in sampler.get_params() else sampler


def mixed_frame():
    gaps = np.arange(len(X)) % 9 == 0
    return X.assign(
        plan=pd.Categorical(
            np.where(gaps, None, np.where(X.age > 40, "plus", "basic")), ["plus", "basic", "unused"]
        ),
        calls=(X.age // 7).astype("Int16").mask(gaps),
        opted=X.member.astype("boolean").mask(gaps),
        weight=X.income.astype("float32"),
        seen=X.joined.dt.tz_localize("Europe/Oslo"),
        wait=X.joined - X.joined.min(),
    )


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_frames_come_back_as_they_came(sampler, library):
    frame, labels = mixed_frame(), y
    if library == "polars":
        frame, labels = (
            pl.from_pandas(frame).with_columns(day=pl.col("joined").dt.date()),
            pl.from_pandas(y),
        )
    new_x, new_y = sampler.fit_resample(frame, labels)
    assert (type(new_x), list(new_x.columns), list(new_x.dtypes)) == (
        type(frame),
        list(frame.columns),
        list(frame.dtypes),
    )
    assert (type(new_y), new_y.name, new_y.dtype, len(new_y)) == (
        type(labels),
        "churn",
        labels.dtype,
        len(new_x),
    )
    if library == "polars":
        new_x, frame = new_x.to_pandas(), frame.to_pandas()
    for name in ("city", "plan", "opted"):
        assert set(new_x[name].dropna()) <= set(frame[name].dropna())
    assert new_x.seen.between(frame.seen.min(), frame.seen.max()).all()
    kept = ~sampler.is_added_
    pd.testing.assert_frame_equal(
        new_x[kept].reset_index(drop=True),
        frame.iloc[sampler.sample_indices_[kept]].reset_index(drop=True),
        check_categorical=False,
    )


def test_origins_and_counts_add_up(sampler):
    new_x, new_y = sampler.fit_resample(X, y)
    first, *_, last = sampler.stage_counts_.values()
    assert (first, last) == (y.value_counts().to_dict(), new_y.value_counts().to_dict())
    assert sorted(
        [*sampler.sample_indices_[~sampler.is_added_], *sampler.removed_indices_]
    ) == list(range(len(y)))
    assert new_y.tolist() == y.iloc[sampler.sample_indices_].tolist()
    parents = np.column_stack([sampler.sample_indices_, sampler.partner_indices_])
    blended = parents[:, 1] >= 0
    ages = X.age.to_numpy()[parents[blended]]
    assert new_x.age[blended].between(ages.min(axis=1), ages.max(axis=1)).all()


def test_in_a_pipeline_and_on_nominal_columns_alone(sampler):
    pipeline = make_pipeline(sampler, disjunct.C45Classifier())
    by_hand = disjunct.C45Classifier().fit(*sampler.fit_resample(X, y))
    np.testing.assert_array_equal(pipeline.fit(X, y).predict_proba(X), by_hand.predict_proba(X))
    text = X[["city", "member"]].assign(band=(X.age // 10).astype(str))
    assert set(sampler.fit_resample(text, y)[0].band) <= set(text.band)


def test_cleaning_equals_imbalanced_learns_where_the_definitions_coincide():
    data, labels = noise(600, 0.3)
    data = (data - data.mean(axis=0)) / data.std(axis=0)
    for strategy in ("all", "auto", "majority", [1]):
        pairs = [
            (
                TomekLinks(sampling_strategy=strategy),
                under_sampling.TomekLinks(sampling_strategy=strategy),
            ),
            (
                EditedNearestNeighbours(sampling_strategy=strategy),
                under_sampling.EditedNearestNeighbours(sampling_strategy=strategy, kind_sel="mode"),
            ),
        ]
        for ours, theirs in pairs:
            theirs.fit_resample(data, labels)
            assert ours.fit(data, labels).sample_indices_.tolist() == sorted(theirs.sample_indices_)
            assert len(ours.removed_indices_) > 0


@pytest.mark.parametrize(
    ("name", "counts", "strategy"),
    [
        *(
            ("SMOTE", [60, 20, 10], s)
            for s in (
                "auto",
                "minority",
                "not minority",
                "not majority",
                "all",
                {2: 15},
                lambda _: {1: 33},
            )
        ),
        *(
            ("RandomUnderSampler", [60, 20, 10], s)
            for s in ("auto", "majority", "not majority", "all", {0: 15})
        ),
        *((name, [61, 10], 0.45) for name in ("SMOTE", "RandomOverSampler", "RandomUnderSampler")),
    ],
)
def test_strategies_give_imbalanced_learns_counts(name, counts, strategy):
    labels = np.repeat(np.arange(len(counts)), counts)
    peer = getattr(over_sampling, name, None) or getattr(under_sampling, name)
    ours, theirs = (
        each(sampling_strategy=strategy).fit_resample(noise(len(labels), 0)[0], labels)[1]
        for each in (getattr(disjunct, name), peer)
    )
    assert np.bincount(ours).tolist() == np.bincount(theirs).tolist()


@pytest.mark.parametrize(
    "strategy", ["majority", "most", 1.5, 0.01, {"yes": 3}, {"maybe": 300}, ["yes"]]
)
def test_impossible_strategies_are_refused(strategy):
    with pytest.raises(DisjunctError):
        SMOTE(sampling_strategy=strategy).fit_resample(X, y)


def test_integers_are_rounded_without_bias():
    data = np.column_stack([np.arange(2_004) % 2, np.arange(2_004) // 2])
    labels = np.arange(2_004) < 4
    new = SMOTE(k_neighbors=3, random_state=0).fit_resample(data, labels)[0]
    assert new.dtype == data.dtype
    assert new[2_004:, 0].mean() == pytest.approx(0.5, abs=0.04)
    floats = SMOTE(k_neighbors=3, round_integers=False).fit_resample(pd.DataFrame(data), labels)[0]
    assert len(set(floats[0])) > 1_000


def test_a_columns_unit_does_not_matter():
    first, second = (
        SMOTEENN(random_state=0, round_integers=False).fit(d, y)
        for d in (X, X.assign(age=X.age * 1_024))
    )
    np.testing.assert_equal(
        (first.sample_indices_, first.partner_indices_),
        (second.sample_indices_, second.partner_indices_),
    )


@pytest.mark.parametrize(("positives", "message"), [(3, "k = 2"), (1, "nothing to interpolate")])
def test_too_few_positives(positives, message):
    data, labels = noise(20, positives / 20)
    with pytest.warns(DisjunctWarning, match=message):
        new_x, new_y = SMOTE().fit_resample(data, labels)
    assert new_y.sum() == 20 - positives
    assert (len(np.unique(new_x[new_y == 1], axis=0)) == 1) == (positives == 1)


def test_equal_rows_of_different_classes_are_a_tomek_link():
    assert TomekLinks().fit(
        [[5], [0], [5], [1], [9], [10]], [0, 0, 1, 0, 1, 1]
    ).removed_indices_.tolist() == [0, 2]


def test_enn_keeps_a_row_with_one_dissenting_neighbour():
    sampler = EditedNearestNeighbours().fit([[0], [1], [2], [3], [20], [21], [22]], list("AAABBBB"))
    assert sampler.removed_indices_.tolist() == [3]


def test_cleaning_never_empties_a_class():
    with pytest.warns(DisjunctWarning, match="spared"):
        _, labels = EditedNearestNeighbours().fit_resample(np.ones((24, 2)), [0] * 18 + [1] * 6)
    assert np.bincount(labels).tolist() == [18, 6]
