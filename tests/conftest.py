import gc
import os
import signal
import sys
from typing import NamedTuple

import pytest
from engines import ENGINES
from hypothesis import settings
from samples import ROOT, customers

from disjunct.api import long_frames
from disjunct.cli import OBJECTS_PER_COLLECTION, main
from disjunct.cli.signals import STOPPING
from disjunct.models import training
from disjunct.paper import flag
from disjunct.table import long_tables

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

gc.set_threshold(OBJECTS_PER_COLLECTION)
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each subprocess compiles the package again

# The tests of these parts need a model, but do not ask how sure its audit is.
NEED_ANY_AUDIT = """
    api cli columns export history io policy queues report rules scoring search storage what_if
    test_combinations.py models/test_amounts.py models/test_known_tables.py models/test_one_fit.py
    models/test_weights.py models/review/test_protected.py models/scorecard/test_printed_card.py
    table/test_left_out_classes.py table/test_screening.py
"""


class Finished(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def _no_real_download(monkeypatch, tmp_path):
    monkeypatch.setattr(flag, "URL", (tmp_path / "absent").as_uri())
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture(autouse=True, scope="module")
def _short_audits(request):
    """Where that will do, a small table's folds are not repeated: six searches, and not sixteen."""
    parts = NEED_ANY_AUDIT.split()
    with pytest.MonkeyPatch.context() as patch:
        if any(request.path.is_relative_to(ROOT / "tests" / name) for name in parts):
            patch.setattr(training, "SMALL_TABLE_REPEATS", 1)
        yield


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Run the command in this process and in a scratch folder, and check any given exit status."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # other tests fill the cores; --jobs still holds
    handlers = {number: signal.getsignal(number) for number in STOPPING}

    def run(line, *more, status=0):
        monkeypatch.setattr(sys, "argv", ["disjunct", *line.split(), *map(str, more)])
        with pytest.raises(SystemExit) as stop:
            main()
        finished = Finished(stop.value.code, *capsys.readouterr())
        assert status in (None, finished.status), finished.err
        return finished

    yield run
    for number, handler in handlers.items():
        signal.signal(number, handler)


@pytest.fixture(scope="session", params=ENGINES)
def engine(request):
    with request.param() as started:
        yield started


@pytest.fixture
def churn(tmp_path):
    """The customers, saved as churn.csv in the scratch folder."""
    frame = customers()
    frame.to_csv(tmp_path / "churn.csv", index=False)
    return frame


@pytest.fixture
def shortened(monkeypatch):
    """Call it to have a table of over 6,000 rows count as long, and be read in several parts."""

    def shorten():
        monkeypatch.setattr(long_tables, "LONG_ROWS", 6_000)
        monkeypatch.setattr(long_tables, "SAMPLE_ROWS", 4_000)
        monkeypatch.setattr(long_frames, "PART_ROWS", 3_100)

    return shorten
