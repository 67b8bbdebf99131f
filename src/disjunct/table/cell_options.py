"""The reading options that give a cell its meaning, which a model keeps for all later rows."""

import re
from collections.abc import Iterable

from msgspec import Struct

_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]{1,2})?")


class CellOptions(Struct, frozen=True):
    """Models are saved with it, so it keeps its fields."""

    missing: tuple[str, ...] = ()  # the user's own codes for a missing value
    decimal: str | None = None
    date_order: str | None = None


def numeric_codes(missing: Iterable[str]) -> list[float]:
    """Those of the codes that are numbers. Each matches that number however it is written."""
    numbers = [float(code) for code in missing if _NUMBER.fullmatch(code)]
    return list(dict.fromkeys(numbers))
