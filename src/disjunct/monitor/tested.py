"""A model's results on a labelled test file, for its page."""

from typing import NamedTuple

from disjunct.errors import DisjunctError, Note
from disjunct.models.model import Model
from disjunct.models.review.records import Results
from disjunct.models.review.results import periods_of, results_of
from disjunct.monitor.evaluation import check_model
from disjunct.monitor.records import Evaluation
from disjunct.scoring.new_rows import NewRows
from disjunct.scoring.roles import NewRoles, scored_rows
from disjunct.scoring.seen_rows import seen_warnings


class Tested(NamedTuple):
    name: str
    results: Results
    check: Evaluation
    notes: list[Note]  # the doubts about these rows


def try_on_test_rows(model: Model, new: NewRows, roles: NewRoles, name: str) -> Tested:
    if new.labels is None:
        raise DisjunctError(
            f"The test file lacks the target column {model.target.name!r}. Add it, with that name."
        )
    labelled = new.labelled(model)
    scored = scored_rows(model, new)
    results = results_of(model, scored, roles.source(new), periods_of(scored, roles.time))
    check = check_model(model, new, NewRoles())
    notes = [*new.notes, *seen_warnings(model, labelled, new.present, None)]
    return Tested(name, results, check, notes)
