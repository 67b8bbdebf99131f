"""Which of a draft's terms and factors have to go. Each function gives the indices of terms.

Worths and prices are in chi-square units.
"""

from scipy.special import ndtri

from disjunct._arrays import Floats
from disjunct.search.draft import FURTHER_TERM_PRICE, Draft
from disjunct.search.terms import Conjunction, Term

# For two conjunctions that run opposite ways on a column. Such pairs are real, as when a month is
# risky in one year and safe in the next, but they are harder to defend.
EXCEPTION_PRICE = 10.0
MOST_CANCELLED = 0.5  # of the rows of the smaller of such a pair
# A term that is on a table stays while it earns this share of its penalty, so none comes and goes.
KEPT_PENALTY = 0.5

# The next three were set by the false rules and lines on tables with planted causes.
FALSE_SHARE = 0.1  # of a card's proven factors, about this many are there by chance
PROVEN_TERM_PRICE = 4.0
# What noise is worth beyond a single test, when a factor has a term of this shape.
CHANCE_WORTHS = {"slope": 4.5, "conjunction": 5.0}
STEP_CHANCE = 0.5  # as a share of the step's penalty, which is less where there are few cuts


def unwanted(draft: Draft, n_factors: int) -> list[int]:
    """The next terms to drop from a card of at most so many factors, if any."""
    return (
        _weakest_term(draft, FURTHER_TERM_PRICE)
        or _contradicted_factor(draft)
        or _weakest_factor(draft, n_factors - len(draft.lacking))
    )


def unproven(draft: Draft, least_factors: int) -> list[int]:
    """The next terms that could well be chance, if any.

    A factor's bar is that of Gavrilov, Benjamini and Sarkar's control of false discoveries. It is
    high for one column among many, and falls as more of the columns prove to matter.
    """
    if weak := _weakest_term(draft, PROVEN_TERM_PRICE) or _contradicted_factor(draft):
        return weak
    if len(draft.factors) <= least_factors:
        return []
    n_columns = draft.sample.n_table_columns
    rank = min(len(draft.factors), n_columns)
    chance = FALSE_SHARE * rank / (n_columns + 1 - rank * (1 - FALSE_SHARE))
    bar = ndtri(chance / 2) ** 2
    proofs = {}
    for factor, indices in draft.factors.items():
        chance = max(_chance_worth(draft.terms[index]) for index in indices)
        proofs[factor] = draft.worths[factor] - chance
    weakest = min(proofs, key=proofs.__getitem__)
    return draft.factors[weakest] if proofs[weakest] < bar else []


def turned_term(draft: Draft) -> list[int]:
    """The first term whose coefficient has lost its sign, if any has."""
    for index, term in enumerate(draft.terms):
        if term.sign and draft.coefficients[index] * term.sign <= 0:
            return [index]
    return []


def would_prevail(draft: Draft, term: Term, worth: float) -> bool:
    """Whether a new factor of this one term could stay beside those that it runs against."""
    return all(
        _prevails(draft, term, worth, column, term.sign * by_bin)
        for column, by_bin in term.by_column()
    )


def _chance_worth(term: Term) -> float:
    if term.shape == "step":
        return STEP_CHANCE * term.penalty
    return CHANCE_WORTHS.get(term.shape, 0.0)


def _weakest_term(draft: Draft, price: float) -> list[int]:
    """One that has turned round, or that its table does not need."""
    if turned := turned_term(draft):
        return turned
    margins = {
        index: draft.term_gains[index] - KEPT_PENALTY * term.penalty - price
        for index, term in enumerate(draft.terms)
        if len(draft.factors[term.factor]) > 1 and not term.is_users
    }
    if min(margins.values(), default=0) >= 0:
        return []
    return [min(margins, key=margins.__getitem__)]


def _weakest_factor(draft: Draft, n_factors: int) -> list[int]:
    """If it is worth nothing, or there are too many."""
    if len(draft.factors) <= n_factors and min(draft.worths.values(), default=0) >= 0:
        return []
    return draft.factors[min(draft.worths, key=draft.worths.__getitem__)]


def _contradicted_factor(draft: Draft) -> list[int]:
    """The weakest factor that has to yield to another, if any has."""
    yielding = []
    for column, effects in draft.effects.items():
        if len(effects) == 1:
            continue
        for factor, effect in effects.items():
            term = draft.terms[draft.factors[factor][0]]
            if not _prevails(draft, term, draft.worths[factor], column, effect):
                yielding.append(factor)
    if not yielding:
        return []
    return draft.factors[min(yielding, key=draft.worths.__getitem__)]


def _prevails(draft: Draft, term: Term, worth: float, column: int, effect: Floats) -> bool:
    """Of two factors that run opposite ways on a column, the weaker yields."""
    for other in draft.opposed_to(column, effect):
        other_term = draft.terms[draft.factors[other][0]]
        if worth >= EXCEPTION_PRICE and _are_apart(term, other_term):
            continue
        if worth < draft.worths[other]:
            return False
    return True


def _are_apart(first: Term, second: Term) -> bool:
    """Whether they are conjunctions that do not merely cancel each other."""
    if not isinstance(first, Conjunction) or not isinstance(second, Conjunction):
        return False
    if first.sign == second.sign:
        return True
    smaller = min(first.covered.sum(), second.covered.sum())
    return bool(first.covered @ second.covered <= MOST_CANCELLED * smaller)
