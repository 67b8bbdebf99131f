"""A tree's part of a model file. Kernels do not check bounds, so its links are checked here."""

from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct

from disjunct._arrays import Ints
from disjunct._files import Json
from disjunct.models.file import Index, SavedModel, Weight, as_array, require
from disjunct.models.model import Model
from disjunct.models.tree.model import TreeModel
from disjunct.models.tree.scorer import Fallback, TreeScorer
from disjunct.table.schema import Schema
from disjunct.table.table import Table
from disjunct.tree.structure import NONE, Tree

Link = Annotated[int, Meta(ge=NONE, lt=2**31)]  # an index, or NONE


class SavedNodes(Struct):
    parent: list[Link]
    column: list[Link]
    threshold: list[float | None]
    label: list[Index]
    weights: list[list[Weight]]
    first_child: list[Link]
    n_children: list[Index]
    route_start: list[Index]
    route_level: list[Index]
    route_child: list[Index]
    otherwise: list[Link]
    subsets: bool

    def to_tree(self, n_classes: int) -> Tree:
        n_nodes = len(self.parent)

        def by_node(links: list[int]) -> Ints:
            return np.array(links, np.int64).reshape(n_nodes)

        return Tree(
            parent=by_node(self.parent),
            column=by_node(self.column),
            threshold=as_array(self.threshold, n_nodes),
            label=by_node(self.label),
            weights=as_array(self.weights, n_nodes, n_classes),
            first_child=by_node(self.first_child),
            n_children=by_node(self.n_children),
            route_start=np.array(self.route_start, np.int64).reshape(n_nodes + 1),
            route_level=np.array(self.route_level, np.int64),
            route_child=np.array(self.route_child, np.int64),
            otherwise=by_node(self.otherwise),
            subsets=self.subsets,
        )


class SavedTrainingRows(Struct):
    """A hybrid's."""

    values: list[list[float | None]]
    labels: list[Literal[0, 1]]
    small: list[bool]
    k: Annotated[int, Meta(ge=1)]

    def to_fallback(self, schema: Schema, n_nodes: int) -> Fallback:
        require(self.k <= len(self.labels), "it has more neighbours than rows")
        values = as_array(self.values, len(schema), len(self.labels))
        table = Table(schema, values, np.array(self.labels))
        return Fallback(table, as_array(self.small, n_nodes) == 1, self.k)


class SavedTree(SavedModel):
    tree: SavedNodes
    scores: list[list[Weight]]
    gates: list[Weight] | None
    knots: tuple[list[Weight], list[Weight]] | None
    real: list[list[Weight]]
    population: list[list[Weight]] | None
    synthetic_share: list[Weight]
    training_rows: SavedTrainingRows | None

    @classmethod
    def fields_of(cls, model: Model) -> Json:
        assert isinstance(model, TreeModel)
        training_rows = None
        if fallback := model.scorer.fallback:
            training_rows = {
                "values": fallback.table.values,
                "labels": fallback.table.labels,
                "small": fallback.small,
                "k": fallback.k,
            }
        rule_of_node = np.maximum(model.rule_numbers - 1, 0)  # other nodes' entries are never read
        return super().fields_of(model) | {
            "audit": model.audit.take(rule_of_node)._asdict(),
            "tree": model.tree._asdict(),
            "scores": model.scorer.node_scores,
            "gates": model.scorer.gates,
            "knots": model.scorer.knots,
            "real": model.real,
            "population": model.population,
            "synthetic_share": model.synthetic_share,
            "training_rows": training_rows,
        }

    def to_model(self) -> TreeModel:
        fields = self.common_fields()
        n_classes = len(self.classes)
        tree = self.tree.to_tree(n_classes)
        _check_shape(tree, n_classes)
        _check_tests(tree, fields["schema"])
        for needs_two_classes in (self.threshold, self.training_rows, self.knots):
            require(n_classes == 2 or needs_two_classes is None, "it should have two classes")

        fallback = None
        if self.training_rows:
            fallback = self.training_rows.to_fallback(fields["schema"], tree.n_nodes)
        scorer = TreeScorer(
            tree,
            node_scores=as_array(self.scores, tree.n_nodes, n_classes),
            gates=None if self.gates is None else as_array(self.gates, tree.n_nodes),
            fallback=fallback,
            knots=None if self.knots is None else as_array(self.knots, 2, -1),
        )
        population = None
        if self.population is not None:
            population = as_array(self.population, tree.n_nodes, n_classes)
        return TreeModel(
            scorer=scorer,
            threshold=self.threshold,
            real=as_array(self.real, tree.n_nodes, n_classes),
            population=population,
            synthetic_share=as_array(self.synthetic_share, tree.n_nodes),
            audit=self.audit.to_audit(tree.n_nodes).take(tree.leaves()),
            **fields,
        )


def _check_shape(tree: Tree, n_classes: int) -> None:
    """An index that is out of range raises, which is reported as damage too."""
    children = np.arange(1, tree.n_nodes)
    parents = tree.parent[1:]
    require(tree.parent[0] == NONE, "a parent is misplaced")
    require((parents >= 0) & (parents < children), "a parent is misplaced")
    counted_children = np.bincount(parents, minlength=tree.n_nodes)
    require(counted_children == tree.n_children, "children are miscounted")
    first_sibling = tree.first_child[parents]
    past_siblings = first_sibling + tree.n_children[parents]
    require((first_sibling <= children) & (children < past_siblings), "siblings are not adjacent")
    require(tree.label < n_classes, "a node's class is unknown")


def _check_tests(tree: Tree, schema: Schema) -> None:
    nodes = np.arange(tree.n_nodes)
    n_levels = np.array([len(column.levels) for column in schema])
    is_test = tree.column != NONE
    is_nominal = is_test & (n_levels[tree.column] > 0)
    has_its_branches = np.where(is_nominal, tree.n_children >= 2, tree.n_children == 2 * is_test)
    require(has_its_branches, "a test lacks branches")
    require(np.isfinite(tree.threshold) == (is_test & ~is_nominal), "a threshold is misplaced")
    require(~tree.is_empty()[is_test | (nodes == 0)], "a test has no rows")

    n_routes = np.diff(tree.route_start)
    has_its_routes = np.where(is_nominal, n_routes > 0, n_routes == 0)
    require(has_its_routes, "a node's levels do not fit its test")
    require(tree.route_start[0] == 0, "levels are miscounted")
    require(
        n_routes.sum() == len(tree.route_level) == len(tree.route_child), "levels are miscounted"
    )
    owners = tree.route_owner()
    require(tree.parent[tree.route_child] == owners, "a level leads to a wrong node")
    require(tree.route_level < n_levels[tree.column[owners]], "a level is unknown")
    leads_to_a_child = (tree.otherwise == NONE) | (tree.parent[tree.otherwise] == nodes)
    require(leads_to_a_child, "other levels lead to a wrong node")
