"""The search that both ways of finding segments share."""

import numpy as np

from disjunct._arrays import Floats
from disjunct.additive.sample import Sample
from disjunct.search.beam import Beam
from disjunct.search.candidates import Candidates
from disjunct.search.scan import Objective

MOST_SEGMENTS = 3  # in one search; later ones are found on too few rows to be confirmed
MOST_CONDITIONS = 3
BEAM_WIDTH = 12  # wider than a scorecard's, since there are only a few searches to pay for
# Each condition after the first multiplies a chi-square by the one, and takes off the other. That
# keeps a planted segment of two conditions from gaining a needless third.
LENGTH_FACTOR = 0.92
LENGTH_PENALTY = 6.0
LARGEST_SEGMENT = 0.6  # of the rows; a larger one is the rule rather than the exception
LEAST_ODDS_RATIO = 1.5  # against the other rows, or against the scores; less is not worth acting on


def candidates_for(sample: Sample, labels: Floats, expected: Floats, weights: Floats) -> Candidates:
    """The conjunctions whose labels are furthest from what is `expected` of each row."""
    gradients = weights * (labels - expected)
    hessians = weights * expected * (1 - expected)
    beam = Beam(sample.bins, gradients, hessians, Objective(), MOST_CONDITIONS, BEAM_WIDTH)
    return beam.search(MOST_CONDITIONS, BEAM_WIDTH)


def less_for_length(gains: Floats, candidates: Candidates) -> Floats:
    extra_conditions = candidates.lengths() - 1
    return np.asarray(gains * LENGTH_FACTOR**extra_conditions - LENGTH_PENALTY * extra_conditions)
