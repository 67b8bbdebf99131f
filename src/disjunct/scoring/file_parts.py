"""A long file, read a second time."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from disjunct._arrays import Floats
from disjunct._threads import read_ahead
from disjunct.errors import Note
from disjunct.io.matching.labels import LabelReader, Labels
from disjunct.io.raw import Batch, RawTable
from disjunct.io.read_options import ReadOptions
from disjunct.models.model import Model
from disjunct.scoring.file_rows import FileRows
from disjunct.table.schema import Column


class FileParts:
    """See `AllRows`. `target` is the position of the labels, if the file has them."""

    def __init__(
        self, reopen: Callable[[], RawTable], options: ReadOptions, target: int | None
    ) -> None:
        self._reopen = reopen
        self._options = options
        self._target = target
        self._readers: dict[Model, FileRows] = {}

    def parts(self) -> Iterator["_FilePart"]:
        raw = self._reopen()

        def reader_for(model: Model) -> FileRows:
            if model not in self._readers:
                self._readers[model] = FileRows(raw, model, self._options)
            return self._readers[model]

        for batch in read_ahead(raw.batches):
            if len(batch.lines):
                yield _FilePart(batch, raw.unit, self._target, reader_for)

    def warnings(self) -> list[Note]:
        """Those of the first model that read it."""
        readers = list(self._readers.values())
        notes = readers[0].matcher.warnings() if readers else []
        return [note for note in notes if note.counts_rows]


class _FilePart(NamedTuple):
    batch: Batch
    unit: str
    target: int | None
    reader_for: Callable[[Model], FileRows]

    @property
    def place(self) -> str:
        return f"{self.unit}s {self.batch.lines[0]} to {self.batch.lines[-1]}"

    @property
    def n_rows(self) -> int:
        return len(self.batch.lines)

    def values(self, model: Model) -> Floats:
        return self.reader_for(model).values_of(self.batch)

    def labels(self, model: Model) -> Labels:
        if self.target is None:
            return Labels.unknown(len(self.batch.lines))
        cells = self.reader_for(model).cells(self.batch, self.target)
        return LabelReader(model.target).read(cells)

    def cells(self, model: Model, column: Column) -> Floats:
        return self.reader_for(model).other_column(self.batch, column)
