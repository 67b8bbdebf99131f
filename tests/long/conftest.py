import pytest

from disjunct.api import long_frames
from disjunct.table import long_tables


@pytest.fixture
def shortened(monkeypatch):
    """Call it to have a table of over 6,000 rows count as long, and be read in several parts."""

    def shorten():
        monkeypatch.setattr(long_tables, "LONG_ROWS", 6_000)
        monkeypatch.setattr(long_tables, "SAMPLE_ROWS", 4_000)
        monkeypatch.setattr(long_frames, "PART_ROWS", 3_100)

    return shorten
