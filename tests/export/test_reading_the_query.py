"""What a reviewer finds in the query, and the rules of the two engines that no test can run."""

import re
from functools import cache

import duckdb
import numpy as np
import pandas as pd
import pytest
import sqlglot
from samples import SHARED, needs_shared
from sqlglot import exp

from disjunct import AlertClassifier, DisjunctError, ScorecardClassifier, load_model

pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")

RANDOM = np.random.default_rng(0)
ROWS = pd.DataFrame(
    {
        "fee": RANDOM.integers(100, size=300) / 4,
        "code": RANDOM.choice(["0", "1", "7"], 300),
        "job": RANDOM.choice(["a", "A b", "c"], 300),
        "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(RANDOM.integers(90, size=300), "D"),
    }
)
LABELS = np.arange(300) % 4 == 0


def alerts_on(*rules):
    return AlertClassifier(rules=list(rules), nominal=["code"]).fit(ROWS, LABELS)


@cache
def parsed(dialect):
    alerts = alerts_on("fee > 3", "code = '0'", "job = 'a'", "day > '2024-02-01'")
    return sqlglot.parse_one(alerts.export("sql", dialect=dialect), dialect)


def conditions_around(node):
    """The text of each WHEN under which it is evaluated."""
    while branch := node.find_ancestor(exp.If):
        if any(each is node for each in branch.args["true"].walk()):
            yield branch.this.sql()
        node = branch


@pytest.mark.slow
@needs_shared
@pytest.mark.parametrize("dialect", [None, "postgres"])
def test_a_card_of_twelve_rules_is_short(cli, dialect):
    cli(
        "fit --treatment scorecard --out m.json --target RiskPerformance",
        SHARED / "data/more/heloc.csv.gz",
    )
    card = load_model("m.json")
    query = card.export("sql", dialect=dialect)
    assert len(card.rules_) == len(re.findall(r"/\* rule \d+ \*/ CASE\n", query)) == 12
    assert len(query.splitlines()) < 150


def test_each_printed_line_is_a_line_of_its_rule():
    table = {"cuts": [5, 10], "points": [12, [12, 20], 30], "missing": 15}
    policy = {"columns": {"fee": table}, "card": {"search": False}}
    query = ScorecardClassifier(policy=policy).fit(ROWS, LABELS).export("sql", dialect="duckdb")
    assert re.findall(r"^    (WHEN .*)", query, re.MULTILINE) == [
        "WHEN dj_fee < 5 THEN 12",
        "WHEN dj_fee >= 5 AND dj_fee < 10 THEN 12 + 8 * (dj_fee - 5) / (10 - 5)",
        "WHEN dj_fee >= 10 THEN 30",
        "WHEN dj_fee IS NULL THEN 15",
    ]


@pytest.mark.slow
def test_a_rule_that_decides_alone_overflows_nothing(engine):
    policy = {
        "rules": [{"where": "fee > 20", "points": -90_000}],
        "card": {"search": False, "base": 0},
    }
    card = ScorecardClassifier(policy=policy).fit(ROWS[["fee"]], LABELS)
    engine.load(pd.DataFrame({"fee": [1.0, 30.0]}), {"fee": "DOUBLE"})
    found = engine.run(card.export("sql", dialect=engine.dialect)).sort_values("fee")
    assert list(found.probability) == pytest.approx([0.5, 0])


@pytest.mark.parametrize(("dialect", "is_text"), [("snowflake", "IS_VARCHAR"), ("tsql", "1 = 0")])
def test_a_number_or_a_date_becomes_text_only_if_it_is_text(dialect, is_text):
    casts = [
        cast
        for cast in parsed(dialect).find_all(exp.Cast, exp.Convert)
        if cast.find(exp.DataType).is_type(*exp.DataType.TEXT_TYPES)
        and cast.find(exp.Column).name in ("fee", "day")
    ]
    assert casts
    for cast in casts:
        assert any(is_text in test for test in conditions_around(cast)), cast.sql()


def test_sql_server_never_casts_a_blank():
    """It would make 0 of it, or 1 January 1900."""
    casts = [cast for cast in parsed("tsql").find_all(exp.TryCast) if cast.find(exp.Trim)]
    assert {cast.find(exp.Column).name for cast in casts} == {"fee", "code"}
    for cast in casts:
        assert any("LIKE '%[0-9]%'" in test for test in conditions_around(cast))
    iso = next(each for each in parsed("tsql").find_all(exp.Alias) if each.alias == "dj_iso_day")
    assert all(
        case.args.get("default") is None or "1 = 0" in case.sql()[:16]
        for case in iso.find_all(exp.Case)
    )


def test_sql_server_reads_a_decimal_comma(cli):
    rows = pd.DataFrame({"fee": ["1,25", "2,5"] * 20, "y": ["p", "n"] * 20})
    rows.to_csv("t.csv", sep=";", index=False)
    cli("fit t.csv --treatment unpruned --out m.json")
    query = sqlglot.parse_one(cli("rules m.json --format sql --dialect tsql").out, "tsql")
    digits = next(cast.this for cast in query.find_all(exp.TryCast) if cast.find(exp.Trim))
    digits.find(exp.Trim).replace(exp.Literal.string("1,25"))
    assert duckdb.sql(f"SELECT {digits.sql('duckdb')}").fetchall() == [("1.25",)]


def deepest_case(node):
    return max(
        sum(isinstance(each, exp.Case) for each in lineage(case))
        for case in node.find_all(exp.Case)
    )


def lineage(node):
    while node:
        yield node
        node = node.parent


def test_sql_server_nests_no_more_than_ten_cases():
    chained = nested = "0"
    for number in range(1, 13):
        chained = f"IF(fee < {number}, {number}, {chained})"
        nested = f"IF(fee < {number}, {nested}, {number})"
    for text in (
        alerts_on(f"{chained} > 3").export("sql", dialect="tsql", reasons=1),
        alerts_on(f"{chained} > 3").export("where", dialect="tsql"),
        alerts_on(f"{nested} > 3").export("sql", dialect="tsql"),
    ):
        assert deepest_case(sqlglot.parse_one(text, "tsql")) <= 10
    with pytest.raises(DisjunctError, match="SQL Server nests only 10 CASEs"):
        alerts_on(f"{nested} > 3").export("where", dialect="tsql")


@pytest.mark.parametrize("dialect", ["tsql", "snowflake"])
def test_dates_are_moved_by_the_engines_own_function(dialect):
    text = alerts_on("day + INTERVAL '1 month' > '2024-03-01'").export("where", dialect=dialect)
    assert "INTERVAL" not in text
    assert sqlglot.parse_one(text, dialect).find(exp.DateAdd)


def test_a_condition_that_cannot_stand_alone_is_refused():
    rule = "day" + " + INTERVAL '1 month'" * 4 + " > '2024-06-01'"
    with pytest.raises(DisjunctError, match="too long to be written as one condition"):
        alerts_on(rule).export("where", dialect="bigquery")
