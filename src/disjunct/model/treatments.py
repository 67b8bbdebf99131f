"""The treatments. Each is data: how to balance, how to grow, and how to score the leaves."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from disjunct.errors import DisjunctError, unknown

Balance = Literal["none", "weights", "random_over", "random_under", "smote"]
Cleaning = Literal["none", "enn", "tomek"]


@dataclass(frozen=True)
class Treatment:
    name: str
    summary: str
    balance: Balance = "none"
    cleaning: Cleaning = "none"
    growth: Literal["c45", "hellinger", "coarse_hellinger"] = "c45"
    prune: bool = False
    scoring: Literal["laplace", "shrunk", "soft", "hybrid"] = "laplace"

    @property
    def search_passes(self) -> float:
        """Its neighbour search over all rows, as a rough share of one SMOTE + ENN."""
        return {"enn": 1.0, "tomek": 0.3}.get(self.cleaning, 0.3 * (self.scoring == "hybrid"))


TREATMENTS = {
    treatment.name: treatment
    for treatment in (
        Treatment("pruned", "C4.5 with its usual pruning", prune=True),
        Treatment("unpruned", "C4.5 without pruning"),
        Treatment("random_over", "copies of rare rows, unpruned", "random_over"),
        Treatment("smote", "interpolated rare rows, unpruned", "smote"),
        Treatment(
            "smote_enn", "SMOTE, less the rows that their neighbours outvote", "smote", "enn"
        ),
        Treatment("smote_tomek", "SMOTE, less the Tomek links", "smote", "tomek"),
        Treatment("smote_pruned", "SMOTE, then pruning", "smote", prune=True),
        Treatment("random_under", "a sample of the common rows, unpruned", "random_under"),
        Treatment("weighted", "both classes given equal weight, unpruned", "weights"),
        Treatment("hellinger", "splits by Hellinger distance", growth="hellinger"),
        Treatment("shrunk", "leaf scores drawn toward their ancestors'", scoring="shrunk"),
        Treatment(
            "soft",
            "Hellinger splits, soft thresholds and shrunk scores",
            growth="coarse_hellinger",
            scoring="soft",
        ),
        Treatment("hybrid", "nearest neighbours in place of small rules", scoring="hybrid"),
    )
}
PAPER = ("pruned", "unpruned", "random_over", "smote", "smote_enn", "smote_tomek")
DEFAULT = (*PAPER, "weighted", "shrunk", "soft")
# scikit-learn's models, which show in a study what readability costs.
YARDSTICKS = {
    "cart": "scikit-learn's decision tree",
    "logistic": "logistic regression",
    "forest": "a random forest of 100 trees",
}


def treatment_named(name: str) -> Treatment:
    if name in YARDSTICKS:
        raise DisjunctError(f"{name} is a yardstick for studies only. Fit it with scikit-learn.")
    if name not in TREATMENTS:
        raise unknown("treatment", name, TREATMENTS)
    return TREATMENTS[name]


def expand_names(names: Iterable[str]) -> list[str]:
    """Names of treatments and yardsticks, with each group's name replaced by its members."""
    groups = {"paper": PAPER, "default": DEFAULT, "all": (*TREATMENTS, *YARDSTICKS)}
    expanded = [member for name in names for member in groups.get(name, (name,))]
    for name in expanded:
        if name not in groups["all"]:
            raise unknown("treatment", name, [*groups["all"], *groups])
    return list(dict.fromkeys(expanded))
