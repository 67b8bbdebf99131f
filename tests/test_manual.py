"""The manual's examples run, and the package's surface is as the manual says."""

import re
import runpy
import shlex
import subprocess
import sys

import pytest
from samples import ROOT

import disjunct

pytestmark = pytest.mark.slow

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run_and_its_links_lead_somewhere(cli, page, tmp_path):
    """Blocks marked `python` or `console` are run in order, and must print the lines shown."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    text, names = page.read_text(encoding="utf-8"), {}
    for language, code in re.findall(r"(?ms)^```(python|console)\n(.*?)^```", text):
        if language == "python":
            exec(code, names)
        for command, shown in re.findall(r"(?m)^\$ disjunct (.*)\n((?:[^$\n].*\n|\n)*)", code):
            result = cli("", *shlex.split(command, comments=True))
            printed = " ".join((result.err + result.out).split())
            lines = [" ".join(line.split()) for line in shown.splitlines()]
            assert [line for line in lines if line not in printed] == []
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / name if name else page
        assert linked.exists()
        assert not anchor or anchor in anchors_of(linked)


def test_the_example_script(capsys):
    runpy.run_path(str(ROOT / "examples/tuned_pipeline.py"))
    assert "solid" in capsys.readouterr().out


def test_every_public_name_is_documented():
    manual = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    for name in disjunct.__all__:
        assert f"`{name}" in manual
        assert name.startswith("Disjunct") or ">>>" in getattr(disjunct, name).__doc__


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import disjunct, disjunct.cli", {"numpy", "numba", "polars", "sklearn", "matplotlib"}),
        (
            "import disjunct.cli.problems, disjunct.study.compare, disjunct.report.study_page",
            {"sklearn", "pandas"},
        ),
        (
            "import disjunct.cli.inputs, disjunct.scoring.answers, disjunct.models.tree.file,"
            "disjunct.models.scorecard.file",
            {"numba", "scipy", "sklearn", "narwhals", "numpy.random"},
        ),
    ],
)
def test_nothing_heavy_is_loaded_early(code, absent):
    loaded = subprocess.check_output(
        [sys.executable, "-c", f"{code}, sys; print(*sys.modules)"], text=True
    )
    assert absent.isdisjoint(loaded.split())
