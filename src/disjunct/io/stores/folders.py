"""Which files in a folder are the parts of its table, and which outputs would spoil that."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from disjunct.errors import DisjunctError, Note, counted, listing
from disjunct.io.formats.parquet import MAGIC

PARQUET_ENDINGS = (".parquet", ".pq", ".parq")
# These formats keep deleted and replaced rows in their files. Only a log says which are live.
_LOGS = {
    "Delta": "_delta_log",
    "Iceberg": "metadata/*.metadata.json*",
    "Hudi": ".hoodie",
    "Paimon": "snapshot/snapshot-*",
}
_SUMMARIES = ("_metadata", "_common_metadata")  # they look like Parquet, but hold no rows


class Contents(NamedTuple):
    parts: list[Path]
    notes: list[Note]  # on the other files


def is_delta_table(folder: Path) -> bool:
    return (folder / _LOGS["Delta"]).is_dir()


def contents_of(folder: Path) -> Contents:
    """A part is known by its first bytes, since Hive and others give it no ending."""
    for outer in folder.resolve().parents:
        _refuse_logged_table(outer, folder)
    parts, hidden, others = [], [], []
    for inner, files in _walk(folder):
        _refuse_logged_table(inner, folder)
        for file in files:
            name = file.relative_to(folder)
            if not _is_hidden(name):
                if _is_part(file):
                    parts.append(file)
                elif file.stat().st_size:
                    others.append(name)
            elif file.suffix.lower() in PARQUET_ENDINGS:
                hidden.append(name)
    if not parts:
        raise DisjunctError(
            f"Cannot read {folder}: it is a folder without Parquet files. Name a file in it."
        )
    notes = []
    if others:
        text = f"Skipped {counted(len(others), 'file')} in {folder}: {listing(sorted(others))}."
        notes.append(Note(text, "Only Parquet files are parts of a folder's table.", "warning"))
    if hidden:
        text = f"Skipped {listing(sorted(hidden))}, since a leading _ or . hides a file or folder."
        notes.append(Note(text))
    return Contents(sorted(parts), notes)


def refuse_to_write_into(folder: Path, output: Path) -> None:
    """The output may neither replace a part, nor be taken for one by the next read."""
    if is_delta_table(folder):
        if output.resolve().is_relative_to(folder.resolve()):
            raise DisjunctError(
                f"{output} is inside the Delta table {folder}, which this command reads.",
                "Choose an {out} outside it.",
            )
        return
    would_be_part = output.suffix.lower() in PARQUET_ENDINGS and not _is_hidden(Path(output.name))
    home = output.resolve().parent
    for inner, files in _walk(folder):
        if _is_hidden(inner.relative_to(folder)):
            continue
        if output.exists() and any(output.samefile(each) and _is_part(each) for each in files):
            raise DisjunctError(
                f"{output} is a part of {folder}, an input of this command.",
                "Choose an {out} outside that folder.",
            )
        is_inside = home.is_relative_to(inner.resolve())
        if would_be_part and is_inside and not _is_hidden(home.relative_to(inner.resolve())):
            raise DisjunctError(
                f"{output} would be read as a part of {folder} from now on.",
                "Choose an {out} outside that folder.",
            )


def _walk(folder: Path) -> Iterator[tuple[Path, list[Path]]]:
    """Each folder with its files. Links are followed, but no folder is visited twice."""

    def refuse(error: OSError) -> None:
        raise DisjunctError(f"Cannot read {error.filename}: {error.strerror}. Allow reading it.")

    visited = set()
    for inner, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        folders.sort()
        if Path(inner).resolve() in visited:
            folders.clear()
            continue
        visited.add(Path(inner).resolve())
        paths = [Path(inner, name) for name in files if name not in _SUMMARIES]
        # A broken link is kept, to be reported. A pipe or a socket is no file to read.
        yield Path(inner), [path for path in paths if path.is_file() or not path.exists()]


def _is_hidden(path: Path) -> bool:
    """As Spark has it: markers and unfinished work, but not a partition such as _day=1."""
    return any(
        name.startswith(".") or (name.startswith("_") and "=" not in name) for name in path.parts
    )


def _is_part(file: Path) -> bool:
    """One that is only named as Parquet counts too, so that its damage is reported."""
    if file.suffix.lower() in PARQUET_ENDINGS:
        return True
    try:
        with file.open("rb") as stream:
            return stream.read(len(MAGIC)) == MAGIC
    except OSError as error:
        raise DisjunctError(f"Cannot read {file}: {error.strerror}. Mend or move it.") from error


def _refuse_logged_table(place: Path, given: Path) -> None:
    for name, log in _LOGS.items():
        if not any(place.glob(log)):
            continue
        advice = "Export the table as Parquet, or read it by a database's URL."
        if name == "Delta":
            advice = "Give the table's own folder."
        raise DisjunctError(
            f"Cannot read {given} as plain Parquet: the files of the {name} table {place} hold "
            f"deleted and replaced rows too. {advice}"
        )
