"""Which column is predicted, and which of its classes is the positive one."""

from dataclasses import dataclass

import numpy as np

from disjunct import limits
from disjunct._arrays import Floats, Ints
from disjunct.errors import DisjunctError, counted, listing, literal, unknown
from disjunct.table.schema import Column, Schema, loose_key
from disjunct.table.table import Table, rarest


@dataclass(frozen=True)
class Target:
    name: str
    positive: str
    others: tuple[str, ...]  # the classes merged into the negative one

    @property
    def negative(self) -> str:
        return self.others[0] if len(self.others) == 1 else f"not {self.positive}"


def choose_positive(
    column: Column, codes: Ints, weights: Floats | None, positive: str | None, hint: str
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
    if positive is None:
        positive = present[rarest(counts[counts > 0])]
    elif positive not in present:
        alike = [level for level in present if loose_key(level) == loose_key(positive)]
        if not alike:
            raise unknown(f"class in {column.name!r} called", positive, present)
        positive = alike[0]
    return Target(column.name, positive, tuple(level for level in present if level != positive))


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
