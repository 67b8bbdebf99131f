"""The speed of the exports: SQL in two engines, and the Python module on one row at a time."""

import argparse
import sys
import warnings
from dataclasses import replace
from functools import partial
from pathlib import Path

from timing import against, heading, race, row

from disjunct import TreatmentClassifier, load_dataset
from disjunct.export.formats import Request, export

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from deployed import as_requests, module_of
from engines import duck, postgres


def time_sql(copies):
    X, y = load_dataset("german", library="pandas")
    tree, card = (TreatmentClassifier(name).fit(X, y)._model for name in ("smote", "scorecard"))
    plain = replace(tree, scorer=replace(tree.scorer, knots=None))
    with postgres() as engine:
        engine.load(X, {name: "DOUBLE" if X[name].dtype.kind in "if" else "TEXT" for name in X})
        engine.run(f"INSERT INTO data SELECT data.* FROM data, generate_series(2, {copies})")
        engine.run("ANALYZE data; SET jit = off")  # compiling a long query is a cost of its own
        selects = (
            export(model, "sql", Request(dialect="postgres")).text for model in (plain, tree, card)
        )
        queries = [f"CREATE TABLE scored AS {each}; DROP TABLE scored" for each in selects]
        times = [cost.seconds for cost in race(*(partial(engine.run, each) for each in queries))]
    ratio = times[1] / times[0]
    heading(f"Model, on {copies * len(X):,} rows", "Time", "Ratio", "Target")
    row(f"A tree of {len(tree.leaves)} rules", f"{times[0]:.3g} s", "1", "none")
    row("The same, calibrated", f"{times[1]:.3g} s", f"{ratio:.2f}", against(1.5, ratio <= 1.5))
    row("A scorecard", f"{times[2]:.3g} s", f"{times[2] / times[0]:.2f}", "none")


def time_card(n_rows):
    """Against copying the table, which is the least that storing its scores can take."""
    X, y = load_dataset("german", library="pandas")
    card = TreatmentClassifier("scorecard").fit(X, y)
    types = {name: "DOUBLE" if X[name].dtype.kind in "if" else "TEXT" for name in X}
    heading(f"A card of {len(card.rules_)} rules, on {n_rows:,} rows", "Time", "Copying", "Ratio")
    for start in (duck, postgres):
        with start() as engine:
            engine.load(X, types)
            copies = f"generate_series(2, {n_rows // len(X)})"
            engine.run(f"INSERT INTO data SELECT data.* FROM data, {copies}; ANALYZE data")
            selects = (card.export("sql", dialect=engine.dialect), "SELECT * FROM data")
            queries = [f"CREATE TABLE scored AS {each}; DROP TABLE scored" for each in selects]
            scoring, copying = (
                cost.seconds for cost in race(*(partial(engine.run, each) for each in queries))
            )
        row(engine.dialect, f"{scoring:.3g} s", f"{copying:.3g} s", f"{scoring / copying:.1f}")


def score_each(score, rows):
    for each in rows:
        score(each)


def time_module(n_rows):
    """`predict_proba` gets its frames ready made, and the module also works out reasons."""
    X, y = load_dataset("german")
    frames = [X[index : index + 1] for index in range(n_rows)]
    requests = as_requests(X[:n_rows].to_pandas())
    heading("Model, on one row", "The module", "predict_proba", "Speed-up", "Target")
    for name in ("scorecard", "alerts"):
        model = TreatmentClassifier(name).fit(X, y)
        predict = module_of(model.export("python"))["predict"]
        module, library = race(
            partial(score_each, predict, requests), partial(score_each, model.predict_proba, frames)
        )
        speed_up = library.seconds / module.seconds
        times = [f"{1e6 * cost.seconds / n_rows:,.0f} µs" for cost in (module, library)]
        row(name, *times, f"{speed_up:.0f}x", against("20x", speed_up >= 20))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth of the rows")
    copies = 1 if parser.parse_args().quick else 10
    warnings.simplefilter("ignore")
    time_card(100_000 * copies)
    time_sql(copies)
    time_module(100 * copies)
