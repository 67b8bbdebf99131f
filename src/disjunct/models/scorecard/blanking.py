"""Warn where leaving a column blank would clear many of the rows that a card flags."""

import numpy as np

from disjunct._text import in_words, percent
from disjunct.errors import Note
from disjunct.models.model import Model
from disjunct.table.table import Table, sampled

PROBED_ROWS = 5_000
LEAST_FLAGGED = 20  # with fewer, a share says little
MANY = 0.25  # of the flagged rows that have a value


def blanking_notes(model: Model, real: Table) -> list[Note]:
    """Only columns that training had gaps in are tried, since those can be left blank."""
    rows = sampled(real.n_rows, PROBED_ROWS)
    values = real.values[:, rows]
    is_flagged = model.classify(values) == model.positive
    weights = real.row_weights()[rows]
    cleared = {}
    for column in sorted(model.used_columns()):
        has_value = ~np.isnan(values[column])
        at_stake = is_flagged & has_value
        if has_value.all() or at_stake.sum() < LEAST_FLAGGED:
            continue
        blanked = values[:, at_stake]
        blanked[column] = np.nan
        is_cleared = model.classify(blanked) != model.positive
        share = float(np.average(is_cleared, weights=weights[at_stake]))
        if share >= MANY:
            cleared[model.schema[column].name] = share
    if not cleared:
        return []
    largest_first = sorted(cleared, key=cleared.__getitem__, reverse=True)
    shares = in_words([f"{percent(cleared[name], 0)}% for {name!r}" for name in largest_first])
    text = f"Leaving one column blank would clear many flagged rows: {shares}."
    advice = 'If people fill it in themselves, require it, or set missing = "worst" in a policy.'
    return [Note(text, advice, "warning")]
