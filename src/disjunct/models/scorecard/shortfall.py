"""What a card gives up against the full model that it was made from."""

from dataclasses import replace

import numpy as np

from disjunct._text import percent
from disjunct.assess.ranking import auc_difference, auc_of
from disjunct.assess.scored import Scored
from disjunct.assess.sentences import LEAST_SHOWN, points_of_auc
from disjunct.errors import Note, counted
from disjunct.models.scorecard.card import Card
from disjunct.models.scorer import Fitted
from disjunct.table.table import values_on


def shortfall_notes(fitted: Fitted[Card], held_out: Scored, n_rules: int) -> list[Note]:
    """Each fold's full model scores the same held-out rows as its card did."""
    scores = np.empty(len(held_out.rows))
    for fold, card in enumerate(fitted.inner):
        if card.full is None:
            return []
        own = held_out.folds == fold
        values = values_on(fitted.training.table.values, held_out.rows[own])
        scores[own] = card.full.log_odds(card.found.in_values(values))
    full = replace(held_out, scores=scores)
    lost = auc_difference(full, held_out)
    if lost is None or not n_rules:
        return []

    full_auc = auc_of(full) or 0.0
    text = f"The full model, which uses every column, has a held-out AUC of {percent(full_auc)}."
    card_words = f"This card of {counted(n_rules, 'rule')}"
    if lost.low <= LEAST_SHOWN:
        text += f" {card_words} is not clearly worse"
        if lost.high > LEAST_SHOWN:
            text += f", though its 95% interval allows a loss of {percent(lost.high)} points"
        return [Note(f"{text}.", kind="result")]
    text += f" {card_words} gives up {points_of_auc(lost.value, lost.low, lost.high)}."
    return [Note(text, "For the full model as a card, give {max_rules=all}.", "result")]
