"""What is asked of a log, and what the new columns are called."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from disjunct._memory import Job, require_memory
from disjunct.errors import DisjunctError, listing
from disjunct.expressions.nodes import MICROSECONDS
from disjunct.table.schema import SECONDS_PER_DAY

SINCE_LAST = "seconds_since_last"
SECONDS_BY_UNIT = {"s": 1, "m": 60, "h": 3_600, "d": SECONDS_PER_DAY, "w": 7 * SECONDS_PER_DAY}
# A sum that is this near to a number of so many decimals is taken for it. Otherwise its last bits,
# which differ from engine to engine, would decide on which side of a round cut it falls.
SUM_SCALE = 1e6
SUM_SLACK = 1e-10
SUM_SLACK_SHARE = 1e-13

_WINDOW = re.compile(rf"([1-9][0-9]{{0,5}})([{''.join(SECONDS_BY_UNIT)}])")
_HISTORY = Job("A history", 16, "Split the log by its keys, or run the query that {sql} writes.")


@dataclass(frozen=True)
class Request:
    """Columns are named as the log names them."""

    key: str
    time: str
    windows: dict[str, int]  # microseconds, by their names
    sums: tuple[str, ...]
    first_seen: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        """Of the new columns, in their order."""
        return [
            *(f"count_{window}" for window in self.windows),
            *(f"sum_{column}_{window}" for column in self.sums for window in self.windows),
            SINCE_LAST,
            *(f"first_{column}" for column in self.first_seen),
        ]

    def check_against(self, names: Collection[str]) -> None:
        """`names` are all of the log's."""
        if self.key == self.time:
            raise DisjunctError(f"{self.key!r} cannot be both the key and the time. Name another.")
        taken = {name.lower() for name in names}
        if clashes := [name for name in self.names if name.lower() in taken]:
            raise DisjunctError(
                f"The log already has {listing(clashes)}. If that is an earlier history, such as "
                "another key's, rename those columns first."
            )

    def require_memory(self, n_rows: int | None, n_columns: int, is_file: bool) -> None:
        require_memory(_HISTORY, n_rows, n_columns + len(self.names), is_file)


def windows_of(texts: Iterable[str]) -> dict[str, int]:
    windows = {}
    for text in (part.strip() for each in texts for part in str(each).split(",")):
        if not (match := _WINDOW.fullmatch(text)):
            raise DisjunctError(
                f"{text!r} is no window. Write a whole number and s, m, h, d or w, for seconds, "
                "minutes, hours, days or weeks: 90s, 15m, 1h, 7d or 4w."
            )
        windows[text] = int(match[1]) * SECONDS_BY_UNIT[match[2]] * int(MICROSECONDS)
    return windows
