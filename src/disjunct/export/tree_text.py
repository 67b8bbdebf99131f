"""A tree for reading: as a list of rules, as an indented outline, and as a Graphviz graph."""

from dataclasses import dataclass

from disjunct._text import chance, interval_ends, percent, visible
from disjunct.export.layout import Layout
from disjunct.rules.records import OutlineNode, RuleRecord, by_importance
from disjunct.rules.words import quoted

LONG_LIST = 20  # rules, at two lines each; more do not fit a screen
TRUST_FILLS = {"solid": "#cfe8f7", "fragile": "#fbe3b5", "unproven": "#e6e6e6"}
# Deeper lines state their depth, which keeps a very deep tree's text from growing quadratically.
DEEPEST_INDENT = 40


@dataclass(frozen=True, eq=False)
class TreeLayout(Layout):
    def text(self, records: list[RuleRecord]) -> str:
        if len(records) > LONG_LIST:
            records = self.most_important_first(records)
        lines = []
        for record in records:
            lines.append(f"Rule {record.rule}: if {record.conditions}")
            lines.append(
                f"  then {quoted(record.label)}  [{_figures(record, self.model.observed)}]"
            )
        if footnotes := self.footnotes():
            lines += ["", *footnotes]
        return "\n".join(lines) + "\n"

    def most_important_first(self, records: list[RuleRecord]) -> list[RuleRecord]:
        return by_importance(records, self.model.target.positive)

    def most_on_screen(self) -> int:
        return LONG_LIST

    def after_fit(self) -> str:
        """Nothing, since there may be thousands."""
        return ""


def as_outline(outline: list[OutlineNode], records: list[RuleRecord], observed: bool) -> str:
    lines = []
    for node in outline:
        indent = "|   " * min(node.depth - 1, DEEPEST_INDENT)
        if node.depth - 1 > DEEPEST_INDENT:
            indent += f"(depth {node.depth}) "
        if node.rule:
            record = records[node.rule - 1]
            outcome = f"{quoted(record.label)}  [rule {node.rule}; {_figures(record, observed)}]"
            lines.append(f"{indent}{node.condition}: {outcome}")
        elif node.depth:
            lines.append(indent + node.condition)
    return "\n".join(lines) + "\n"


def as_dot(outline: list[OutlineNode], records: list[RuleRecord], observed: bool) -> str:
    lines = ["digraph tree {", "  rankdir=LR;", '  node [shape=box, fontname="Helvetica"];']
    path: list[int] = []  # the numbers of the nodes from the root to this one
    for number, node in enumerate(outline):
        label = [node.condition]
        style = ""
        if node.rule:
            record = records[node.rule - 1]
            label += [f"rule {node.rule}: {node.label}", *_figures(record, observed).split("; ")]
            style = f', style=filled, fillcolor="{TRUST_FILLS[record.trust]}"'
        text = "\\n".join(_dot_text(line) for line in label)
        lines.append(f'  n{number} [label="{text}"{style}];')
        path[node.depth :] = [number]
        if node.depth:
            lines.append(f"  n{path[-2]} -> n{number};")
    return "\n".join([*lines, "}"]) + "\n"


def _figures(record: RuleRecord, observed: bool) -> str:
    """A rule's trust and the figures behind it, in brief."""
    parts = [record.trust]
    if record.precision is not None:
        verb = "observed" if observed else "expect"
        ends = interval_ends(record.precision, record.precision_low, record.precision_high)
        interval = " to ".join(ends)
        parts.append(f"{verb} {chance(record.precision)}% right ({interval})")
    size = round(record.real_size, 1)
    rows = round(record.real_rows, 1)
    parts.append(f"real size {size:,.12g} of {rows:,.12g}")
    if record.synthetic_share > 0:
        parts.append(f"{percent(record.synthetic_share, 0)}% synthetic")
    if record.stability is not None:
        parts.append(f"stability {percent(record.stability, 0)}%")
    return "; ".join(parts)


def _dot_text(text: str) -> str:
    return visible(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
