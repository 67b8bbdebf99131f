"""The rows of a file that one model flags and another does not."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from disjunct.io.raw import as_text
from disjunct.io.writers import OutputRows, unused_name
from disjunct.scoring.answers import answers
from disjunct.scoring.file_rows import FileRows


def swapped_rows(ours: FileRows, theirs: FileRows) -> Iterator[OutputRows]:
    """Each with its cells as text, and both models' prediction and probability."""
    for batch, values in ours:
        prediction, probability, *_ = answers(ours.model, values, n_reasons=0)
        other, other_probability, *_ = answers(theirs.model, theirs.values_of(batch), n_reasons=0)
        is_flagged = prediction == ours.model.target.positive
        swaps = is_flagged != (other == theirs.model.target.positive)
        added = {
            "swap": pl.Series(np.where(is_flagged, "newly flagged", "no longer flagged")),
            "prediction": prediction,
            "probability": probability,
            "other_prediction": other,
            "other_probability": other_probability,
        }
        taken = {*added, *ours.raw.names}
        columns = {
            unused_name(f"input_{name}", taken) if name in added else name: as_text(cells)
            for name, cells in zip(ours.raw.names, batch.columns, strict=True)
        }
        yield OutputRows(pl.DataFrame(columns | added).filter(swaps))
