"""Work that holds a whole table says beforehand when it will not fit."""

import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from samples import payments

from disjunct import DisjunctError, TreatmentClassifier, _memory, run_study

pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")

COLUMNS = ["calls", "fee", "plan", "age", "left"]


@pytest.fixture
def small_machine(monkeypatch, tmp_path):
    payments()[COLUMNS].to_csv(tmp_path / "long.csv", index=False)
    monkeypatch.setattr(_memory, "LEAST_CHECKED_BYTES", 0)
    monkeypatch.setattr(_memory, "free_bytes", lambda: 500_000)


@pytest.mark.usefixtures("small_machine")
class TestOnASmallMachine:
    @pytest.mark.parametrize(
        "line", ["fit long.csv --treatment pruned --out model.json", "study long.csv"]
    )
    def test_a_tree_and_a_study_are_refused_before_any_work(self, cli, line):
        error = " ".join(cli(line, status=2).err.split())
        assert "holds the whole table in memory" in error
        assert "A scorecard or alerts can be fitted on a table of any length." in error
        assert [path.name for path in Path().iterdir()] == ["long.csv"]

    @pytest.mark.parametrize("work", [TreatmentClassifier("pruned").fit, run_study])
    def test_so_is_a_lazy_frame(self, tmp_path, work):
        with pytest.raises(DisjunctError, match="20,000 rows of 5 columns"):
            work(pl.scan_csv(tmp_path / "long.csv"), "left")

    @pytest.mark.slow
    def test_a_scorecard_is_fitted_and_checked(self, cli, shortened):
        shortened()
        cli("fit long.csv --treatment scorecard --out card.json")
        assert "20,000" in cli("evaluate card.json long.csv").out


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce the cap")
def test_a_cap_on_the_process_counts():
    program = (
        "import resource; from disjunct._memory import free_bytes; "
        "resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9)); print(free_bytes())"
    )
    assert 0 < int(subprocess.check_output([sys.executable, "-c", program])) < 10**9
