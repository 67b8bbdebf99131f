"""The Flag data set, which is not bundled: download it once, check it, and keep it."""

import hashlib
import os
import time
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from disjunct._files import write_together
from disjunct.datasets.catalogue import Entry
from disjunct.errors import DisjunctError

URL = "https://archive.ics.uci.edu/ml/machine-learning-databases/flags/flag.data"
TIMEOUT_SECONDS = 5
MOST_BYTES = 100_000
# Of the rows without their country names, so that line ends and spacing do not matter.
DIGEST = "0662f382d12c294ddf123c70deca117b235247cdcf8aee641e291b06e0e5df51"
HEADER = (
    "landmass,zone,area,population,language,religion,bars,stripes,colours,red,green,blue,gold,"
    "white,black,orange,mainhue,circles,crosses,saltires,quarters,sunstars,crescent,triangle,"
    "icon,animate,text,topleft,class"
)
NUMERIC = "area,population,bars,stripes,colours,circles,crosses,saltires,quarters,sunstars"


def cached_path() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "disjunct", "flag.csv")


def flag_entry(offline: bool) -> Entry:
    """The cached copy, downloaded first if there is no sound one."""
    path = cached_path()
    cached = path.read_bytes().partition(b"\n")[2] if path.is_file() else b""
    if hashlib.sha256(cached).hexdigest() != DIGEST:
        if offline:
            raise DisjunctError("it has not been downloaded, and the run is offline")
        write_together({path: HEADER.encode() + b"\n" + _checked_rows(_download())})
    nominal = tuple(name for name in HEADER.split(",")[:-1] if name not in NUMERIC.split(","))
    return Entry(path, "class", "white", nominal)


def _download() -> bytes:
    content, deadline = b"", time.monotonic() + 2 * TIMEOUT_SECONDS
    try:
        with urlopen(URL, timeout=TIMEOUT_SECONDS) as response:
            while len(content) < MOST_BYTES and (chunk := response.read1(MOST_BYTES)):
                if time.monotonic() > deadline:
                    raise TimeoutError("timed out")
                content += chunk
    except (OSError, HTTPException) as error:
        raise DisjunctError(f"its download from {URL} failed ({error})") from error
    return content


def _checked_rows(content: bytes) -> bytes:
    records = [line.split(b",")[1:] for line in content.splitlines() if line.strip()]
    rows = b"".join(b",".join(map(bytes.strip, cells)) + b"\n" for cells in records)
    if hashlib.sha256(rows).hexdigest() != DIGEST:
        raise DisjunctError(f"what {URL} sent is not the 194 flags")
    return rows
