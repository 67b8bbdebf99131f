"""The audit of rules that overlap: each one's precision on new rows, and its stability.

Whether a rule is solid depends on the kind of model.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Array, Flags, Floats, Ints
from disjunct.metrics.evidence import (
    Counts,
    Covered,
    Pairs,
    WeightedRows,
    scale_odds,
    short_of_certain,
)
from disjunct.metrics.shares import Share, odds_ratio
from disjunct.models.rule_list.optimism import FoldCounts, Optimism, measure_optimism
from disjunct.models.rule_list.score_tests import Z_BEATS_CHANCE, ranking_z
from disjunct.models.rule_list.scorer import RuleScorer
from disjunct.models.scorer import Fitted
from disjunct.models.totals import AllCounts
from disjunct.rules.trust import Audit, judge

ROWS_FOR_CORRELATIONS = 100_000  # gives them to two decimals
# The correction for optimism is right on average. Single rules scatter by about this share of it.
CORRECTION_SPREAD = 0.7
# A rule that no fold finds again owes about this many standard errors to luck, or none at all.
LUCK = 2.5
# Even a real rule's cuts were chosen to fit its rows, which adds this share to its variance.
CUT_SCATTER = 0.3
# So many of a rule's latest rows give its rate by themselves. Fewer must differ beyond chance.
ENOUGH_LATEST_ROWS = 30
FALSE_CHANGE = 0.005  # for each of about ten rules


class Trial(NamedTuple):
    """One inner fold's rules, applied to all of the audited rows."""

    scorer: RuleScorer
    activations: Floats  # [rule, row]
    training_rows: Ints
    held_out_rows: Ints


class Estimates(NamedTuple):
    counts: Counts  # on the rows that decide
    rates: Floats  # [rule]: the positive rate to expect


class Auditor:
    """Judges rules on one set of training rows, by how the inner folds' own rules fared."""

    def __init__(self, fitted: Fitted[RuleScorer]) -> None:
        self.fitted = fitted
        self.rows = fitted.training.evidence
        self.values = fitted.training.table.values
        self.trials = []
        for scorer, fold in zip(fitted.inner, fitted.folds, strict=True):
            activations = scorer.activations(self.values).astype(np.float32)  # halves the memory
            self.trials.append(Trial(scorer, activations, fold.training_rows, fold.held_out_rows))

    @cached_property
    def optimism(self) -> Optimism:
        folds = []
        n_held_out = 0
        for index in self.fitted.steady_folds():
            trial = self.trials[index]
            covered = Covered(trial.scorer.credited_rows(trial.activations))
            trained, held_out = (
                self.rows.take(rows).counts(covered.take(rows))
                for rows in (trial.training_rows, trial.held_out_rows)
            )
            folds.append(
                FoldCounts(trained, held_out, trial.scorer.signs * trial.scorer.is_learned)
            )
            n_held_out += len(trial.held_out_rows)
        return measure_optimism(folds, max(1.0, n_held_out / len(self.rows.labels)))

    @cached_property
    def beats_chance(self) -> bool:
        """Whether the folds' rules, taken together, rank held-out rows better than chance."""
        folds = []
        for trial in self.trials:
            scores = trial.scorer.from_activations(trial.activations[:, trial.held_out_rows])
            folds.append((scores, trial.held_out_rows))
        return ranking_z(folds, self.rows) > Z_BEATS_CHANCE

    def estimates(
        self,
        covered: Flags,
        signs: Floats,
        on_all_rows: bool = False,
        rule_of_line: Ints | None = None,
        totals: AllCounts | None = None,
    ) -> Estimates:
        """For `covered[rule, row]`. A rule whose sign is 0 is the user's, and is not corrected.

        If our rows are a sample, `totals` has the same rules' counts on the whole table.
        """
        counts = self._best_counts(self.rows, covered, totals.overall if totals else None)
        rates = self.optimism.corrected_rates(counts, signs, rule_of_line)
        latest = self.fitted.latest
        if latest is None or on_all_rows:
            n_rows = counts.rows_for(rates)
            return Estimates(counts, short_of_certain(rates, n_rows, counts.base_rate))
        lately = self._best_counts(
            self.rows.take(latest.rows),
            covered[:, latest.rows],
            totals.deciding if totals else None,
        )
        return Estimates(lately, _latest_rates(counts, lately, rates, signs))

    @staticmethod
    def _best_counts(rows: WeightedRows, covered: Flags, of_all_rows: Counts | None) -> Counts:
        if of_all_rows is None:
            return rows.counts(Covered(covered))
        if rows.clusters is None:
            return of_all_rows
        return of_all_rows.no_surer_than(rows.counts(Covered(covered)))

    def similarities(self, scorer: RuleScorer, activations: Floats) -> list[Floats]:
        """For each trial, [final rule, its rule]: their correlation, negated if signs differ."""
        return [
            correlations(activations, each.activations) * np.outer(scorer.signs, each.scorer.signs)
            for each in self.trials
        ]

    def audit(
        self, scorer: RuleScorer, covered: Flags, similar: list[Floats], totals: AllCounts | None
    ) -> tuple[Audit, Counts]:
        """The rules' figures, and the counts behind them. Any with enough rows is left solid."""
        stability = np.full(len(covered), np.nan)
        if similar:
            best_matches = [each.max(axis=1, initial=0).clip(0, 1) for each in similar]
            stability = np.mean(best_matches, axis=0)
        return self.figures(covered, scorer.signs, scorer.is_learned, stability, totals)

    def figures(
        self,
        covered: Flags,
        signs: Floats,
        is_learned: Flags,
        stability: Floats,
        totals: AllCounts | None,
        rule_of_line: Ints | None = None,
    ) -> tuple[Audit, Counts]:
        """The same for any sets of rows, each of which speaks for the class of its sign.

        If they are the lines of tables, `rule_of_line` tells which belong together.
        """
        counts, rates = self.estimates(
            covered, signs * is_learned, rule_of_line=rule_of_line, totals=totals
        )
        if self.rows.groups is not None:
            counts = counts.divided(self.rows.design_effects(Pairs.of(covered)))

        # The correction is in doubt too, which counts as so many fewer rows.
        correction = counts.sample_rates - counts.in_sample(rates)
        smoothed = (counts.positives + 1) / (counts.rows + 2)
        variance = smoothed * (1 - smoothed) / (counts.rows + 1)
        instability = np.nan_to_num(1 - stability, nan=1.0) * is_learned
        doubt = (CORRECTION_SPREAD * correction) ** 2 / variance + (LUCK * instability) ** 2
        sure_rows = counts.rows / (1 + doubt + CUT_SCATTER * is_learned)

        rates = np.where(counts.rows > 0, rates, np.nan)
        no_bar = np.zeros(len(rates))
        return judge(rates, signs > 0, counts, sure_rows, stability, no_bar), counts


