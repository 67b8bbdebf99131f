"""Say why a budget flagged another share of the rows than was asked for."""

from disjunct._text import fine_percent
from disjunct.errors import Note
from disjunct.metrics.shares import Share
from disjunct.models.model import Model
from disjunct.table.shares import as_share

# A share is off by this factor in its odds, which a review team would feel, and beyond chance.
LEAST_ODDS_RATIO = 1.3
ALPHA = 0.001


def budget_notes(model: Model, budget: object, n_flagged: int, n_rows: int) -> list[Note]:
    wanted = as_share("budget", budget)
    if wanted is None:
        return []
    cuts = model.queue_cuts()
    trained = Share(float(cuts.shares[cuts.nearest(wanted)]), model.training_facts().evidence.rows)
    flagged = Share(n_flagged / n_rows, n_rows)
    notes = []
    if max(trained.value / wanted, wanted / max(trained.value, 1e-9)) >= LEAST_ODDS_RATIO:
        text = (
            "Rows with equal scores cannot be split, so the nearest cut to the budget flags "
            f"{fine_percent(trained.value)} of rows like those of training."
        )
        notes.append(Note(text))
    if flagged.differs_from(trained, LEAST_ODDS_RATIO, ALPHA):
        text = (
            f"These rows score {'higher' if flagged.value > trained.value else 'lower'} than the "
            f"training rows did, so the budget's cut flags {fine_percent(flagged.value)} of them, "
            f"and not {fine_percent(trained.value)}. `evaluate` tells which columns have shifted."
        )
        advice = "For a fixed share of these rows, sort them by probability, or give {threshold}."
        notes.append(Note(text, advice, "warning"))
    return notes
