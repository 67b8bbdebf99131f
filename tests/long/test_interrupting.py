"""Ctrl-C in the middle of a long file."""

import signal
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from samples import accounts

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("line", "out"),
    [
        ("fit long.parquet --treatment scorecard", "new.json"),
        ("evaluate card.json long.parquet", "check.html"),
        ("predict card.json long.parquet", "scores.parquet"),
    ],
)
def test_earlier_results_stay_whole(cli, line, out):
    X, y, _ = accounts(2_000)
    frame = pl.DataFrame(X.assign(left=y).to_dict("list"))
    frame.write_parquet("short.parquet")
    frame.sample(3_000_000, with_replacement=True, seed=0).write_parquet("long.parquet")
    cli("fit short.parquet --treatment scorecard --out card.json")
    Path(out).write_text("earlier")
    files = set(Path().iterdir())

    command = [sys.executable, "-m", "disjunct", *line.split(), "--out", out]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert any(note.startswith("Reading:") for note in process.stderr)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    assert Path(out).read_text() == "earlier"
    assert set(Path().iterdir()) == files
