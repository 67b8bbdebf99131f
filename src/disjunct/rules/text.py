"""Rules for reading: as a list, as an indented tree, and as a Graphviz graph."""

import math

from disjunct._text import chance, percent, visible
from disjunct.errors import counted
from disjunct.rules.conditions import quoted
from disjunct.rules.ruleset import Record, RuleSet
from disjunct.rules.trust import TRUST_WORDS

TRUST_FILLS = {"solid": "#cfe8f7", "fragile": "#fbe3b5", "unproven": "#e6e6e6"}
# Deeper lines state their depth, which keeps a very deep tree's text from growing quadratically.
DEEPEST_INDENT = 40


def as_text(rules: RuleSet) -> str:
    lines = []
    for record in rules.records():
        lines += [
            f"Rule {record['rule']}: if {record['conditions']}",
            f"  then {quoted(record['class'])}  [{evidence(record)}]",
        ]
    return "\n".join(lines) + "\n"


def as_tree(rules: RuleSet) -> str:
    lines = []
    for line in rules.outline():
        depth = line["depth"]
        indent = "|   " * min(depth - 1, DEEPEST_INDENT)
        indent += f"(depth {depth}) " if depth - 1 > DEEPEST_INDENT else ""
        if line["rule"]:
            outcome = f"{quoted(line['class'])}  [rule {line['rule']}; {evidence(line)}]"
            lines.append(f"{indent}{line['condition']}: {outcome}")
        elif depth:
            lines.append(indent + line["condition"])
    return "\n".join(lines) + "\n"


def as_dot(rules: RuleSet) -> str:
    lines = ["digraph tree {", "  rankdir=LR;", '  node [shape=box, fontname="Helvetica"];']
    path: list[int] = []
    for number, line in enumerate(rules.outline()):
        label, style = [line["condition"]], ""
        if line["rule"]:
            label += [f"rule {line['rule']}: {line['class']}", *evidence(line).split("; ")]
            style = f', style=filled, fillcolor="{TRUST_FILLS[line["trust"]]}"'
        text = "\\n".join(map(_dot_text, label))
        lines.append(f'  n{number} [label="{text}"{style}];')
        path[line["depth"] :] = [number]
        if line["depth"]:
            lines.append(f"  n{path[-2]} -> n{number};")
    return "\n".join([*lines, "}"]) + "\n"


def evidence(record: Record) -> str:
    """A rule's trust and the figures behind it, in brief."""
    parts = [record["trust"]]
    if not math.isnan(record["precision"]):
        low, high = chance(record["precision_low"]), percent(record["precision_high"], 0)
        parts.append(f"expect {chance(record['precision'])}% right ({low} to {high})")
    parts.append(
        f"real size {round(record['real_size'], 1):,.12g} of {round(record['real_rows'], 1):,.12g}"
    )
    if record["synthetic_share"] > 0:
        parts.append(f"{percent(record['synthetic_share'], 0)}% synthetic")
    if not math.isnan(record["stability"]):
        parts.append(f"stability {percent(record['stability'], 0)}%")
    return "; ".join(parts)


def trust_summary(records: list[Record]) -> dict[str, Record]:
    """For each word of trust, its number of rules and their share of the real rows."""
    total = sum(record["real_rows"] for record in records)
    groups = {word: [r for r in records if r["trust"] == word] for word in reversed(TRUST_WORDS)}
    return {
        word: {"rules": len(group), "rows": sum(record["real_rows"] for record in group) / total}
        for word, group in groups.items()
    }


def trust_sentence(summary: dict[str, Record]) -> str:
    total = sum(group["rules"] for group in summary.values())
    parts = [f"{g['rules']:,} {word} ({g['rows']:.0%} of rows)" for word, g in summary.items()]
    return f"{counted(total, 'rule')}: {', '.join(parts)}."


def _dot_text(text: str) -> str:
    return visible(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
