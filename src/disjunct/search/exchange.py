"""Improve a short list of yes/no items by exchanging them, one at a time.

With only a few items, the first to be chosen is often not one of the best few together.
"""

from dataclasses import replace

import numpy as np

from disjunct.search import pruning
from disjunct.search.conjunctions import find_single_conditions
from disjunct.search.draft import Draft
from disjunct.search.selection import LEAST_NEW_SHARE
from disjunct.search.terms import Term, columns_of_term

MOST_PASSES = 4  # over all items; later ones hardly ever change any
LEAST_GAIN = 1.0  # in chi-square units; less is within the regression's tolerance


def exchanged(draft: Draft, n_items: int) -> Draft:
    for _ in range(MOST_PASSES):
        before = draft
        while len(draft.terms) + len(draft.lacking) < n_items:
            larger = _with_best_item(draft, column=None)
            if larger is None or _cost(larger) >= _cost(draft):
                break
            draft = larger
        for item in list(draft.terms):
            draft = _without_or_instead_of(item, draft)
        if draft is before:
            break
    return draft


def _without_or_instead_of(item: Term, draft: Draft) -> Draft:
    """The card with a better item in this one's place, or none; or else as it is."""
    is_required = draft.worths[item.factor] == np.inf
    rest = draft.without([draft.terms.index(item)]).refitted()
    rival = _with_best_item(rest, columns_of_term(item)[0] if is_required else None)
    if rival is not None and _cost(rival) < _cost(draft) - LEAST_GAIN:
        draft = rival
    is_spare = not is_required and bool(rest.terms) and not pruning.turned_term(rest)
    if is_spare and _cost(rest) < _cost(draft):
        return rest
    return draft


def _with_best_item(draft: Draft, column: int | None) -> Draft | None:
    """With one more, on any column or on this one, unless that would turn another round."""
    items: list[Term] = [*find_single_conditions(draft, column)]
    if not items:
        return None
    features = np.array([item.activations(draft.sample.bins) for item in items])
    offered = replace(draft, pool=draft.pool.extended(items, features))
    coefficients, gains, new_shares = offered.score_tests(first=len(draft.terms))
    signs = np.array([item.sign for item in items])
    worths = gains - [item.penalty for item in items]
    worths[(signs * coefficients <= 0) | (new_shares <= LEAST_NEW_SHARE)] = -np.inf
    for index in np.argsort(-worths, kind="stable"):
        if worths[index] <= 0:
            break
        if pruning.would_prevail(draft, items[index], -np.inf):
            larger = offered.with_term(len(draft.terms) + int(index)).refitted()
            return None if pruning.turned_term(larger) else larger
    return None


def _cost(draft: Draft) -> float:
    return draft.pool.fit.loss + sum(item.penalty for item in draft.terms)
