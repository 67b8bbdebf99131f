"""Whatever is derived, a policy that is accepted holds for every row: fitted, or refreshed."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from disjunct import AlertClassifier, DisjunctError, DisjunctWarning, ScorecardClassifier

pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")

AMOUNTS = [-1e12, -50, -1, 0, 1e-9, 0.5, 1, *range(4, 101, 4), 1e12]
GRADES = ["low", "mid", "high"]
EXPRESSIONS = [
    "debt / income",
    "debt - income",
    "debt * income",
    "LN(income)",
    "SQRT(debt - 20)",
    "ABS(debt - 50)",
    "COALESCE(debt, 0) + age",
    "GREATEST(debt, 0) / GREATEST(income, 1)",
    "CASE WHEN debt < 70 THEN debt + age END",
    "CASE WHEN income > 10 THEN debt / income END",
    "CASE grade WHEN 'low' THEN 0 WHEN 'mid' THEN 30 ELSE 60 END + debt",
]
KINDS = {
    "card": lambda policy: ScorecardClassifier(policy=policy),
    "pocket": lambda policy: ScorecardClassifier(policy=policy | {"card": {"max_points": 4}}),
    "alerts": lambda policy: AlertClassifier("15%", policy=policy),
}
SIGNS = {"up": 1, "down": -1, "any": 0}


def loans(seed, way=1, n_rows=1_500):
    """The risk turns along each column, so that a free model would break any direction."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        random.integers(100, size=(n_rows, 3)) * 1.0, columns=["debt", "income", "age"]
    )
    X["grade"] = random.choice(GRADES, n_rows)
    log_odds = 1.5 * (X.debt > X.income) + 0.03 * way * (X.age - 50).abs() - 3.5
    log_odds += way * (1.5 * (X.grade == "mid") - 2.5 * ((X.debt > 80) & (X.age > 40)))
    log_odds += 1.5 * way * (X.income > 85)
    y = log_odds + random.logistic(size=n_rows) > 0
    return X.mask(random.random(X.shape) < 0.08 * ~y.to_numpy()[:, None]), y


def extreme_rows():
    random = np.random.default_rng(0)
    cells = random.choice([*AMOUNTS, np.nan, np.nan], size=(250, 3))
    rows = pd.DataFrame(cells, columns=["debt", "income", "age"])
    return rows.assign(grade=random.choice([*GRADES, "new", None], len(rows)))


def along(rows, name, values):
    return rows.loc[rows.index.repeat(len(values))].assign(**{name: values * len(rows)})


def risks(model, rows, name, values):
    """[row, value]"""
    return model.predict_proba(along(rows, name, values))[:, 1].reshape(len(rows), -1)


def assert_holds(policy, model):
    rows = extreme_rows()
    for name in ("debt", "income", "grade"):
        own = policy["columns"].get(name, {})
        values = GRADES if name == "grade" else AMOUNTS
        known = risks(model, rows, name, values)
        assert (SIGNS[own.get("direction", "any")] * np.diff(known) >= -1e-12).all(), name
        if own.get("missing") == "worst":
            strays = [None, "astronaut"] if name == "grade" else [np.nan]
            assert (risks(model, rows, name, strays).min(1) >= known.max(1) - 1e-12).all(), name
    assert_holds_for_the_derived(policy, model, rows[~(rows[["debt", "income"]] < 0).any(axis=1)])


def assert_holds_for_the_derived(policy, model, rows):
    """As any one input moves it. A negative input may be read as 0, so here there is none."""
    sql = policy["derived"]["d"]
    sql = sql.replace("LN(income)", "LN(NULLIF(income, 0))")
    sql = sql.replace("SQRT(debt - 20)", "CASE WHEN debt >= 20 THEN debt END")
    sign = SIGNS[policy["columns"]["d"].get("direction", "any")]
    for name in (name for name in rows if name in sql):
        values = GRADES if name == "grade" else AMOUNTS[3:]
        frame = along(rows, name, values)
        derived = duckdb.from_df(frame).project(f"{sql} AS d").df().d.to_numpy(float)
        derived = np.where(np.isfinite(derived), derived, np.nan).reshape(len(rows), -1)
        own = risks(model, rows, name, values)
        is_higher = derived[:, :, None] > derived[:, None, :]
        assert (sign * (own[:, :, None] - own[:, None, :])[is_higher] >= -1e-12).all(), name


demands = st.fixed_dictionaries(
    {}, optional={"direction": st.sampled_from(["up", "down"]), "missing": st.just("worst")}
)


@st.composite
def policies(draw):
    columns = {name: draw(demands) for name in ("debt", "income", "grade", "d")}
    columns["grade"]["order"] = GRADES
    return {"derived": {"d": draw(st.sampled_from(EXPRESSIONS))}, "columns": columns}


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=12)
@given(policy=policies(), seed=st.integers(0, 99))
def test_a_policy_is_refused_or_holds(kind, policy, seed):
    try:
        model = KINDS[kind](policy).fit(*loans(seed))
    except DisjunctError as error:
        assume("could not keep to the policy's" not in str(error))
        raise
    assert_holds(policy, model)
    assert_holds(policy, model.refresh(*loans(seed + 1, way=-1)))
    assert_holds(policy, model.refresh(*loans(seed + 1, way=2), keep="rules"))


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("sql", "columns"),
    [
        ("debt / income", {"d": {"direction": "up"}}),
        ("debt / income", {"debt": {"direction": "up"}, "income": {"direction": "down"}}),
        ("LN(income)", {"income": {"direction": "down"}}),
        ("ABS(debt - 50)", {"d": {"direction": "up"}}),
        (EXPRESSIONS[-1], {"grade": {"direction": "up", "order": GRADES}}),
        ("debt - income", {"grade": {"missing": "worst"}}),
    ],
)
def test_the_usual_policies_are_accepted_and_hold(kind, sql, columns):
    policy = {"derived": {"d": sql}, "columns": {"d": {}} | columns}
    assert_holds(policy, KINDS[kind](policy).fit(*loans(0)))


