"""What a model's page cannot vouch for."""

from disjunct._text import in_words
from disjunct.errors import counted
from disjunct.models.model import Model
from disjunct.monitor.tested import Tested
from disjunct.rules.trust import SOLID

FEW_POSITIVES = 100  # the usual least for checking a prediction model


def limits_of(model: Model, tested: Tested | None) -> list[str]:
    limits = [
        "The figures hold for new rows like those that they are from. The rules describe what goes "
        "with the outcome, and not what causes it.",
        "If earlier decisions chose which rows have an outcome, as with accepted applicants, the "
        "model knows nothing of the others.",
    ]
    if model.review is None:
        limits.append(
            "This model was saved without the results of its folds, its warnings or its date. Fit "
            "it again to have them."
        )
    if tested is None:
        limits.append(
            "No test file was given, so nothing here is from rows gathered apart from training."
        )
    if model.roles.time is None:
        limits.append(
            "The folds did not run forward in time, so they cannot show a change over time."
        )
    if model.roles.group is None:
        limits.append(
            "Rows were taken to be independent, apart from exact copies. If one person or account "
            "has several, the folds flatter the model and the intervals are too narrow."
        )
    if not model.roles.protected:
        limits.append("No column was named as protected, so no result is given by group.")
    if model.audit.trust.size and (n_weak := int((model.audit.trust != SOLID).sum())):
        limits.append(
            f"Not shown to hold on new rows alone: {n_weak:,} of "
            f"{counted(len(model.audit.trust), 'rule')}."
        )
    if few := _sources_with_few_positives(model, tested):
        limits.append(
            f"There are under {FEW_POSITIVES} positive rows in {few}, so go by the intervals."
        )
    return limits


def _sources_with_few_positives(model: Model, tested: Tested | None) -> str:
    sources = {
        "the folds": model.review.folds if model.review else None,
        "the test file": tested.results if tested else None,
    }
    return in_words(
        [name for name, results in sources.items() if results and results.positives < FEW_POSITIVES]
    )
