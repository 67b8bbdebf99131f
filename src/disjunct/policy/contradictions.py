"""Say where the data run against a direction of the policy. The policy holds all the same."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Flags, Floats
from disjunct._text import fine_percent, in_words
from disjunct.errors import Note
from disjunct.metrics.evidence import Covered, WeightedRows
from disjunct.policy.constraints import ColumnConstraints, Constraints
from disjunct.rules.conditions import Levels, Range
from disjunct.rules.words import Words
from disjunct.table.schema import Schema
from disjunct.table.special_codes import find_special_codes
from disjunct.table.table import Table

CUT_SHARES = np.arange(1, 20) / 20  # of the rows, below each cut that is tried
# At the best of those cuts, a column that has no effect passes this z about once in 200 times.
Z_CONTRADICTS = 3.4
Z_LEFT_OVER = 2.0  # the cut is chosen by then, so the usual bar will do


class BorneOut(NamedTuple):
    """A column can run one way by itself, and the policy's way among rows otherwise alike."""

    columns: set[int]  # those of the model's solid rules
    probabilities: Floats  # [row]: the model's


def direction_notes(
    constraints: Constraints, table: Table, rows: WeightedRows, schema: Schema, borne_out: BorneOut
) -> list[Note]:
    notes = []
    for column, own in constraints.pairs:
        if not own.direction:
            continue
        cells = table.values[column]
        if own.special == () and schema[column].kind == "numeric" and not schema[column].is_date:
            notes += _undeclared_codes(cells, schema[column].name)
        is_ordinary = ~np.isnan(cells) & ~np.isin(cells, own.special or ())
        if schema[column].kind == "nominal":
            is_ordinary &= np.any([band.has_cells(cells) for band in own.bands], axis=0)
        ordinary = np.flatnonzero(is_ordinary)
        expected = borne_out.probabilities[ordinary] if column in borne_out.columns else None
        notes += _contradiction(column, own, cells[ordinary], rows.take(ordinary), expected, schema)
    return notes


def _undeclared_codes(cells: Floats, name: str) -> list[Note]:
    below, above = find_special_codes(np.sort(cells[~np.isnan(cells)]))
    if not below and not above:
        return []
    codes = in_words([f"{code:.15g}" for code in (*below, *above)])
    text = f"In {name!r}, the direction also binds {codes}, which may be special codes."
    return [Note(text, "If they are, list them in the policy's special.", "question")]


def _contradiction(
    column: int,
    own: ColumnConstraints,
    cells: Floats,
    rows: WeightedRows,
    expected: Floats | None,
    schema: Schema,
) -> list[Note]:
    """With what a model `expected`, a cut counts only if the model's errors show it as well."""
    if len(np.unique(rows.labels)) < 2:
        return []

    def z_against(part: Range | Levels) -> float:
        is_upper = part.has_cells(cells)
        if expected is not None and -own.direction * _z(is_upper, rows, expected) < Z_LEFT_OVER:
            return 0.0
        return -own.direction * _z(is_upper, rows, rows.base_rate)

    upper = max(_upper_parts(column, own, cells), key=z_against, default=None)
    if upper is None or z_against(upper) < Z_CONTRADICTS:
        return []
    is_upper = upper.has_cells(cells)
    upper_rate, lower_rate = rows.counts(Covered(np.array([is_upper, ~is_upper]))).rates
    text = (
        f'The data contradict the direction "{"up" if own.direction > 0 else "down"}" of '
        f"{schema[column].name!r}: {fine_percent(upper_rate)} of the rows with "
        f"{Words(schema).condition(upper)} are positive, and {fine_percent(lower_rate)} of those "
        "below. The policy holds all the same."
    )
    return [Note(text, kind="warning")]


def _upper_parts(column: int, own: ColumnConstraints, cells: Floats) -> list[Range | Levels]:
    """The values from each of some cuts on."""
    groups = [band.codes for band in own.bands if isinstance(band, Levels)]
    if groups:
        cuts = range(1, len(groups))
        return [Levels(column, frozenset().union(*groups[cut:])) for cut in cuts]
    values = np.unique(np.quantile(cells, CUT_SHARES, method="lower"))
    return [Range(column, low=value) for value in values.tolist()]


def _z(is_upper: Flags, rows: WeightedRows, expected: Floats | float) -> float:
    """Of the upper rows' positives beyond those expected, less the same of the other rows."""
    weighted = rows.weights * (is_upper - np.average(is_upper, weights=rows.weights))
    scores = weighted * (rows.labels - expected)
    by_cluster = scores if rows.clusters is None else np.bincount(rows.clusters, scores)
    # Among few rows, the scores' own spread can be far too small.
    least_variance = np.sum(weighted**2 * expected * (1 - expected)) if rows.is_plain else 0.0
    return float(scores.sum() / np.sqrt(max(by_cluster @ by_cluster, least_variance) + 1e-12))
