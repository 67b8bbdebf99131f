"""How rules share their rows. Nothing here depends on the order of the rules."""

import numpy as np

from disjunct._text import in_words
from disjunct.models.rule_list.census import Census


class Overlaps:
    def __init__(self, census: Census) -> None:
        """Of the user's rules."""
        self._is_within = census.is_within
        self._sizes = census.rows[: len(census.is_within)]
        self.firing: list[int] = np.flatnonzero(self._sizes).tolist()

    def on_duplicates(self, rules: list[int]) -> list[str]:
        """A sentence, if some of these rules select just the same rows."""
        is_same = self._is_within & self._is_within.T
        sets = dict.fromkeys(tuple(each for each in rules if is_same[rule, each]) for rule in rules)
        named = [rules_named(list(each)) for each in sets if len(each) > 1]
        if not named:
            return []
        return [f"These are duplicates, with the same rows: {'; '.join(named)}. Keep one of each."]

    def on_rules_inside(self) -> list[str]:
        """A sentence, if all the rows of some rule are flagged by a wider one."""
        parts = []
        for rule in self.firing:
            wider = np.flatnonzero(self._is_within[rule] & (self._sizes > self._sizes[rule]))
            if len(wider):
                parts.append(f"rule {rule + 1} inside {rules_named(wider.tolist())}")
        if not parts:
            return []
        return [f"These lie inside wider rules, and so flag no further row: {'; '.join(parts)}."]


def rules_named(indices: list[int]) -> str:
    """Such as "rules 2 and 5"."""
    numbers = [str(index + 1) for index in sorted(indices)]
    return f"{'rule' if len(numbers) == 1 else 'rules'} {in_words(numbers)}"
