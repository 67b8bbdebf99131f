"""Plots of a fitted classifier, on matplotlib axes."""

from typing import Any

import numpy as np

from disjunct._text import visible
from disjunct.api.arguments import as_vector
from disjunct.api.concentration import sizes_and_outcomes
from disjunct.metrics.concentration import error_concentration_curve
from disjunct.metrics.ranking import area, roc_curve
from disjunct.models.sklearn.tree_view import TreeView, view_of
from disjunct.report.charts import frame_curve
from disjunct.report.lines import CURVES
from disjunct.rules.branches import branch_conditions, readable
from disjunct.rules.words import Words
from disjunct.table.schema import level_text
from disjunct.table.table import rarest
from disjunct.tree.structure import NONE

CLASS_FILLS = ("#cfe8f7", "#fbe3b5", "#c9ecdf", "#f1d5e5", "#e6e6e6")  # pale, and colour-blind safe
INCHES_PER_LINE = 0.26  # of a drawn tree: one box of 8-point text


def plot_roc(
    estimator: Any, X: Any, y: Any, *, positive: Any = None, name: str = "", ax: Any = None
) -> Any:
    """Draw a fitted classifier's ROC curve on test rows.

    Parameters
    ----------
    estimator : fitted classifier with ``predict_proba``
    X, y : test rows and their classes
    positive : optional
        The positive class; by default the rarest in y.
    name : str, optional
        For the legend.
    ax : matplotlib Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from disjunct import C45Classifier, load_dataset
    >>> X, y = load_dataset("pima")
    >>> tree = C45Classifier().fit(X[:500], y[:500])
    >>> plot_roc(tree, X[500:], y[500:], ax=Figure().subplots()).get_xlabel()
    'False positive rate'
    """
    y = np.asarray(as_vector(y))
    classes, counts = np.unique(y, return_counts=True)
    if positive is None:
        positive = classes[rarest(counts)]
    scores = estimator.predict_proba(X)[:, estimator.classes_.tolist().index(positive)]
    curve = roc_curve(y == positive, scores)
    return _draw(curve, "roc", f"{name} AUC {100 * area(curve):.1f}", ax)


def plot_error_concentration(
    estimator: Any, X: Any, y: Any, *, name: str = "", ax: Any = None
) -> Any:
    """Draw a fitted tree's Error Concentration curve on test rows.

    Parameters
    ----------
    estimator : fitted tree, or a pipeline that ends in one
    X, y : test rows and their classes
    name : str, optional
        For the legend.
    ax : matplotlib Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from disjunct import C45Classifier, load_dataset
    >>> X, y = load_dataset("pima")
    >>> tree = C45Classifier().fit(X[:500], y[:500])
    >>> plot_error_concentration(tree, X[500:], y[500:], ax=Figure().subplots()).get_ylabel()
    'Share of errors'
    """
    sizes, is_correct = sizes_and_outcomes(estimator, X, y)
    curve = error_concentration_curve(sizes, is_correct)
    return _draw(curve, "ec", f"{name} EC {100 * (2 * area(curve) - 1):.1f}", ax)


def plot_tree(estimator: Any, *, max_depth: int | None = 4, ax: Any = None) -> Any:
    """Draw a fitted tree from left to right, one line per leaf.

    Parameters
    ----------
    estimator : fitted tree, or a pipeline that ends in one
    max_depth : int or None, default=4
        Deeper subtrees are drawn as one box.
    ax : matplotlib Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from disjunct import C45Classifier
    >>> tree = C45Classifier().fit([[1], [2], [8], [9]], ["low", "low", "high", "high"])
    >>> [text.get_text() for text in plot_tree(tree, ax=Figure().subplots()).texts]
    ['all rows', 'x0 <= 2: low (2 of 2)', 'x0 > 2: high (2 of 2)']
    """
    view = view_of(estimator)
    tree = view.tree
    words = Words(view.schema())
    branches = branch_conditions(tree)
    shown = [
        (node, depth)
        for node, depth in tree.depth_first()
        if max_depth is None or depth <= max_depth
    ]
    ax = ax or _new_axes(figsize=(8, 0.6 + INCHES_PER_LINE * len(shown)))
    line_of = {node: line for line, (node, _) in enumerate(shown)}
    for line, (node, depth) in enumerate(shown):
        label = "all rows"
        colour = "white"
        if depth:
            label = words.condition(readable(branches[node], words.schema))
            elbow_x = [depth - 0.8, depth - 0.8, depth]
            elbow_y = [line_of[tree.parent[node]], line, line]
            ax.plot(elbow_x, elbow_y, color="0.6", linewidth=0.8)
        if tree.column[node] == NONE:
            label += f": {_leaf_text(view, node)}"
            colour = CLASS_FILLS[view.classes[node] % len(CLASS_FILLS)]
        elif depth == max_depth:
            label += " ..."
        box = {"boxstyle": "round,pad=0.25", "facecolor": colour, "edgecolor": "0.75"}
        ax.text(depth, line, label, va="center", fontsize=8, bbox=box, parse_math=False)
    ax.set(xlim=(-0.2, max(depth for _, depth in shown) + 10), ylim=(len(shown) - 0.4, -0.6))
    ax.set_axis_off()
    return ax


def _leaf_text(view: TreeView, node: int) -> str:
    """Its class, and how much of its weight belongs to that."""
    name = visible(level_text(view.final.classes_.tolist()[view.classes[node]]))
    correct = round(view.sizes()[node], 1)
    weight = round(view.tree.weights[node].sum(), 1)
    return f"{name} ({correct:g} of {weight:g})"


def _new_axes(**figure: Any) -> Any:
    from matplotlib import pyplot

    return pyplot.subplots(**figure)[1]


def _draw(curve: tuple[Any, Any], kind: str, label: str, ax: Any) -> Any:
    ax = ax or _new_axes()
    is_first = not ax.lines
    ax.plot(*curve, label=label.strip().replace("$", r"\$"))
    if is_first:
        frame_curve(ax, CURVES[kind])
    ax.legend(loc="lower right")
    return ax
