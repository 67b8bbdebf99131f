"""Figures for files and for matplotlib's users, drawn without pyplot's global state."""

import io
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import matplotlib
from markupsafe import Markup
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from disjunct.paper.results import Cell
from disjunct.report.lines import CURVES, CurveKind
from disjunct.report.palette import styles_for
from disjunct.study.results import TreatmentResult

_LOOK: Any = {
    "font.size": 10,
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "disjunct",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#777777",
    "legend.frameon": False,
}


@contextmanager
def house_style() -> Iterator[None]:
    """Charts must be both drawn and saved inside this."""
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_LOOK)
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser has the fonts
        yield


def frame_curve(ax: Any, kind: CurveKind) -> None:
    if kind.diagonal:
        ax.plot([0, 1], [0, 1], color="#cccccc", linewidth=1, zorder=0)
    ax.set(xlabel=kind.x, ylabel=kind.y, xlim=(-0.01, 1.01), ylim=(-0.01, 1.01))
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))


def draw_curves(ax: Any, kind: str, treatments: Mapping[str, TreatmentResult | Cell]) -> None:
    frame_curve(ax, CURVES[kind])
    for name, style in styles_for(treatments).items():
        if curve := treatments[name].curves.get(kind):
            dashes = (0, style.dashes) if style.dashes else "-"
            ax.plot(curve.x, curve.y, color=style.colour, linestyle=dashes, label=name)


def as_file(figure: Figure, form: str) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format=form, dpi=150, metadata={"Date": None} if form == "svg" else None)
    return buffer.getvalue()


def inline(figure: Figure, description: str) -> Markup:
    """SVG for a page: no prologue or page-wide styles."""
    svg = as_file(figure, "svg").decode()
    box = re.findall(r'viewBox="([\d. ]+)"', svg)[0]
    body = re.sub(r"(?s)^.*?</metadata>|<style.*?</style>", "", svg)
    body = re.sub(r"\s*\n\s*", " ", re.sub(r'<g id="[^"]*"', "<g", body))
    return Markup('<svg viewBox="{}" role="img" aria-label="{}">').format(
        box, description
    ) + Markup(body)
