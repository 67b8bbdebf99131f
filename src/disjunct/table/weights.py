"""Check the weights that a user gives, and put them in a form in which their scale is gone."""

import numpy as np

from disjunct._arrays import Floats
from disjunct.errors import DisjunctError, counted
from disjunct.table.long_tables import Sampling
from disjunct.table.schema import Column

# Weights on two scales differ in their last bits once divided, which could break a tie otherwise.
KEPT_BITS = 40


def require_weights(column: Column, weights: Floats) -> None:
    require_numbers(column, "weight")
    name = column.name
    require_usable_weights(name, weights)
    if not weights.any():
        raise no_weight(name)


def no_weight(name: str) -> DisjunctError:
    return DisjunctError(f"The weight column {name!r} is zero in every row. Name another.")


def require_usable_weights(name: str, weights: Floats) -> None:
    """They may be those of just a part of the table."""
    if n_missing := int(np.isnan(weights).sum()):
        raise DisjunctError(
            f"The weight column {name!r} has no number in {counted(n_missing, 'row')}. Fill them "
            "in, or give 0 to leave a row out.",
            counts_rows=True,
        )
    if n_negative := int((weights < 0).sum()):
        raise DisjunctError(
            f"The weight column {name!r} is negative in {counted(n_negative, 'row')}. A weight is "
            "how much of the population a row stands for, so give 0 or more.",
            counts_rows=True,
        )


def population_weights(own: Floats | None, sampling: Sampling | None) -> Floats | None:
    """The user's weights, times the rows that each row of a sample stands for."""
    if sampling is None:
        return None if own is None else relative_weights(own)
    if own is None:
        return relative_weights(sampling.stands_for)
    return relative_weights(own / own.max() * sampling.stands_for)


def relative_weights(weights: Floats) -> Floats | None:
    """The weights with a mean of 1, or None if they are all equal."""
    mantissas, exponents = np.frexp(weights / weights.max())
    rounded = np.ldexp(np.round(np.ldexp(mantissas, KEPT_BITS)), exponents - KEPT_BITS)
    if (rounded == 1).all():
        return None
    return np.asarray(rounded / rounded.mean())


def require_numbers(column: Column, role: str) -> None:
    if column.kind != "numeric" or column.is_date:
        raise DisjunctError(
            f"The {role} column {column.name!r} does not hold numbers. Mend it, or name another."
        )
