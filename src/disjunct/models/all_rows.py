"""A long table that can be read again, a part at a time, once there is a model to read it for."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from disjunct._arrays import Floats
from disjunct.errors import Note
from disjunct.io.matching.labels import Labels
from disjunct.models.model import Model
from disjunct.table.schema import Column
from disjunct.table.table import Table


class Part(Protocol):
    """Some rows of a file or of a frame, as a model reads them."""

    @property
    def place(self) -> str:
        """Which rows they are, in words."""

    def values(self, model: Model) -> Floats:
        """[column, row]"""

    def labels(self, model: Model) -> Labels:
        """Of every row."""

    def cells(self, model: Model, column: Column) -> Floats:
        """[row]: of a column that the model does not use, read as the sample's was."""


class AllRows(Protocol):
    def parts(self) -> Iterator[Part]: ...

    def warnings(self) -> list[Note]:
        """Of the cells that did not fit the model, once the parts have been read."""


class RealRows(NamedTuple):
    """The user's training rows, on which rules are counted."""

    table: Table
    all_rows: AllRows | None = None  # if the table is only a sample of them
