"""The ways in which a policy can contradict itself, whatever the data."""

from collections.abc import Iterable
from itertools import pairwise

from disjunct.errors import DisjunctError, counted
from disjunct.policy.records import CardPolicy, ColumnPolicy, RulePolicy, Scale

MOST_SPECIAL_CODES = 20  # each takes one of a column's 62 bins
# So that every sum is exact. It is checked here since msgspec crashes on a bounded int in a union
# with a tuple.
MOST_POINTS = 1_000_000


def check_card(card: CardPolicy, scale: Scale | None) -> None:
    is_pocket = card.max_points is not None
    if is_pocket and scale is not None:
        raise DisjunctError(
            "A pocket score has points of its own, so max_points clashes with [scale]. Remove one."
        )
    if card.double is not None and not is_pocket:
        raise DisjunctError("Only a pocket score has double here. Put it under [scale].")
    if is_pocket and (card.base is None) != (card.double is None):
        raise DisjunctError("A pocket score needs both of base and double, or neither.")
    if card.bands is not None and not _rises(card.bands):
        raise DisjunctError("The totals in bands must rise. Put them in order, each once.")


def check_column(column: ColumnPolicy, card: CardPolicy) -> None:
    if column.protected and column.steers:
        raise DisjunctError(
            "A protected column is never used, so it cannot be required or have a direction, "
            "bands or points. Remove protected, or those keys."
        )
    if column.protected and column.can_change is not None:
        raise DisjunctError("A protected column is never changed. Remove can_change.")
    ways = [key for key in ("cuts", "order", "groups") if getattr(column, key) is not None]
    if len(ways) > 1:
        raise DisjunctError(f"Both {ways[0]} and {ways[1]} say how to divide it. Remove one.")
    if column.special and len(column.special) > MOST_SPECIAL_CODES:
        raise DisjunctError(
            f"It has more than {MOST_SPECIAL_CODES} special codes.",
            "Read it as levels, with {nominal}.",
        )
    if column.points is not None:
        _check_points(column, card)


def check_rule(rule: RulePolicy, card: CardPolicy) -> None:
    if rule.ramp_to is not None:
        _refuse_slope(card)
    if rule.missing is not None:
        if rule.ramp_to is None or not rule.points:
            raise DisjunctError("Only a ramp with points has missing. Write OR ... IS NULL.")
        if not 0 <= rule.missing / rule.points <= 1:
            raise DisjunctError("The key missing must lie between 0 and the ramp's points.")
    _require_small([rule.points or 0], card)


def _check_points(column: ColumnPolicy, card: CardPolicy) -> None:
    assert column.points is not None
    if column.cuts is None and column.groups is None and column.order is None:
        raise DisjunctError("It has points, but no bands. Add cuts, groups or order.")
    n_bands = len(column.groups or column.order or ())
    if column.cuts is not None:
        n_bands = len(column.cuts) + 1
    if len(column.points) != n_bands:
        raise DisjunctError(
            f"It has {counted(n_bands, 'band')}, but points for {len(column.points)}. Give one "
            "for each: there is a band below the first cut, and one after every cut."
        )
    n_codes = len(column.special or ())
    if column.special_points is not None and len(column.special_points) != n_codes:
        raise DisjunctError("Give one of special_points for each code in special.")
    if column.other is not None and column.cuts is not None:
        raise DisjunctError("Cuts leave no other values. Remove other.")

    all_points = list(column.special_points or ())
    all_points += [each for each in (column.other, column.missing) if isinstance(each, int)]
    for index, points in enumerate(column.points):
        if isinstance(points, int):
            all_points.append(points)
            continue
        all_points += points
        _refuse_slope(card)
        if column.cuts is None or index in (0, n_bands - 1):
            raise DisjunctError("A slope runs between two cuts. Give this band one number.")
    _require_small(all_points, card)


def _refuse_slope(card: CardPolicy) -> None:
    if card.max_points is not None:
        raise DisjunctError("A slope clashes with max_points under [card]. Remove one.")
    if card.shape == "bands":
        raise DisjunctError('A slope clashes with shape = "bands" under [card]. Remove one.')


def _require_small(all_points: Iterable[int], card: CardPolicy) -> None:
    for points in all_points:
        if abs(points) > MOST_POINTS:
            raise DisjunctError(f"{points} points are over {MOST_POINTS:,}. Use fewer.")
        if card.max_points is not None and abs(points) > card.max_points:
            raise DisjunctError(
                f"{points} points clash with max_points = {card.max_points} under [card]. Change "
                "one."
            )


def _rises(values: Iterable[float]) -> bool:
    return all(earlier < later for earlier, later in pairwise(values))
