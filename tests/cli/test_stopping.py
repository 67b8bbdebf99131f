"""Ctrl-C and SIGTERM, wherever they land."""

import gzip
import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

pytestmark = pytest.mark.slow

# The signal arrives inside a library call, once the new scores are written and not yet in place.
SIGNALLED_IN_A_LIBRARY = """
import os, signal
from disjunct.cli import main

def fsync(_):
    try:
        signal.raise_signal({number})
    except BaseException:
        {reaction}

os.fsync = fsync
signal.signal(signal.SIGINT, signal.{inherited})
main()
"""
SIGNALLED_WHILE_DRAWING = """
import signal
from rich.progress_bar import ProgressBar
from disjunct.cli import main

draw = ProgressBar.__rich_console__

def draw_once_signalled(*arguments):
    ProgressBar.__rich_console__ = draw
    signal.raise_signal(signal.SIGTERM)
    return draw(*arguments)

ProgressBar.__rich_console__ = draw_once_signalled
main()
"""
HIDE_CURSOR, SHOW_CURSOR = b"\x1b[?25l", b"\x1b[?25h"


@pytest.fixture
def predict(cli, churn, monkeypatch):
    """Score a gzipped file, which is unpacked in a scratch folder, over earlier scores."""
    cli("fit churn.csv --treatment pruned --out tree.json")
    Path("new.csv.gz").write_bytes(gzip.compress(Path("churn.csv").read_bytes()))
    Path("scores.csv").write_text("earlier")
    Path("scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(Path("scratch").resolve()))

    def run(number, reaction, inherited="default_int_handler"):
        script = SIGNALLED_IN_A_LIBRARY.format(
            number=int(number), reaction=reaction, inherited=inherited
        )
        line = ["predict", "tree.json", "new.csv.gz", "--out", "scores.csv"]
        return subprocess.run([sys.executable, "-c", script, *line], capture_output=True, text=True)

    return run


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["ctrl-c", "sigterm"])
@pytest.mark.parametrize("reaction", ["pass", "raise TypeError"], ids=["lost", "turned"])
def test_no_library_can_lose_a_signal_or_turn_it_into_an_error(predict, number, reaction):
    files = set(Path().rglob("*"))
    finished = predict(number, reaction)
    assert finished.returncode == 128 + number
    assert "Traceback" not in finished.stderr
    assert Path("scores.csv").read_text() == "earlier"
    assert set(Path().rglob("*")) == files


def test_a_background_job_goes_on_ignoring_ctrl_c(predict, churn):
    assert predict(signal.SIGINT, "raise", inherited="SIG_IGN").returncode == 0
    assert len(Path("scores.csv").read_text().splitlines()) == 1 + len(churn)


def test_a_stopped_study_ends_its_workers_in_silence(cli, churn, monkeypatch):
    """They are stopped as they start, before they could know to watch for the study's end."""
    monkeypatch.delenv("PYTHONWARNINGS", raising=False)
    line = [sys.executable, "-m", "disjunct", "study", "churn.csv", "--jobs", "2"]
    with psutil.Popen(line, stderr=subprocess.PIPE, text=True) as study:
        while study.poll() is None and not any(map(is_worker, study.children())):
            pass
        study.terminate()
        said = study.communicate(timeout=60)[1]  # a worker that lived on would hold the pipe
    assert study.returncode == 128 + signal.SIGTERM
    assert "Traceback" not in said
    assert "leaked" not in said


def is_worker(process):
    with suppress(psutil.Error):
        return "--process-name" in process.cmdline()
    return False


def test_the_cursor_comes_back(cli, churn, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    screen, terminal = pty.openpty()
    line = [sys.executable, "-c", SIGNALLED_WHILE_DRAWING, "study", "churn.csv", "--jobs", "1"]
    shown = b""
    with subprocess.Popen(line, stderr=terminal) as study:
        os.close(terminal)
        with suppress(OSError):  # how Linux tells that the terminal has closed
            while more := os.read(screen, 4096):
                shown += more
    os.close(screen)
    assert study.returncode == 128 + signal.SIGTERM
    assert shown.rfind(SHOW_CURSOR) > shown.index(HIDE_CURSOR)
