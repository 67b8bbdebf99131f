"""Charts, drawn without pyplot's global state."""

import io
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib
from markupsafe import Markup
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from disjunct._text import visible
from disjunct.paper.results import Cell
from disjunct.report.palette import Style, styles_for
from disjunct.study.results import StudyResults, TreatmentResult

SIZE = (4.4, 3.9)
LEAST_RECALL = 0.03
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


class CurveKind(NamedTuple):
    title: str
    x: str
    y: str
    diagonal: bool = True


CURVES = {
    "roc": CurveKind("ROC", "False positive rate", "True positive rate"),
    "ec": CurveKind(
        "Error Concentration", "Share of correct rows, smallest rules first", "Share of errors"
    ),
    "precision_recall": CurveKind("Precision and recall", "Recall", "Precision", diagonal=False),
    "calibration": CurveKind("Calibration", "Predicted probability", "Observed share of positives"),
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
    for series, (name, style) in enumerate(styles_for(treatments).items()):
        if curve := treatments[name].curves.get(kind):
            x, y = curve.x, curve.y
            extra: dict[str, Any] = {}
            if kind == "precision_recall":  # average precision is the area under these steps
                # Precision on the first few rows is only noise, and would draw a spike.
                first = next(place for place, recall in enumerate(x) if recall >= LEAST_RECALL)
                x, y, extra = [0, *x[first:]], [y[first], *y[first:]], {"drawstyle": "steps-pre"}
            elif kind == "calibration":
                extra = {"marker": style.marker, "markersize": 4}
            dashes = (0, style.dashes) if style.dashes else "-"
            ax.plot(
                x,
                y,
                color=style.colour,
                linestyle=dashes,
                label=_label(name),
                gid=f"series-{series}",
                **extra,
            )


def curve_chart(kind: str, treatments: Mapping[str, TreatmentResult | Cell]) -> Figure:
    figure = Figure(figsize=SIZE)
    draw_curves(figure.add_axes((0.17, 0.14, 0.77, 0.83)), kind, treatments)
    return figure


def gain_chart(study: StudyResults) -> Figure:
    """Each treatment's AUC difference from the baseline, with its interval."""
    comparisons, styles = study.verdict.comparisons, styles_for(study.treatments)
    names = sorted(
        (n for n, c in comparisons.items() if c.mean is not None),
        key=lambda n: comparisons[n].mean or 0,
    )
    figure = Figure(figsize=SIZE)
    ax = figure.add_axes((0.3, 0.14, 0.66, 0.83))
    ax.axvline(0, color="#777777", linewidth=1)
    for line, name in enumerate(names):
        gain = comparisons[name]
        if gain.low is not None and gain.high is not None:
            ax.plot(
                [100 * gain.low, 100 * gain.high],
                [line, line],
                color=styles[name].colour,
                linewidth=2,
            )
        _point(ax, 100 * (gain.mean or 0), line, styles[name])
    ax.set_yticks(range(len(names)), map(_label, names))
    ax.set(
        xlabel=f"AUC points above {_label(study.verdict.baseline)}",
        ylim=(-0.7, len(names) + 0.01 - 0.3),
    )
    ax.locator_params(axis="x", nbins=5)
    return figure


def trade_off_chart(study: StudyResults) -> Figure:
    """AUC against EC by real size. Names go in a legend, since points can coincide."""
    figure = Figure(figsize=SIZE)
    ax = figure.add_axes((0.15, 0.14, 0.52, 0.83))
    for name, style in styles_for(study.treatments).items():
        ec, auc = study.treatments[name].ec_real.mean, study.treatments[name].auc.mean
        if ec is not None and auc is not None:
            _point(ax, 100 * ec, 100 * auc, style, _label(name))
    ax.set(xlabel="EC by real size", ylabel="AUC")
    ax.margins(0.12)
    ax.locator_params(nbins=4)
    ax.ticklabel_format(useOffset=False)
    if ax.lines:
        ax.legend(
            loc="upper left", bbox_to_anchor=(1, 1), fontsize=8, handletextpad=0.1, frameon=True
        )
    return figure


def as_file(figure: Figure, form: str) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format=form, dpi=150, metadata={"Date": None} if form == "svg" else None)
    return buffer.getvalue()


def inline(figure: Figure, description: str) -> Markup:
    """SVG for a page: no prologue or page-wide styles, and each series marked for its switch."""
    svg = as_file(figure, "svg").decode()
    box = re.findall(r'viewBox="([\d. ]+)"', svg)[0]
    body = re.sub(r"(?s)^.*?</metadata>|<style.*?</style>", "", svg)
    body = re.sub(r'<g id="series-(\d+)"', r'<g data-series="\1"', body)
    body = re.sub(r"\s*\n\s*", " ", re.sub(r'<g id="[^"]*"', "<g", body))
    return Markup('<svg viewBox="{}" role="img" aria-label="{}">').format(
        box, description
    ) + Markup(body)


def _point(ax: Any, x: float, y: float, style: Style, label: str = "") -> None:
    size = 12 if style.marker == "*" else 7
    ax.plot([x], [y], style.marker, color=style.colour, markersize=size, label=label)


def _label(name: str) -> str:
    """Short enough for its margin. A legend would hide a name that starts with an underscore."""
    name = visible(name).lstrip("_")
    return name if len(name) <= 14 else name[:12] + "\u2026"
