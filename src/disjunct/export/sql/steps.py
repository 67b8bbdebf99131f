"""What each formula gives the query."""

from typing import NamedTuple

from disjunct.export.sql.columns import Columns
from disjunct.export.sql.dialects import double
from disjunct.models.model import Model


class Steps(NamedTuple):
    """Layers of working columns, each using those before it, and the answers made from them."""

    layers: list[list[str]]
    probability: str
    prediction: str
    rule: str
    extras: tuple[str, ...] = ()  # one for each of `extra_names`


def expected_amount(model: Model, probability: str, columns: Columns) -> str:
    assert model.amount is not None
    amount = columns.name(model.amount.column)
    return f"{probability} * CASE WHEN {amount} > 0 THEN {amount} ELSE 0 END"


def is_above_cut(model: Model, probability: str, columns: Columns) -> str:
    """Whether a model that has a threshold flags the row."""
    if model.amount_threshold is None:
        return f"{probability} > {double(model.threshold or 0)}"
    return f"{expected_amount(model, probability, columns)} > {double(model.amount_threshold)}"
