"""imbalanced-learn's forms of `sampling_strategy`, as counts or flags by class."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from disjunct._arrays import Array, Flags, Ints
from disjunct.errors import DisjunctError, require_whole, unknown


def wanted_counts(strategy: Any, classes: Array, labels: Ints, adding: bool) -> tuple[Ints, Flags]:
    """Each class's rows after over-sampling (`adding`) or under-sampling, and if it is targeted."""
    counts = np.bincount(labels)
    level = counts.max() if adding else counts.min()
    if callable(strategy):
        strategy = strategy(classes[labels])
    wanted = counts.copy()
    targeted = np.zeros(len(counts), np.bool_)
    if isinstance(strategy, str):
        if strategy == ("majority" if adding else "minority"):
            raise DisjunctError(
                f"sampling_strategy={strategy!r} would change nothing here. Use 'auto'."
            )
        usual = "not majority" if adding else "not minority"
        targeted = _named_classes(usual if strategy == "auto" else strategy, counts)
        wanted[targeted] = level
    elif isinstance(strategy, Mapping):
        named = _positions(strategy, classes)
        wanted[named] = list(strategy.values())
        targeted[named] = True
    elif isinstance(strategy, Real) and len(classes) == 2 and 0 < float(strategy) <= 1:
        moved = counts.argmin() if adding else counts.argmax()
        wanted[moved] = int(level * strategy if adding else level / strategy)
        targeted[moved] = True
    else:
        raise DisjunctError(
            f"sampling_strategy={strategy!r} does not fit. Give a name, a dict of counts, a "
            "callable or, for two classes, a ratio above 0 and at most 1."
        )
    is_impossible = wanted < counts if adding else (wanted > counts) | (wanted < 0)
    if is_impossible.any():
        index = is_impossible.argmax()
        verb = "adds" if adding else "removes"
        raise DisjunctError(
            f"sampling_strategy asks for {wanted[index]} rows of class "
            f"{classes.tolist()[index]!r}, which has {counts[index]}, but this sampler only "
            f"{verb} rows."
        )
    return wanted, targeted


def cleaned_classes(strategy: Any, classes: Array, labels: Ints) -> Flags:
    """The classes that cleaning may take rows from."""
    if callable(strategy):
        strategy = list(strategy(classes[labels]))
    if isinstance(strategy, str):
        return _named_classes(
            "not minority" if strategy == "auto" else strategy, np.bincount(labels)
        )
    if not isinstance(strategy, list | tuple | np.ndarray):
        raise DisjunctError(
            f"Cleaning cannot promise counts, so sampling_strategy={strategy!r} does not fit. "
            "Give a name such as 'all', or a list of classes."
        )
    return np.isin(np.arange(len(classes)), _positions(strategy, classes))


def neighbour_count(name: str, given: Any) -> int:
    """A number, or a neighbours estimator, whose count includes the row itself."""
    count = given.n_neighbors - 1 if hasattr(given, "n_neighbors") else given
    require_whole(name, count, 1)
    return int(count)


def _named_classes(name: str, counts: Ints) -> Flags:
    indices = np.arange(len(counts))
    minority = indices == counts.argmin()
    majority = indices == counts.argmax()
    choices: dict[str, Flags] = {
        "minority": minority,
        "majority": majority,
        "not minority": ~minority,
        "not majority": ~majority,
        "all": np.ones(len(counts), np.bool_),
    }
    if name not in choices:
        raise unknown("sampling_strategy", name, ["auto", *choices])
    return choices[name]


def _positions(wanted: Any, classes: Array) -> list[int]:
    known = classes.tolist()
    for label in wanted:
        if label not in known:
            raise unknown("class", str(label), map(str, known))
    return [known.index(label) for label in wanted]
