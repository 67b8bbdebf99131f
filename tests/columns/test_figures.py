"""A column's bins and figures, where the truth is known."""

import json

import numpy as np
import pandas as pd
import pytest
from planted import drawn, normal_columns
from samples import applicants, split_off
from scipy.stats import norm

from disjunct import DisjunctError, review_columns

pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")


def reviewed(X, y, **options):
    return review_columns(X, y, **options).set_index("column")


def bins_of(review, name):
    return pd.DataFrame(json.loads(review.bins[name])).set_index("bin")


@pytest.mark.slow
def test_on_fixed_bins_the_figures_are_optbinnings():
    binning = pytest.importorskip("optbinning").OptimalBinning
    X, y = split_off(applicants(4_000), "bad")
    columns = {
        "debt": {"cuts": [10, 25, 40]},
        "months": {"cuts": [12, 24], "special": [-9]},
        "job": {"groups": [["manager", "office"], ["sales"], ["none"]]},
    }
    review = reviewed(X, y, policy={"columns": columns})
    for name, own in columns.items():
        splits = own.get("cuts") or np.array(own["groups"], dtype=object)
        peer = binning(
            dtype="numerical" if "cuts" in own else "categorical",
            user_splits=splits,
            user_splits_fixed=[True] * len(splits),
            special_codes=own.get("special"),
            monotonic_trend=None,
        )
        table = peer.fit(X[name].to_numpy(), y).binning_table
        theirs = table.build().drop("Totals").query("Count > 0")
        ours = bins_of(review, name)
        assert list(ours.rows) == list(theirs["Count"])
        assert list(ours.positives) == list(theirs["Event"])
        assert list(ours.rate) == pytest.approx(list(theirs["Event rate"]))
        assert list(ours.weight_of_evidence) == pytest.approx(list(theirs["WoE"]))
        assert review.information_value[name] == pytest.approx(table.iv)
        assert review.auc[name] == pytest.approx((table.gini + 1) / 2)


@pytest.mark.slow
def test_noise_gets_about_nothing_however_many_its_levels():
    found = []
    for seed in range(10):
        random = np.random.default_rng(seed)
        X = normal_columns(4, seed)
        for n_levels in (3, 30, 300, 1_500):
            X[f"{n_levels} levels"] = random.integers(n_levels, size=len(X)).astype(str)
        found.append(reviewed(X, random.random(len(X)) < 0.08))
    found = pd.concat(found)
    assert found.information_value.groupby("column").mean().max() < 0.006
    assert found.information_value.max() < 0.035
    assert found.auc.mean() < 0.51


def test_the_figures_are_near_the_true_ones():
    """Two normal classes d apart have a value of d squared, of which ten bins keep 96%."""
    random = np.random.default_rng(0)
    y = random.random(60_000) < 0.1
    X = pd.DataFrame({str(d): random.normal(size=len(y)) + d * y for d in (0.2, 0.5, 1.0)})
    review = reviewed(X, y)
    for name in X:
        d = X[name][y].mean() - X[name][~y].mean()
        assert review.information_value[name] == pytest.approx(0.96 * d**2, rel=0.03, abs=0.005)
        assert review.auc[name] == pytest.approx(norm.cdf(d / 2**0.5), abs=0.012)


def test_many_rare_levels_that_do_differ_are_credited():
    random = np.random.default_rng(0)
    codes = random.integers(500, size=8_000)
    X = pd.DataFrame({"shop": [f"s{code}" for code in codes]})
    review = reviewed(X, drawn(1.5 * random.normal(size=500)[codes] - 2))
    assert review.auc["shop"] > 0.72
    assert bins_of(review, "shop").index[-1] == "(480 other levels)"


@pytest.mark.slow
def test_a_column_that_only_names_groups_or_copies_gets_nothing():
    random = np.random.default_rng(0)
    person = np.repeat(np.arange(150), 20)
    X = normal_columns(8, n_rows=150).iloc[person].assign(town=(person % 75).astype(str))
    y = (random.random(150) < 0.3)[person]
    by_visit = X.assign(visit=random.normal(size=len(X)))
    assert reviewed(by_visit, y).auc["town"] > 0.8
    assert reviewed(by_visit, y, groups=person).auc["town"] < 0.6
    assert reviewed(X, y).auc["town"] < 0.6


def test_the_bins_hold_every_row_with_gaps_and_codes_apart():
    X, y = split_off(applicants(3_000), "bad")
    review = reviewed(X, y)
    for name in X:
        bins = bins_of(review, name)
        assert (bins.rows.sum(), bins.positives.sum()) == (len(X), y.sum())
        assert review.missing[name] == pytest.approx(X[name].isna().mean())
    assert review.special_codes.dropna().to_dict() == {"months": "-9"}
    assert bins_of(review, "months").positives["-9 (special code)"] == y[X.months == -9].sum()
    assert bins_of(review, "debt").rate["(missing)"] == y[X.debt.isna()].mean()
    for text, own in bins_of(review, "debt")[:-1].iterrows():
        condition = text.replace("from", "debt >=").replace("under", "debt <").replace(",", " and")
        assert own.rows == len(X.query(condition))
    assert bins_of(review, "job").rate[:-1].is_monotonic_increasing


