"""Time whole commands, start-up included, with their peak memory (Linux)."""

import os
import shlex
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from timing import Cost, against, row


def run(line, **environment):
    """One run of Python with these arguments, in a new folder."""
    command = [sys.executable, *shlex.split(line)]
    environment = os.environ | environment
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with TemporaryDirectory() as folder:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=environment, **quiet)
        _, status, usage = os.wait4(process.pid, 0)
        taken = time.perf_counter() - start
    if status:
        sys.exit(f"{line} failed")
    return Cost(taken, usage.ru_maxrss / 1024)


def compare(job, ours, peer, theirs, most=None, rounds=3, **peer_environment):
    """Print the medians of interleaved runs, after one of each to warm up."""
    runs = [(run(ours), run(theirs, **peer_environment)) for _ in range(rounds + 1)]
    our_costs, their_costs = zip(*runs[1:], strict=True)
    print_ratio(job, median_of(our_costs), peer, median_of(their_costs), most)


def median_of(costs):
    return Cost(median(each.seconds for each in costs), median(each.megabytes for each in costs))


def print_ratio(job, ours, peer, theirs, most):
    ratio = ours.seconds / theirs.seconds
    target = against(f"{most}x", ratio <= most) if most else "none"
    row(job, ours, peer, theirs, f"{ratio:.2f}", target)


def call_apart(function, *arguments):
    """Call one of `workloads` in another process: a child's peak memory starts at its parent's."""
    code = f"import workloads; workloads.{function}(*{arguments!r})"
    subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parent, check=True)
