"""Print the tables of docs/replication.md from a paper.json, as Markdown."""

import json
import sys
from pathlib import Path

import msgspec
import pandas as pd
from timing import heading, row

from disjunct.models.treatments import PAPER
from disjunct.paper.results import PaperResults
from disjunct.report.paper_tables import paper_tables

REFERENCE = Path(__file__).parent.parent / "tests/reference/study.csv"

paper = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
tables = paper_tables(msgspec.convert(paper, PaperResults))
for name in ("conclusions", "agreement", "friedman"):
    print(f"\n### {tables[name].title}")
    heading(*tables[name].header)
    for cells in tables[name].rows:
        row(*cells)
    if tables[name].caption:
        print(f"\n{tables[name].caption}")

print("\n### Held-out AUC")
heading("data set", *PAPER)
for name, cells in paper["datasets"].items():
    row(name, *(f"{100 * cells[each]['held_out']['auc']['mean']:.1f}" for each in PAPER))

reference = pd.read_csv(REFERENCE)
reference = reference[reference.dataset.isin(list(paper["datasets"]))]
ours = [
    paper["datasets"][cell.dataset][cell.treatment]["held_out"] for cell in reference.itertuples()
]
print("\n### Against the original C4.5 program, held out")
heading("measure", "cells", "mean absolute difference, in points")
for measure in ("auc", "ec"):
    gaps = [100 * cell[measure]["mean"] for cell in ours] - reference[measure]
    row(measure.upper(), len(gaps), f"{gaps.abs().mean():.2f}")
