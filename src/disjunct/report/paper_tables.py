"""The paper's tables, and the judgement of its conclusions."""

from disjunct._text import percent
from disjunct.metrics.comparison import RANKED
from disjunct.paper.results import PaperResults
from disjunct.report.tables import TextTable, mean_sd, number, p_value

WAYS = {"held_out": "held out", "test_fold": "test fold (optimistic)", "published": "published"}
EXPLANATION = (
    "Held out is the headline: leaves are scored on training rows and judged on unseen ones. Test "
    "fold is optimistic: it scores and sizes leaves on the very rows that judge them. Over the "
    "paper's ten data sets, the published figures lie much closer to the second, so we infer that "
    "they may have been computed that way. The paper does not say so, and another difference of "
    "method could explain the gap."
)
_INITIALS = dict(zip(RANKED, ("O", "R", "S", "S+E", "S+T"), strict=True))


def paper_tables(paper: PaperResults) -> dict[str, TextTable]:
    """By the name of the file that each is saved as."""
    tables = {
        "table2": _data_sets(paper),
        "table3": _results(paper, "Table 3. Pruned and unpruned trees", ("pruned", "unpruned")),
        "table4": _results(paper, "Table 4. Over-sampling", ("random_over", "smote")),
        "table5": _results(paper, "Table 5. SMOTE with cleaning", ("smote_enn", "smote_tomek")),
        "table6": _ranking(paper),
        "agreement": _agreement(paper),
        "conclusions": _conclusions(paper),
        "friedman": _friedman(paper),
    }
    return {name: table for name, table in tables.items() if table.rows}


def _ways(paper: PaperResults, name: str) -> list[str]:
    return [way for way in WAYS if way != "published" or paper.data[name].published_share]


def _data_sets(paper: PaperResults) -> TextTable:
    rows = [
        [
            name,
            data.positive,
            *map(number, (data.rows, data.numeric, data.nominal)),
            percent(data.positives / data.rows, 2),
            percent(data.published_share, 2),
        ]
        for name, data in paper.data.items()
    ]
    header = [
        "data set",
        "positive class",
        "rows",
        "numeric",
        "nominal",
        "% positive",
        "% published",
    ]
    return TextTable("Table 2. Data sets", header, rows, labels=2)


def _results(paper: PaperResults, title: str, treatments: tuple[str, str]) -> TextTable:
    columns = [(treatment, measure) for treatment in treatments for measure in ("auc", "ec")]
    rows = [
        [
            name,
            WAYS[way],
            *(mean_sd(cells[t].figure(way, measure), 2, gap="") for t, measure in columns),
        ]
        for name, cells in paper.datasets.items()
        for way in _ways(paper, name)
    ]
    header = ["data set", "scoring", *(f"{t} {measure.upper()}" for t, measure in columns)]
    return TextTable(title, header, rows, "Mean(sd) over folds, in percent.", labels=2)


def _ranking(paper: PaperResults) -> TextTable:
    columns = [(treatment, measure) for measure in ("auc", "ec") for treatment in RANKED]
    rows = [
        [
            name,
            WAYS[way],
            *(str(cells[t].figure(way, measure).rank or "") for t, measure in columns),
        ]
        for name, cells in paper.datasets.items()
        for way in _ways(paper, name)
    ]
    return TextTable(
        "Table 6. Ranking of the unpruned trees",
        ["data set", "scoring", *(f"{measure.upper()} {_INITIALS[t]}" for t, measure in columns)],
        rows,
        "1 is within a point of the best, and 2 likewise among the rest; lower EC is better. "
        "O original, R random over-sampling, S SMOTE, S+E with ENN, S+T with Tomek links. "
        "Published ranks are derived from the published Tables 3 to 5.",
        labels=2,
    )


def _agreement(paper: PaperResults) -> TextTable:
    rows = [
        [
            WAYS[way],
            measure.upper(),
            str(gap.cells),
            percent(gap.bias, sign="+"),
            percent(gap.mean_absolute),
        ]
        for way, measures in paper.agreement.items()
        for measure, gap in measures.items()
    ]
    header = ["scoring", "measure", "cells", "bias", "mean absolute difference"]
    return TextTable("Against the published cells, in points", header, rows, labels=2)


def _conclusions(paper: PaperResults) -> TextTable:
    rows = [
        [
            claim.claim,
            WAYS[way],
            found.verdict,
            f"{found.in_favour} / {found.tied} / {found.against}",
            percent(found.mean_difference, sign="+"),
            p_value(found.p),
        ]
        for claim in paper.conclusions
        for way, found in (("held_out", claim.held_out), ("test_fold", claim.test_fold))
    ]
    return TextTable(
        "The paper's conclusions",
        ["conclusion", "scoring", "verdict", "sets for / tied / against", "mean points", "p"],
        rows,
        "p is from a two-sided Wilcoxon test over the data sets, at the 5% level, which takes at "
        "least six of them. 'Matches' and 'competitive' allow a loss of one point, "
        "as the paper does.",
        labels=3,
    )


def _friedman(paper: PaperResults) -> TextTable:
    found = paper.friedman
    rows = [
        [name, *(number(each.ranks[name], 2) for each in found.values())]
        for name in found["held_out"].ranks
    ]
    rows.append(["Friedman p", *(p_value(each.p) for each in found.values())])
    difference = found["held_out"].critical_difference
    caption = (
        f"1 is best. Ranks must differ by {difference:.2f} to differ at the 5% level (Nemenyi)."
    )
    return TextTable(
        "Friedman ranks by AUC",
        ["treatment", *(WAYS[way] for way in found)],
        rows,
        caption,
        footers=1,
    )
