"""The queues of a file, from a reading of its own."""

from dataclasses import replace

from disjunct.io.raw import RawTable
from disjunct.io.read_options import ReadOptions
from disjunct.models.model import Model
from disjunct.queues.filling import fill_queues
from disjunct.scoring.file_rows import FileRows
from disjunct.scoring.queued import Queued


def queues_of_file(
    raw: RawTable, model: Model, reading: ReadOptions, top: int, per: str | None
) -> Queued:
    place = None if per is None else raw.position(per)
    reader = FileRows(replace(raw.reopen(), notes=[]), model, reading)
    parts = ((values, None if place is None else batch.columns[place]) for batch, values in reader)
    return fill_queues(model, parts, top, None if place is None else raw.names[place])
