"""The paper's ranking of its five unpruned treatments."""

RANKED = ("unpruned", "random_over", "smote", "smote_enn", "smote_tomek")
ONE_POINT = 0.01


def paper_ranks(means: dict[str, float | None], higher_is_better: bool) -> dict[str, int]:
    """Rank 1 is all within a point of the best, and rank 2 the same among the rest."""
    sign = 1 if higher_is_better else -1
    left = {
        name: sign * mean for name, mean in means.items() if name in RANKED and mean is not None
    }
    ranks: dict[str, int] = {}
    for rank in (1, 2):
        best = max(left.values(), default=0.0)
        ranks |= {name: rank for name, mean in left.items() if best - mean <= ONE_POINT + 1e-12}
        left = {name: mean for name, mean in left.items() if name not in ranks}
    return ranks