def test_weights_give_the_populations_figures():
    X, y = split_off(applicants(30_000), "bad")
    is_kept = (y == 1) | (X.index % 4 == 0)
    whole = reviewed(X, y)
    part = reviewed(X[is_kept], y[is_kept], sample_weight=np.where(y[is_kept], 1, 4))
    for figure in ("information_value", "auc", "missing"):
        assert part[figure].to_dict() == pytest.approx(whole[figure].to_dict(), abs=0.02, rel=0.1)
    assert list(bins_of(part, "job").rate) == pytest.approx(
        list(bins_of(whole, "job").rate), rel=0.1
    )


def test_a_long_table_is_reviewed_on_a_sample_that_stands_for_it(shortened):
    X, y = split_off(applicants(12_000), "bad")
    whole = reviewed(X, y)
    shortened()
    part = reviewed(X, y)
    assert part.auc.to_dict() == pytest.approx(whole.auc.to_dict(), abs=0.02)
    assert bins_of(part, "job").rows.sum() == pytest.approx(len(X), abs=3)


def test_neither_the_order_of_rows_nor_of_columns_matters():
    X, y = split_off(applicants(), "bad")
    pd.testing.assert_frame_equal(reviewed(X, y), reviewed(X.iloc[::-1, ::-1], y[::-1]))


def test_leaks_and_near_copies_are_named():
    X, y = split_off(applicants(3_000), "bad")
    random = np.random.default_rng(0)
    X = X.assign(
        written_off=y * random.integers(1, 900, len(y)),
        spare=-np.log1p(X.debt) + random.normal(0, 0.02, len(y)),
        job_code=X.job.map({"office": 7, "manager": 2, "sales": 5, "none": 3}),
        related=X.zone + random.normal(0, 0.8, len(y)),
    )
    assert reviewed(X, y).notes.dropna().to_dict() == {
        "written_off": "Possible leak.",
        "debt": "Near copy of 'spare'.",
        "spare": "Near copy of 'debt'.",
        "job": "Near copy of 'job_code'.",
        "job_code": "Near copy of 'job'.",
    }


def over_time(seed, n_rows=8_000):
    X = normal_columns(6, seed, n_rows).assign(
        kind=lambda X: np.digitize(X.x5, [-1, 0, 2]).astype(str)
    )
    return X.assign(day=pd.Timestamp("2024-01-01") + pd.to_timedelta(X.index * 360 // n_rows, "D"))


def test_a_shift_a_blank_month_and_a_turned_effect_are_each_found():
    X = over_time(0)
    month = X.day.dt.month
    y = drawn(X.x0 + np.where(month > 9, -1, 1) * X.x1 + X.x2 + 0.1 * month - 3)
    X["x3"] += month > 6
    X["x4"] = X.x4.mask(month == 3)
    review = reviewed(X.drop(columns="x5"), y, time="day")
    notes = review.notes.dropna().drop("day")
    assert set(notes.index) == {"x1", "x3", "x4"}
    assert notes.x1.startswith("Its effect is not steady, least of all in 2024-1")
    assert notes.x3.startswith("Its values have shifted")
    assert notes.x4 == "Its values have shifted, most in 2024-03-01 to 2024-03-31."
    assert review.stability_index.x3 == pytest.approx(1, abs=0.35)  # the largest of six
    assert review.stability_index.x0 < 0.04


@pytest.mark.slow
@pytest.mark.parametrize("is_grouped", [False, True])
def test_a_steady_table_seldom_gets_a_remark(is_grouped):
    n_alarms = 0
    for seed in range(40):
        X = over_time(seed, n_rows=[600, 6_000][seed % 2]).drop(columns="x5")
        y = drawn(X.x0 + 0.3 * X.x1 + 0.1 * X.day.dt.month - 3, seed)
        if is_grouped:  # each row comes five times
            X, y = X.loc[X.index.repeat(5)], y.repeat(5)
        n_alarms += reviewed(X, y, time="day").notes.drop("day").notna().any()
    assert n_alarms <= 4


def test_a_time_of_one_value_is_refused():
    X, y = split_off(applicants(), "bad")
    with pytest.raises(DisjunctError, match="'year' has just one value"):
        review_columns(X.assign(year=2024), y, time="year")


@pytest.mark.parametrize("n_rows", [4, 12, 60])
def test_odd_columns_and_few_rows(n_rows):
    y = np.arange(n_rows) % 4 < 2
    X = pd.DataFrame(
        {
            "same": 3.0,
            "blank": np.nan,
            "word": "a",
            "once": np.where(np.arange(n_rows) == 0, 1.5, np.nan),
            "huge": np.where(y, 1.7e308, -1.7e308),
        }
    )
    review = reviewed(X, y)
    assert list(review.information_value.drop("huge")) == [0, 0, 0, 0]
    assert review.auc["huge"] == 1
    assert review.missing["blank"] == 1


def test_on_a_wide_table_copies_of_the_strongest_are_found_in_any_block(monkeypatch):
    monkeypatch.setattr("disjunct.columns.review.MOST_COMPARED", 2)
    monkeypatch.setattr("disjunct.columns.copies.BLOCK_COLUMNS", 3)
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(500, 6)), columns=list("abcdef"))
    y = X.a + random.normal(size=500) > 1
    X = X.assign(like_a=-X.a, like_f=X.f)
    notes = review_columns(X, y).set_index("column").notes.fillna("")
    assert "Near copy of 'like_a'" in notes["a"]
    assert "Near copy of 'a'" in notes["like_a"]
    assert "copy" not in notes["like_f"]
