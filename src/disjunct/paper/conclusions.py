"""Judge the paper's conclusions from a run's own figures, across its data sets."""

from collections.abc import Callable
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from disjunct.metrics.comparison import ALPHA, ONE_POINT
from disjunct.models.treatments import PAPER
from disjunct.paper.results import WAYS, Cells, Conclusion, Finding, Friedman, Gap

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


def judge_claims(datasets: Cells) -> list[Conclusion]:
    return [
        Conclusion(
            claim.text,
            claim.measure,
            claim.comparison,
            claim.margin,
            *(_judge(claim, _means(datasets, way, claim.measure)) for way in WAYS[:2]),
        )
        for claim in CLAIMS
    ]


def friedman_ranks(datasets: Cells, way: str) -> Friedman:
    """Mean ranks by AUC (1 is best), Friedman's p-value, and Nemenyi's critical difference."""
    aucs = np.array([list(means.values()) for means in _means(datasets, way, "auc")]).round(12)
    ranks, k = stats.rankdata(-aucs, axis=1), len(PAPER)
    testable = len(aucs) > 1 and np.ptp(ranks, axis=1).any()
    return Friedman(
        dict(zip(PAPER, ranks.mean(axis=0).tolist(), strict=True)),
        float(stats.friedmanchisquare(*aucs.T).pvalue) if testable else None,
        NEMENYI_Q * (k * (k + 1) / (6 * len(aucs))) ** 0.5,
    )


def agreement(datasets: Cells) -> dict[str, dict[str, Gap]]:
    """The bias and mean absolute difference of our cells against the published ones."""
    found: dict[str, dict[str, Gap]] = {}
    cells = [cell for by_treatment in datasets.values() for cell in by_treatment.values()]
    for way, measure in product(WAYS[:2], ("auc", "ec")):
        pairs = [(c.figure(way, measure).mean, c.published[measure].mean) for c in cells]
        if gaps := [a - b for a, b in pairs if a is not None and b is not None]:
            gap = Gap(float(np.mean(gaps)), float(np.abs(gaps).mean()), len(gaps))
            found.setdefault(way, {})[measure] = gap
    return found


def _means(datasets: Cells, way: str, measure: str) -> list[Means]:
    """By data set, leaving out those in which some treatment's figure is undefined."""
    rows: list[Any] = [
        {name: cells[name].figure(way, measure).mean for name in PAPER}
        for cells in datasets.values()
    ]
    return [row for row in rows if None not in row.values()]


def _judge(claim: Claim, means: list[Means]) -> Finding:
    differences = np.array([claim.difference(row) for row in means])
    slack = (differences + claim.margin).round(12)
    moved = slack[slack != 0]
    p = float(stats.wilcoxon(moved).pvalue) if len(moved) else 1.0
    upward = (np.sign(moved) * stats.rankdata(np.abs(moved))).sum() > 0
    return Finding(
        int((slack > 0).sum()),
        int((slack < 0).sum()),
        int((slack == 0).sum()),
        float(differences.mean()) if len(means) else None,
        p,
        "not shown" if p >= ALPHA else "holds" if upward else "reversed",
    )
