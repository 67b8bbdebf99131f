"""Every form of line, on every kind of column, gives `predict`'s answers in every export."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from deployed import as_requests, by_module, by_pmml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from disjunct import ScorecardClassifier
from disjunct.rules.conditions import holds

pytestmark = [
    pytest.mark.slow,
    pytest.mark.xdist_group("sql"),
    pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning"),
    pytest.mark.filterwarnings("ignore:The default date(time)? adapter"),
]
N_REASONS = 3
START = pd.Timestamp("2023-12-20")
# By column: its type in a database, and its values. Cuts are drawn from them, so rows hit cuts.
AMOUNTS = {
    "count": ("INT", [-9, -1, 0, 1, 2, 3, 7, 40]),
    "large": ("BIGINT", [-3 * 10**12, 0, 2**31, 2**31 + 1, 123_456_789_012, 10**13, 10**14]),
    "double": ("DOUBLE", [-1e-7, 0.1, 0.1 + 0.2, 1 / 3, 0.7, 2_000_000.25, 123_456_789.125]),
    "single": ("REAL", [-0.7, 0.1, 0.3, 0.7, 1.2345678, 33.333332, 1_000_046, 1_000_047.5]),
    "money": ("DECIMAL(12, 2)", [-0.01, 0.1, 0.3, 19.99, 20, 1_000.05, 9_999_999.99]),
    "wait": ("DOUBLE", [0, 0.5, 59, 3_600, 86_399, 90_000, 864_000]),  # in seconds
    "day": (
        "DATE",
        [pd.Timestamp(each) for each in ("1931-03-04", "1969-12-31", "2000-02-29")]
        + [START + pd.Timedelta(days=each) for each in (0, 1, 12, 71, 9_000)],
    ),
    "moment": (
        "TIMESTAMP",
        [START + pd.Timedelta(seconds=each) for each in (-1, 0, 0.25, 1, 3_601.5, 86_400, 10**7)],
    ),
}
LEVELS = {
    "job": ("TEXT", ["it's", "Écru", "back\\slash", "50%", "Na", "日本"]),
    "zone": ("INT", ["1", "2", "10", "1000046"]),
    "member": ("BOOLEAN", ["Yes", "No"]),
}
TYPES = {name: kind for name, (kind, _) in (AMOUNTS | LEVELS).items()}
INTERVALS = {
    "duckdb": "TO_MICROSECONDS(CAST(1e6 * wait AS BIGINT))",
    "postgres": "wait * INTERVAL '1 second'",
}


def table(seed, n_rows):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            name: pd.Series(values)[random.integers(len(values), size=n_rows)].to_numpy()
            for name, (_, values) in (AMOUNTS | LEVELS).items()
        }
    ).mask(random.random((n_rows, len(TYPES))) < 0.1)
    return frame.assign(
        single=frame.single.astype("float32"),
        money=[None if pd.isna(each) else Decimal(f"{each:.2f}") for each in frame.money],
        wait=pd.to_timedelta(frame.wait, "s"),
    )


TRAINING = table(0, 400)
LABELS = np.where(np.arange(400) % 4 == 0, "it's bad", "ok")
NEW = table(1, 80)
NEW.loc[::9, ["job", "zone"]] = ["unseen", "77"]
POINTS = st.integers(-30, 30)
EXPRESSIONS = [
    "FLOOR(single * 10) = 7",
    "money / count > 5",
    "MONTH(day) = MONTH(moment)",
    "GREATEST(count, wait) > 2",
]


def written(value):
    return value.isoformat(sep=" ") if isinstance(value, pd.Timestamp) else repr(value)


def in_sql(value):
    return f"'{written(value)}'" if isinstance(value, pd.Timestamp) else written(value)


@st.composite
def amount_table(draw, name):
    """Flat bands and slopes, ends of both kinds, a special code, and points for a gap."""
    special, *values = AMOUNTS[name][1]
    cuts = sorted(draw(st.sets(st.sampled_from(values), min_size=2, max_size=4)))
    slopes = st.lists(POINTS, min_size=2, max_size=2, unique=True)
    inner = [draw(st.one_of(slopes, POINTS)) for _ in cuts[1:]]
    own = {
        "cuts": [f"{draw(st.sampled_from(['>', '>=']))} {written(cut)}" for cut in cuts],
        "points": [draw(POINTS), *inner, 31],
    }
    if draw(st.booleans()):
        own["missing"] = draw(POINTS)
    if not isinstance(special, pd.Timestamp) and draw(st.booleans()):
        own |= {"special": [special], "special_points": [draw(POINTS)]}
    return own


@st.composite
def level_table(draw, name):
    levels = draw(st.permutations(LEVELS[name][1]))
    own = {"groups": [levels[:1], levels[1:3]], "points": [draw(POINTS), 31]}
    return own | draw(st.fixed_dictionaries({}, optional={"other": POINTS, "missing": POINTS}))


@st.composite
def condition(draw):
    name = draw(st.sampled_from(list(TYPES)))
    if name in LEVELS:
        level = "'" + draw(st.sampled_from(LEVELS[name][1])).replace("'", "''") + "'"
        tests = [f"= {level}", f"<> {level}"]
    else:
        value = in_sql(draw(st.sampled_from(AMOUNTS[name][1][1:-1])))
        tests = [f"{sign} {value}" for sign in ("<", "<=", ">", ">=", "=", "<>")]
    return f'"{name}" {draw(st.sampled_from([*tests, "IS NULL", "IS NOT NULL"]))}'


@st.composite
def own_rules(draw):
    """A conjunction, alternatives, a ramp within a condition, and an expression."""
    first, second, third, fourth = (draw(condition()) for _ in range(4))
    name = draw(st.sampled_from(list(AMOUNTS)))
    start, end = draw(st.permutations(AMOUNTS[name][1]))[:2]
    ramp = f'member AND "{name}" {">" if start < end else "<"} {in_sql(start)}'
    points = POINTS.filter(bool)
    return [
        {"where": f"({first} OR job = '50%') AND ({second} OR zone = '2')", "points": draw(points)},
        {"where": f"{third} OR ({fourth} AND member)", "points": draw(points)},
        {
            "where": ramp,
            "ramp_to": end.timestamp() if isinstance(end, pd.Timestamp) else end,
            "points": draw(points),
        },
        {"where": "computed", "points": draw(points)},
    ]


POLICIES = st.fixed_dictionaries(
    {
        "columns": st.fixed_dictionaries(
            {name: amount_table(name) for name in AMOUNTS}
            | {name: level_table(name) for name in LEVELS}
        ),
        "derived": st.fixed_dictionaries({"computed": st.sampled_from(EXPRESSIONS)}),
        "rules": own_rules(),
        "card": st.just({"search": False, "base": -100}),
    },
    optional={"scale": st.just({})},
)


def card_under(policy):
    policy["columns"]["computed"] = {}
    for number, own in enumerate(policy["columns"].values()):
        own["code"] = f"R{number}"
    return ScorecardClassifier(policy=policy, nominal=["zone"]).fit(TRAINING, LABELS)


def as_stored(engine):
    """The rows as a database's client sends them."""

    def cell(value):
        if isinstance(value, pd.Timedelta):
            return value.total_seconds()
        return value.isoformat(sep=" ") if isinstance(value, datetime.datetime) else value

    rows = NEW.assign(single=NEW.single.astype(str).astype(float), day=NEW.day.dt.date)
    rows = rows.astype({"count": "Int64", "large": "Int64", "zone": "Int64"})
    rows["member"] = rows.member.map({"Yes": True, "No": False})
    rows["money"] = rows.money.map(float if engine.dialect == "sqlite" else str, na_action="ignore")
    return (
        rows.astype(object).map(cell, na_action="ignore").assign(id=range(len(NEW))).astype(object)
    )


