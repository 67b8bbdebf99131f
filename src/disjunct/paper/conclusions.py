"""Judge the paper's conclusions from a run's own figures, across its data sets."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import stats

from disjunct._files import Json
from disjunct.model.treatments import PAPER
from disjunct.results.comparison import ALPHA
from disjunct.results.ranking import ONE_POINT

# Nemenyi's critical value for six treatments at the 5% level.
NEMENYI_Q = 2.850

Means = dict[str, float]


class Claim(NamedTuple):
    text: str
    measure: str
    comparison: str
    difference: Callable[[Means], float]
    margin: float = 0.0  # how far below zero the difference may be for the claim to hold


def _unpruned_gain(m: Means) -> float:
    return m["unpruned"] - m["pruned"]


def _over_sampling_gain(m: Means) -> float:
    return (m["random_over"] + m["smote"]) / 2 - m["unpruned"]


_OVER_SAMPLED = "mean of random_over and smote - unpruned"
CLAIMS = (
    Claim("Not pruning raises AUC", "auc", "unpruned - pruned", _unpruned_gain),
    Claim("Not pruning raises EC", "ec", "unpruned - pruned", _unpruned_gain),
    Claim(
        "Over-sampling matches or beats the original data",
        "auc",
        "better of random_over and smote - better of pruned and unpruned",
        lambda m: max(m["random_over"], m["smote"]) - max(m["pruned"], m["unpruned"]),
        ONE_POINT,
    ),
    Claim("Over-sampling raises EC, by size", "ec", _OVER_SAMPLED, _over_sampling_gain),
    Claim("Over-sampling raises EC, by real size", "ec_real", _OVER_SAMPLED, _over_sampling_gain),
    Claim(
        "Cleaning improves on SMOTE",
        "auc",
        "mean of smote_enn and smote_tomek - smote",
        lambda m: (m["smote_enn"] + m["smote_tomek"]) / 2 - m["smote"],
    ),
    Claim(
        "Random over-sampling is competitive",
        "auc",
        "random_over - mean of the three SMOTE treatments",
        lambda m: m["random_over"] - (m["smote"] + m["smote_enn"] + m["smote_tomek"]) / 3,
        ONE_POINT,
    ),
)


def judge_claims(datasets: Json) -> list[Json]:
    return [
        {
            "claim": claim.text,
            "measure": claim.measure,
            "comparison": claim.comparison,
            "margin": claim.margin,
        }
        | {
            way: _judge(claim, _means(datasets, way, claim.measure))
            for way in ("held_out", "test_fold")
        }
        for claim in CLAIMS
    ]


def friedman_ranks(datasets: Json, way: str) -> Json:
    """Mean ranks by AUC (1 is best), Friedman's p-value, and Nemenyi's critical difference."""
    aucs = np.array([list(means.values()) for means in _means(datasets, way, "auc")]).round(12)
    ranks, k = stats.rankdata(-aucs, axis=1), len(PAPER)
    testable = len(aucs) > 1 and np.ptp(ranks, axis=1).any()
    return {
        "ranks": dict(zip(PAPER, ranks.mean(axis=0), strict=True)),
        "p": stats.friedmanchisquare(*aucs.T).pvalue if testable else None,
        "critical_difference": NEMENYI_Q * np.sqrt(k * (k + 1) / (6 * len(aucs))),
    }


def agreement(datasets: Json) -> Json:
    """The bias and mean absolute difference of our cells against the published ones."""
    found: Json = {}
    for way in ("held_out", "test_fold"):
        for measure in ("auc", "ec"):
            pairs = [
                (cell[way][measure]["mean"], cell["published"][measure]["mean"])
                for cells in datasets.values()
                for cell in cells.values()
            ]
            if gaps := [ours - theirs for ours, theirs in pairs if None not in (ours, theirs)]:
                figures = {
                    "bias": np.mean(gaps),
                    "mean_absolute": np.abs(gaps).mean(),
                    "cells": len(gaps),
                }
                found.setdefault(way, {})[measure] = figures
    return found


def _means(datasets: Json, way: str, measure: str) -> list[Means]:
    """By data set, leaving out those in which some treatment's figure is undefined."""
    rows = [
        {name: cells[name][way][measure]["mean"] for name in PAPER} for cells in datasets.values()
    ]
    return [row for row in rows if None not in row.values()]


def _judge(claim: Claim, means: list[Means]) -> Json:
    differences = np.array([claim.difference(row) for row in means])
    slack = (differences + claim.margin).round(12)
    moved = slack[slack != 0]
    p = float(stats.wilcoxon(moved).pvalue) if len(moved) else 1.0
    upward = (np.sign(moved) * stats.rankdata(np.abs(moved))).sum() > 0
    return {
        "for": int((slack > 0).sum()),
        "against": int((slack < 0).sum()),
        "tied": int((slack == 0).sum()),
        "mean_difference": differences.mean() if len(means) else None,
        "p": p,
        "verdict": "not shown" if p >= ALPHA else "holds" if upward else "reversed",
    }
