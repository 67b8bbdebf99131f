"""SPSS, Stata and SAS files, through pyreadstat."""

from typing import Any

import polars as pl

from disjunct.errors import DisjunctError, Note, listing
from disjunct.io.formats.source import Source
from disjunct.io.formats.typed import declared_kinds, typed_batch
from disjunct.io.inference.kinds import FEW_NUMBERS
from disjunct.io.raw import RawTable
from disjunct.io.read_options import ReadOptions
from disjunct.table.schema import level_text

_READERS = {
    b"$FL2": "read_sav",
    b"$FL3": "read_sav",
    b"<stata_dta>": "read_dta",
    b"HEADER RECORD*******LIB": "read_xport",
    bytes(12) + b"\xc2\xea\x81\x60": "read_sas7bdat",
}
_BY_SUFFIX = {".dta": "read_dta", ".por": "read_por"}  # whose older forms have no mark


def is_statistics_file(source: Source) -> bool:
    return _reader_name(source) is not None


def read_statistics_file(source: Source, options: ReadOptions) -> RawTable:
    try:
        import pyreadstat
    except ImportError as error:
        raise DisjunctError(
            "SPSS, Stata and SAS files need an extra: pip install 'disjunct[stats]'."
        ) from error
    catalogue, name = source.named.with_suffix(".sas7bcat"), str(_reader_name(source))
    more: dict[str, Any] = {"encoding": options.encoding} if options.encoding else {}
    try:
        frame, facts = getattr(pyreadstat, name)(str(source.file), output_format="polars", **more)
        labels = facts.variable_value_labels
        if name == "read_sas7bdat" and catalogue.is_file():  # SAS keeps its labels apart
            sets = pyreadstat.read_sas7bcat(str(catalogue), output_format="dict")[1].value_labels
            labels = {column: sets.get(own, {}) for column, own in facts.variable_to_label.items()}
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise DisjunctError(
            f"The SPSS, Stata or SAS file cannot be read ({error}).",
            "Give its {encoding}, or export it as CSV.",
        ) from error
    notes: list[Note] = []
    frame = frame.with_columns(
        _labelled(frame[column], each, notes) for column, each in labels.items() if each
    )
    batches = iter([typed_batch(frame, 0)] * bool(frame.height))
    declared = declared_kinds(frame.clear().get_columns(), notes)
    return RawTable(frame.columns, batches, notes, declared, unit="row")


def _reader_name(source: Source) -> str | None:
    marked = (name for mark, name in _READERS.items() if source.head.startswith(mark))
    return next(marked, _BY_SUFFIX.get(source.named.suffix.lower()))


def _labelled(column: pl.Series, labels: dict[Any, str], notes: list[Note]) -> pl.Series:
    """Codes become their labels. A measurement with a few labelled values stays a number."""
    values = column.drop_nulls().unique().sort().to_list()
    if sum(value not in labels for value in values) > FEW_NUMBERS:
        if labelled := [f"{level_text(v)} = {labels[v]}" for v in values if v in labels]:
            text = (
                f"Column {column.name!r} is read as numbers, although it labels "
                f"{listing(labelled, 3)}."
            )
            notes.append(Note(text, "If those are gaps, give them to {missing}.", "warning"))
        return column
    names = {value: labels.get(value, level_text(value)) for value in values}
    return pl.Series(column.name, map(names.get, column.to_list()), pl.String).cast(pl.Categorical)
