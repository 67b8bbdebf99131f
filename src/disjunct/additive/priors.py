"""Learn each block's prior variance from its own evidence, and from the others of its kind.

A block's variance is one of a grid, from nothing to very large. How common each is among the blocks
of one kind is learned from the table, as in empirical Bayes. So among forty columns of noise, one
with a z of 2.5 is shrunk to almost nothing. Among forty that all matter a little, it is believed.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.additive.quadratic import Quadratic
from disjunct.additive.variables import Block
from disjunct.metrics.regression import Regression

# In squared log-odds. The first stands for no effect at all.
VARIANCES = np.array([1e-5, *np.geomspace(1e-3, 100, 11)])
USUAL_VARIANCE = 0.3
NOTABLE_VARIANCE = 0.09  # from which an effect moves the odds by a third
# What is expected of a kind before its blocks are seen, and how many blocks that counts for.
NO_EFFECT_SHARE = 0.2
LOG_SPREAD = 3.0  # of the other variances, around the usual one
IMAGINED_BLOCKS = 3.0
EM_STEPS = 15  # toward the shares of the variances; more change no card
# All blocks move at once, so two that say the same would take turns if each went the whole way.
PACE = 0.6


class Priors(NamedTuple):
    ridge: Floats  # [feature]
    chances: Floats  # [block]: that its effect is notable


class _Evidence(NamedTuple):
    """Arrays by [block, variance of the grid], given the other blocks as they are."""

    log_bayes_factors: Floats  # against no effect
    freedom: Floats  # how many of its coefficients the data would determine


def learned_priors(features: dict[Block, Ints], fit: Regression) -> Priors:
    """Each block moves toward the one variance that shrinks it as much as its posterior does."""
    evidence = _evidence(list(features.values()), fit)
    kinds = np.array([block.kind for block in features])
    posterior = np.empty_like(evidence.freedom)
    for kind in set(kinds):
        own = kinds == kind
        posterior[own] = _posterior(evidence.log_bayes_factors[own], are_rules=kind == "rule")

    ridge = fit.ridge.copy()
    expected = np.vecdot(posterior, evidence.freedom)
    for own, wanted, freedom in zip(features.values(), expected, evidence.freedom, strict=True):
        variance = np.exp(np.interp(np.log(wanted), np.log(freedom), np.log(VARIANCES)))
        ridge[own] = ridge[own] ** (1 - PACE) / variance**PACE
    return Priors(ridge, posterior @ (VARIANCES > NOTABLE_VARIANCE))


def _posterior(log_bayes_factors: Floats, are_rules: bool) -> Floats:
    """[block, variance], for the blocks of one kind."""
    likelihoods = np.exp(log_bayes_factors - log_bayes_factors.max(axis=1, keepdims=True))
    if are_rules:  # those were chosen for being large, so they tell nothing of their kind
        return _as_shares((likelihoods + 1e-300) * (VARIANCES > USUAL_VARIANCE))
    bell = np.exp(-0.5 * (np.log(VARIANCES[1:] / USUAL_VARIANCE) / LOG_SPREAD) ** 2)
    imagined = np.append(NO_EFFECT_SHARE, (1 - NO_EFFECT_SHARE) * _as_shares(bell))
    posterior = _as_shares(likelihoods * imagined)
    for _ in range(EM_STEPS):
        counts = posterior.sum(axis=0) + IMAGINED_BLOCKS * imagined
        posterior = _as_shares(likelihoods * counts)
    return posterior


def _as_shares(weights: Floats) -> Floats:
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def _evidence(features: list[Ints], fit: Regression) -> _Evidence:
    """Along each axis of a block's covariance, the data give one score and its information."""
    best = Quadratic.of(fit)
    blocks_by_size = defaultdict(list)
    for block, own in enumerate(features):
        blocks_by_size[len(own)].append(block)

    evidence = _Evidence(*np.empty((2, len(features), len(VARIANCES))))
    for blocks in blocks_by_size.values():
        own = np.array([features[block] for block in blocks])  # [block, feature]
        spreads, axes = np.linalg.eigh(best.covariance[own[:, :, None], own[:, None, :]])
        scores = np.einsum("bfa,bf->ba", axes, best.coefficients[own]) / spreads
        information = (1 / spreads - fit.ridge[own]).clip(1e-6)
        ratios = information[:, :, None] * VARIANCES
        gains = scores[:, :, None] ** 2 * VARIANCES / (1 + ratios)
        evidence.log_bayes_factors[blocks] = (gains - np.log1p(ratios)).sum(axis=1) / 2
        evidence.freedom[blocks] = (ratios / (1 + ratios)).sum(axis=1)
    return evidence
