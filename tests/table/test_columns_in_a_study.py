"""What a study says of its columns and rows before it starts."""

import pytest
from samples import customers, split_off

from disjunct import (
    DisjunctWarning,
    load_study,
    run_study,
)
from disjunct.api.problems import python_problem

X, y = split_off(customers())
QUICK = "--treatments pruned,smote --repeats 1"


def problem_of(X, y, **splitters):
    return python_problem(X, y, None, None, None, **splitters)


def saved(folder="churn-study"):
    return load_study(folder).to_dict()


@pytest.mark.slow
def test_identifiers_are_ignored_unless_kept(cli, churn):
    frame = churn.sort_values("churn")
    frame.insert(0, "n", range(len(frame)))
    frame.insert(1, "ref", [f"C-{n * 7919 % 1000}" for n in range(len(frame))])
    frame.to_csv("churn.csv", index=False)
    assert (
        "Ignored 'n', which looks like an identifier. To keep it, name it in --numeric"
        in cli(f"study churn.csv {QUICK}").err
    )
    assert [column["kind"] for column in saved()["data"]["columns"][:3]] == [
        "ignored",
        "ignored",
        "numeric",
    ]
    assert (
        "'n' alone gives the target away"
        in cli(f"study churn.csv {QUICK} --numeric n --nominal ref").err
    )
    assert [column["kind"] for column in saved()["data"]["columns"][:2]] == ["numeric", "nominal"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "leak",
    [y.map({"yes": "closed", "no": "open"}), X.age.where(y == "yes"), X.age + 100 * (y == "yes")],
)
def test_a_column_that_gives_the_target_away(leak):
    assert problem_of(X, y).notes == ()
    with pytest.warns(DisjunctWarning, match="'leak' alone gives the target away"):
        run_study(X.assign(leak=leak), y, "pruned", repeats=1)


def test_numbers_with_units_do_not_become_levels_unannounced():
    order, warning = problem_of(X.assign(age=X.age.astype(str) + " years"), y).notes
    assert "'age' from '18 years' to '79 years'" in order.text
    assert "'age' is read as 62 levels, such as '18 years'" in warning.text


def test_rows_with_no_target_are_dropped_and_counted(cli, churn):
    churn.assign(churn=churn.churn.mask(churn.index % 50 == 3)).to_csv("churn.csv", index=False)
    assert "Dropped 6 rows" in cli(f"study churn.csv {QUICK}").err
    assert saved()["data"]["rows"] == 294
