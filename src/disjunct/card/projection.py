"""From the full model to a card of tables and conjunctions."""

import numpy as np

from disjunct._arrays import sums_by
from disjunct.additive.bins import N_BINS
from disjunct.additive.conditions import Conjunction
from disjunct.additive.model import FullModel
from disjunct.additive.sample import Sample
from disjunct.additive.variables import SHARE_BY_BIN, Variable, rule_variable
from disjunct.card.brevity import Brevity
from disjunct.card.choosing import Chosen, chosen_variables
from disjunct.card.drafts import Draft, settled
from disjunct.card.factors import TOKEN_LOG_ODDS, Learned, as_token, factor_of, within_policy
from disjunct.card.tables import table_of
from disjunct.card.terms import TableTerms, Term

SPARE_FACTORS = 3  # are given their lines too, since some factors lose more by that than others


def project(model: FullModel, sample: Sample, brevity: Brevity) -> list[Learned]:
    """The factors to add to the model's given ones. `sample` is its own, under the policy."""
    brevity = brevity._replace(most_factors=brevity.most_factors - len(sample.required))
    prices = {
        each: brevity.price_of(model, each)
        for each in model.variables
        if not each.is_given and each.source not in sample.required
    }
    while True:
        chosen = chosen_variables(model, prices, brevity.most_factors + SPARE_FACTORS)
        drafts = _drafts(model, sample, chosen, brevity)
        # What the policy leaves of a factor may be nothing. Others then get their chance.
        emptied = [each for each in chosen.variables if each in prices and each not in drafts]
        if not emptied:
            break
        prices |= dict.fromkeys(emptied, np.inf)

    prices = {draft.variable: prices[each] for each, draft in drafts.items() if each in prices}
    final = settled(model, list(drafts.values()), chosen.fit.coefficients[0], prices, brevity)
    learned = [_learned(sample, draft) for draft in final if not draft.variable.is_given]
    with_tables = [draft.variable.source for draft in final]
    tokens = [_token(sample, column) for column in sample.required if column not in with_tables]
    return [*learned, *filter(None, tokens)]


def _drafts(
    model: FullModel, sample: Sample, chosen: Chosen, brevity: Brevity
) -> dict[Variable, Draft]:
    """For each variable of which anything can be said plainly, and within the policy."""
    drafts = {}
    for variable, effects in zip(chosen.variables, chosen.effects, strict=True):
        weights = sums_by(variable.cells, chosen.fit.hessians, N_BINS)
        source = variable.source
        if isinstance(source, int):
            is_likely = model.is_likely(variable, kinds=("trend", "bend", "levels"))
            if terms := TableTerms(sample, source).following(effects, weights, is_likely, brevity):
                drafts[variable] = Draft.following(variable, terms, effects, weights)
        elif isinstance(source, Conjunction):
            sign = 1 if effects[-1] > 0 else -1
            if allowed := within_policy(sample, source, sign):
                bound = rule_variable(allowed, allowed.shares(sample.bins.by_column))
                drafts[variable] = Draft(bound, [Term(SHARE_BY_BIN, sign)], effects[-1:])
        else:
            drafts[variable] = Draft(variable, [Term(SHARE_BY_BIN, is_users=True)], effects[-1:])
    return drafts


def _learned(sample: Sample, draft: Draft) -> Learned:
    source = draft.variable.source
    if isinstance(source, Conjunction):
        return Learned(factor_of(sample, source, float(draft.coefficients[0])))
    assert isinstance(source, int)
    terms = draft.terms
    coefficients = draft.coefficients
    is_required = source in sample.required
    maker = TableTerms(sample, source)
    if is_required and not any(map(maker.is_on_values, terms)) and (token := maker.token()):
        terms = [*terms, token]
        coefficients = np.append(coefficients, token.sign * TOKEN_LOG_ODDS)
    return Learned(table_of(sample, source, terms, coefficients), is_required)


def _token(sample: Sample, column: int) -> Learned | None:
    term = TableTerms(sample, column).token()
    if term is None:
        return None
    table = table_of(sample, column, [term], np.array([1.0 * term.sign]))
    return as_token(table, 1 if table.points > 0 else -1)
