"""How far a rule's training rows flatter it, and its rate once that is taken off.

A rule is chosen because its rate stands out from the base rate, and a search can make even noise
stand out by some z. So of a rule's lead, the share that is kept on new rows is taken to be

    1 - (noise_z / z) ** power

or none where z is below noise_z. With a power of 1, every rule loses the same number of standard
errors. With a high power, a rule is either all noise or all real. The whole search is repeated on
folds, and each pair of values is weighted by how well it foretells those folds' held-out rows.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.metrics.evidence import Counts, scale_odds
from disjunct.metrics.shares import odds_ratio

# The pairs that are tried. Even among thousands of columns, noise stays below a z of 12.
NOISE_Z, POWERS = (grid.ravel() for grid in np.meshgrid(np.arange(0, 12, 0.25), [1.0, 2.0, 4.0]))
# Before any fold is seen, noise_z is taken to be about this, as it is on small tables.
PRIOR_NOISE_Z = 2.0
SUREST_RATE = 1e-3  # no held-out row is taken to be impossible


class FoldCounts(NamedTuple):
    """The learned rules of one fold."""

    trained: Counts
    held_out: Counts
    signs: Floats  # [rule]: 1 or -1 for the way that it points, or 0 to leave it out


class Optimism(NamedTuple):
    weights: Floats  # of each pair of NOISE_Z and POWERS

    def corrected_rates(
        self, counts: Counts, signs: Floats, rule_of_line: Ints | None = None
    ) -> Floats:
        """[rule]: the positive rate to expect. A rule whose sign is 0 keeps its own.

        With `rule_of_line`, the counts are of the lines of tables. A table was chosen as one, so
        its lines all keep the share of their lead that the clearest of them does.
        """
        z = _lead_z(counts)
        if rule_of_line is not None:
            z = np.array([z[rule_of_line == rule].max() for rule in rule_of_line])
        return counts.in_population(self.weights @ _corrected_sample_rates(counts, signs, z))


def measure_optimism(folds: Iterable[FoldCounts], times_held_out: float) -> Optimism:
    """`times_held_out` is how often the folds hold out a row, which is evidence only once."""
    log_likelihoods = np.zeros(len(NOISE_Z))
    for trained, held_out, signs in folds:
        rates = trained.in_population(_corrected_sample_rates(trained, signs, _lead_z(trained)))
        # A base rate that moves between periods is not the search's doing.
        rates = scale_odds(rates, odds_ratio(held_out.base_rate, trained.base_rate))
        expected = held_out.in_sample(rates).clip(SUREST_RATE, 1 - SUREST_RATE)
        log_likelihoods += np.log(expected) @ held_out.positives
        log_likelihoods += np.log(1 - expected) @ held_out.negatives
    log_posterior = log_likelihoods / times_held_out - NOISE_Z / PRIOR_NOISE_Z
    weights = np.exp(log_posterior - log_posterior.max())
    return Optimism(weights / weights.sum())


def _corrected_sample_rates(counts: Counts, signs: Floats, z: Floats) -> Floats:
    """[pair, rule]. A rate can fall back to the base rate, but not past it."""
    rates = counts.sample_rates
    leads = np.maximum(0, signs * (rates - _sample_base_rates(counts)))
    lost = np.minimum(1, NOISE_Z[:, None] / np.maximum(z, 1e-9)) ** POWERS[:, None]
    return np.asarray(rates - signs * leads * lost)


def _lead_z(counts: Counts) -> Floats:
    """The root of the likelihood-ratio test, which noise reaches as often at any size of rule."""
    rates = counts.sample_rates.clip(1e-12, 1 - 1e-12)
    base_rates = _sample_base_rates(counts)
    divergence = rates * np.log(rates / base_rates)
    divergence += (1 - rates) * np.log((1 - rates) / (1 - base_rates))
    return np.asarray(np.sqrt(2 * counts.rows * np.maximum(0, divergence)))


def _sample_base_rates(counts: Counts) -> Floats:
    return counts.sample_base_rates.clip(1e-9, 1 - 1e-9)
