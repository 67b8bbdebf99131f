"""The user's rules mean what they mean in SQL, and a bad one is named by its line."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import customers, selected, split_off

from disjunct import (
    AlertClassifier,
    DisjunctError,
)
from disjunct.expressions.scope import Scope
from disjunct.rules.conditions import holds
from disjunct.rules.parse import Parser
from disjunct.rules.rules_file import parse_rules
from disjunct.rules.where import Where
from disjunct.table.frames import encode

X, y = split_off(customers(2_000))
pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")


comparisons = st.sampled_from(
    [
        "age < 35",
        "40 <= AGE",
        "age between 30 and 50",
        "age not in (20, 21, 22)",
        "income > 2500.5",
        "income <> 1e3",
        "income NOT BETWEEN 1000 AND 5000",
        "income is null",
        "\"city\" = 'Oslo'",
        "city in ('Oslo', 'São Paulo')",
        "[city] != 'New York'",
        "city IS NOT NULL",
        "member",
        "member = false",
        "joined >= '2023-06-01'",
    ]
)
conditions = st.recursive(
    comparisons,
    lambda part: (
        st.builds("not ({})".format, part)
        | st.builds("({}) {} ({})".format, part, st.sampled_from(["and", "OR"]), part)
    ),
    max_leaves=5,
)


@given(conditions)
def test_a_rule_means_what_it_means_in_sql(text):
    frame = X[:200]
    schema, values = encode(frame)
    (rule,) = parse_rules([text], Parser(Scope(schema)))
    typed, written = selected(frame, [text, Where(schema).rule(rule)])
    assert holds(rule, values).tolist() == typed.tolist() == written.tolist()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("incme > 3", "no column 'incme'. Did you mean 'income'"),
        ("member = 'perhaps'", "no level of 'member' called 'perhaps'"),
        ("city = Oslo", "single quotes"),
        ("age > city", "city is text, where a number is needed"),
        ("city = 'Oslo", "a quote or a comment is not closed"),
        ("city = NULL", "IS NULL"),
        ("age > (", "not a SQL condition"),
        ("__import__('os').getcwd()", "getcwd.*is not supported"),
        ("DROP TABLE data", "not supported"),
    ],
)
def test_a_bad_rule_is_named_by_its_line(line, message):
    with pytest.raises(DisjunctError, match=f"Line 3 .*{message}"):
        AlertClassifier(rules=f"-- mine\nage < 30;\n{line}").fit(X[:200], y[:200])
