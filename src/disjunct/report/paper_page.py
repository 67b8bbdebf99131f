"""The replication's report, and all of its files."""

from pathlib import Path

from msgspec.structs import asdict

from disjunct._text import csv_text
from disjunct.paper.results import PaperResults
from disjunct.report import charts
from disjunct.report.lines import curve_chart
from disjunct.report.pages import render
from disjunct.report.palette import styles_for
from disjunct.report.paper_charts import critical_difference_chart, figure_files
from disjunct.report.paper_tables import EXPLANATION, paper_tables


def paper_files(paper: PaperResults, folder: Path, raw: bool) -> dict[Path, str | bytes]:
    files: dict[str, str | bytes] = {
        "report.html": paper_page(paper),
    }
    for name, table in paper_tables(paper).items():
        files |= {f"{name}.csv": table.as_csv(raw), f"{name}.tex": table.as_latex()}
    files["cells.csv"] = _cells_csv(paper, raw)
    files |= {f"figures/{name}": content for name, content in figure_files(paper).items()}
    return {folder / name: content for name, content in files.items()}


def paper_page(paper: PaperResults) -> str:
    with charts.house_style():
        diagram = charts.inline(critical_difference_chart(paper.friedman), "Critical differences")
    curves = {
        name: [curve_chart(kind, cells) for kind in ("roc", "ec")]
        for name, cells in paper.datasets.items()
    }
    styles = styles_for(paper.friedman["held_out"].ranks)
    tables = paper_tables(paper)
    return render(
        "paper.html",
        **asdict(paper),
        tables=tables,
        explanation=EXPLANATION,
        diagram=diagram,
        curves=curves,
        styles=styles,
    )


def _cells_csv(paper: PaperResults, raw: bool) -> str:
    """Every cell as plain fractions, for further analysis."""
    columns = [(measure, key) for measure in ("auc", "ec") for key in ("mean", "sd")]
    rows = [
        [
            name,
            treatment,
            way,
            *(getattr(cell.figure(way, measure), key) for measure, key in columns),
        ]
        for name, cells in paper.datasets.items()
        for treatment, cell in cells.items()
        for way in ("held_out", "test_fold", "published")
    ]
    return csv_text(["dataset", "treatment", "scoring", "auc", "auc_sd", "ec", "ec_sd"], rows, raw)
