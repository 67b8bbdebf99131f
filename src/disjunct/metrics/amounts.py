"""What a queue catches of the amounts at stake, such as the money in fraudulent claims."""

import numpy as np
from msgspec.structs import replace

from disjunct._arrays import Flags, Floats, none_if_nan, sums_by
from disjunct.metrics.gains import Gain


def at_stake(cells: Floats) -> Floats:
    """A negative or a missing amount is taken for 0: nothing is known to be at stake there."""
    return np.where(cells > 0, cells, 0.0)


def amount_caught_at(
    shares: Floats, queue: Floats, positive: Flags, amounts: Floats, weights: Floats | None
) -> Floats:
    """Of the positives' amount, in each share of the `queue`. Ties are in random order.

    It is NaN if no positive has an amount.
    """
    weights = np.ones(len(queue)) if weights is None else weights
    _, places = np.unique(-queue, return_inverse=True)
    rows = np.append(0.0, sums_by(places, weights).cumsum())
    caught = np.append(0.0, sums_by(places, weights * amounts * positive).cumsum())
    if not caught[-1]:
        return np.full(len(shares), np.nan)
    return np.asarray(np.interp(shares * rows[-1], rows, caught) / caught[-1])


def with_amounts(
    gains: list[Gain], queue: Floats, positive: Flags, amounts: Floats, weights: Floats | None
) -> list[Gain]:
    """For gains whose thresholds are expected amounts. Taking the largest amounts is the rival."""
    shares = np.array([gain.flagged for gain in gains])
    caught = amount_caught_at(shares, queue, positive, amounts, weights)
    by_size = amount_caught_at(shares, amounts, positive, amounts, weights)
    return with_caught(gains, caught, by_size)


def with_caught(gains: list[Gain], caught: Floats, by_size: Floats) -> list[Gain]:
    """Each with the amount's share that it catches, and that as many of the largest would."""
    return [
        replace(
            gain,
            by_amount=True,
            amount_caught=none_if_nan(ours),
            largest_amounts_caught=none_if_nan(theirs),
        )
        for gain, ours, theirs in zip(gains, caught, by_size, strict=True)
    ]
