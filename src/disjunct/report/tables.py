"""A table of text, and its forms for the terminal, CSV and LaTeX."""

import re
from itertools import groupby
from typing import NamedTuple

from rich import box
from rich.table import Table
from rich.text import Text

from disjunct._text import amount_text, csv_text, exact_percent, percent, points, visible
from disjunct.assess.records import Gain
from disjunct.study.results import Figure

_LATEX_COMMANDS = {"\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum"}
_LATEX_COMMANDS |= {"<": "textless", ">": "textgreater", "|": "textbar"}


class TextTable(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]
    caption: str = ""
    labels: int = 1  # the first columns, which hold words and align left
    footers: int = 0  # the last rows, which sum the others up
    ends_in_words: bool = False  # whether the last column holds words too

    @classmethod
    def of(
        cls,
        title: str,
        words: dict[str, list[str]],
        figures: dict[str, list[str]],
        caption: str = "",
    ) -> "TextTable":
        """From its columns, by their headings."""
        columns = words | figures
        rows = [list(row) for row in zip(*columns.values(), strict=True)]
        return cls(title, list(columns), rows, caption, len(words))

    def for_terminal(self) -> Table:
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, padding=(0, 1, 0, 0))
        for place, name in enumerate(self.header):
            is_last = place == len(self.header) - 1
            justify = "left" if place < self.labels or (is_last and self.ends_in_words) else "right"
            table.add_column(Text(visible(name)), justify=justify, overflow="fold")  # type: ignore[arg-type]
        for row in self.rows:
            table.add_row(*(Text(visible(cell)) for cell in row))
        return table

    def as_csv(self, raw: bool) -> str:
        return csv_text(self.header, self.rows, raw)

    def as_latex(self) -> str:
        alignment = "l" * self.labels + "r" * (len(self.header) - self.labels)
        # The braces keep a row's first character from being read as an argument of the \\ above.
        head, *body = (
            "{}" + " & ".join(map(_latex, row)) + r" \\" for row in (self.header, *self.rows)
        )
        caption = _latex(f"{self.title}. {self.caption}".strip())
        lines = [r"\begin{table}", r"\centering\small", rf"\caption{{{caption}}}"]
        lines += [
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\hline",
            head,
            r"\hline",
            *body,
            r"\hline",
        ]
        return "\n".join([*lines, r"\end{tabular}", r"\end{table}", ""])


def mean_sd(figure: Figure, digits: int = 1, gap: str = " ") -> str:
    """A measure as mean (sd), in percent."""
    spread = "" if figure.sd is None else f"{gap}({percent(figure.sd, digits)})"
    return percent(figure.mean, digits) + spread


def number(value: float | None, digits: int = 0) -> str:
    return "-" if value is None else f"{value:,.{digits}f}"


def p_value(p: float | None) -> str:
    return "-" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def _latex(text: str) -> str:
    def escape(match: re.Match[str]) -> str:
        command = _LATEX_COMMANDS.get(match[0])
        return f"\\{command}{{}}" if command else f"\\{match[0]}"

    return re.sub(r"[\\~^<>|&%$#_{}]", escape, visible(text))


def gains_table(gains: list[Gain], title: str, with_thresholds: bool = True) -> TextTable:
    """Budgets that come to the same cut share a line."""
    runs = [list(run) for _, run in groupby(gains, key=lambda gain: gain.threshold)]
    gains = [run[0] for run in runs]
    columns = {
        "budget": [_budgets_text(run) for run in runs],
        "flagged": [points(gain.flagged) for gain in gains],
    }
    if with_thresholds:
        columns["threshold"] = [threshold_text(gain) for gain in gains]
    caption = (
        "Rows with equal scores cannot be split, so the share flagged may differ from the "
        "budget. Lift is a ratio."
    )
    if any(gain.total is not None for gain in gains):
        columns["total"] = [f"{gain.total:g}" for gain in gains]
        caption += f" A row is flagged at that total of points or {gains[0].flagged_side}."
    columns["precision"] = [
        _with_ends(gain.precision, gain.precision_low, gain.precision_high) for gain in gains
    ]
    columns["recall"] = [
        _with_ends(gain.recall, gain.recall_low, gain.recall_high) for gain in gains
    ]
    columns["lift"] = [number(gain.lift, 1) for gain in gains]
    if any(gain.precision_low is not None for gain in gains):
        caption += " The intervals are of 95%."
    if any(gain.unflagged_rate is not None for gain in gains):
        is_lending = gains[0].higher_is_safer
        share, rate = ("approved", "bad rate") if is_lending else ("passed", "their rate")
        columns[share] = [points(1 - gain.flagged) for gain in gains]
        columns[rate] = [points(gain.unflagged_rate) for gain in gains]
        caption += f" The rows not flagged are {share}, and beside them is their positive rate."
    if any(gain.by_amount for gain in gains):
        columns["amount caught"] = [points(gain.amount_caught) for gain in gains]
        columns["by largest"] = [points(gain.largest_amounts_caught) for gain in gains]
        caption += (
            " Rows are taken by expected amount, and a threshold is such an amount. The last two "
            "columns are shares of the positive rows' amount: what these rows hold, and what as "
            "many of the largest amounts do."
        )
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    return TextTable(title, list(columns), rows, caption, 0)


def _budgets_text(run: list[Gain]) -> str:
    first = f"{100 * run[0].budget:g}"
    last = f"{100 * run[-1].budget:g}"
    if first == last:
        return first
    return f"{first} to {last}"


def _with_ends(value: float | None, low: float | None, high: float | None) -> str:
    if low is None:
        return points(value)
    return f"{points(value)} ({points(low)}-{points(high)})"


def threshold_text(gain: Gain, percent_sign: str = "") -> str:
    if gain.by_amount:
        return amount_text(gain.threshold)
    return exact_percent(gain.threshold) + percent_sign
