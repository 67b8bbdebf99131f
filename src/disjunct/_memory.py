"""Work that holds a whole table says beforehand if it will not fit, and what to do instead."""

import sys
from pathlib import Path
from typing import NamedTuple

from disjunct.errors import DisjunctError

CGROUP_LIMIT = Path("/sys/fs/cgroup/memory.max")  # a container's, in bytes or "max"
LEAST_CHECKED_BYTES = 200e6  # any machine that runs Python has this much
TEXT_BYTES = 10  # per cell, while a file is read whole


class Job(NamedTuple):
    """The bytes are the least that were measured per cell, so nothing that can run is refused."""

    name: str
    bytes_per_cell: int
    advice: str


_STREAMS = "A scorecard or alerts can be fitted on a table of any length."
TREE = Job("This treatment", 40, f"{_STREAMS} Otherwise take a sample, or drop some columns.")
STUDY = Job("A study", 35, f"Run it on a sample, or drop some columns. {_STREAMS}")
WHOLE_TABLE = Job("This command", 10, "Give it a sample of the rows, or fewer columns.")


def require_memory(job: Job, n_rows: int | None, n_columns: int, is_file: bool) -> None:
    """A file's rows may be an estimate, or unknown."""
    bytes_per_cell = job.bytes_per_cell + (TEXT_BYTES if is_file else 0)
    needed = (n_rows or 0) * n_columns * bytes_per_cell
    if needed < LEAST_CHECKED_BYTES:
        return
    free = free_bytes()
    if needed > free:
        raise DisjunctError(
            f"{job.name} holds the whole table in memory. For about {n_rows:,} rows of "
            f"{n_columns:,} columns that takes {needed / 1e9:,.1f} GB or more, and "
            f"{free / 1e9:,.1f} GB is free.",
            job.advice,
        )


def free_bytes() -> int:
    """What this process may still take, by the machine's memory and by any cap on it."""
    import psutil  # small tables do without it

    process = psutil.Process()
    used = process.memory_info()
    rooms = [psutil.virtual_memory().available + psutil.swap_memory().free]
    if sys.platform == "linux":
        for kind, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            cap, _ = process.rlimit(kind)
            if cap != psutil.RLIM_INFINITY:
                rooms.append(cap - taken)
    if CGROUP_LIMIT.is_file() and (limit := CGROUP_LIMIT.read_text().strip()).isdecimal():
        rooms.append(int(limit) - used.rss)
    return max(0, int(min(rooms)))
