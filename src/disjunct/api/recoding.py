"""Find the positive class where scikit-learn has recoded the labels as 0 and 1.

`cross_val_predict`, voting, stacking and bagging do that before they fit a clone, and tell it
nothing. So `positive="bad"` would name no class, and `positive=1`, of the labels 1 and 2, the wrong
one. The labels are known only to those callers, so this looks among them.
"""

import inspect
from collections.abc import Iterator
from types import FrameType
from typing import Any

from disjunct._arrays import Array
from disjunct.errors import DisjunctError, unknown
from disjunct.table.schema import level_text

_CODES = ["0", "1"]
# Each fits one clone, perhaps in a worker that cannot see its caller.
_RECODED_FITS = ("_fit_single_estimator", "_parallel_build_estimators")


def positive_among(classes: Array, positive: Any) -> Any:
    """`positive` as it stands among the `classes` that `fit` was given."""
    if positive is None or [level_text(each) for each in classes.tolist()] != _CODES:
        return positive
    callers = list(_scikit_learn_callers())
    if not any(map(_fits_on_codes, callers)):
        return positive
    known = [labels for caller in callers for labels in _labels_in(caller)]
    if not known:
        raise DisjunctError(
            "scikit-learn has recoded the labels as 0 and 1 in another process, so it cannot be "
            f"told which is {positive!r}. Leave out `positive` if that class is the rarer, or "
            "give scikit-learn no `n_jobs`."
        )
    labels = known[-1]  # the outermost caller has the user's own
    if level_text(positive) not in labels:
        raise unknown("class in 'y' called", level_text(positive), labels)
    return labels.index(level_text(positive))


def _scikit_learn_callers() -> Iterator[FrameType]:
    frame = inspect.currentframe()
    while frame:
        if frame.f_globals.get("__name__", "").startswith("sklearn."):
            yield frame
        frame = frame.f_back


def _fits_on_codes(caller: FrameType) -> bool:
    if caller.f_code.co_name == "_fit_and_predict":
        return bool(caller.f_locals.get("method") != "predict")
    return caller.f_code.co_name in _RECODED_FITS


def _labels_in(caller: FrameType) -> Iterator[list[str]]:
    """Those of an ensemble that is being fitted, or of `cross_val_predict`'s encoder."""
    for name in ("self", "le"):
        labels = getattr(caller.f_locals.get(name), "__dict__", {}).get("classes_", ())
        if len(labels) == 2:
            yield [level_text(label) for label in labels]
