"""C4.5 written plainly and slowly, to check the kernels. It imports nothing from the package.

A case is (cells, label, weight), where a gap is NaN. `levels[column]` is 0 for a numeric column.
"""

import math
from dataclasses import dataclass, field
from itertools import combinations, pairwise

import numpy as np

TOLERANCE = 1e-9


@dataclass
class Node:
    weights: np.ndarray
    label: int
    column: int | None = None
    threshold: float | None = None
    children: list = field(default_factory=list)

    def branch(self, cells):
        value = cells[self.column]
        if math.isnan(value):
            return None
        return int(value) if self.threshold is None else int(value > self.threshold)

    def errors(self):
        if self.children:
            return sum(child.errors() for child in self.children)
        return self.weights.sum() - self.weights[self.label]


def info(weights):
    total = sum(weights)
    return sum(w * math.log2(total / w) for w in weights if w > 0)


def heaviest(weights, label=0):
    for k, weight in enumerate(weights):
        label = k if weight > weights[label] + TOLERANCE else label
    return label


def distribute(node, cases, n_branches):
    parts = [[case for case in cases if node.branch(case[0]) == b] for b in range(n_branches)]
    gaps = [case for case in cases if node.branch(case[0]) is None]
    totals = [sum(case[2] for case in part) for part in parts]
    return [
        part and part + [(cells, label, w * total / sum(totals)) for cells, label, w in gaps]
        for part, total in zip(parts, totals, strict=True)
    ]


