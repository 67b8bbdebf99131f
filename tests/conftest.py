import signal
import sys
from typing import NamedTuple

import pytest
from engines import ENGINES
from hypothesis import settings
from samples import customers

from disjunct.api import long_frames
from disjunct.cli import main
from disjunct.paper import flag
from disjunct.table import long_tables

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


class Finished(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def _no_real_download(monkeypatch, tmp_path):
    monkeypatch.setattr(flag, "URL", (tmp_path / "absent").as_uri())
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Run the command in this process and in a scratch folder, and check any given exit status."""
    monkeypatch.chdir(tmp_path)
    handler = signal.getsignal(signal.SIGTERM)

    def run(line, *more, status=0):
        monkeypatch.setattr(sys, "argv", ["disjunct", *line.split(), *map(str, more)])
        with pytest.raises(SystemExit) as stop:
            main()
        finished = Finished(stop.value.code, *capsys.readouterr())
        assert status in (None, finished.status), finished.err
        return finished

    yield run
    signal.signal(signal.SIGTERM, handler)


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
