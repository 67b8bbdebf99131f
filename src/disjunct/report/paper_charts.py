"""The replication's figures."""

import re

from matplotlib.figure import Figure

from disjunct._text import visible
from disjunct.paper.results import Cell, Friedman, PaperResults
from disjunct.report.charts import as_file, draw_curves, house_style
from disjunct.report.palette import styles_for
from disjunct.report.paper_tables import WAYS


def figure_files(paper: PaperResults) -> dict[str, bytes]:
    """Every figure as SVG and as PNG, by file name."""
    with house_style():
        figures = {"critical-difference": critical_difference_chart(paper.friedman)}
        if pima := paper.datasets.get("pima"):
            figures["figure1"] = roc_and_ec_chart(
                "Figure 1. pima, pruned", {"pruned": pima["pruned"]}
            )
        for name, cells in paper.datasets.items():
            stem = "curves-" + re.sub(r"[^\w-]", "_", name)[:80]
            while stem in figures:
                stem += "_"
            figures[stem] = roc_and_ec_chart(name, cells)
        return {
            f"{stem}.{form}": as_file(each, form)
            for stem, each in figures.items()
            for form in ("svg", "png")
        }


def roc_and_ec_chart(title: str, treatments: dict[str, Cell]) -> Figure:
    figure = Figure(figsize=(8.8, 4.1))
    figure.suptitle(f"{visible(title)[:70]} (held out)")
    for kind, left in (("ec", 0.585), ("roc", 0.085)):
        ax = figure.add_axes((left, 0.13, 0.385, 0.77))
        draw_curves(ax, kind, treatments)
    ax.legend(loc="lower right", fontsize=9)
    return figure


def critical_difference_chart(friedman: dict[str, Friedman]) -> Figure:
    """Mean ranks on a line; a bar joins treatments that are not shown to differ."""
    figure = Figure(figsize=(6.4, 2.6 * len(friedman)))
    for place, (way, found) in enumerate(friedman.items()):
        ax = figure.add_axes((0.2, 1 - (place + 0.95) / len(friedman), 0.6, 0.66 / len(friedman)))
        ranks, limit = (
            dict(sorted(found.ranks.items(), key=lambda item: item[1])),
            found.critical_difference,
        )
        values, styles, half = list(ranks.values()), styles_for(ranks), len(ranks) // 2
        for order, (name, rank) in enumerate(ranks.items()):
            on_left = order < half
            line, edge = (
                2.2 + (order if on_left else len(ranks) - 1 - order),
                0.8 if on_left else len(ranks) + 0.2,
            )
            ax.plot([rank, rank, edge], [0, line, line], color=styles[name].colour, clip_on=False)
            ax.text(edge, line, f"\xa0{name}\xa0", va="center", ha="right" if on_left else "left")
        ends = [max(v for v in values if v - start <= limit) for start in values]
        groups = {
            end: start
            for start, end in reversed(list(zip(values, ends, strict=True)))
            if end > start
        }
        for line, (end, start) in enumerate(groups.items()):
            ax.plot(
                [start - 0.05, end + 0.05], [0.5 + 0.35 * line] * 2, color="#444444", linewidth=4
            )
        ax.set(
            xlim=(1, len(ranks)), ylim=(half + 1.6, 0), yticks=[], xticks=range(1, len(ranks) + 1)
        )
        ax.set_title(f"Mean rank by AUC, {WAYS[way]}; critical difference {limit:.2f}", fontsize=10)
        ax.xaxis.tick_top()
        for side, spine in ax.spines.items():
            spine.set_visible(side == "top")
    return figure