@dataclass
class Twin:
    cases: list
    levels: list
    n_classes: int
    criterion: str = "gain_ratio"
    min_cases: float = 2
    confidence: float = 0.25

    def weigh(self, cases):
        weights = np.zeros(self.n_classes)
        for _, label, weight in cases:
            weights[label] += weight
        return weights

    def gain(self, branches, total):
        known = sum(branches)
        if self.criterion != "hellinger":
            return (info(known) - sum(map(info, branches))) / total
        pairs = list(combinations(np.flatnonzero(known > TOLERANCE), 2))
        overlaps = [
            sum(math.sqrt(b[i] / known[i] * b[j] / known[j]) for b in branches) for i, j in pairs
        ]
        return known.sum() / total * (1 - np.mean(overlaps)) if pairs else 0.0

    def offer(self, cases, column):
        """(Gain, the branches' class weights, threshold), or None."""
        total, least = self.weigh(cases).sum(), self.min_cases - TOLERANCE
        known = [case for case in cases if not math.isnan(case[0][column])]
        values = sorted({case[0][column] for case in known})
        by_value = [self.weigh([case for case in known if case[0][column] == v]) for v in values]
        if self.levels[column]:
            if sum(weights.sum() >= least for weights in by_value) < 2:
                return None
            gain, weights = self.gain(by_value, total), self.weigh(known)
            if self.criterion == "hellinger":
                uniform = max(0, len(values) - 12) * np.mean(1 / weights[weights > 0]) / 2
                gain -= uniform * weights.sum() / total
            return max(0, gain), by_value, None
        side = 0.1 * self.weigh(known).sum() / self.n_classes
        side = self.min_cases if side <= self.min_cases else min(side, 25)
        best, allowed = None, 0
        for cut, (low, high) in enumerate(pairwise(values), start=1):
            sides = [sum(by_value[:cut]), sum(by_value[cut:])]
            lighter = min(weights.sum() for weights in sides)
            allowed += lighter >= side - TOLERANCE
            if lighter >= max(side - TOLERANCE, least):
                gain = self.gain(sides, total)
                if best is None or gain > best[0] + 1e-12:
                    best = (gain, sides, (low + high) / 2 + 1e-9 * (high - low))
        if best is None:
            return None
        gain = best[0] - (0 if self.criterion == "hellinger" else math.log2(allowed) / total)
        threshold = max(case[0][column] for case in self.cases if case[0][column] <= best[2])
        return (gain, best[1], threshold) if gain > 1e-12 else None

    def choose(self, cases):
        total, whole = self.weigh(cases).sum(), self.weigh(self.cases).sum()
        offers = {c: offer for c in range(len(self.levels)) if (offer := self.offer(cases, c))}
        crowded = [count > 0 and count >= 0.3 * whole for count in self.levels]
        gains = [offer[0] for c, offer in offers.items() if all(crowded) or not crowded[c]]
        chosen, best = None, 0 if self.criterion == "hellinger" else -1
        for column, (worth, branches, threshold) in offers.items():
            sizes = [weights.sum() for weights in branches]
            split = info([*sizes, total - sum(sizes)]) / total
            if self.criterion == "gain_ratio":
                if not gains or worth < np.mean(gains) - 1e-3 or split <= 1e-3:
                    continue
                worth /= split
            if worth > best + 1e-12:
                chosen, best = (column, threshold), worth
        return chosen

    def grow(self, cases):
        weights = self.weigh(cases)
        leaf = Node(weights, heaviest(weights))
        if leaf.errors() <= TOLERANCE or weights.sum() < 2 * self.min_cases - TOLERANCE:
            return leaf
        if (test := self.choose(cases)) is None:
            return leaf
        node = Node(weights, leaf.label, *test)
        parts = distribute(node, cases, self.levels[node.column] or 2)
        node.children = [
            self.grow(part) if part else Node(0 * weights, node.label) for part in parts
        ]
        collapses = self.criterion != "hellinger" and node.errors() >= leaf.errors() - 1e-3
        return leaf if collapses else node

    def extra_errors(self, n, e):
        if e < 1e-6:
            return n * (1 - self.confidence ** (1 / n))
        if e < 0.9999:
            return (1 - e) * self.extra_errors(n, 0) + e * self.extra_errors(n, 1)
        if e + 0.5 >= n:
            return 0.67 * (n - e)
        points = {
            0: 4,
            0.001: 3.09,
            0.005: 2.58,
            0.01: 2.33,
            0.05: 1.65,
            0.1: 1.28,
            0.2: 0.84,
            0.4: 0.25,
            1: 0,
        }
        z2, f = np.interp(self.confidence, list(points), list(points.values())) ** 2, e + 0.5
        return n * (f + z2 / 2 + math.sqrt(z2 * (f * (1 - f / n) + z2 / 4))) / (n + z2) - e

    def as_leaf(self, cases):
        weights = self.weigh(cases)
        errors = weights.sum() - weights.max()
        return errors + self.extra_errors(weights.sum(), errors)

    def reached(self, node, cases):
        parts = distribute(node, cases, len(node.children))
        return [(child, part) for child, part in zip(node.children, parts, strict=True) if part]

    def estimate(self, node, cases):
        if not node.children:
            return self.as_leaf(cases)
        return sum(self.estimate(*pair) for pair in self.reached(node, cases))

    def prune(self, node, cases):
        """Prune in place, and return the estimated errors."""
        node.weights = self.weigh(cases)
        node.label = heaviest(node.weights, node.label)
        if not node.children:
            return self.as_leaf(cases)
        reached = self.reached(node, cases)
        kept = sum(self.prune(*pair) for pair in reached)
        most = max(child.weights.sum() for child, _ in reached)
        branch = [child for child, _ in reached if child.weights.sum() >= most - TOLERANCE][-1]
        raised = self.estimate(branch, cases)
        if self.as_leaf(cases) <= min(raised, kept) + 0.1:
            node.column, node.threshold, node.children = None, None, []
            return self.as_leaf(cases)
        if raised <= kept + 0.1:
            vars(node).update(vars(branch))
            return self.prune(node, cases)
        return kept


def reach(node, cells, parent=None, share=1.0):
    """Every (Laplace scores, share of the row) that a row comes to, in reading order."""
    if not node.children:
        weights = node.weights if node.weights.sum() else parent.weights
        return [((weights + 1) / (weights + 1).sum(), share)]
    if (branch := node.branch(cells)) is not None:
        return reach(node.children[branch], cells, node, share)
    parts = [(child, child.weights.sum() / node.weights.sum()) for child in node.children]
    return [
        found for child, part in parts if part for found in reach(child, cells, node, share * part)
    ]


def merge_levels(groups, min_cases):
    """The sets of levels left by merging the best pair for as long as the gain ratio improves."""
    sets = [{level} for level in range(len(groups))]

    def ratio(sets):
        merged = [sum(groups[level] for level in each) for each in sets]
        if sum(weights.sum() >= min_cases for weights in merged) < 2:
            return -1
        return (info(sum(merged)) - sum(map(info, merged))) / info([w.sum() for w in merged])

    while len(sets) > 2:
        trials = [[s for s in sets if s not in (a, b)] + [a | b] for a, b in combinations(sets, 2)]
        if ratio(best := max(trials, key=ratio)) <= ratio(sets) + 1e-12:
            break
        sets = best
    return {frozenset(each) for each in sets}
