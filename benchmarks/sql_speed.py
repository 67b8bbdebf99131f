"""What calibration adds to a tree's SQL in PostgreSQL, and how a scorecard's SQL compares."""

import argparse
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

from timing import against, heading, race, row

from disjunct import TreatmentClassifier, load_dataset
from disjunct.export.formats import Request, export

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from engines import postgres


def main(copies):
    X, y = load_dataset("german", library="pandas")
    tree, card = (TreatmentClassifier(name).fit(X, y)._model for name in ("smote", "scorecard"))
    plain = replace(tree, scorer=replace(tree.scorer, knots=None))
    with postgres() as engine:
        engine.load(X, {name: "DOUBLE" if X[name].dtype.kind in "if" else "TEXT" for name in X})
        engine.run(f"INSERT INTO data SELECT data.* FROM data, generate_series(2, {copies})")
        engine.run("ANALYZE data; SET jit = off")  # compiling a long query is a cost of its own
        selects = (
            export(model, "sql", Request(dialect="postgres")) for model in (plain, tree, card)
        )
        queries = [f"CREATE TABLE scored AS {each}; DROP TABLE scored" for each in selects]
        times = [cost.seconds for cost in race(*(partial(engine.run, each) for each in queries))]
    ratio = times[1] / times[0]
    heading(f"Model, on {copies * len(X):,} rows", "Time", "Ratio", "Target")
    row(f"A tree of {len(tree.leaves)} rules", f"{times[0]:.3g} s", "1", "none")
    row("The same, calibrated", f"{times[1]:.3g} s", f"{ratio:.2f}", against(1.5, ratio <= 1.5))
    row("A scorecard", f"{times[2]:.3g} s", f"{times[2] / times[0]:.2f}", "none")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth of the rows")
    main(1 if parser.parse_args().quick else 10)
