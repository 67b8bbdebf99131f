"""The columns that `predict`, Python and SQL can add to their usual answers."""

from disjunct.errors import require_whole
from disjunct.models.grades import card_of
from disjunct.models.model import Model


def extra_names(model: Model, n_reasons: int, with_points: bool) -> list[str]:
    require_whole("The number of reasons", n_reasons, 0)
    numbers = range(1, n_reasons + 1)
    names = [f"reason_{number}" for number in numbers]
    if model.policy.has_codes:
        names += [f"reason_code_{number}" for number in numbers]
    if with_points:
        card_of(model)  # refuses any other model, before a row is read
        names += ["points", "band"]
    if model.amount:
        names.append("expected_amount")
    return names
