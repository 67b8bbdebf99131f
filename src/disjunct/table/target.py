"""Which column is predicted, and which of its classes is the positive one."""

from dataclasses import dataclass, replace

import numpy as np

from disjunct import limits
from disjunct._arrays import Floats, Ints
from disjunct.errors import (
    DisjunctError,
    Note,
    counted,
    first_few,
    listing,
    literal,
    shortened,
    unknown,
)
from disjunct.table.schema import Column, Schema, loose_key
from disjunct.table.table import Table, rarest


@dataclass(frozen=True)
class Target:
    name: str
    positive: str
    others: tuple[str, ...]  # the classes merged into the negative one
    joined: tuple[str, ...] = ()  # those merged into the positive one, if there are several
    # If the negative classes were named, the rows of any other are left out. Training had these.
    left_out: tuple[str, ...] | None = None

    @property
    def negative(self) -> str:
        if len(self.others) == 1:
            return self.others[0]
        return f"not ({self.positive})" if self.joined else f"not {self.positive}"

    @property
    def positive_classes(self) -> tuple[str, ...]:
        return self.joined or (self.positive,)

    @property
    def labels(self) -> dict[str, int]:
        """Each name that a row's class may have, with 1 for a positive one."""
        labels = dict.fromkeys([*self.positive_classes, self.positive], 1)
        return labels | dict.fromkeys([*self.others, self.negative], 0)

    def among(self, column: Column) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Its positive classes and any named negative ones, but for those that new rows lack."""

        def present(names: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(name for name in names if column.code(name) is not None) or names

        negative = () if self.left_out is None else present(self.others)
        return present(self.positive_classes), negative

    def with_negative(self, negative: tuple[str, ...]) -> "Target":
        """For new rows, of which only these classes are to count as negative."""
        known = [*self.positive_classes, *self.others, *(self.left_out or ())]
        others = _all_named(negative, self.name, known)
        _require_apart(self.positive_classes, others)
        left_out = tuple(each for each in known if each not in (*self.positive_classes, *others))
        return replace(self, others=others, left_out=left_out)


def choose_classes(
    column: Column,
    codes: Ints,
    weights: Floats | None,
    positive: tuple[str, ...],
    negative: tuple[str, ...],
    hint: str,
) -> Target:
    """Check that the column holds classes. The positive one defaults to the rarest, by weight."""
    counts = np.bincount(codes, weights, minlength=len(column.levels))
    present = [level for level, count in zip(column.levels, counts, strict=True) if count]
    if len(present) < 2:
        found = f"only one class, {present[0]!r}" if present else "no values"
        raise DisjunctError(f"The target {column.name!r} has {found}.", hint)
    if _looks_continuous(present, len(codes)):
        raise DisjunctError(
            f"The target {column.name!r} has {len(present):,} distinct values, so it looks "
            f"continuous, not like classes (the limit is {limits.CLASSES}, and fewer for numbers "
            f"or few rows).",
            hint,
        )
    chosen = _all_named(positive, column.name, present)
    others = _all_named(negative, column.name, present)
    _require_apart(chosen, others)
    if len(others) == len(present):
        raise DisjunctError(
            f"Every class of {column.name!r} is named as negative.", "Give {negative} fewer."
        )
    if not chosen:
        free = [level for level in present if level not in others]
        chosen = (free[rarest(counts[[column.levels.index(level) for level in free]])],)
    rest = tuple(level for level in present if level not in (*chosen, *others))
    if not others and not rest:
        raise DisjunctError(
            f"Every class of {column.name!r} is named as positive.", "Give {positive} fewer."
        )
    joined = chosen if len(chosen) > 1 else ()
    target = Target(column.name, " or ".join(chosen), rest, joined)
    return replace(target, others=others, left_out=rest) if others else target


def notes_on_classes(target: Target, rows: dict[str, int]) -> list[Note]:
    """Say which classes were merged or left out. `rows` counts those of each class."""
    notes = []
    if len(target.others) > 1:
        text = (
            f"The classes {_with_rows({each: rows[each] for each in target.others})} are merged, "
            "and all count as negative."
        )
        advice = "If some have no known outcome, name only the true negatives in {negative}."
        notes.append(Note(text, advice if target.left_out is None else ""))
    if target.left_out:
        notes.append(left_out_note({each: rows[each] for each in target.left_out}))
    return notes


def left_out_note(rows: dict[str, int]) -> Note:
    return Note(f"Left out, as neither positive nor negative: {_with_rows(rows)}.")


def _with_rows(rows: dict[str, int]) -> str:
    parts = [f"{shortened(name)!r} ({counted(count, 'row')})" for name, count in rows.items()]
    return first_few(parts)


def _all_named(texts: tuple[str, ...], target: str, present: list[str]) -> tuple[str, ...]:
    named = {level for text in texts for level in _classes_named(text, target, present)}
    return tuple(level for level in present if level in named)


def _require_apart(positive: tuple[str, ...], negative: tuple[str, ...]) -> None:
    if both := [level for level in positive if level in negative]:
        raise DisjunctError(
            f"{listing(both)} cannot be both positive and negative.", "Give {negative} another."
        )


def _classes_named(text: str, target: str, present: list[str]) -> list[str]:
    """Commas part several, unless a class has that very name."""
    if text in present:
        return [text]
    # Read loosely, 1,0 could be the number 1. Where 0 is a class too, it is two classes.
    is_list = "," in text and all(part.strip() in present for part in text.split(","))
    alike = [level for level in present if loose_key(level) == loose_key(text)]
    if alike and not is_list:
        return alike[:1]
    if "," not in text:
        raise unknown(f"class in {target!r} called", text, present)
    return [level for part in text.split(",") for level in _classes_named(part, target, present)]


def require_two_of_each(target: Target, table: Table) -> None:
    counts = table.class_counts().tolist()
    for name, count in zip((target.negative, target.positive), counts, strict=True):
        if count < 2:
            raise DisjunctError(
                f"Too few rows of class {name!r} in {target.name!r}: "
                f"it has {counted(count, 'row')}, "
                "and at least 2 are needed.",
                "Add rows, mend the label if it is a slip, or choose another class with "
                "{positive}.",
            )


def likely_targets_hint(schema: Schema, values: Floats) -> str:
    """Advice that names the columns with few distinct values, fewest first."""
    counts = {
        column.name: len(np.unique(cells[~np.isnan(cells)]))
        for column, cells in zip(schema, values, strict=True)
    }
    likely = sorted((name for name in counts if 2 <= counts[name] <= 10), key=counts.__getitem__)
    if not likely:
        return "Choose a column of classes with {target}; no other column has just a few values."
    return f"Choose a column of classes with {{target}}. Likely ones: {literal(listing(likely))}."


def _looks_continuous(levels: list[str], n_rows: int) -> bool:
    if len(levels) > min(limits.CLASSES, max(10, n_rows // 4)):
        return True
    try:
        numbers = [float(level.replace(",", ".")) for level in levels]
    except ValueError:
        return False
    return len(levels) > (30 if all(number.is_integer() for number in numbers) else 10)
