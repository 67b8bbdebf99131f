"""Which of a model's levels a new cell stands for, however its source has typed or spelled it."""

from collections.abc import Callable, Hashable
from decimal import Decimal, InvalidOperation

from disjunct.io.inference.gaps import GAPS, TWO_WAY
from disjunct.table.schema import UNSEEN, Column, loose_key

_TRUTH = {word: place == 0 for pair in TWO_WAY for place, word in enumerate(pair)}


class LevelCodes:
    """Exact text first. Then each looser reading, if it still tells the levels apart."""

    def __init__(self, column: Column, by_truth: bool = True) -> None:
        """`by_truth` lets 1, true and yes stand for each other."""
        levels, keys = column.levels, {loose_key(level) for level in column.levels}
        self._exact = {level.strip(): code for code, level in enumerate(levels)}
        self._exact |= {level: code for code, level in enumerate(levels)}
        self.is_loose = len(keys) == len(levels)
        self.is_two_way = self.is_loose and any(keys <= set(pair) for pair in TWO_WAY)
        self.is_numbers = all(as_number(level) is not None for level in levels) and len(
            set(map(as_number, levels))
        ) == len(levels)
        readings: list[tuple[bool, Callable[[str], Hashable]]] = [
            (self.is_loose, loose_key),
            (self.is_two_way and by_truth, truth),
            (self.is_numbers, as_number),
        ]
        self._readings = [
            (read, {read(level): code for code, level in enumerate(levels)})
            for applies, read in readings
            if applies
        ]

    def find(self, text: str) -> int | None:
        for spelling in (text, text.strip()):
            if spelling in self._exact:
                return self._exact[spelling]
        if text.strip() in GAPS:
            return None
        found = (codes.get(read(text)) for read, codes in self._readings)
        return next((code for code in found if code is not None), None)

    def code(self, text: str) -> int | None:
        """UNSEEN for another level, and None for a gap."""
        is_gap = text.strip() in GAPS or (self.is_two_way and text == "None")
        return found if (found := self.find(text)) is not None or is_gap else UNSEEN


def truth(text: str) -> bool | None:
    return _TRUTH.get(loose_key(text))


def as_number(text: str) -> Decimal | None:
    try:
        number = Decimal(text)
    except InvalidOperation:
        return None
    return number if number.is_finite() and "_" not in text else None
