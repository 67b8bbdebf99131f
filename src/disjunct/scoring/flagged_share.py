"""Say where a model flags quite another share of the rows than it promised, or was asked to."""

from disjunct._text import fine_percent
from disjunct.assess import limits
from disjunct.errors import Note
from disjunct.metrics.shares import Share
from disjunct.models.model import Model
from disjunct.scoring.input_checks import independent_share
from disjunct.table.shares import as_share

ALPHA = 0.001  # every batch is checked, so a false alarm must be rare


def flagged_notes(
    model: Model, n_flagged: int, n_rows: int, threshold: object, budget: object, is_broken: bool
) -> list[Note]:
    """If some column `is_broken`, the share is told however near it is to the promised one."""
    if not n_rows or threshold is not None:
        return []
    flagged = Share(n_flagged / n_rows, n_rows * independent_share(model))
    if (wanted := as_share("budget", budget)) is not None:
        return _budget_notes(model, wanted, flagged)
    if model.baseline is None or model.baseline.promise is None:
        return []
    promised = Share(model.baseline.promise.flagged, model.training_facts().evidence.rows)
    if not is_broken and not flagged.differs_from(promised, limits.FLAGGED_RATIO, ALPHA):
        return []
    text = (
        f"The model flags {fine_percent(flagged.value)} of these rows, where it promised "
        f"{fine_percent(promised.value)}."
    )
    if not is_broken:
        text += " `evaluate` tells which columns have shifted."
    return [Note(text, kind="warning")]


def _budget_notes(model: Model, wanted: float, flagged: Share) -> list[Note]:
    cuts = model.queue_cuts()
    trained = Share(float(cuts.shares[cuts.nearest(wanted)]), model.training_facts().evidence.rows)
    notes = []
    if max(trained.value / wanted, wanted / max(trained.value, 1e-9)) >= limits.BUDGET_RATIO:
        text = (
            "Rows with equal scores cannot be split, so the nearest cut to the budget flags "
            f"{fine_percent(trained.value)} of rows like those of training."
        )
        notes.append(Note(text))
    if flagged.differs_from(trained, limits.BUDGET_RATIO, ALPHA):
        text = (
            f"These rows score {'higher' if flagged.value > trained.value else 'lower'} than the "
            f"training rows did, so the budget's cut flags {fine_percent(flagged.value)} of them, "
            f"and not {fine_percent(trained.value)}. `evaluate` tells which columns have shifted."
        )
        advice = "For a fixed number of these rows, give {top}."
        notes.append(Note(text, advice, "warning"))
    return notes
