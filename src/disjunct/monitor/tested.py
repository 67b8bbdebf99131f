"""A model on a labelled test file: for its rules' figures, and for its page."""

from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from disjunct.assess.fairness import divided
from disjunct.assess.records import Results, Source
from disjunct.assess.segments import by_period
from disjunct.errors import DisjunctError, Note
from disjunct.models.known_tables import how_seen, known_tables
from disjunct.models.model import Model
from disjunct.models.review.results import explained_fairness, results_of
from disjunct.models.saved_review import Remark
from disjunct.monitor.evaluation import check_model
from disjunct.monitor.records import Evaluation
from disjunct.scoring.new_rows import NewRows
from disjunct.scoring.roles import NewRoles, scored_rows
from disjunct.scoring.seen_rows import among_training
from disjunct.table.hashes import digest_of
from disjunct.table.table import Table


class TestRows(NamedTuple):
    rows: NewRows  # with their source
    roles: NewRoles
    digest: str

    @classmethod
    def of(
        cls, model: Model, new: NewRows, roles: NewRoles, name: str, training: Table | None = None
    ) -> "TestRows":
        """With the `training` rows at hand, any that are among them are noticed."""
        if new.labels is None:
            raise DisjunctError(
                f"The test file lacks the target column {model.target.name!r}. Add it, with that "
                "name."
            )
        labelled = new.labelled(model)
        seen = how_seen(known_tables(model), labelled)
        if not seen and training is not None:
            seen = among_training(labelled, new.present, training)
        notes = list(new.notes)
        if seen:
            advice = "Give {test} rows that training never saw, or leave it out."
            notes.append(Note(f"{seen} So they prove no rule.", advice, "warning"))
        rows = new._replace(source=Source("test", name, seen=seen), notes=notes)
        return cls(rows, roles, digest_of(labelled, model.used_columns()))

    def remarks(self) -> list[Remark]:
        """The doubts about these rows."""
        notes = [note for note in self.rows.notes if note.kind != "format"]
        return [Remark(f"In the test file: {note.text}", note.kind) for note in notes]

    def results(self, model: Model) -> Results:
        scored = scored_rows(model, self.rows)
        results = results_of(model, scored)
        results.periods = by_period(scored, self.roles.time)
        by_column = divided(scored, self.roles.groups())
        results.fairness, results.gaps = explained_fairness(
            model, by_column, self.rows.values, model.flag_means
        )
        return results


class Tested(NamedTuple):
    """All that a page shows of a test file."""

    test: TestRows
    results: Results
    check: Evaluation

    @classmethod
    def of(cls, model: Model, test: TestRows) -> "Tested":
        return cls(test, test.results(model), check_model(model, test.rows, NewRoles()))


def with_test_figures(model: Model, test: TestRows) -> Model:
    """Each rule gets the figures that it has on these rows, and the review their results."""
    labelled = test.rows.only_labelled()
    model = model.tested_on(labelled.values, labelled.evidence())
    if test.rows.source.seen:
        model = model.unproven()
    if model.review is None:
        return model
    review = structs.replace(
        model.review,
        test=test.results(model),
        test_digest=test.digest,
        remarks=[*model.review.remarks, *test.remarks()],
    )
    return replace(model, review=review)
