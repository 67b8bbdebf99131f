"""Read a file into typed columns, and into a problem."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import numpy as np
import polars as pl

from disjunct._arrays import Floats, Ints
from disjunct._memory import WHOLE_TABLE, require_memory
from disjunct._threads import read_ahead
from disjunct.errors import DisjunctError, Note, among_rows, listing
from disjunct.io.inference.cells import TextColumn, text_columns
from disjunct.io.inference.kinds import Inference
from disjunct.io.inference.meanings import with_meanings
from disjunct.io.raw import Batch, RawTable, as_text, joined_batches, no_rows
from disjunct.io.read_options import ReadOptions
from disjunct.table.long_tables import Sampling, draw_sample, place_of
from disjunct.table.problem import ColumnCells, Problem, make_problem
from disjunct.table.roles import DUPLICATES, Roles, check_horizon
from disjunct.table.schema import Column, Schema
from disjunct.table.screening import our_answers
from disjunct.table.target import Target


class NamedRoles(NamedTuple):
    """What the columns are for, as the user names them."""

    target: str | None = None
    positive: tuple[str, ...] = ()
    group: str | None = None
    time: str | None = None
    prediction: str | None = None  # another model's answers, which are not learned from
    weight: str | None = None
    protected: tuple[str, ...] = ()  # each a name, or several with commas between
    amount: str | None = None
    negative: tuple[str, ...] = ()
    follow_up: str | None = None
    horizon: float | None = None
    trained: Target | None = None  # see `Roles`

    def column_names(self) -> tuple[str, ...]:
        """Those that the file must have, by which its header can be known."""
        names = (self.target, self.group, self.time, self.prediction, self.weight, self.amount)
        return tuple(name for name in (*names, self.follow_up) if name)


@dataclass(frozen=True, eq=False)
class Loaded:
    raw: RawTable
    text: list[pl.Series]  # every cell as the file has it
    schema: Schema
    values: Floats
    lines: Ints

    def cells(self, place: int, options: ReadOptions) -> TextColumn:
        return TextColumn(
            self.raw.names[place], self.text[place], self.lines, self.raw.unit, options.missing
        )


def load(raw: RawTable, options: ReadOptions) -> Loaded:
    chosen = _chosen_kinds(raw, options)
    return _infer(raw, raw.read_all(), options, chosen, ())


def load_problem(
    raw: RawTable, options: ReadOptions, named: NamedRoles, may_sample: bool = False
) -> tuple[Loaded, Problem, int]:
    """The file, the problem that it poses, and the position of its target.

    If it `may_sample`, only a sample of a long file is kept.
    """
    if len(raw.names) == 1:
        raise DisjunctError(
            "The table has just one column.", "If it should have more, give {separator}."
        )
    chosen = _chosen_kinds(raw, options)
    if by_copies := named.group == DUPLICATES and raw.find(DUPLICATES) is None:
        named = named._replace(group=None)
    target, group, time, weight, amount = (
        None if name is None else raw.position(name)
        for name in (named.target, named.group, named.time, named.weight, named.amount)
    )
    follow_up = None if named.follow_up is None else raw.position(named.follow_up)
    check_horizon(follow_up is not None, named.horizon)
    if may_sample and follow_up is not None:  # every row's label and weight depend on the others
        require_memory(WHOLE_TABLE, raw.n_rows, len(raw.names), is_file=True)
        may_sample = False
    protected = raw.positions(named.protected)
    # A protected column is not learned from anyway, and its cells are needed for the results.
    chosen = {p: own for p, own in chosen.items() if p not in protected or own.kind != "ignored"}
    if named.prediction is not None:
        if raw.position(named.prediction) == target:
            raise DisjunctError(
                "The truth and the predictions are one column.", "Give {prediction} another."
            )
        chosen |= dict.fromkeys(
            {raw.position(named.prediction), *our_answers(raw.names)} - {target},
            Column("", "ignored"),
        )
    first = first_batch(raw) if may_sample else raw.read_all()
    ignored = {place for place, column in chosen.items() if column.kind == "ignored"}
    if target is None:
        target = raw.target
    if target is None:
        answers = our_answers(raw.names)
        in_roles = {group, time, weight, amount, follow_up, *protected}
        taken = {*in_roles, *ignored, *answers, *raw.never_targets}
        target = _last_column(raw, first, taken)
    if target in ignored:
        raise DisjunctError(
            f"{raw.names[target]!r} is the target,", "so {ignore} cannot also name it."
        )
    batch, sampling = sample_of_file(raw, target) if may_sample else (first, None)
    loaded = _infer(raw, batch, options, chosen, (target, group))
    roles = Roles(
        target,
        named.positive,
        group,
        time,
        weight,
        amount,
        negative=named.negative,
        trained=named.trained,
        follow_up=follow_up,
        horizon=named.horizon,
        protected=tuple(sorted(protected)),
        kept=frozenset(chosen),
        groups_duplicates=by_copies,
        warns=named.prediction is None,
    )
    loaded = _with_meanings(loaded, roles)
    with among_rows(place_of(sampling)):
        problem = make_problem(loaded.schema, loaded.values, roles, sampling)
    notes = tuple(note.among(place_of(sampling)) for note in (*raw.notes, *problem.notes))
    problem = replace(problem, notes=notes, reading=options.for_cells())
    return loaded, problem, target


def sample_of_file(raw: RawTable, target: int | None) -> tuple[Batch, Sampling | None]:
    """All of its rows or, if it is long, a sample by the classes in the `target` column."""

    def classes(batch: Batch) -> pl.Series:
        if target is None:
            return pl.repeat("", len(batch.lines), eager=True)
        return as_text(batch.columns[target])

    parts = ((batch, classes(batch)) for batch in read_ahead(raw.batches))
    return draw_sample(parts, Batch.take, joined_batches)


def first_batch(raw: RawTable) -> Batch:
    """It is left to be read again."""
    first = next(raw.batches, None)
    if first is None:
        raise no_rows()
    raw.batches = chain([first], raw.batches)
    return first


def _chosen_kinds(raw: RawTable, options: ReadOptions) -> dict[int, Column]:
    nominal, numeric, ignored = map(
        raw.positions, (options.nominal, options.numeric, options.ignore)
    )
    if twice := nominal & numeric:
        names = listing(raw.names[place] for place in sorted(twice))
        raise DisjunctError(f"{names} is named in both", "{nominal} and {numeric}. Choose one.")
    chosen = {place: Column("", "nominal") for place in nominal} | dict.fromkeys(
        numeric, Column("")
    )
    # Where the file agrees with the user, its declared levels and notation still hold.
    chosen |= {
        p: own for p, own in raw.declared.items() if p in chosen and chosen[p].kind == own.kind
    }
    return chosen | dict.fromkeys(ignored, Column("", "ignored"))


def _last_column(raw: RawTable, batch: Batch, unavailable: Collection[int | None]) -> int:
    """The default target. A trailing separator's empty column does not count."""
    for place in reversed(range(len(raw.names))):
        if place in unavailable:
            continue
        if (
            not raw.is_unnamed(place)
            or (as_text(batch.columns[place]).str.strip_chars() != "").any()
        ):
            return place
    raise DisjunctError("No column is left to be the target. Ignore fewer columns.")


