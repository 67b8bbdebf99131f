"""Time and memory beside scikit-learn and imbalanced-learn, on one thread unless stated."""

import argparse
import warnings
from functools import partial
from statistics import geometric_mean

from imblearn import combine, over_sampling, under_sampling
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits
from timing import against, heading, race, row
from workloads import mixed, satimage, synthetic

import disjunct


def peer_tree():
    return DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2)


def compare(job, workload, ours, peer, target):
    mine, theirs = race(ours, peer)
    ratio = theirs.seconds / mine.seconds
    row(job, workload, mine, theirs, f"{ratio:.1f}x", against(f"{target}x", ratio >= target))
    return ratio


def trees(scale):
    fit = partial(compare, "Fit a pruned tree")
    tree, peer = disjunct.C45Classifier(), peer_tree()
    X, y = satimage()
    fit("satimage", partial(tree.fit, X, y), partial(peer.fit, X, y), 2.5)
    frame, y, X, _ = mixed(n := 100_000 // scale, 20)
    fit(f"mixed({n:,}, 20)", partial(tree.fit, frame, y), partial(peer.fit, X, y), 5)
    for n in (100_000 // scale, 1_000_000 // scale):
        X, y = synthetic(n, 20)
        fit(f"synthetic({n:,}, 20)", partial(tree.fit, X, y), partial(peer.fit, X, y), 12)
    compare(
        "Predict", f"{n:,} rows", partial(tree.predict_proba, X), partial(peer.predict_proba, X), 1
    )


def samplers(scale):
    sizes = [(50_000 // scale, 8), (200_000 // scale, 8), (50_000 // scale, 30)]
    tables = {"satimage": satimage()} | {
        f"synthetic({n:,}, {d})": synthetic(n, d) for n, d in sizes
    }
    for name, each, overall in (("SMOTEENN", 15, 25), ("SMOTETomek", 25, 40)):
        ours, peer = (getattr(library, name)(random_state=0) for library in (disjunct, combine))
        ratios = [
            compare(
                name,
                label,
                partial(ours.fit_resample, *data),
                partial(peer.fit_resample, *data),
                each,
            )
            for label, data in tables.items()
        ]
        mean = geometric_mean(ratios)
        row(name, "geometric mean", "", "", f"{mean:.1f}x", against(f"{overall}x", mean >= overall))
    frame, y, X, text = mixed(n := 200_000 // scale, 8)
    ours, peer = disjunct.SMOTE(random_state=0), over_sampling.SMOTENC(text, random_state=0)
    jobs = partial(ours.fit_resample, frame, y), partial(peer.fit_resample, X, y)
    compare("SMOTE, against SMOTENC", f"mixed({n:,}, 8)", *jobs, 20)


def other_samplers(scale):
    """The first two search only around the rare rows, so there is less to save."""
    for name, library, target in (
        ("BorderlineSMOTE", over_sampling, 1),
        ("ADASYN", over_sampling, 1),
        ("NeighbourhoodCleaningRule", under_sampling, 15),
        ("OneSidedSelection", under_sampling, 15),
    ):
        for d in (8, 30):
            X, y = synthetic(n := 50_000 // scale, d)
            jobs = (
                partial(getattr(each, name)().fit_resample, X, y) for each in (disjunct, library)
            )
            compare(name, f"synthetic({n:,}, {d})", *jobs, target)


def peer_study(X, y):
    resamplers = (
        over_sampling.RandomOverSampler,
        over_sampling.SMOTE,
        combine.SMOTEENN,
        combine.SMOTETomek,
    )
    for train, test in StratifiedKFold(10, shuffle=True, random_state=0).split(X, y):
        plain = (X[train], y[train])
        for rows in (
            plain,
            plain,
            *(each(random_state=0).fit_resample(*plain) for each in resamplers),
        ):
            roc_auc_score(y[test], peer_tree().fit(*rows).predict_proba(X[test])[:, 1])


def studies(scale):
    X, y = synthetic(n := 50_000 // scale, 8)
    one, two = (
        partial(disjunct.run_study, X, y, "paper", repeats=1, n_jobs=jobs) for jobs in (1, 2)
    )
    compare("Six treatments, 10 folds", f"synthetic({n:,}, 8)", one, partial(peer_study, X, y), 20)
    compare("The same, two threads against one", f"synthetic({n:,}, 8)", two, one, 1.7)


def threads(scale):
    for estimator, n, d in (
        (disjunct.C45Classifier, 1_000_000, 20),
        (disjunct.SMOTEENN, 50_000, 30),
    ):
        data = synthetic(n // scale, d)
        two, one = race(*(partial(estimator(n_jobs=jobs).fit, *data) for jobs in (2, 1)))
        job = f"{estimator.__name__}, two threads against one"
        row(
            job,
            f"synthetic({n // scale:,}, {d})",
            two,
            one,
            f"{one.seconds / two.seconds:.1f}x",
            "none",
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (trees, samplers, other_samplers, studies, threads)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--quick", action="store_true", help="a tenth of the rows; the targets are not set for that"
    )
    parser.add_argument("--only", choices=parts, action="append")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    disjunct.run_study(*synthetic(500, 8), "paper", repeats=1)  # loads the kernels
    heading("Job", "Workload", "disjunct", "Peer", "Speed-up", "Target")
    with threadpool_limits(1):
        for name in arguments.only or parts:
            parts[name](10 if arguments.quick else 1)
