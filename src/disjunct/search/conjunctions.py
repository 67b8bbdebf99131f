"""The conjunctions that a scorecard could take, beside its tables."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Flags, Floats, Singles
from disjunct.policy.constraints import AVERAGE, FREE, WORST
from disjunct.search.beam import Beam
from disjunct.search.bins import MISSING_MASK, N_BINS, Bins, special_bins
from disjunct.search.candidates import UNUSED, BinCondition, Candidates
from disjunct.search.draft import Draft
from disjunct.search.sample import Sample
from disjunct.search.scan import Objective, listing_penalty
from disjunct.search.terms import RIDGE, Conjunction, TableTerm, as_bins, as_mask

BEAM_WIDTH = 10  # a wider beam is slower, and ranks no better
FINALISTS = 16  # for each length and sign; many fail the card's demands
MOST_PARENTS = 24  # of the card's own conditions; each costs a pass over its rows
FEW_VALUES = 4  # in a column whose values a condition may name singly
LEAST_ROWS = 10  # a rule of several conditions on fewer is an anecdote
# In chi-square units. The best condition on a column gains about this much by chance.
CONDITION_PENALTY = 3.0
COLUMN_PENALTY = 2.0  # and the best further column, this times the log of their number
OR_MISSING_PENALTY = 5.0  # "or missing" ties together two things that a reader would not
# Each condition of a conjunction must leave out this many rows that the others let through, and
# those must differ from the rest by this chi-square. Weaker conditions gain nothing on new rows.
LEAST_LEFT_OUT = 20
LEAST_CONTRAST = 6.0


class _Totals(NamedTuple):
    """Sums over the rows of each candidate."""

    rows: Floats
    gradient: Floats
    hessian: Floats

    @classmethod
    def of(cls, coverage: Singles, draft: Draft) -> "_Totals":
        fit = draft.pool.fit
        ones = np.ones(len(fit.gradients))
        by_row = np.column_stack([ones, fit.gradients, fit.hessians]).astype(np.float32)
        return cls._make((coverage @ by_row).T)  # one product is quicker than three

    @property
    def gain(self) -> Floats:
        """The chi-square that those rows gain from points of their own."""
        return np.asarray(self.gradient**2 / (self.hessian + RIDGE))


def find_conjunctions(draft: Draft, depth: int) -> list[Conjunction]:
    """Those that stand out in a card's residuals, and hold for a minority of the rows."""
    candidates = _candidates(draft, depth)
    is_plain = [_is_plain(conditions) for conditions in candidates.conjunctions()]
    candidates = candidates.take(np.flatnonzero(is_plain))
    coverage = candidates.coverage(draft.sample.bins)
    is_needed = _needs_every_condition(candidates, coverage, draft)
    return _as_terms(candidates.take(is_needed), coverage[is_needed], draft)


def find_single_conditions(draft: Draft, column: int | None = None) -> list[Conjunction]:
    """The same with one condition each, for a card that has no tables: on any column, or on one."""
    fit = draft.pool.fit
    bins = draft.sample.bins
    if column is not None:
        bins = bins._replace(is_searched=np.arange(len(bins.sizes)) == column)
    beam = Beam(bins, fit.gradients, fit.hessians, Objective(RIDGE), 1, FINALISTS)
    candidates = beam.singles.filled()
    return _as_terms(candidates, candidates.coverage(bins), draft)


def _as_terms(candidates: Candidates, coverage: Singles, draft: Draft) -> list[Conjunction]:
    sample = draft.sample
    terms = {}
    for conditions, covered in zip(candidates.conjunctions(), coverage, strict=True):
        least_rows = LEAST_ROWS if len(conditions) > 1 else min(LEAST_ROWS / 2, len(covered) / 4)
        if not least_rows <= covered.sum() <= len(covered) / 2:
            continue
        sign = 1 if covered @ draft.pool.fit.gradients > 0 else -1
        if _keeps_to_policy(conditions, sign, sample):
            term = Conjunction(conditions, covered, sign, _penalty(conditions, sign, sample))
            terms[term.factor] = term
    return list(terms.values())


def _keeps_to_policy(conditions: tuple[BinCondition, ...], sign: int, sample: Sample) -> bool:
    """The beam checks each condition as it adds it, but a rule's sign can change after that."""
    own = [sample.constraints_on(column) for column, _ in conditions]
    if all(each == FREE for each in own):
        return True
    # A gap would get none of a conjunction's points, which is not what an average row gets.
    if len(own) > 1 and any(each.gaps == AVERAGE for each in own):
        return False
    return sign in sample.constraints.allowed_signs(sample.rule(conditions))


