"""A policy's constraints hold for every possible row, whatever the data say."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import applicants, split_off

from disjunct import AlertClassifier, DisjunctWarning, ScorecardClassifier
from disjunct.models import fit

pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")

JOBS = ["office", "manager", "sales", "none"]
# Each column's values from lowest to highest, with some far outside training's.
GRIDS = {
    "debt": [-1e9, *np.arange(0, 61, 1.25), 1e9],
    "income": [-1e9, *np.arange(9_000, 92_000, 1_500), 1e9],
    "months": [-50, -8.5, *range(37), 1e9],
    "job": JOBS,
    "opened": list(pd.date_range("2019-12-01", "2022-08-01", freq="20D")),
}
KINDS = {
    "card": lambda policy: ScorecardClassifier(policy=policy),
    "no ramps": lambda policy: ScorecardClassifier(ramps=False, policy=policy),
    "scale": lambda policy: ScorecardClassifier(policy=policy | {"scale": {}}),
    "bands": lambda policy: ScorecardClassifier(policy=policy | {"card": {"shape": "bands"}}),
    "pocket": lambda policy: ScorecardClassifier(policy=policy | {"card": {"max_points": 4}}),
    "alerts": lambda policy: AlertClassifier("15%", policy=policy),
}

column_policies = st.fixed_dictionaries(
    {
        "direction": st.sampled_from(["up", "down", "any"]),
        "missing": st.sampled_from(["worst", "average", "learned"]),
        "required": st.booleans(),
    }
)


@st.composite
def policies(draw):
    columns = {name: draw(column_policies) for name in GRIDS}
    columns["job"]["order"] = JOBS
    columns["months"]["special"] = [-9]
    if draw(st.booleans()):
        columns["debt"]["cuts"] = [10, 25, 40]
    return {"columns": columns}


def risks_along(model, rows, name, values):
    """[row, value]: the probability, with that value in place of the row's own."""
    frame = rows.loc[rows.index.repeat(len(values))].reset_index(drop=True)
    frame[name] = pd.Series(values * len(rows))
    return model.predict_proba(frame)[:, 1].reshape(len(rows), -1)


def assert_keeps_to(policy, model, rows):
    for name, own in policy["columns"].items():
        *known, gap = risks_along(model, rows, name, [*GRIDS[name], None]).T
        direction = {"up": 1, "down": -1, "any": 0}[own["direction"]]
        assert (direction * np.diff(known, axis=0) >= -1e-12).all(), name
        if own["missing"] == "worst":
            assert (gap >= np.max(known, axis=0) - 1e-12).all(), name


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=8)
@given(policy=policies(), seed=st.integers(0, 99))
def test_directions_and_worst_gaps_hold_for_any_row(kind, policy, seed):
    X, y = split_off(applicants(1_200, seed), "bad")
    model = KINDS[kind](policy).fit(X, y)
    # Shuffled columns make rows that training never had.
    rows = X[:120].apply(lambda cells: cells.sample(frac=1, random_state=len(cells.name)).array)
    assert_keeps_to(policy, model, rows)
    if kind != "alerts":
        used = " ".join(model.rules_["factor"])
        assert all(name in used for name, own in policy["columns"].items() if own["required"])


@cache
def loans(n_rows=3_000):
    return split_off(applicants(n_rows), "bad")


def fitted(columns=None, **sections):
    return ScorecardClassifier(policy={"columns": columns or {}, **sections}).fit(*loans())


def test_the_free_card_would_break_the_direction():
    free = ScorecardClassifier().fit(*loans())
    assert np.diff(risks_along(free, loans()[0][:20], "debt", GRIDS["debt"])).min() < -0.001


@pytest.mark.slow
@pytest.mark.parametrize("treatment", ["scorecard", "alerts"])
def test_every_fold_keeps_to_the_policy(monkeypatch, treatment):
    seen = []
    held_out_rows = fit.held_out_rows

    def spy(learner, fitted, *others):
        seen.append(fitted)
        return held_out_rows(learner, fitted, *others)

    monkeypatch.setattr(fit, "held_out_rows", spy)
    policy = {"columns": {"zone": {"direction": "down"}}}
    kind = ScorecardClassifier if treatment == "scorecard" else AlertClassifier
    kind(policy=policy).fit(*loans())
    (fitted,) = seen
    table = fitted.training.table
    higher = table.values.copy()
    higher[[column.name for column in table.schema].index("zone")] += 1
    assert len(fitted.inner) >= 5
    for scorer in fitted.inner:
        assert (scorer.scores(replace(table, values=higher)) <= scorer.scores(table) + 1e-12).all()


