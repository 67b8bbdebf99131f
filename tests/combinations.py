"""The features of a fit, and a few combinations of them in which every pair occurs.

A new feature goes in `FEATURES`, with its flags in `FLAGS`, and any clash in `REFUSED`.
"""

import random
from itertools import combinations, product

OFF_ON = (False, True)
FEATURES = {
    "kind": ("scorecard", "alerts", "pruned", "smote"),
    "weights": OFF_ON,
    "groups": OFF_ON,
    "time": (False, "steady", "changing"),
    "amount": OFF_ON,
    "budget": OFF_ON,
    "policy": OFF_ON,
    "protected": (False, True, "benefit"),
    "derived": (False, "written", "found"),
    "test": OFF_ON,
    "refresh": OFF_ON,
    "long": OFF_ON,
    "full": OFF_ON,
    "unfinished": OFF_ON,
    "history": OFF_ON,
}
# By feature: the column of `samples.payments` that it needs, and its flags.
FLAGS = {
    "weights": ("weight", "--weight weight"),
    "groups": ("customer", "--group customer"),
    "time": ("day", "--time day"),
    "amount": ("owed", "--amount owed"),
    "protected": ("sex", "--protected sex"),
    "unfinished": ("months", "--follow-up months --horizon 12"),
    "budget": (None, "--budget 10%"),
    "full": (None, "--max-rules all"),
}
# Two features that do not go together, and what their refusal says. Kinds are features here.
REFUSED = {
    ("tree", "policy"): "has no use for --",
    ("tree", "derived"): "has no use for --",
    ("tree", "full"): "has no use for --",
    ("alerts", "full"): "Only a scorecard can have all rules",
    ("tree", "refresh"): "Only a scorecard or an alert list can be refreshed",
}
TRIES = 100


def refusals(case):
    is_on = case | {"tree": case["kind"] in ("pruned", "smote"), "alerts": case["kind"] == "alerts"}
    return [text for pair, text in REFUSED.items() if all(is_on[name] for name in pair)]


def pairs_in(case):
    return set(combinations(case.items(), 2))


def every_pair():
    return [
        ((first, ours), (second, theirs))
        for first, second in combinations(FEATURES, 2)
        for ours, theirs in product(FEATURES[first], FEATURES[second])
    ]


def drawn(seed=0):
    """Each pair occurs in a case that is accepted, or else in one that it alone spoils."""
    chance = random.Random(seed)
    plain = {name: values[0] for name, values in FEATURES.items()}
    cases = []
    covered = set()
    for pair in every_pair():
        if pair in covered:
            continue
        least = plain | dict(pair)
        tries = [
            {name: chance.choice(values) for name, values in FEATURES.items()} | dict(pair)
            for _ in range(TRIES)
        ]
        allowed = [case for case in (*tries, least) if refusals(case) == refusals(least)]
        cases.append(max(allowed, key=lambda case: len(pairs_in(case) - covered)))
        # A refused case shows nothing of its other pairs.
        covered |= {pair} if refusals(least) else pairs_in(cases[-1])
    return cases


def name_of(case):
    return "-".join(name if value is True else value for name, value in case.items() if value)
