"""Are the stated figures true? Fit many simulated tables, and check each on fresh rows."""

import argparse
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from timing import heading, row

from disjunct import AlertClassifier, ScorecardClassifier, TreatmentClassifier

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from simulations import SETTINGS, compare, draw

MODELS = {
    "scorecard": lambda: ScorecardClassifier(positive=1),
    "alerts": lambda: AlertClassifier(positive=1),
    "pruned": lambda: TreatmentClassifier("pruned", positive=1),
    "smote": lambda: TreatmentClassifier("smote", positive=1),
    "soft": lambda: TreatmentClassifier("soft", positive=1),
}


def one_table(setting, seed, models):
    warnings.simplefilter("ignore")
    drawn = draw(setting, seed)
    return {name: compare(MODELS[name](), drawn) for name in models}


def marked(text, is_met):
    return text if is_met else f"{text} MISSED"


def mean_error(errors):
    """In points, with its standard error."""
    errors = 100 * errors.dropna()
    if errors.empty:
        return "-"
    return marked(f"{errors.mean():+.1f} ({errors.sem():.1f})", abs(errors.mean()) <= 2)


def summary(comparisons):
    errors = pd.DataFrame([each.errors for each in comparisons])
    rules = pd.concat([each.rules for each in comparisons])
    covered = rules["is_covered"].mean()
    wrong = rules["is_wrong"][rules["trust"] == "solid"]
    lines_covered = pd.concat([each.lines for each in comparisons])["is_covered"].mean()
    ratio = pd.Series([each.queue_ratio for each in comparisons]).mean()
    slopes_covered = pd.Series([each.covers_slope for each in comparisons]).mean()
    return [
        *(mean_error(errors[name]) for name in ("precision", "recall", "flagged")),
        marked(f"{covered:.0%}", covered >= 0.9),
        "-" if pd.isna(lines_covered) else marked(f"{lines_covered:.0%}", lines_covered >= 0.9),
        "-" if pd.isna(slopes_covered) else f"{slopes_covered:.0%}",
        marked(f"{wrong.sum()} of {len(wrong)}", wrong.sum() <= 0.02 * len(wrong)),
        "-" if np.isnan(ratio) else marked(f"{ratio:.2f}", abs(ratio - 1) <= 0.1),
    ]


def main(settings, models, seeds):
    errors = ("Precision", "Recall", "Flagged")
    covered = ("Rules covered", "Lines covered", "Slopes covered")
    heading("Setting", "Model", *errors, *covered, "Solid but wrong", "Queue, over stated")
    for setting in settings:
        tables = Parallel(-1)(delayed(one_table)(setting, seed, models) for seed in seeds)
        for name in models:
            row(setting, name, *summary([table[name] for table in tables]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=30, help="for each setting")
    parser.add_argument("--first-seed", type=int, default=1_000, help="the tests use those below")
    parser.add_argument("--settings", nargs="+", default=list(SETTINGS), choices=list(SETTINGS))
    parser.add_argument("--models", nargs="+", default=list(MODELS)[:3], choices=list(MODELS))
    given = parser.parse_args()
    main(given.settings, given.models, range(given.first_seed, given.first_seed + given.tables))
