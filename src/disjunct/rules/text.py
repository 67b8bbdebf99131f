"""Rules for reading: as a list, as an indented tree, and as a Graphviz graph."""

from msgspec.structs import astuple

from disjunct._text import chance, csv_text, percent, visible
from disjunct.errors import counted
from disjunct.rules.conditions import quoted
from disjunct.rules.records import OutlineNode, RuleRecord, TrustShare

TRUST_FILLS = {"solid": "#cfe8f7", "fragile": "#fbe3b5", "unproven": "#e6e6e6"}
# Deeper lines state their depth, which keeps a very deep tree's text from growing quadratically.
DEEPEST_INDENT = 40


def as_text(records: list[RuleRecord], observed: bool) -> str:
    lines = []
    for record in records:
        lines += [
            f"Rule {record.rule}: if {record.conditions}",
            f"  then {quoted(record.label)}  [{evidence(record, observed)}]",
        ]
    return "\n".join(lines) + "\n"


def as_csv(records: list[RuleRecord], raw: bool) -> str:
    return csv_text(RuleRecord.__struct_encode_fields__, map(astuple, records), raw)


def as_tree(outline: list[OutlineNode], records: list[RuleRecord], observed: bool) -> str:
    lines = []
    for line in outline:
        depth = line.depth
        indent = "|   " * min(depth - 1, DEEPEST_INDENT)
        indent += f"(depth {depth}) " if depth - 1 > DEEPEST_INDENT else ""
        if line.rule:
            record = records[line.rule - 1]
            outcome = f"{quoted(record.label)}  [rule {line.rule}; {evidence(record, observed)}]"
            lines.append(f"{indent}{line.condition}: {outcome}")
        elif depth:
            lines.append(indent + line.condition)
    return "\n".join(lines) + "\n"


def as_dot(outline: list[OutlineNode], records: list[RuleRecord], observed: bool) -> str:
    lines = ["digraph tree {", "  rankdir=LR;", '  node [shape=box, fontname="Helvetica"];']
    path: list[int] = []
    for number, line in enumerate(outline):
        label, style = [line.condition], ""
        if line.rule:
            record = records[line.rule - 1]
            label += [f"rule {line.rule}: {line.label}", *evidence(record, observed).split("; ")]
            style = f', style=filled, fillcolor="{TRUST_FILLS[record.trust]}"'
        text = "\\n".join(map(_dot_text, label))
        lines.append(f'  n{number} [label="{text}"{style}];')
        path[line.depth :] = [number]
        if line.depth:
            lines.append(f"  n{path[-2]} -> n{number};")
    return "\n".join([*lines, "}"]) + "\n"


def evidence(record: RuleRecord, observed: bool) -> str:
    """A rule's trust and the figures behind it, in brief."""
    parts = [record.trust]
    if record.precision is not None:
        low, high = chance(record.precision_low), percent(record.precision_high, 0)
        parts.append(
            f"{'observed' if observed else 'expect'} {chance(record.precision)}% right ({low} to "
            f"{high})"
        )
    parts.append(
        f"real size {round(record.real_size, 1):,.12g} of {round(record.real_rows, 1):,.12g}"
    )
    if record.synthetic_share > 0:
        parts.append(f"{percent(record.synthetic_share, 0)}% synthetic")
    if record.stability is not None:
        parts.append(f"stability {percent(record.stability, 0)}%")
    return "; ".join(parts)


def trust_sentence(by_class: dict[str, dict[str, TrustShare]]) -> str:
    total, parts = 0, []
    for label, summary in by_class.items():
        total += sum(group.rules for group in summary.values())
        words = ", ".join(
            f"{g.rules:,} {word}" for word, g in summary.items() if g.rules or word == "solid"
        )
        parts.append(
            f"For {quoted(label)}: {words if any(g.rules for g in summary.values()) else 'none'}."
        )
    return " ".join([f"{counted(total, 'rule')}.", *parts])


def _dot_text(text: str) -> str:
    return visible(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
