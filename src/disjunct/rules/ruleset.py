"""A tree's rules with all that is known of them, as plain records."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.data.schema import Schema
from disjunct.rules.conditions import branch_conditions, describe, describe_leaves
from disjunct.rules.trust import TRUST_WORDS, Audit
from disjunct.tree.structure import NONE, Tree

Record = dict[str, Any]


@dataclass(frozen=True, eq=False)
class RuleSet:
    """Rules are numbered from 1 in reading order. Empty leaves are not rules."""

    schema: Schema
    tree: Tree
    class_names: list[str]
    classes: Ints  # [node]: the class that it predicts
    probability: Floats  # [node]: of the positive class
    real: Floats  # [node, class]: the real training rows
    synthetic_share: Floats  # [node]: the part of its training weight that resampling added
    audit: Audit

    @cached_property
    def numbers(self) -> Ints:
        """Each node's rule number, or 0."""
        leaves = [node for node, _ in self.tree.depth_first() if self.tree.column[node] == NONE]
        numbers = np.zeros(self.tree.n_nodes, np.int64)
        numbers[leaves] = np.arange(1, len(leaves) + 1)
        return numbers

    def records(self) -> list[Record]:
        return [
            {"rule": int(self.numbers[node]), "conditions": conditions} | self._figures(node)
            for node, conditions in describe_leaves(self.schema, self.tree)
        ]

    def outline(self) -> list[Record]:
        """Every node in reading order: its depth, branch and rows, and a leaf's figures."""
        branches, lines = branch_conditions(self.tree), []
        for node, depth in self.tree.depth_first():
            column = self.schema[self.tree.column[self.tree.parent[node]]]
            line = {
                "depth": depth,
                "condition": describe(column, branches[node]) if depth else "all rows",
                "rows": round(float(self.real[node].sum()), 2),
                "rule": int(self.numbers[node]),
            }
            lines.append(line | self._figures(node) if line["rule"] else line)
        return lines

    def _figures(self, node: int) -> Record:
        label = self.classes[node]
        size, real_size = float(self.tree.weights[node, label]), float(self.real[node, label])
        return {
            "class": self.class_names[label],
            "probability": float(self.probability[node]),
            "size": round(size, 4),
            "real_size": round(real_size, 4),
            "real_rows": round(float(self.real[node].sum()), 4),
            "synthetic_share": round(float(self.synthetic_share[node]), 6),
            "stability": float(self.audit.stability[node]),
            "precision": float(self.audit.precision[node]),
            "precision_low": float(self.audit.precision_low[node]),
            "precision_high": float(self.audit.precision_high[node]),
            "trust": TRUST_WORDS[self.audit.trust[node]],
        }
