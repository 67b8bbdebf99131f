"""Whole commands, as a user waits for them, each beside its peer: time and peak memory (Linux)."""

import argparse
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from timing import Cost, against, heading, row

# In another process, since a child's peak memory starts from its parent's.
WRITE_TABLE = """
import sys, polars as pl, workloads
X, y = workloads.synthetic(int(sys.argv[1]), int(sys.argv[2]))
pl.DataFrame(X).with_columns(y=y).write_csv(sys.argv[3])
"""


def run(line, **environment):
    """One run of Python with these arguments, in a new folder."""
    with TemporaryDirectory() as folder:
        start, quiet = (
            time.perf_counter(),
            {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL},
        )
        command = [sys.executable, *shlex.split(line)]
        process = subprocess.Popen(command, cwd=folder, env=os.environ | environment, **quiet)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{line} failed")
        return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def compare(job, ours, peer, theirs, most, rounds=3, **peer_environment):
    runs = [(run(ours), run(theirs, **peer_environment)) for _ in range(rounds + 1)][1:]
    a, b = (Cost(*map(median, zip(*each, strict=True))) for each in zip(*runs, strict=True))
    ratio = a.seconds / b.seconds
    row(job, a, peer, b, f"{ratio:.2f}", against(f"{most}", ratio <= most) if most else "none")


def table(folder, rows, columns):
    """A synthetic CSV file, and a tree fitted on it."""
    path, model = (Path(folder, f"{rows}x{columns}{end}") for end in (".csv", ".json"))
    command = [sys.executable, "-c", WRITE_TABLE, str(rows), str(columns), path]
    subprocess.run(command, cwd=Path(__file__).parent, check=True)
    if rows <= 100_000:
        run(f"-m disjunct fit {path} --out {model}")
    return path, model


def predict(model, path):
    return f"-m disjunct predict {model} {path} --out out.csv"


def files(folder, n):
    (small, tree), (large, _) = table(folder, n // 10, 20), table(folder, n, 20)
    card, ten = Path(folder, "card.json"), Path(folder, "ten.csv")
    run(f"-m disjunct fit {small} --treatment scorecard --out {card}")
    with small.open() as file:
        ten.write_text("".join(next(file) for _ in range(11)))

    copy = f"-c \"import polars; polars.read_csv('{large}').write_csv('out.csv')\""
    for kind, model in (("tree", tree), ("scorecard", card)):
        compare(
            f"`predict`, {n:,} x 20, {kind}",
            predict(model, large),
            "polars reads and writes it",
            copy,
            3,
        )
    ours, theirs = (
        f"-c \"import {m}; {m}.{f}('{large}')\""
        for m, f in (("disjunct", "read_table"), ("polars", "read_csv"))
    )
    compare("`read_table`, the same file", ours, "`polars.read_csv`", theirs, 3)
    for kind, model in (("tree", tree), ("scorecard", card)):
        compare(
            f"`evaluate`, the same file, {kind}",
            f"-m disjunct evaluate {model} {large}",
            "`predict`",
            predict(model, large),
            2,
        )
    compare(
        f"`predict`, {n:,} x 20",
        predict(tree, large),
        "a tenth of the rows",
        predict(tree, small),
        None,
    )

    imports = ("`import numpy, polars`", '-c "import numpy, polars"', 4, 5)
    for kind, model in (("tree", tree), ("scorecard", card)):
        compare(f"`predict`, ten rows, {kind}", predict(model, ten), *imports)
    compare("`rules`, scorecard", f"-m disjunct rules {card}", *imports)
    run(f"-m disjunct fit german --out {Path(folder, 'german.json')}")
    compare("`rules`, tree of german", f"-m disjunct rules {Path(folder, 'german.json')}", *imports)


def widths(folder):
    wide, tall, narrow = (
        table(folder, *shape) for shape in ((200, 5_000), (50_000, 20), (200, 500))
    )
    for peer, other, most in (("50,000 x 20", tall, 3), ("a tenth of the columns", narrow, None)):
        fits = (f"-m disjunct fit {path} --out m.json" for path, _ in (wide, other))
        compare("`fit`, 200 x 5,000", next(fits), peer, next(fits), most)
        compare("`predict`, 200 x 5,000", predict(*wide[::-1]), peer, predict(*other[::-1]), most)


def studies(earlier):
    line, environment = "-m disjunct study german", {"PYTHONPATH": str(earlier / "src")}
    compare("`study german`", line, "the earlier version", line, 1, **environment)
    with TemporaryDirectory() as a, TemporaryDirectory() as b:
        ours, theirs = run(line, NUMBA_CACHE_DIR=a), run(line, NUMBA_CACHE_DIR=b, **environment)
    ratio = ours.seconds / theirs.seconds
    row(
        "The same, with nothing compiled",
        ours,
        "the earlier version",
        theirs,
        f"{ratio:.2f}",
        against("0.6", ratio <= 0.6),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth of the rows")
    parser.add_argument(
        "--earlier", type=Path, help="another version's checkout, to race a study with"
    )
    arguments = parser.parse_args()
    heading("Job", "disjunct", "Peer", "Its cost", "Ratio", "Target")
    with TemporaryDirectory() as folder:
        files(folder, 100_000 if arguments.quick else 1_000_000)
        widths(folder)
    if arguments.earlier:
        studies(arguments.earlier.resolve())
