"""Each treatment's colour and marks, the same in every chart and report.

The colours are from Okabe and Ito's and Paul Tol's colour-blind-safe palettes. There are more
treatments than safe colours, so dashes and markers tell close ones apart.
"""

from collections.abc import Iterable
from typing import NamedTuple

SOLID, DASHED, DOTTED = (), (5, 2), (1.5, 1.5)


class Style(NamedTuple):
    colour: str
    dashes: tuple[float, ...]
    marker: str


STYLES = {
    "scorecard": Style("#D55E00", SOLID, "*"),
    "pruned": Style("#000000", SOLID, "o"),
    "unpruned": Style("#888888", DASHED, "s"),
    "random_over": Style("#E69F00", SOLID, "^"),
    "smote": Style("#56B4E9", SOLID, "D"),
    "smote_enn": Style("#0072B2", DASHED, "v"),
    "smote_tomek": Style("#009E73", DOTTED, "P"),
    "weighted": Style("#CC79A7", DASHED, "X"),
    "shrunk": Style("#332288", DOTTED, "<"),
    "soft": Style("#EE3377", DASHED, "H"),
    "smote_pruned": Style("#44AA99", DASHED, "d"),
    "random_under": Style("#999933", DOTTED, ">"),
    "hellinger": Style("#882255", SOLID, "p"),
    "hybrid": Style("#AA4499", DOTTED, "h"),
    "cart": Style("#997700", DASHED, "s"),
    "logistic": Style("#6699CC", DOTTED, "^"),
    "alerts": Style("#CC3311", DOTTED, "X"),
    "boosting": Style("#004488", SOLID, "P"),
    "forest": Style("#117733", SOLID, "D"),
}


def styles_for(names: Iterable[str]) -> dict[str, Style]:
    """The user's own estimators take the styles that no treatment present has."""
    names = list(names)
    spare = [style for name, style in reversed(STYLES.items()) if name not in names]
    pool = iter([*spare, *list(STYLES.values()) * len(names)])
    return {name: STYLES[name] if name in STYLES else next(pool) for name in names}
