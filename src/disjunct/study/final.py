"""Fit a treatment on all rows and audit its rules: the model that a user keeps."""

from dataclasses import replace

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct._threads import map_on_threads
from disjunct.data.folds import Splitter
from disjunct.data.table import Table
from disjunct.data.target import Target, require_two_of_each
from disjunct.model.fitting import fit_treatment, real_weights
from disjunct.model.model import Model
from disjunct.model.predictor import Predictor
from disjunct.model.training import InnerFold, Training, TrainingOptions
from disjunct.model.treatments import Treatment
from disjunct.study.audit import Leaves, audit, audit_on_test_rows
from disjunct.tree.route import own_leaves, tally
from disjunct.tree.sorting import sort_table
from disjunct.tree.structure import Tree

TREES_PER_FIT = 6  # the model's own and, on a large table, five for the audit


def fit_model(
    table: Table,
    target: Target,
    splitter: Splitter,
    treatment: Treatment,
    seed: int,
    options: TrainingOptions,
) -> tuple[Model, list[str]]:
    """The model, and notes on how it was made."""
    require_two_of_each(target, table.labels)
    each = replace(options, thorough=True, jobs=max(1, options.jobs // TREES_PER_FIT))
    training = Training(sort_table(table, options.jobs), splitter, (seed,), each)
    trainings = [training, *(fold.training for fold in training.inner)]

    def grow(rows: Training) -> None:
        rows.tree(treatment)
        rows.forget_resampled_rows()

    map_on_threads(grow, trainings, options.jobs)
    fitted = fit_treatment(treatment, training)

    def leaves(predictor: Predictor, real: Floats) -> Leaves:
        tree, probabilities = predictor.tree, predictor.leaf_probabilities()[:, 1]
        classes = (probabilities > fitted.threshold).astype(np.int64)
        return Leaves(tree.parent, real, tree.weights, classes, own_leaves(tree, table.values))

    def with_held_out_rows(pair: tuple[Predictor, InnerFold]) -> tuple[Leaves, Ints]:
        predictor, fold = pair
        return leaves(predictor, real_weights(treatment, fold.training)), fold.split[1]

    pairs = zip(fitted.inner, training.inner, strict=True)
    folds = map_on_threads(with_held_out_rows, pairs, options.jobs)
    model = Model(
        schema=table.schema,
        classes=(target.negative, target.positive),
        target=target,
        predictor=fitted.predictor,
        real=fitted.real,
        synthetic_share=_synthetic_share(fitted.predictor.tree, training.real_rows_used(treatment)),
        audit=audit(leaves(fitted.predictor, fitted.real), folds, table.labels),
        treatment=treatment.name,
        threshold=fitted.threshold,
        settings={"random_state": seed, "cost_ratio": options.cost_ratio},
    )
    notes = list(training.notes)
    if model.predictor.fallback is not None:
        notes.append("A hybrid model holds its training rows: guard it as you would the data.")
    if not folds:
        notes.append("There are too few rows for held-out folds, so every rule is unproven.")
    return model, notes


def with_test_audit(model: Model, test: Table) -> Model:
    """The same model, its rules judged on rows that it never saw. Label 1 is positive."""
    leaves = own_leaves(model.predictor.tree, test.values)
    classes = (model.rules.classes == model.positive).astype(np.int64)
    return replace(model, audit=audit_on_test_rows(model.audit, classes, leaves, test.labels))


def _synthetic_share(tree: Tree, real_rows: Table | None) -> Floats:
    if real_rows is None:
        return np.zeros(tree.n_nodes)
    total = tree.weights.sum(axis=1)
    added = total - tally(tree, real_rows.values, real_rows.labels).sum(axis=1)
    return np.asarray(np.clip(added / np.maximum(total, 1e-12), 0, 1).round(9))
