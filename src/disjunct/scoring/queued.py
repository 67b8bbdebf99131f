"""Rows that are flagged for their place in a queue, and not by the model's own threshold."""

from typing import NamedTuple

from msgspec import Struct

from disjunct._arrays import Flags
from disjunct.errors import counted


class QueueFacts(Struct):
    top: int
    per: str | None
    queues: int
    short: int  # the queues that had fewer rows than that

    def sentence(self) -> str:
        if self.per is None:
            return f"The queue takes the {counted(self.top, 'row')} that come first."
        text = (
            f"Each of {counted(self.queues, 'queue')}, by {self.per!r}, takes its top {self.top:,}."
        )
        if self.short:
            text += f" With fewer rows than that: {self.short:,}."
        return text


class Queued(NamedTuple):
    flags: Flags  # [row of the whole table]
    facts: QueueFacts
