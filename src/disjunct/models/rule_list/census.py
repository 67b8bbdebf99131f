"""What is counted of a model's rules on the real training rows, as a database would count it."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Flags, Ints


class Census(NamedTuple):
    """Arrays by rule, unless they say otherwise. Those of a table's parts add up."""

    rows: Ints
    positives: Ints
    sizes: Ints  # from rule 0 on: the rows that `predict` names it for, and gets right
    only: Ints  # [compared rule, rows or positives]: those that no other flags
    line_rows: Ints  # [line of a table]
    line_positives: Ints
    is_within: Flags  # [user's rule, other]: whether the other flags every row that the rule does

    def plus(self, other: "Census") -> "Census":
        return Census(
            rows=self.rows + other.rows,
            positives=self.positives + other.positives,
            sizes=self.sizes + other.sizes,
            only=self.only + other.only,
            line_rows=self.line_rows + other.line_rows,
            line_positives=self.line_positives + other.line_positives,
            is_within=self.is_within & other.is_within,
        )


def caught_alone(covered: Flags, labels: Ints) -> Ints:
    """[rule, rows or positives]: those that no other rule flags."""
    alone = covered & (covered.sum(axis=0) == 1)
    return np.column_stack([alone.sum(axis=1), alone[:, labels == 1].sum(axis=1)])


def within_others(covered: Flags) -> Flags:
    """[rule, other]: whether the other flags every row that the rule does."""
    packed = np.packbits(covered, axis=1)
    unflagged = ~packed
    is_within = [~(own & unflagged).any(axis=1) for own in packed]
    return np.array(is_within, np.bool_).reshape(len(covered), len(covered))
