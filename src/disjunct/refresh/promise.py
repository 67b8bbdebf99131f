"""What a refreshed card promises, given how the earlier one fared.

Folds of the new rows tell how the card does in their own period. It will be used in the next, where
it is as out of date as the earlier card was in this one. One change does not tell whether another
will follow, so the two are given even odds: the promise is halfway between them.
"""

from dataclasses import replace

from msgspec import structs

from disjunct._text import percent
from disjunct.errors import Note
from disjunct.metrics import ranking
from disjunct.metrics.ranking import AUC_OF_A_GUESS
from disjunct.models.rule_list.model import RuleListModel
from disjunct.models.saved_review import Remark
from disjunct.table.table import Table

LEAST_TOLD = 0.002  # of AUC; a smaller allowance would only puzzle its reader


def with_lasting_promise(
    model: RuleListModel, old: RuleListModel, table: Table
) -> tuple[RuleListModel, list[Note]]:
    assert model.baseline is not None and model.review is not None
    promise = model.baseline.promise
    if promise is None or promise.auc is None:
        return model, []
    in_folds = promise.auc
    fared = ranking.auc(table.labels == 1, old.probabilities(table.values)[:, 1], table.weights)
    auc = (in_folds + max(AUC_OF_A_GUESS, fared)) / 2
    if auc > in_folds - LEAST_TOLD:
        return model, []

    def lowered(figure: float | None, of_a_guess: float) -> float | None:
        """By the same share of its lead."""
        if figure is None:
            return None
        lead = figure - of_a_guess
        return of_a_guess + lead * (auc - AUC_OF_A_GUESS) / (in_folds - AUC_OF_A_GUESS)

    lasting = structs.replace(
        promise,
        auc=auc,
        average_precision=lowered(promise.average_precision, model.baseline.base_rate),
        precision=lowered(promise.precision, model.baseline.base_rate),
        recall=lowered(promise.recall, promise.flagged),
    )
    note = Note(
        f"On these rows the earlier card gave AUC {percent(fared)}, and this one's folds give "
        f"{percent(in_folds)}. Later rows may change as much again, so it promises {percent(auc)}."
    )
    remarks = [*model.review.remarks, Remark(note.text, note.kind)]
    review = structs.replace(model.review, remarks=remarks)
    baseline = structs.replace(model.baseline, promise=lasting)
    return replace(model, baseline=baseline, review=review), [note]