def test_a_special_code_stands_outside_the_direction():
    card = fitted({"months": {"direction": "up", "special": [-9]}})
    code, lowest, highest = risks_along(card, loans()[0][:50], "months", [-9, 0, 35]).mean(axis=0)
    assert lowest < min(code, highest)
    assert "months = -9" in card.export()


def test_a_direction_binds_a_code_that_was_not_declared_and_says_so():
    with pytest.warns(DisjunctWarning, match="also binds -9, which may be special codes"):
        card = fitted({"months": {"direction": "up"}})
    assert (np.diff(risks_along(card, loans()[0][:50], "months", [-9, 0])) >= 0).all()


def test_cuts_and_groups_are_the_lines_of_the_card():
    groups = [["office", "manager"], ["sales", "none"]]
    card = fitted({"debt": {"cuts": [30, 45]}, "job": {"groups": groups}})
    rows = loans()[0][:200]
    by_debt = risks_along(card, rows, "debt", [0, 29.9, 30, 44.9, 45, 60])
    by_job = risks_along(card, rows, "job", JOBS)
    for risks in (by_debt, by_job):
        np.testing.assert_array_equal(risks[:, ::2], risks[:, 1::2])
        assert (np.diff(risks[:, ::2]) > 0).all()


def test_fixed_points_are_kept_while_the_rest_is_learned():
    card = fitted({"debt": {"cuts": [30, 45], "points": [0, -7, -40], "missing": -3}}, scale={})
    rows = loans()[0][:30]
    totals = [card.points(rows.assign(debt=debt)) for debt in (0, 30, 45, np.nan)]
    np.testing.assert_allclose((np.array(totals) - totals[0]).T, [[0, -7, -40, -3]] * 30)
    assert len(card.rules_) > 3


def test_an_average_gap_gets_an_average_rows_points():
    X, y = loans()
    policy = {"columns": {"income": {"missing": "average"}}}
    card = ScorecardClassifier(max_conditions=1, policy=policy).fit(X, y)
    known = X[X.income.notna()]
    assert card.points(known.assign(income=np.nan)).mean() == pytest.approx(
        card.points(known).mean(), abs=1
    )


def test_a_scale_gives_its_odds():
    card = fitted(scale={"points": 700, "odds": 30, "double": 40})
    X, y = loans()
    risks = card.predict_proba(X)[:, 1]
    np.testing.assert_allclose((1 - risks) / risks, 30 * 2 ** ((card.points(X) - 700) / 40))
    assert risks.mean() == pytest.approx(y.mean(), abs=0.01)


@pytest.mark.slow
def test_flat_bands_give_whole_totals():
    X, _ = loans()
    assert (np.diff(fitted(card={"shape": "bands"}).points(X)) % 1 == 0).all()
    assert (np.diff(fitted().points(X)) % 1 != 0).any()


@pytest.mark.slow
def test_the_command_grades_totals_and_says_what_the_policy_cost(cli, tmp_path):
    applicants(3_000).to_csv("t.csv", index=False)
    policy = '[scale]\n[card]\nbands = [500, 560]\n[columns.zone]\ndirection = "down"'
    (tmp_path / "p.toml").write_text(policy)
    said = cli("fit t.csv --target bad --policy p.toml --out m.json")
    free = cli("fit t.csv --target bad --treatment scorecard --out free.json")
    assert """contradict the direction "down" of 'zone'""" in said.err

    aucs = [float(each.out.split("; AUC ")[1][:4]) for each in (free, said)]
    cost = float(said.out.split("The policy cost ")[1].split()[0])
    assert f"the same folds give AUC {aucs[0]}" in said.out
    assert cost == pytest.approx(aucs[0] - aucs[1], abs=0.11)
    assert cost > 1

    cli("predict m.json t.csv --points --out s.csv")
    scored = pd.read_csv("s.csv")
    assert list(scored.band) == list(1 + np.digitize(scored.points, [500, 560]))
    assert scored.band.nunique() == 3


@pytest.mark.slow
def test_a_column_without_effect_is_seldom_said_to_contradict(recwarn):
    policy = {"columns": {f"x{index}": {"direction": "up"} for index in range(10)}}
    for seed in range(20):
        random = np.random.default_rng(seed)
        X = pd.DataFrame(random.normal(size=(400, 10))).add_prefix("x")
        ScorecardClassifier(2, policy=policy).fit(X, random.random(400) < 0.1)
    assert sum("contradict" in str(each.message) for each in recwarn) <= 4  # of 200
