"""Write resampled rows. Those that were in the input keep their text, cell for cell."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from disjunct._arrays import Flags, Floats, Ints
from disjunct.errors import Note, counted
from disjunct.io.formats.arff import arff_lines
from disjunct.io.inference import dates
from disjunct.io.loading import Loaded
from disjunct.io.raw import as_text
from disjunct.io.writers import (
    OutputRows,
    byte_sink,
    is_parquet,
    looks_like_formula,
    typed_series,
    unused_name,
    write_frames,
)
from disjunct.sampling.resampled import NO_PARTNER, Resampled
from disjunct.table.problem import Problem
from disjunct.table.schema import Column, number_text


@dataclass(frozen=True, eq=False)
class ResampledFile:
    loaded: Loaded
    problem: Problem
    target: int
    rows: Resampled

    def write(self, path: Path | None, with_origin: bool) -> list[Note]:
        """Write by the path's ending, and return any warnings."""
        raw, places = self.loaded.raw, range(len(self.loaded.schema))
        origin = self._origin() if with_origin else []
        if is_parquet(path):
            columns = [*map(self._typed, places), *origin]
            write_frames([OutputRows(pl.DataFrame(columns))], path, raw=True)
        elif path and ".arff" in map(str.lower, path.suffixes[-2:]):
            self._write_arff(path, origin)
        else:
            columns = [*map(self._text, places), *origin]
            names = raw.header if any(raw.header) else raw.names
            header = [*names, *(column.name for column in origin)]
            separator = raw.separator if raw.separator in (";", "|") else ","
            write_frames(
                [OutputRows(pl.DataFrame(columns))],
                path,
                raw=True,
                header=header,
                separator=separator,
            )
            texts = [pl.Series(header), *columns[: len(places)]]
            if risky := sum(int(looks_like_formula(column).sum()) for column in texts):
                text = f"{counted(risky, 'cell')} would run as a formula in a spreadsheet."
                advice = (
                    "They are kept exactly, since this is training data: do not open it in one."
                )
                return [Note(text, advice, "warning")]
        return []

    @property
    def _source(self) -> Ints:
        return self.problem.rows[self.rows.source]

    @property
    def _synthetic(self) -> Ints:
        return np.flatnonzero(self.rows.partner != NO_PARTNER)

    def _values(self, place: int) -> Floats | None:
        """A column's resampled values; None if resampling did not use it."""
        if place == self.target:
            return np.asarray(self.loaded.values[place, self._source])
        names = [column.name for column in self.rows.table.schema]
        name = self.loaded.schema[place].name
        return np.asarray(self.rows.table.values[names.index(name)]) if name in names else None

    def _text(self, place: int) -> pl.Series:
        column = self.loaded.schema[place]
        original = as_text(self.loaded.text[place]).alias(f"{place}")
        synthetic, values, source = self._synthetic, self._values(place), self._source
        if values is None:  # an identifier is not handed on to a row that never existed
            text = original.gather(source)
            return text.scatter(synthetic, None) if len(synthetic) else text
        new, seeds = values[synthetic], source[synthetic]
        as_seed = _same(new, self.loaded.values[place, seeds])
        partners = self.problem.rows[self.rows.partner[synthetic]]
        source[synthetic] = np.where(as_seed, seeds, partners)
        text = original.gather(source)
        fresh = synthetic[~as_seed & ~_same(new, self.loaded.values[place, partners])]
        if len(fresh):
            spelled = [
                _spell(column, v, like) for v, like in zip(values[fresh], text[fresh], strict=True)
            ]
            text = text.scatter(fresh, spelled)
        return text

    def _typed(self, place: int) -> pl.Series:
        column, values = self.loaded.schema[place], self._values(place)
        if values is not None and not (np.abs(values) >= 2**53).any():
            return typed_series(column, values)
        text = self._text(place).alias(column.name)
        if values is None:
            return text
        whole = text.cast(pl.Int64, strict=False)  # which a double would round
        return (
            whole if whole.null_count() == np.isnan(values).sum() else typed_series(column, values)
        )

    def _origin(self) -> list[pl.Series]:
        """Rows are numbered from 1, as data rows of the input."""
        rows, taken = self.rows, set(self.loaded.raw.names)
        kind = np.where(
            rows.partner != NO_PARTNER, "synthetic", np.where(rows.added, "copy", "original")
        )
        partner = pl.Series(self.problem.rows[rows.partner] + 1)
        partner = partner.set(pl.Series(rows.partner == NO_PARTNER), None)
        columns = {
            "origin": pl.Series(kind),
            "source_row": pl.Series(self._source + 1),
            "partner_row": partner,
        }
        return [column.alias(unused_name(name, taken)) for name, column in columns.items()]

    def _write_arff(self, path: Path, origin: list[pl.Series]) -> None:
        schema = [
            replace(column, kind="ignored") if self._values(place) is None else column
            for place, column in enumerate(self.loaded.schema)
        ]
        schema += [
            Column(each.name, "ignored" if each.dtype == pl.String else "numeric")
            for each in origin
        ]
        columns = [*map(self._typed, range(len(self.loaded.schema))), *origin]
        texts = [
            column.cast(pl.Datetime).dt.to_string("%Y-%m-%d %H:%M:%S")
            if column.dtype.is_temporal()
            else column.cast(pl.String)
            for column in columns
        ]
        with byte_sink(path) as write:
            for line in arff_lines(path.stem, tuple(schema), pl.DataFrame(texts).iter_rows()):
                write(line)


def _same(a: Floats, b: Floats) -> Flags:
    return np.asarray((a == b) | (np.isnan(a) & np.isnan(b)))


def _spell(column: Column, value: float, like: str) -> str:
    """A new number or date, in the notation of its column."""
    if column.is_date:
        return dates.write_like(value, like.strip(), column.notation)
    text = f"{value * 100:.15g}%" if like.rstrip().endswith("%") else number_text(value)
    return text.replace(".", column.notation or ".")
