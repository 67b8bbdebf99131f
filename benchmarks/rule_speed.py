"""Time and memory of scorecards and alert rules beside their peers, on one thread."""

import argparse
import warnings
from functools import partial

import numpy as np
import pandas as pd
from card_models import ebm, optbinning, scorecard
from lightgbm import LGBMClassifier
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits
from timing import against, heading, peak_memory, race, row
from workloads import long_part, mixed, synthetic

from disjunct import AlertClassifier, ScorecardClassifier

MOST_MEGABYTES = 400  # beyond the table itself


def workloads(n):
    """Each one's name, its table as we and as LightGBM take it, and its labels."""
    X, y = synthetic(n, 20)
    yield f"synthetic({n:,}, 20)", X, X, y
    frame, y, *_ = mixed(n, 20)
    text = dict.fromkeys(frame.select_dtypes(exclude="number").columns, "category")
    yield f"mixed({n:,}, 20)", frame, frame.astype(text), y


def lightgbm():
    return LGBMClassifier(n_jobs=1, verbose=-1)


def against_lightgbm(n, most):
    models = {"Scorecard": ScorecardClassifier(), "Alerts": AlertClassifier(budget=0.05)}
    for name, X, encoded, y in workloads(n):
        jobs = [partial(model.fit, X, y) for model in models.values()]
        theirs, *ours = race(partial(lightgbm().fit, encoded, y), *jobs)
        for model, cost in zip(models, ours, strict=True):
            ratio = cost.seconds / theirs.seconds
            is_met = ratio <= most and cost.megabytes <= MOST_MEGABYTES
            target = against(f"{most}x, {MOST_MEGABYTES} MB", is_met)
            row(model, name, cost, theirs, f"{ratio:.2f}", target)


def untuned_lightgbm(X, y, new):
    return lightgbm().fit(X, y).predict_proba(new)[:, 1], None


def against_readable_peers(n):
    """Each is fitted once on n rows, after a few to warm it up, and scores as many new ones."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(long_part(random, 2 * n).to_dict(as_series=False))
    frame = frame.astype({"kind": "category"})
    y = frame.pop("y").to_numpy()
    models = {
        "Scorecard": scorecard,
        "LightGBM": untuned_lightgbm,
        "optbinning": optbinning,
        "EBM": ebm,
    }
    for name, model in models.items():
        model(frame[:1_000], y[:1_000], frame[:10])
        answers = []
        cost = peak_memory(partial(keep_scores, answers, model, frame[:n], y[:n], frame[n:]))
        row(name, f"long({n:,}, 20)", cost, f"{100 * roc_auc_score(y[n:], answers[0]):.1f}")


def keep_scores(answers, model, X, y, new):
    scores, _ = model(X, y, new)
    answers.append(scores)


def random_rules(X, count):
    """Each has two conditions, and flags a few percent of the rows."""
    random = np.random.default_rng(0)
    rules = []
    for _ in range(count):
        first, second = random.choice(X.columns, 2, replace=False)
        above, below = random.uniform(0.3, 1.3, 2)
        rules.append(f"{first} > {above:.2f} AND {second} < {-below:.2f}")
    return rules


def options(n):
    X, y = synthetic(n, 20)
    X = pd.DataFrame(X).add_prefix("x")
    comparisons = [
        ("`derive=True`", {"derive": True}, "Without it", {}, 5),
        ("300 rules", {"rules": random_rules(X, 300)}, "30", {"rules": random_rules(X, 30)}, 10),
    ]
    for name, settings, peer, peer_settings, most in comparisons:
        ours, theirs = race(
            partial(ScorecardClassifier(**settings).fit, X, y),
            partial(ScorecardClassifier(**peer_settings).fit, X, y),
        )
        ratio = ours.seconds / theirs.seconds
        row(name, ours, peer, theirs, f"{ratio:.2f}", against(f"{most}x", ratio <= most))


def main(scale):
    ScorecardClassifier().fit(*synthetic(20_000, 20))  # loads the kernels
    heading("Model", "Workload", "disjunct", "LightGBM", "Times as long", "Target")
    against_lightgbm(100_000 // scale, most=2)
    against_lightgbm(1_000_000 // scale, most=0.5)
    heading("Model", "Workload", "To fit and score", "AUC")
    against_readable_peers(100_000 // scale)
    heading("A scorecard with", "Cost", "Against", "Its cost", "Times as long", "Target")
    options(100_000 // scale)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth of the rows")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        main(10 if arguments.quick else 1)
