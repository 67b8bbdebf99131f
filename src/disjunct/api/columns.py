"""`columns` from Python."""

from typing import Any

from disjunct.api.long_frames import Frame
from disjunct.api.persistence import fitted_model
from disjunct.api.problems import python_problem, without_arrays
from disjunct.api.tables import as_pandas
from disjunct.columns.review import review_of, with_questions
from disjunct.columns.with_model import as_trained, policy_for
from disjunct.errors import among_rows, warn_of
from disjunct.models.spec import FitSpec
from disjunct.policy.reading import GivenPolicy, read_policy
from disjunct.report.column_tables import flat_table
from disjunct.table.frames import ColumnChoice, column_names, positions_of
from disjunct.table.long_tables import place_of
from disjunct.table.roles import RoleNames
from disjunct.table.series import is_pandas


def review_columns(
    X: Any,
    y: Any,
    model: Any = None,
    policy: GivenPolicy = None,
    time: Any = None,
    *,
    groups: Any = None,
    sample_weight: Any = None,
    follow_up: Any = None,
    horizon: float | None = None,
    positive: Any = None,
    nominal: ColumnChoice = None,
    keep: ColumnChoice = None,
) -> Any:
    """Review every column, as `disjunct columns` does.

    Parameters
    ----------
    X : array, or pandas or polars frame
    y : array-like or column name
    model : any of our classifiers, or the path of a saved one, optional
        Say which columns it uses, and why no other. Its policy, its positive class and the roles
        of its columns hold, unless others are given.
    policy : path or dict, optional
        Its cuts, groups and special codes set the bins.
    time : array-like or column name, optional
        Compare each column from period to period.
    groups, sample_weight, follow_up, horizon, positive, nominal, keep
        As in `ScorecardClassifier`.

    Returns
    -------
    DataFrame
        A row for each column, the strongest first, in X's library (polars for an array). It has
        ``column``, ``information_value``, ``auc``, ``missing``, ``notes``, ``special_codes`` and
        ``bins``, which is JSON. A time adds ``stability_index``, and a model ``used`` and ``why``.

    Examples
    --------
    >>> from disjunct import load_dataset
    >>> review_columns(*load_dataset("german"))["auc"].max() > 0.65
    True
    """
    ours = None if model is None else fitted_model(model)[1]
    is_followed = follow_up is not None or bool(ours and ours.roles.follow_up)
    frame = Frame(X, y, is_training=True, may_sample=not is_followed)
    names = column_names(frame.X)
    own_policy = policy_for(read_policy(policy), ours, names)
    nominal = positions_of(nominal, names)
    keep = positions_of(keep, names)
    roles = RoleNames()
    if ours is not None:
        roles, trained_nominal, trained_numeric = as_trained(ours, names)
        nominal |= positions_of(trained_nominal, names) - keep
        keep |= positions_of(trained_numeric, names) - nominal

    with among_rows(place_of(frame.sampling)):
        problem = python_problem(
            frame.X,
            frame.y,
            positive=positive,
            trained=ours.target if ours else None,
            nominal=nominal,
            keep=keep,
            groups=roles.group if groups is None else frame.sampled(groups, "groups"),
            time=roles.time if time is None else frame.sampled(time, "time"),
            sample_weight=roles.weight if sample_weight is None else frame.weights(sample_weight),
            protected=roles.protected,
            follow_up=roles.follow_up if follow_up is None else follow_up,
            horizon=roles.horizon if horizon is None else horizon,
            spec=FitSpec(policy=own_policy),
            sampling=frame.sampling,
        )
    problem = with_questions(without_arrays(problem, frame.X))
    warn_of(problem.notes)
    table = flat_table(review_of(problem, own_policy, ours))
    return as_pandas(table.get_columns()) if is_pandas(frame.X) else table
