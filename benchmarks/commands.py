"""Whole commands, as a user waits for them, each beside its peer."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from processes import call_apart, compare, median_of, print_ratio, run
from timing import heading


def table(folder, rows, columns, suffix=".csv"):
    path = Path(folder, f"{rows}x{columns}{suffix}")
    call_apart("write_synthetic", str(path), rows, columns)
    return path


def fitted(path, treatment):
    model = path.with_suffix(f".{treatment}.json")
    run(f"-m disjunct fit {path} --treatment {treatment} --out {model}")
    return model


def predict(model, path):
    return f"-m disjunct predict {model} {path} --out out{path.suffix}"


def files(folder, n):
    small = table(folder, n // 10, 20)
    models = {"scorecard": fitted(small, "scorecard"), "tree": fitted(small, "pruned")}
    for form, most in (("csv", 2.5), ("parquet", 2)):
        large = table(folder, n, 20, f".{form}")
        copy = f"-c \"import polars; polars.read_{form}('{large}').write_{form}('out')\""
        for kind, model in models.items():
            job = f"`predict`, {n:,} x 20, {form}, {kind}"
            compare(job, predict(model, large), "polars reads and writes it", copy, most)

    ten = table(folder, 10, 20)
    imports = '-c "import numpy, polars"'
    for kind, model in models.items():
        job = f"`predict`, ten rows, {kind}"
        compare(job, predict(model, ten), "`import numpy, polars`", imports, 2)


def widths(folder):
    wide = table(folder, 200, 5_000)
    tall = table(folder, 50_000, 20)
    fits = [f"-m disjunct fit {path} --treatment pruned --out model.json" for path in (wide, tall)]
    compare("`fit`, 200 x 5,000", fits[0], "50,000 x 20", fits[1], 3)
    scorings = [predict(fitted(path, "pruned"), path) for path in (wide, tall)]
    compare("`predict`, 200 x 5,000", scorings[0], "50,000 x 20", scorings[1], 3)


def with_nothing_compiled(line, **environment):
    with TemporaryDirectory() as cache:
        return run(line, NUMBA_CACHE_DIR=cache, **environment)


def against_earlier(checkout):
    earlier = {"PYTHONPATH": str(checkout / "src")}
    study = "-m disjunct study german"
    compare("`study german`", study, "the earlier version", study, 0.4, rounds=1, **earlier)

    fit = "-m disjunct fit german --treatment scorecard --out model.json"
    runs = [(with_nothing_compiled(fit), with_nothing_compiled(fit, **earlier)) for _ in range(3)]
    ours, theirs = (median_of(costs) for costs in zip(*runs, strict=True))
    print_ratio("The first scorecard of german", ours, "the earlier version", theirs, 0.7)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth of the rows")
    parser.add_argument("--earlier", type=Path, help="another version's checkout, to race with")
    arguments = parser.parse_args()
    heading("Job", "disjunct", "Peer", "Its cost", "Times as long", "Target")
    with TemporaryDirectory() as folder:
        files(folder, 100_000 if arguments.quick else 1_000_000)
        widths(folder)
    if arguments.earlier:
        against_earlier(arguments.earlier.resolve())
