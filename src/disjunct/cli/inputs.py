"""Open what a command's DATA names. It loads little, since `predict` waits for it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from disjunct._files import refuse_to_overwrite
from disjunct._urls import database_name, is_url, shown
from disjunct.cli.progress import watched
from disjunct.errors import DisjunctError
from disjunct.io.opening import open_table
from disjunct.io.raw import RawTable
from disjunct.io.read_options import ReadOptions
from disjunct.io.stores.database import database_file
from disjunct.io.stores.folders import refuse_to_write_into
from disjunct.models.model import Model
from disjunct.table.schema import underived

if TYPE_CHECKING:
    from disjunct.datasets.catalogue import Entry


def bundled(data: str) -> "Entry | None":
    """The bundled set of this name, unless there is such a file."""
    path = Path(data)
    if data == "-" or is_url(data) or (path.exists() and not path.is_dir()):
        return None
    from disjunct.datasets.catalogue import read_catalogue

    catalogue = read_catalogue()
    if path.is_dir() and data not in catalogue:
        return None
    if data not in catalogue:
        raise DisjunctError(
            f"There is no file {shown(data)!r}. Check the path, or name a bundled data set: "
            f"{', '.join(catalogue)}."
        )
    return catalogue[data]


def protect_inputs(
    outputs: list[Path | None], files: list[Path | None], *tables: str | None
) -> None:
    """Refuse an output that would replace, or join, any of these files or tables."""
    refuse_to_overwrite(outputs, files)
    for data in filter(None, tables):
        refuse_to_overwrite(outputs, _files_behind(data))
        if not is_url(data) and Path(data).is_dir() and not bundled(data):
            for output in filter(None, outputs):
                refuse_to_write_into(Path(data), output)


def _files_behind(data: str) -> list[Path | None]:
    if is_url(data):
        return [database_file(data)]
    path = Path("/dev/stdin" if data == "-" else data)
    if path.suffix.lower() in (".names", ".data", ".test"):
        return [path, path.with_suffix(".names"), path.with_suffix(".data")]
    return [path]


def file_name(data: str) -> str:
    """What pages and saved files call the table."""
    if is_url(data):
        return f"a query of {database_name(data)}"
    return "standard input" if data == "-" else Path(data).name


def name_of(data: str) -> str:
    """For naming what is made of it."""
    if data == "-":
        return "stdin"
    name = database_name(data) if is_url(data) else file_name(data)
    return Path(name.removesuffix(".gz")).stem


@contextmanager
def open_data(
    data: str, reading: ReadOptions, expected: tuple[str, ...], shows_progress: bool = True
) -> Iterator[RawTable]:
    entry = bundled(data)
    path = str(entry.path) if entry else data
    with open_table(path, replace(reading, expected=expected)) as raw, ExitStack() as bars:
        if shows_progress:
            reopen = raw.reopen
            raw.reopen = lambda: watched(reopen(), "Counting", bars)
            watched(raw, "Reading", bars)
        yield raw


@contextmanager
def open_for(
    model: Model, data: str, reading: ReadOptions, *names: str | None, shows_progress: bool = True
) -> Iterator[RawTable]:
    """`names` are other columns that the file should have, beside the model's."""
    expected = (*(column.name for column in underived(model.schema)), *filter(None, names))
    with open_data(data, reading, expected, shows_progress) as raw:
        yield raw
