"""The replication. The download is tried against a server on loopback, never the real host."""

import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from samples import ROOT, SHARED, customers, needs_shared

from disjunct import DisjunctError
from disjunct._files import jsonable
from disjunct.datasets.catalogue import read_catalogue
from disjunct.errors import in_python
from disjunct.models.scorer import Disjuncts
from disjunct.models.treatments import PAPER
from disjunct.paper import flag
from disjunct.paper.conclusions import friedman_ranks, judge_claims
from disjunct.paper.experiment import choose_sets, replicate
from disjunct.paper.optimistic import score_on_test_fold
from disjunct.paper.results import Cell
from disjunct.study.outcome import Outcome
from disjunct.study.plan import Design
from disjunct.study.results import Figure
from disjunct.study.runner import Execution

pytestmark = pytest.mark.slow


@needs_shared
def test_all_60_cells_against_the_reference_and_the_paper():
    sets = read_catalogue(SHARED / "data/paper")
    paper = jsonable(replicate(sets, Design(10, 5), Execution(jobs=2), [], in_python))
    reference = pd.read_csv(ROOT / "tests/reference/study.csv")
    ours = [
        paper["datasets"][row.dataset][row.treatment]["held_out"] for row in reference.itertuples()
    ]
    assert len(ours) == 60
    for measure, most in (("auc", 1.5), ("ec", 5)):
        assert (
            np.abs([100 * cell[measure]["mean"] for cell in ours] - reference[measure]).mean()
            <= most
        )
    assert paper["agreement"]["test_fold"]["auc"]["mean_absolute"] <= 0.03


def test_the_command_writes_every_file_and_says_how_to_add_flag(cli):
    _, out, err = cli("paper --datasets pima,flag")
    assert "flag data set is left out" in err
    assert "test fold (optimistic)" in out
    names = {path.name for path in Path("paper-results").rglob("*")}
    assert {f"table{n}.{form}" for n in range(2, 7) for form in ("csv", "tex")} <= names
    assert {
        f"{name}.{form}"
        for name in ("figure1", "curves-pima", "critical-difference")
        for form in ("svg", "png")
    } <= names
    cell = json.loads(Path("paper-results/paper.json").read_text())["datasets"]["pima"]["pruned"]
    assert (cell["published"]["auc"]["mean"], cell["published"]["ec"]["sd"]) == (0.8153, 0.1134)
    assert cell["held_out"]["auc"]["mean"] < cell["test_fold"]["auc"]["mean"]
    cli("report paper-results/paper.json --out again.html")
    assert Path("again.html").read_text() == Path("paper-results/report.html").read_text()


def test_a_researchers_own_folder(cli):
    Path("own").mkdir()
    customers().to_csv("own/pima.csv", index=False)
    entry = {"target": "churn", "positive": "yes", "file": "pima.csv"}
    Path("own/datasets.json").write_text(json.dumps({"pima": entry, r"a_b & $\x$ 5%": entry}))
    cli("paper --data own")
    paper = json.loads(Path("paper-results/paper.json").read_text())
    assert (
        paper["datasets"]["pima"]["smote"]["published"]["auc"]["mean"] is None
    )  # only the name is the paper's
    assert r"a\_b \& \$\textbackslash{}x\$ 5\%" in Path("paper-results/table3.tex").read_text()
    assert "no datasets.json" in cli("paper --data .", status=2).err


def test_test_fold_scoring_by_hand():
    leaf, positive = np.array([0, 0, 1, 1, 1, 2]), np.array([1, 0, 1, 1, 0, 0]) == 1
    classes = np.array([1, 0, 0])
    found = score_on_test_fold(Outcome(None, 0.5, Disjuncts(leaf, classes[leaf])), positive)
    # The leaves rank 0, 1, 2, and each classifies one test row correctly.
    assert (found["auc"], found["ec"]) == pytest.approx((5.5 / 9, 0))


def test_conclusions_follow_the_figures():
    def cell(treatment, number):
        shift = {"unpruned": 0.02, "random_over": -0.05}.get(treatment, 0) * (1 + number / 10)
        figures = {
            "auc": Figure(0.8 + shift, None),
            "ec": Figure(0.3 - shift, None),
            "ec_real": Figure(0.3, None),
        }
        return Cell(figures, figures, {}, {})

    datasets = {number: {name: cell(name, number) for name in PAPER} for number in range(8)}
    found = [claim["held_out"] for claim in jsonable(judge_claims(datasets))]
    assert [each["verdict"] for each in found] == [
        "holds",
        "reversed",
        "reversed",
        "holds",
        "not shown",
        "not shown",
        "reversed",
    ]
    assert (found[0]["for"], found[0]["p"]) == (8, 2 / 2**8)
    assert list(friedman_ranks(datasets, "held_out").ranks.values()) == [
        3.5,
        1,
        6,
        3.5,
        3.5,
        3.5,
    ]


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The file that a server on loopback offers in place of UCI's."""
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setattr(flag, "URL", f"http://127.0.0.1:{server.server_port}/flag.data")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield tmp_path / "flag.data"
        server.shutdown()


@needs_shared
def test_flag_is_downloaded_checked_and_cached(served):
    served.write_bytes((SHARED / "data/uci/flag.data").read_bytes().replace(b"\n", b"\r\n"))
    ours, known = (
        flag.flag_entry(False).load()[1].table,
        read_catalogue(SHARED / "data/paper")["flag"].load()[1].table,
    )
    np.testing.assert_equal(
        (ours.schema, ours.values, ours.labels), (known.schema, known.values, known.labels)
    )
    served.unlink()
    assert len(choose_sets(None, [], offline=True)[0]) == 10


def test_a_failed_or_wrong_download_is_not_kept(served):
    with pytest.raises(DisjunctError, match="404"):
        flag.flag_entry(False)
    served.write_text("<html>Sign in to this network</html>")
    chosen, notes = choose_sets(None, [], offline=False)
    assert len(chosen) == 9
    assert "not the 194 flags" in notes[0].text
    assert not flag.cached_path().exists()
