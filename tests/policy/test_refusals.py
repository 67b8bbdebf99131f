"""A policy that cannot be read or met gets an error that names its place and the clash."""

import tomllib

import pytest
from samples import applicants, split_off

from disjunct import AlertClassifier, DisjunctError, ScorecardClassifier

X, y = split_off(applicants(400), "bad")
UP = '[columns.debt]\ndirection = "up"\n'
pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[colums.debt]", "colums.*columns"),
        ("[columns.debt]\ndirektion = 'up'", r"\[columns.debt\].*direktion.*direction"),
        ("[columns.dept]\nrequired = true", r"\[columns.dept\].*'debt'"),
        ("[columns.job]\norder = ['ofice', 'sales']", r"\[columns.job\].*ofice.*office"),
        ("[columns.debt]\ndirection = 'upward'", 'takes "up", "down" or "any", not "upward"'),
        ("[scale]\nodds = 0", r"\[scale\].*above 0"),
        ("[scale]\npoints = nan", r"\[scale\].*a number"),
        ("[scale]\n[card]\nmax_points = 5", r"max_points clashes with \[scale\]"),
        ("[card]\nbands = [600, 500]", "must rise"),
        ("[card]\nsearch = false", "search = false, but no cuts"),
        ("[columns.debt]\ncuts = [40, 30]", "must rise"),
        ("[columns.debt]\ncuts = [30]\npoints = [1, 2, 3]", "2 bands, but points for 3"),
        ("[columns.debt]\npoints = [1, 2]", "no bands"),
        ("[columns.debt]\ncuts = [900]", "all in one band"),
        ("[columns.debt]\norder = [1, 2]", "holds numbers"),
        ("[columns.job]\ncuts = [1]", "holds levels"),
        ("[columns.job]\ndirection = 'up'", "needs their order"),
        ("[columns.job]\ngroups = [['sales'], ['sales', 'none']]", "'sales' stands twice"),
        ("[columns.sex]\nprotected = true\nrequired = true", "protected column is never used"),
        (UP + "cuts = [30]\npoints = [5, 0]", "from 5 to 0, which clashes with direction"),
        ("[scale]\n" + UP + "cuts = [30]\npoints = [0, 5]", "more points are safer"),
        (UP + "[[rules]]\nwhere = 'debt < 9'\npoints = 4", r"number 1.*direction at \[columns"),
        (UP + "[[rules]]\nwhere = 'debt BETWEEN 9 AND 30'", "clashes with the policy's direction"),
        ("[card]\nmax_points = 3\n[[rules]]\nwhere = 'debt < 9'\npoints = 4", "max_points = 3"),
        ("[columns.sex]\nprotected = true\n[[rules]]\nwhere = \"sex = 'F'\"", "sex"),
    ],
)
def test_a_wrong_policy(text, message):
    with pytest.raises(DisjunctError, match=message):
        ScorecardClassifier(policy=tomllib.loads(text)).fit(X, y)


def test_more_required_columns_than_rules():
    policy = {"columns": {name: {"required": True} for name in ("debt", "job", "zone")}}
    with pytest.raises(DisjunctError, match=r"'debt', 'job'.*limit of 2 rules"):
        ScorecardClassifier(2, policy=policy).fit(X, y)


def test_an_alert_of_the_users_against_a_direction():
    with pytest.raises(DisjunctError, match=r"debt < 9.*clashes"):
        AlertClassifier(rules=["debt < 9"], policy=tomllib.loads(UP)).fit(X, y)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (UP.encode(), "--treatment pruned", "scorecard"),
        (b"[columns.Loan amount]", "", "in quotes"),
        (b"\xff\xfe[", "", "UTF-8"),
        (b"[columns.debt]\nrequired = true", "--ignore debt", "not learned from"),
    ],
)
def test_the_command_refuses_and_writes_nothing(cli, tmp_path, content, options, message):
    applicants(400).to_csv("t.csv", index=False)
    (tmp_path / "p.toml").write_bytes(content)
    line = f"fit t.csv --target bad --policy p.toml {options} --out m.json"
    assert message in cli(line, status=2).err
    assert not (tmp_path / "m.json").exists()
