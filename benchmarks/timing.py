"""Interleaved timing with peak memory, and rows of a Markdown table."""

import ctypes
import gc
import re
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # above what the process held before; NaN where the system cannot tell

    def __str__(self):
        return f"{self.seconds:.3g} s, {self.megabytes:,.0f} MB"


def _resident(field):
    return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def peak_memory(job):
    """(Seconds, megabytes) of one run that starts with no freed memory to reuse."""
    gc.collect()
    before = None
    with suppress(OSError):
        ctypes.CDLL("libc.so.6").malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")  # resets the peak
        before = _resident("VmRSS")
    taken = seconds(job)
    return Cost(taken, float("nan") if before is None else _resident("VmHWM") - before)


def seconds(job):
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def race(*jobs, rounds=3):
    """Each job's median time over interleaved rounds, after a run that measures its memory.

    A job that takes over 15 seconds is timed by that first run alone.
    """
    first = [peak_memory(job) for job in jobs]
    times = [[cost.seconds] if cost.seconds > 15 else [] for cost in first]
    for _ in range(rounds):
        for job, cost, taken in zip(jobs, first, times, strict=True):
            if cost.seconds <= 15:
                taken.append(seconds(job))
    return [Cost(median(taken), cost.megabytes) for taken, cost in zip(times, first, strict=True)]


def heading(*names):
    print()
    row(*names)
    print("|" + "---|" * len(names))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def against(target, met):
    return f"{target} ({'met' if met else 'MISSED'})"
