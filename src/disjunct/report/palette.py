"""Each treatment's colour and dashes, the same in every chart and report.

The colours are from Okabe and Ito's and Paul Tol's colour-blind-safe palettes. There are more
treatments than safe colours, so dashes tell close ones apart.
"""

from collections.abc import Iterable
from itertools import cycle
from typing import NamedTuple

SOLID, DASHED, DOTTED = (), (5, 2), (1.5, 1.5)


class Style(NamedTuple):
    colour: str
    dashes: tuple[float, ...]


STYLES = {
    "scorecard": Style("#D55E00", SOLID),
    "pruned": Style("#000000", SOLID),
    "unpruned": Style("#888888", DASHED),
    "random_over": Style("#E69F00", SOLID),
    "smote": Style("#56B4E9", SOLID),
    "smote_enn": Style("#0072B2", DASHED),
    "smote_tomek": Style("#009E73", DOTTED),
    "weighted": Style("#CC79A7", DASHED),
    "shrunk": Style("#332288", DOTTED),
    "soft": Style("#EE3377", DASHED),
    "smote_pruned": Style("#44AA99", DASHED),
    "random_under": Style("#999933", DOTTED),
    "hellinger": Style("#882255", SOLID),
    "hybrid": Style("#AA4499", DOTTED),
    "cart": Style("#997700", DASHED),
    "logistic": Style("#6699CC", DOTTED),
    "alerts": Style("#CC3311", DOTTED),
    "boosting": Style("#004488", SOLID),
    "forest": Style("#117733", SOLID),
}


def styles_for(names: Iterable[str]) -> dict[str, Style]:
    """Other treatments take the styles that no treatment present has."""
    names = list(names)
    spare = [style for name, style in reversed(STYLES.items()) if name not in names]
    redashed = [
        Style(style.colour, dashes)
        for dashes in ((6, 2, 1, 2), (9, 3))
        for style in STYLES.values()
    ]
    pool = cycle([*spare, *redashed])
    return {name: STYLES[name] if name in STYLES else next(pool) for name in names}
