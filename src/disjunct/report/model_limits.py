"""What a model's page cannot vouch for."""

from disjunct._text import in_words
from disjunct.assess.records import Results
from disjunct.errors import counted
from disjunct.models.model import Model
from disjunct.rules.trust import SOLID

FEW_POSITIVES = 100  # the usual least for checking a prediction model


def limits_of(model: Model, every: list[Results]) -> list[str]:
    """`every` has the results that the page shows."""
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
    if not model.observed and all(each.source.kind == "folds" for each in every):
        limits.append(
            "No test file was given, so nothing here is from rows gathered apart from training."
        )
    if model.n_given and not model.policy.learned_from:
        limits.append(
            "The rules that you gave are taken to be new to the training rows. If they were drawn "
            "from those rows, the folds flatter them."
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
    if few := in_words([each.source.brief for each in every if each.positives < FEW_POSITIVES]):
        limits.append(
            f"There are under {FEW_POSITIVES} positive rows in {few}, so go by the intervals."
        )
    return limits