def _infer(
    raw: RawTable,
    batch: Batch,
    options: ReadOptions,
    chosen: dict[int, Column],
    labels: Collection[int | None],
) -> Loaded:
    """In the `labels` columns every text is a level, so that none is dropped as a stray."""
    stated = raw.declared | chosen
    for place in labels:
        if place is not None and not (place in stated and stated[place].levels):
            stated[place] = Column("", "nominal")
    places = range(len(raw.names))
    numeric = [p for p in places if p not in stated or stated[p].kind == "numeric"]
    columns = text_columns(raw, batch, options, places, numeric)
    if 0 not in stated and len(columns) > 2 and _is_exported_index(raw, columns[0]):
        stated[0] = Column("", "ignored")
        raw.notes.append(
            Note(
                f"Ignored {raw.names[0]!r}, an exported index.", "To keep it, name it in {numeric}."
            )
        )

    inference = Inference(options, raw.separator, raw.decimal, raw.notes)
    inference.survey_decimal_marks([cells for p, cells in columns.items() if p not in stated])
    schema, values = [], np.empty((len(columns), len(batch.lines)))
    for place in places:
        cells = columns.pop(place)  # which frees its readings as we go
        column, values[place] = inference.read(cells, stated.get(place))
        if column.kind != "ignored" and options.missing:
            column = replace(column, gap_codes=cells.gap_codes)
        schema.append(replace(column, header=raw.untidy_name(place)))
        if column.kind == "ignored" and place not in stated and not raw.is_unnamed(place):
            raw.notes.append(Note(f"Ignored {column.name!r}, which has no values."))
    return Loaded(raw, batch.columns, tuple(schema), values, batch.lines)


def _with_meanings(loaded: Loaded, roles: Roles) -> Loaded:
    schema = list(loaded.schema)
    changed, notes = with_meanings(list(map(ColumnCells, schema, loaded.values)), roles)
    for place, each in changed.items():
        schema[place], loaded.values[place] = each
    loaded.raw.notes += notes
    return replace(loaded, schema=tuple(schema))


def _is_exported_index(raw: RawTable, first: TextColumn) -> bool:
    nameless = re.fullmatch(r"|Unnamed: 0", raw.header[0].strip()) and not raw.is_unnamed(1)
    return bool(nameless) and first.n_filled == first.text.n_unique() == len(first.lines)
