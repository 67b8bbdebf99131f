"""C4.5 as a scikit-learn classifier."""

from dataclasses import replace
from numbers import Real
from typing import Any, Literal, Self

import numpy as np
from sklearn.utils.class_weight import compute_sample_weight

from disjunct._arrays import Array, Floats
from disjunct._files import jsonable
from disjunct._threads import thread_count
from disjunct.api.arguments import labelled_table, row_weights, target_name
from disjunct.api.base import TreeClassifier
from disjunct.errors import DisjunctError, Note, require_whole, unknown, warn_of
from disjunct.models.baseline import Baseline, summarise_columns
from disjunct.models.tree.model import ONE_RULE, TreeModel
from disjunct.models.tree.scorer import TreeScorer
from disjunct.rules.trust import Audit
from disjunct.table.frames import ColumnChoice, has_names
from disjunct.table.schema import level_text
from disjunct.table.table import Table, rarest
from disjunct.table.target import Target
from disjunct.tree.grow import CRITERIA, GrowthSettings, grow, usable_weights
from disjunct.tree.prune import prune
from disjunct.tree.route import tally
from disjunct.tree.scores import leaf_scores
from disjunct.tree.sorting import sort_table

# Fewer than for other models, since summarising more would take longer than growing a small tree.
QUICK_SUMMARY_ROWS = 5_000


class C45Classifier(TreeClassifier):
    """A C4.5 release 8 decision tree, for tables with numbers, text and gaps.

    Parameters
    ----------
    prune : bool, default=True
        Apply pessimistic pruning with subtree raising.
    confidence : float, default=0.25
        Between 0 and 1. Lower values prune more.
    min_cases : float, default=2
        A test needs at least two branches of this weight.
    criterion : {"gain_ratio", "gain", "hellinger"}, default="gain_ratio"
        Hellinger distance ignores the class balance, so pair it with ``prune=False``.
    subsets : bool, default=False
        Merge a nominal column's levels while the gain ratio improves, in place of one branch
        per level. The column may then be tested again.
    smoothing : {"laplace", "none"}, default="laplace"
        Whether leaves add one imagined row of each class.
    class_weight : dict or "balanced", optional
    nominal : list of str or int, optional
        Numeric columns to treat as levels. Text, boolean and categorical ones always are.
    max_depth : int, optional
    n_jobs : int, optional
        Threads for one large fit; -1 uses every core. The tree does not depend on it.

    Attributes
    ----------
    classes_, n_features_in_, feature_names_in_, feature_importances_
        As in scikit-learn. A frame's columns are matched by name, in any order.

    Examples
    --------
    >>> X = [["red", 1], ["red", 2], ["blue", 3], ["blue", None], ["blue", 5]]
    >>> tree = C45Classifier().fit(X, ["yes", "yes", "no", "no", "no"])
    >>> tree.predict([["red", None]]).tolist()
    ['yes']
    """

    def __init__(
        self,
        *,
        prune: bool = True,
        confidence: float = 0.25,
        min_cases: float = 2,
        criterion: Literal["gain_ratio", "gain", "hellinger"] = "gain_ratio",
        subsets: bool = False,
        smoothing: Literal["laplace", "none"] = "laplace",
        class_weight: dict[Any, float] | Literal["balanced"] | None = None,
        nominal: ColumnChoice = None,
        max_depth: int | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.prune = prune
        self.confidence = confidence
        self.min_cases = min_cases
        self.criterion = criterion
        self.subsets = subsets
        self.smoothing = smoothing
        self.class_weight = class_weight
        self.nominal = nominal
        self.max_depth = max_depth
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow the tree and, if asked, prune it.

        Parameters
        ----------
        X : array, or pandas or polars frame
        y : array-like of shape (n_rows,)
        sample_weight : array-like of shape (n_rows,), optional
            A whole weight equals that many copies. Weights that average below 1 are scaled up
            to average 1, since `min_cases` and pruning count rows.
        """
        self._check_parameters()
        table, classes = labelled_table(X, y, self.nominal)
        rows, weights = usable_weights(self._weights(table, classes, sample_weight))
        if len(rows) < table.n_rows:
            table = table.take(rows)
        jobs = thread_count(self.n_jobs)
        settings = GrowthSettings(self.criterion, self.min_cases, self.subsets, self.max_depth)
        tree = grow(sort_table(table, jobs), weights, settings, jobs)
        if self.prune:
            tree = prune(tree, table, weights, self.confidence)
        if tree.n_nodes == 1 and len(classes) > 1 and self.max_depth != 0:
            warn_of([Note(ONE_RULE, "Try `prune=False`, or ScorecardClassifier.", "warning")])

        labels = tuple(jsonable(classes.tolist()))
        other_names = [level_text(label) for label in labels]
        positive_name = other_names.pop(rarest(table.class_counts()))  # the commands speak of one
        is_weighted = (weights != 1).any()
        model = TreeModel(
            schema=table.schema,
            classes=labels,
            target=Target(target_name(y), positive_name, tuple(other_names)),
            scorer=TreeScorer(tree, leaf_scores(tree, self.smoothing == "laplace")),
            real=tally(tree, table.values, table.labels) if is_weighted else tree.weights,
            synthetic_share=np.zeros(tree.n_nodes),
            audit=Audit.absent(tree.count_rules()),
            by_name=has_names(X),
        )
        self._adopt(replace(model, baseline=_baseline(model, table)), classes)
        return self

    def _check_parameters(self) -> None:
        if self.criterion not in CRITERIA:
            raise unknown("criterion", str(self.criterion), CRITERIA)
        if self.smoothing not in ("laplace", "none"):
            raise unknown("smoothing", str(self.smoothing), ["laplace", "none"])
        if not isinstance(self.confidence, Real) or not 0 < self.confidence <= 1:
            raise DisjunctError(
                f"confidence must be above 0 and at most 1, not {self.confidence!r}."
            )
        if not isinstance(self.min_cases, Real) or not self.min_cases >= 1e-6:
            raise DisjunctError(f"min_cases must be a positive number, not {self.min_cases!r}.")
        if self.max_depth is not None:
            require_whole("max_depth", self.max_depth, 0)

    def _weights(self, table: Table, classes: Array, sample_weight: Any) -> Floats:
        weights = row_weights(sample_weight, table.n_rows)
        if self.class_weight == "balanced":
            totals = np.bincount(table.labels, weights)
            inverses = np.divide(1, totals, out=np.zeros(len(totals)), where=totals > 0)
            factors = inverses * totals.sum() / np.count_nonzero(totals)
            weights = weights * factors[table.labels]
        elif self.class_weight is not None:
            weights = weights * compute_sample_weight(self.class_weight, classes)[table.labels]
        return row_weights(weights, table.n_rows)


def _baseline(model: TreeModel, table: Table) -> Baseline:
    """With no folds there is no promise, and the leaves' own counts serve for a budget."""
    rule_shares = model.real[model.leaves].sum(axis=1) / model.real[0].sum()
    return Baseline(
        rows=table.n_rows,
        base_rate=float(table.class_counts()[model.positive] / table.n_rows),
        promise=None,
        thresholds=[],
        flagged=[],
        rule_shares=rule_shares.clip(0, 1).tolist(),
        columns=summarise_columns(table, model.used_columns(), QUICK_SUMMARY_ROWS),
    )