def assert_same(found, card):
    expected = card.explain(NEW, N_REASONS).assign(points=card.points(NEW))
    assert expected.points.nunique() > 20
    for name in ("probability", "points"):
        np.testing.assert_allclose(found[name].astype(float), expected[name], 0, 1e-9)
    reasons = [name for name in expected if name.startswith("reason") and name in found]
    assert "reason_code_3" in reasons
    for name in ("prediction", "rule", *reasons):
        assert list(found[name].astype(object).fillna("")) == list(
            expected[name].astype(object).fillna("")
        ), name


def examples(count):
    return settings(
        max_examples=count, suppress_health_check=list(HealthCheck), phases=["generate"]
    )


@examples(8)
@given(policy=POLICIES)
def test_in_each_engine(engine, policy):
    card = card_under(policy)
    rows = as_stored(engine)
    dialects = [engine.dialect, *[None] * (engine.dialect in ("sqlite", "duckdb"))]
    for types in (TYPES, dict.fromkeys(TYPES, "TEXT")):
        stored = rows if types is TYPES else rows.map(str, na_action="ignore").assign(id=rows.id)
        engine.load(stored, types | {"id": "INT"})
        for dialect in dialects:
            query = card.export("sql", dialect=dialect, reasons=N_REASONS)
            assert_same(engine.run(query).sort_values("id"), card)


@examples(3)
@given(policy=POLICIES)
def test_bare_conditions_in_each_engine(engine, policy):
    card = card_under(policy)
    engine.load(as_stored(engine), TYPES | {"id": "INT"})
    lines = card.export("where", dialect=engine.dialect).splitlines()[1:]
    values = card._values(NEW)
    for line, rule in zip(lines, card._model.rules, strict=True):
        found = engine.run(f"SELECT id FROM data WHERE {line}\n")
        assert sorted(found.id) == np.flatnonzero(holds(rule, values)).tolist(), line


@examples(2)
@given(policy=POLICIES)
def test_durations_stored_as_intervals(engine, policy):
    if engine.dialect not in INTERVALS:
        pytest.skip("It has no type for durations")
    card = card_under(policy)
    engine.load(as_stored(engine), TYPES | {"id": "INT"})
    others = ", ".join(f'"{name}"' for name in TYPES if name != "wait")
    table = f"WITH waits AS (SELECT id, {others}, {INTERVALS[engine.dialect]} AS wait FROM data)"
    query = card.export("sql", dialect=engine.dialect, reasons=N_REASONS, table="waits")
    assert_same(engine.run(f"{table} SELECT * FROM ({query}) AS scored ORDER BY id"), card)


@examples(6)
@given(policy=POLICIES)
def test_in_pmml_and_the_module(policy):
    card = card_under(policy)
    source = card.export("python", reasons=N_REASONS)
    assert_same(
        by_module(source, NEW.assign(single=NEW.single.astype(str)).to_dict("records"), N_REASONS),
        card,
    )
    rows = as_requests(NEW.astype({"money": float}).assign(wait=NEW.wait.dt.total_seconds()))
    assert_same(by_pmml(card.export("pmml", reasons=N_REASONS), rows), card)
