"""Whole commands, as a user waits for them: wall time and peak memory (Linux)."""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from timing import against, heading, row

# In another process, since a child's peak memory starts from its parent's.
WRITE_TABLE = """
import sys, polars as pl, workloads
X, y = workloads.synthetic(int(sys.argv[1]), 20)
pl.DataFrame(X).with_columns(y=y).write_csv(sys.argv[2])
"""


def run(line, **environment):
    """(Seconds, megabytes) of one command in a new folder."""
    with TemporaryDirectory() as folder:
        command, start = [sys.executable, "-m", "disjunct", *line.split()], time.perf_counter()
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen(command, cwd=folder, env=os.environ | environment, **quiet)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"disjunct {line} failed")
        return time.perf_counter() - start, usage.ru_maxrss / 1024


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--quick", action="store_true", help="a tenth of the rows, and no cold start"
    )
    quick = parser.parse_args().quick
    run("study pima")  # fills the kernel cache
    heading("Command", "Time", "Peak memory", "Target")
    warm = {}
    for line, most in (
        ("--help", 0.4),
        ("study pima --treatments paper", 6),
        ("study pima", 12),
        ("paper --offline", 30),
    ):
        warm[line], megabytes = map(median, zip(*(run(line) for _ in range(3)), strict=True))
        row(
            f"`{line}`",
            f"{warm[line]:.2f} s",
            f"{megabytes:,.0f} MB",
            against(f"{most} s", warm[line] <= most),
        )
    with TemporaryDirectory() as folder:
        if not quick:
            extra = run("study pima", NUMBA_CACHE_DIR=folder)[0] - warm["study pima"]
            row("Compiling, on the first run", f"{extra:.0f} s", "", against("45 s", extra <= 45))
        n, model = 100_000 if quick else 1_000_000, Path(folder, "model.json")
        paths = {rows: Path(folder, f"{rows}.csv") for rows in (n // 10, n)}
        for rows, path in paths.items():
            subprocess.run(
                [sys.executable, "-c", WRITE_TABLE, str(rows), path],
                cwd=Path(__file__).parent,
                check=True,
            )
        run(f"fit {paths[n // 10]} --out {model}")
        for rows, path in paths.items():
            seconds, megabytes = run(f"predict {model} {path} --out out.csv")
            row(f"`predict`, {rows:,} x 20", f"{seconds:.1f} s", f"{megabytes:,.0f} MB", "none")
        seconds, megabytes = run(f"study {paths[n]} --treatments pruned,unpruned,smote")
        label = f"`study`, {n:,} x 20, `pruned,unpruned,smote`"
        row(label, f"{seconds:.0f} s", f"{megabytes:,.0f} MB", against("4 GB", megabytes < 4_000))
