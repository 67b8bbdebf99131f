"""Held-out checks of the soft tree, the rule audit and the verdict."""

import argparse
import warnings
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.model_selection import StratifiedKFold
from timing import against, heading, row

import disjunct
from disjunct.api.auditing import rules_frame
from disjunct.api.tables import as_frame
from disjunct.datasets.catalogue import BUNDLED, read_catalogue

COMPARED = ["pruned", "unpruned", "smote_enn", "shrunk", "soft", "forest"]


def tables(folder):
    for name, entry in read_catalogue(folder).items():
        loaded, problem, target = entry.load()
        yield name, as_frame(loaded, "polars", {target})[problem.rows], problem.table.labels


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
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(y, y):
        model = disjunct.TreatmentClassifier(treatment, positive=1, n_jobs=-1).fit(
            X[train], y[train]
        )
        fitted, values = model._model, model._values(X[test])
        predictions = fitted.predict(values)
        numbers, trust = predictions.rules, predictions.trust
        rules = rules_frame(fitted.records())[numbers - 1]
        classes = rules["class"].cast(int).to_numpy()
        laplace = fitted.scorer.route(values).mixed
        yield rules.select("precision").with_columns(
            positive=classes == 1,
            solid=trust == 2,
            correct=classes == y[test],
            wrong=predictions.classes != y[test],
            laplace=laplace[np.arange(len(test)), classes],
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
    claims = 0
    for seed in range(100):
        random = np.random.default_rng(seed)
        n_rows, share = random.integers(100, 600), random.uniform(0.05, 0.4)
        X = np.column_stack([random.normal(size=(n_rows, 5)), random.integers(4, size=(n_rows, 2))])
        y = np.arange(n_rows) < share * n_rows
        claims += bool(
            disjunct.run_study(X, y, nominal=[5, 6], random_state=seed).verdict["better"]
        )
    print(
        f"\nThe verdict claims a gain on {claims} of 100 tables of noise; at most",
        against(7, claims <= 7),
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (soft, audit, noise)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=BUNDLED, help="a folder with a datasets.json")
    parser.add_argument("--only", choices=parts, action="append")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", disjunct.DisjunctWarning)
    for name in arguments.only or parts:
        parts[name](arguments.data)
