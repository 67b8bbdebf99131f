"""The roles that a problem's columns can have."""

import numpy as np
import pytest

from disjunct import DisjunctError
from disjunct.table.problem import make_problem
from disjunct.table.roles import RoleNames, Roles
from disjunct.table.schema import Column

SCHEMA = (
    Column("x"),
    Column("shop"),
    Column("weight"),
    Column("amount"),
    Column("sex", "nominal", ("f", "m")),
    Column("y"),
)
VALUES = np.array(
    [
        [0.5, 1.5, 2.5, 3.5, 4.5],
        [7, 7, 8, 8, 9],
        [1, 3, 0, 1, 3],
        [10, 20, 30, 40, 50],
        [0, 1, 0, 1, 0],
        [1, 0, 0, 1, 0],
    ]
)


def test_each_role_follows_its_rows_and_only_the_amount_stays_a_feature():
    problem = make_problem(SCHEMA, VALUES, Roles(5, group=1, weight=2, amount=3, protected=(4,)))
    assert [column.name for column in problem.table.schema] == ["x", "amount"]
    assert problem.roles == RoleNames("shop", None, "weight", "amount", ("sex",))
    assert problem.rows.tolist() == [0, 1, 3, 4]  # a row that weighs nothing is dropped
    assert (problem.table.weights / problem.table.weights[0]).tolist() == pytest.approx(
        [1, 3, 1, 3]
    )
    assert problem.table.values[problem.amount].tolist() == [10, 20, 40, 50]
    assert problem.protected[0].cells.tolist() == [0, 1, 1, 0]
    assert problem.splitter.groups.tolist() == [0, 0, 1, 2]


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        (Roles(5, weight=5), "'y' cannot also be the weight"),
        (Roles(5, protected=(5,)), "'y' cannot also be protected"),
        (Roles(5, amount=4), "amount column 'sex' does not hold numbers"),
    ],
)
def test_a_column_that_cannot_have_its_role(roles, message):
    with pytest.raises(DisjunctError, match=message):
        make_problem(SCHEMA, VALUES, roles)
