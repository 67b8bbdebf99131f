"""Shares as people write them: 5% or 0.05."""

from disjunct.errors import DisjunctError


def as_share(name: str, given: object, closed: bool = False) -> float | None:
    """Between 0 and 1, which only a `closed` range includes. None stays None."""
    if given is None:
        return None
    text = str(given).strip()
    try:
        share = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        share = -1.0
    if not (0 <= share <= 1 if closed else 0 < share < 1):
        raise DisjunctError(
            f"The {name} must be a share between 0 and 1, such as 5% or 0.05, not {given!r}."
        )
    return share
