"""imbalanced-learn's forms of `sampling_strategy`, as counts or flags by class."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from disjunct._arrays import Array, Flags, Ints
from disjunct.errors import DisjunctError, unknown


def wanted_counts(strategy: Any, classes: Array, labels: Ints, adding: bool) -> Ints:
    """The rows that each class should have after over-sampling (`adding`) or under-sampling."""
    counts = np.bincount(labels)
    level = counts.max() if adding else counts.min()
    strategy = strategy(classes[labels]) if callable(strategy) else strategy
    wanted = counts.copy()
    if isinstance(strategy, str):
        if strategy == ("majority" if adding else "minority"):
            raise DisjunctError(
                f"sampling_strategy={strategy!r} would change nothing here. Use 'auto'."
            )
        wanted[_named_classes("all" if strategy == "auto" else strategy, counts)] = level
    elif isinstance(strategy, Mapping):
        wanted[_positions(strategy, classes)] = list(strategy.values())
    elif isinstance(strategy, Real) and len(classes) == 2 and 0 < float(strategy) <= 1:
        moved = counts.argmin() if adding else counts.argmax()
        wanted[moved] = int(level * strategy if adding else level / strategy)
    else:
        raise DisjunctError(
            f"sampling_strategy={strategy!r} does not fit. Give a name, a dict of counts, a "
            "callable or, for two classes, a ratio above 0 and at most 1."
        )
    if (wrong := (wanted < counts) if adding else (wanted > counts) | (wanted < 0)).any():
        place = wrong.argmax()
        raise DisjunctError(
            f"sampling_strategy asks for {wanted[place]} rows of class "
            f"{classes.tolist()[place]!r}, which "
            f"has {counts[place]}, but this sampler only {'adds' if adding else 'removes'} rows."
        )
    return wanted


def cleaned_classes(strategy: Any, classes: Array, labels: Ints) -> Flags:
    """The classes that cleaning may take rows from."""
    strategy = list(strategy(classes[labels])) if callable(strategy) else strategy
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


def _named_classes(name: str, counts: Ints) -> Flags:
    places = np.arange(len(counts))
    minority, majority = places == counts.argmin(), places == counts.argmax()
    choices: dict[str, Flags] = {
        "minority": minority,
        "majority": majority,
        "not minority": ~minority,
        "not majority": ~majority,
        "all": places >= 0,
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