def test_a_model_without_the_policy_would_fail_the_check():
    policy = {"derived": {"d": "debt / income"}, "columns": {"d": {"direction": "up"}}}
    with pytest.raises(AssertionError):
        assert_holds(policy, ScorecardClassifier().fit(*loans(0, n_rows=4_000)))


def test_the_fit_says_what_follows_and_its_card_can_be_fitted_again(tmp_path):
    columns = {"income": {"direction": "down"}, "dti": {"required": True}}
    policy = {"derived": {"dti": "debt / income"}, "columns": columns}
    X, y = loans(0)
    card = ScorecardClassifier(policy=policy).fit(X, y)
    page = card.to_html().replace("&#39;", "'")
    assert "a gap in 'dti' gets the worst points" in page
    assert "'dti' reads a negative 'debt' or 'income' as 0" in page
    assert "dti is MAX(debt, 0) / MAX(income, 0)." in " ".join(card.export().split())

    (tmp_path / "card.toml").write_text(card.export("policy"))
    again = ScorecardClassifier(policy=tmp_path / "card.toml").fit(X, y)
    assert again.predict_proba(extreme_rows()) == pytest.approx(card.predict_proba(extreme_rows()))


@pytest.mark.parametrize(
    ("derived", "columns", "why"),
    [
        ({"d": "LN(debt)"}, {"debt": {"direction": "up"}}, "become a gap as 'debt' gets safer"),
        ({"d": "SQRT(50 - debt)"}, {"debt": {"direction": "down"}}, "become a gap"),
        ({"d": "CASE WHEN debt > 9 THEN debt END"}, {"debt": {"direction": "up"}}, "become a gap"),
        ({"d": "debt / loss"}, {"debt": {"direction": "up"}}, "cannot be shown to move one way"),
        (
            {"d": "debt / income"},
            {"income": {"direction": "down"}, "d": {"missing": "average"}},
            r'would need missing = "worst", which clashes with \[columns.d\]',
        ),
        (
            {"d": "ABS(debt - 50)", "e": "debt + age"},
            {"d": {"direction": "up"}},
            "nothing else may read that column, as 'e' does",
        ),
        ({"d": "LEFT(grade, 1)"}, {"grade": {"missing": "worst"}}, "a new level of 'grade'"),
    ],
)
def test_what_cannot_be_shown_is_refused_with_the_reason(derived, columns, why):
    X, y = loans(0)
    with pytest.raises(DisjunctError, match=why):
        ScorecardClassifier(policy={"derived": derived, "columns": columns}).fit(
            X.assign(loss=X.age - 50), y
        )


def test_a_rule_of_the_users_cannot_undo_a_direction():
    policy = {"columns": {"income": {"direction": "down"}}}
    with pytest.raises(DisjunctError, match="must hold for it"):
        AlertClassifier(rules=["debt / income > 2"], policy=policy).fit(*loans(0))
    rule = "debt / income > 2 OR debt / income IS NULL"
    alerts = AlertClassifier(rules=[rule], policy=policy).fit(*loans(0))
    assert (np.diff(risks(alerts, extreme_rows(), "income", AMOUNTS)) <= 0).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    "options", [{}, {"ramps": False}, {"rules": ["x IS NULL"], "extend": True}]
)
def test_a_required_columns_values_count_and_not_only_its_gaps(options):
    X, y = loans(0)
    random = np.random.default_rng(1)
    X["x"] = np.where(y & (random.random(len(y)) < 0.2), np.nan, random.normal(size=len(y)))
    card = ScorecardClassifier(policy={"columns": {"x": {"required": True}}}, **options).fit(X, y)
    assert np.ptp(risks(card, X[:50], "x", [-3, -1, 0, 1, 3]), axis=1).min() > 0


def test_a_new_level_gets_the_worst_of_fixed_points():
    fixed = {"order": GRADES, "points": [0, 5, 20], "missing": "worst"}
    card = ScorecardClassifier(policy={"columns": {"grade": fixed}}).fit(*loans(0))
    by_grade = risks(card, loans(0)[0][:20], "grade", ["high", "astronaut", None])
    assert (by_grade == by_grade[:, :1]).all()


@pytest.mark.slow
def test_a_reason_is_not_given_where_its_table_turns():
    X, y = loans(0, way=2, n_rows=4_000)
    wording = {"reason": "Too young"}
    with pytest.warns(DisjunctWarning, match="both rises and falls along 'age'"):
        card = ScorecardClassifier(policy={"columns": {"age": wording}}).fit(X, y)
    given_for_old = " ".join(card.explain(X.assign(age=99), 1).reason_1.dropna())
    assert "age = 99" in given_for_old
    assert "Too young" not in given_for_old
    bound = ScorecardClassifier(policy={"columns": {"age": wording | {"direction": "down"}}})
    assert "Too young: age = 1" in " ".join(bound.fit(X, y).explain(X, 3).reason_1.dropna())


def test_a_policy_that_is_nested_very_deeply_is_refused(tmp_path):
    nested = []
    for _ in range(5_000):
        nested = [nested]
    (tmp_path / "p.toml").write_text("[columns.debt]\ncuts = " + "[" * 5_000 + "]" * 5_000)
    for policy in ({"columns": {"debt": {"cuts": nested}}}, tmp_path / "p.toml"):
        with pytest.raises(DisjunctError, match="nested too deeply"):
            ScorecardClassifier(policy=policy).fit(*loans(0))