def _candidates(draft: Draft, depth: int) -> Candidates:
    """Once the tables are fitted, no condition stands out alone, so a beam has little to follow.

    The search therefore also starts from the card's own conditions, and from each column's halves.
    """
    bins = draft.sample.bins
    beam = Beam(
        bins, draft.pool.fit.gradients, draft.pool.fit.hessians, Objective(RIDGE), depth, FINALISTS
    )

    def children_of(parents: Sequence[tuple[BinCondition, ...]]) -> Candidates:
        return beam.extended(Candidates.of(parents, depth), within_parent=True)

    halves = [(half,) for column in range(len(bins.sizes)) for half in _halves(bins, column)]
    from_halves = children_of(halves).filled()
    # A half is a rough cut, so what was added to it gets the chance to find a better one.
    parents = [conditions[1:] for conditions in from_halves.conjunctions()]
    parents += _parts_of(draft, depth)[:MOST_PARENTS]
    children = children_of(list(dict.fromkeys(parents)))

    is_among_best = np.arange(len(children.gain)) % FINALISTS < BEAM_WIDTH // 2
    best = children.take(is_among_best & (children.lengths() < depth)).filled()
    grandchildren = beam.extended(best, within_parent=True)
    found = [beam.search(depth, BEAM_WIDTH), from_halves, children, grandchildren]
    return Candidates.concatenate(found).filled()


def _is_plain(conditions: tuple[BinCondition, ...]) -> bool:
    """Whether it names several columns once each, and none just for having a value."""
    columns = {column for column, _ in conditions}
    if len(columns) < max(2, len(conditions)):
        return False
    return all(mask != ~MISSING_MASK for _, mask in conditions)


def _needs_every_condition(candidates: Candidates, coverage: Singles, draft: Draft) -> Flags:
    """[slot]: whether the rows that each condition leaves out differ from those that it keeps.

    Otherwise a real cut could get on the card with a token condition beside it.
    """
    kept = _Totals.of(coverage, draft)
    is_needed = np.ones(len(coverage), np.bool_)
    for position in range(candidates.columns.shape[1]):
        wider_coverage = candidates.without_condition(position).coverage(draft.sample.bins)
        wider = _Totals.of(wider_coverage, draft)
        left_out = _Totals._make(np.subtract(wider, kept))
        contrast = kept.gain + left_out.gain - wider.gain
        matters = (left_out.rows >= LEAST_LEFT_OUT) & (contrast >= LEAST_CONTRAST)
        is_needed &= matters | (candidates.columns[:, position] == UNUSED)
    return is_needed


def _penalty(conditions: tuple[BinCondition, ...], sign: int, sample: Sample) -> float:
    """What the best of so many conjunctions would gain by chance, and what is hard to defend."""
    bins = sample.bins
    penalty = COLUMN_PENALTY * np.log(len(bins.sizes)) * (len(conditions) - 1)
    for column, mask in conditions:
        if len(conditions) > 1:
            takes_gaps_too = bool(mask & MISSING_MASK) and mask != MISSING_MASK
            penalty += CONDITION_PENALTY
            if takes_gaps_too and bins.gaps[column] != WORST:
                penalty += OR_MISSING_PENALTY
        if bins.in_order[column]:
            # As a table's term does, it pays for running against its own rows' positive rate.
            penalty += min(0.0, sign * sample.lone_z(column, as_bins(mask))) ** 2
        else:
            n_inside = int(as_bins(mask)[: bins.sizes[column]].sum())
            n_listed = min(n_inside, bins.sizes[column] - n_inside)
            penalty += listing_penalty(bins.n_levels[column], max(1, n_listed))
    return float(penalty)


def _parts_of(draft: Draft, depth: int) -> list[tuple[BinCondition, ...]]:
    """Conditions from the card to which one more could be added, the strongest first."""
    parts: list[tuple[BinCondition, ...]] = []
    for index in np.argsort(-draft.term_gains, kind="stable"):
        term = draft.terms[index]
        if isinstance(term, TableTerm):
            parts += [(condition,) for condition in _sides(term, draft.sample.bins)]
            continue
        for length in (len(term.conditions), len(term.conditions) - 1):
            if length < depth:
                parts += combinations(term.conditions, length)
    return list(dict.fromkeys(parts))


def _sides(term: TableTerm, bins: Bins) -> list[BinCondition]:
    """The values for which the term is more than half, and the others."""
    if term.shape == "apart":
        return [(term.column, as_mask(term.by_bin))]
    ordinary = _ordinary_mask(bins, term.column)
    upper = as_mask(term.by_bin > 0.5) & ordinary
    return [(term.column, upper), (term.column, ordinary & ~upper)]


def _halves(bins: Bins, column: int) -> list[BinCondition]:
    """Its values below and above the middle, or else its commonest level."""
    start, stop = bins.ordinary[column].tolist()
    counts = bins.counts[column, start:stop]
    if len(counts) < 2:
        return []
    if not bins.in_order[column]:
        return [(column, 1 << int(counts.argmax()))]
    if len(counts) <= FEW_VALUES:  # such as years, of which a middle one may be the odd one out
        middles = [(column, 1 << each) for each in range(start + 1, stop - 1)]
    else:
        middles = []
    shares_below = np.cumsum(counts)[:-1] / counts.sum()
    cut = start + 1 + int(np.abs(shares_below - 0.5).argmin())
    ordinary = _ordinary_mask(bins, column)
    lower = as_mask(np.arange(N_BINS) < cut)
    return [(column, ordinary & lower), (column, ordinary & ~lower), *middles]


def _ordinary_mask(bins: Bins, column: int) -> int:
    mask = ~MISSING_MASK
    for special in special_bins(bins, column):
        mask &= ~(1 << special)
    return mask
