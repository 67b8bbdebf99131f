"""Held-out checks of the soft tree, the rule audit and the verdict."""

import argparse
import warnings
from pathlib import Path

import numpy as np
import polars as pl
from held_out import folds, tables
from joblib import Parallel, delayed
from short_rules import quietly
from timing import against, heading, row

import disjunct
from disjunct.datasets.catalogue import BUNDLED

COMPARED = ["pruned", "unpruned", "smote_enn", "shrunk", "soft", "forest"]


def soft(folder):
    heading("Data set", *COMPARED, "Rules: unpruned", "Rules: soft")
    results = []
    for name, X, y in tables(folder):
        found = disjunct.run_study(X, y, COMPARED, positive=1, repeats=5, n_jobs=-1).treatments
        aucs = [100 * found[each]["auc"]["mean"] for each in COMPARED]
        results.append([*aucs, *(found[each]["rules"]["mean"] for each in ("unpruned", "soft"))])
        row(name, *(f"{value:.1f}" for value in results[-1]))
    row("**mean**", *(f"**{value:.1f}**" for value in np.mean(results, axis=0)))
    mean = np.mean(results, axis=0)[COMPARED.index("soft")]
    print(
        f"\nsoft: {mean:.2f}. The target, for the paper's ten sets, is", against(83.0, mean >= 83)
    )


def held_out_rules(X, y, treatment):
    """Each row with the rule that it meets in a model fitted without it."""
    for train, test in folds(y):
        model = disjunct.TreatmentClassifier(treatment, positive=1, n_jobs=-1)
        explained = model.fit(X.iloc[train], y[train]).explain(X.iloc[test])
        rules = model.rules_.set_index("rule").loc[explained["rule"]]
        classes = rules["class"].to_numpy(int)
        laplace = model._model.scorer.route(model._values(X.iloc[test])).mixed
        yield pl.DataFrame(
            {
                "precision": rules["precision"].to_numpy(),
                "positive": classes == 1,
                "solid": (explained["trust"] == "solid").to_numpy(bool),
                "correct": classes == y[test],
                "wrong": explained["prediction"].to_numpy(int) != y[test],
                "laplace": laplace[np.arange(len(test)), classes],
            }
        )


def audit(folder):
    heading(
        "Treatment",
        "Rows under solid rules",
        "Errors: solid, others",
        "Positive rules: expected, observed, Laplace",
        "Brier: audit, Laplace",
    )
    for treatment in ("smote", "random_over"):
        rows = pl.concat(
            [part for _, X, y in tables(folder) for part in held_out_rules(X, y, treatment)]
        )
        solid, others, positive = (
            rows.filter("solid"),
            rows.filter(solid=False),
            rows.filter("positive"),
        )
        errors = solid["wrong"].mean(), others["wrong"].mean()
        expected, observed, laplace = (
            positive[name].mean() for name in ("precision", "correct", "laplace")
        )
        ours, theirs = (
            ((rows[name] - rows["correct"]) ** 2).mean() for name in ("precision", "laplace")
        )
        row(
            treatment,
            f"{len(solid) / len(rows):.0%}; " + against("25%", len(solid) >= len(rows) / 4),
            f"{errors[0]:.1%}, {errors[1]:.1%}; " + against("twice", errors[1] >= 2 * errors[0]),
            f"{expected:.1%}, {observed:.1%}, {laplace:.1%}; "
            + against("7 points", abs(expected - observed) <= 0.07),
            f"{ours:.3f}, {theirs:.3f}: {1 - ours / theirs:.0%} lower; "
            + against("15%", ours <= 0.85 * theirs),
        )


def noise(_):
    def claims(seed, learner):
        random = np.random.default_rng(seed)
        n_rows, share = random.integers(100, 600), random.uniform(0.05, 0.4)
        X = np.column_stack([random.normal(size=(n_rows, 5)), random.integers(4, size=(n_rows, 2))])
        y = np.arange(n_rows) < share * n_rows
        options = {"learner": learner, "nominal": [5, 6], "random_state": seed, "repeats": 1}
        verdict = disjunct.run_study(X, y, **options).verdict
        return bool(verdict["better"]) or any(e["helps"] for e in verdict["rebalancing"].values())

    heading("Study", "Tables of noise on which a gain is claimed")
    for learner in (None, "cart"):
        count = sum(Parallel(-1)(delayed(quietly)(claims, seed, learner) for seed in range(100)))
        row(learner or "default", f"{count} of 100; at most " + against(5, count <= 5))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (soft, audit, noise)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=BUNDLED, help="a folder with a datasets.json")
    parser.add_argument("--only", choices=parts, action="append")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", disjunct.DisjunctWarning)
    for name in arguments.only or parts:
        parts[name](arguments.data)
