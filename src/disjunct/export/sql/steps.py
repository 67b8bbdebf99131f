"""What each formula gives the query."""

from typing import NamedTuple


class Steps(NamedTuple):
    """Layers of working columns, each using those before it, and the answers made from them."""

    layers: list[list[str]]
    probability: str
    prediction: str
    rule: str
    extras: tuple[str, ...] = ()  # one for each of `extra_names`