def _latest_rates(overall: Counts, lately: Counts, rates: Floats, signs: Floats) -> Floats:
    """[rule]: the rate to expect now. `rates` are those of all rows, with the optimism off."""
    # The search saw all rows, so it flatters the latest ones by as much as the rest.
    correction = signs * (overall.rates - rates)
    leads = np.maximum(0, signs * (lately.rates - lately.base_rate))
    observed = lately.rates - signs * np.minimum(leads, correction)
    unchanged = scale_odds(rates, odds_ratio(lately.base_rate, overall.base_rate))
    weights = _weight_of_latest(overall, lately, unchanged)
    blended = weights * observed + (1 - weights) * unchanged
    return short_of_certain(blended, overall.rows_for(blended), lately.base_rate)


def _weight_of_latest(overall: Counts, lately: Counts, unchanged: Floats) -> Floats:
    """[rule]: how far its latest rows decide its rate. A few are no evidence that it changed."""
    n_rows = lately.rows_for(unchanged)
    n_earlier = overall.rows_for(unchanged)
    weights = np.minimum(1, n_rows / ENOUGH_LATEST_ROWS)
    for rule in np.flatnonzero((weights < 1) & (n_rows > 0)):
        now = Share(lately.rates[rule], n_rows[rule])
        if now.differs_from(Share(unchanged[rule], n_earlier[rule]), 1, FALSE_CHANGE):
            weights[rule] = 1
    return weights


def correlations(ours: Floats, theirs: Floats) -> Floats:
    """[our rule, their rule], from two sets of activations on the same rows."""
    first = _centred(ours)
    second = first if theirs is ours else _centred(theirs)
    norms = np.sqrt(np.outer(np.vecdot(first, first), np.vecdot(second, second)))
    return np.asarray(first @ second.T / (norms + 1e-9), np.float64)


def _centred(activations: Floats) -> Array:
    """On enough of the rows, and in single precision, for speed."""
    step = activations.shape[1] // ROWS_FOR_CORRELATIONS + 1
    centred = activations[:, ::step].astype(np.float32)
    centred -= centred.mean(axis=1, keepdims=True)
    return centred
