"""Run the paper's experiment: six treatments, 10-fold cross-validation, SMOTE without rounding."""

from dataclasses import replace
from pathlib import Path

import joblib

from disjunct._files import Json, jsonable
from disjunct._version import __version__
from disjunct.data.problem import Problem
from disjunct.datasets.catalogue import Entry, read_catalogue
from disjunct.errors import DisjunctError, unknown
from disjunct.model.training import TrainingOptions
from disjunct.model.treatments import PAPER, TREATMENTS
from disjunct.paper.conclusions import agreement, friedman_ranks, judge_claims
from disjunct.paper.flag import flag_entry
from disjunct.paper.optimistic import score_on_test_fold
from disjunct.paper.published import SETS, is_paper_set, published_figures
from disjunct.results import formats
from disjunct.results.folds import FoldResult
from disjunct.results.ranking import paper_ranks
from disjunct.results.summary import mean_and_sd, summarise
from disjunct.study.learners import Learner, TreeLearner
from disjunct.study.plan import Design, make_plan
from disjunct.study.runner import Execution, run_plan

WAYS = ("held_out", "test_fold", "published")


def choose_sets(
    folder: Path | None, names: list[str], offline: bool
) -> tuple[dict[str, Entry], list[str]]:
    """The data sets to run, and a note if Flag had to be left out."""
    catalogue = read_catalogue(folder) if folder else read_catalogue()
    known, notes = list(catalogue if folder else SETS), []
    for name in names:
        if name not in known:
            raise unknown("data set", name, known)
    if not folder and "flag" in (names or known):
        try:
            catalogue["flag"] = flag_entry(offline)
        except DisjunctError as error:
            notes.append(
                f"The flag data set is left out: {error}. To add it, run again with a network "
                "connection, or give --data with a folder whose datasets.json lists flag.csv."
            )
    chosen = {name: catalogue[name] for name in names or known if name in catalogue}
    if not chosen:
        raise DisjunctError(" ".join(["There is no data set to run.", *notes]))
    return chosen, notes


def replicate(
    entries: dict[str, Entry], design: Design, execution: Execution, notes: list[str]
) -> Json:
    problems = {name: _load(name, entry) for name, entry in entries.items()}
    datasets, data = {}, {}
    for done, (name, problem) in enumerate(problems.items()):

        def on_progress(folds: int, of: int, done: int = done) -> None:
            execution.on_progress(100 * done + 100 * folds // of, 100 * len(problems))

        learners: list[Learner] = [TreeLearner(TREATMENTS[each], choices=False) for each in PAPER]
        plan = make_plan(problem, learners, design, TrainingOptions(round_integers=False))
        folder = execution.folder and execution.folder / joblib.hash(name)[:8]
        folds = run_plan(plan, replace(execution, folder=folder, on_progress=on_progress))
        notes = [*notes, *(f"{name}: {note}" for note in (*problem.notes, *plan.notes))]
        data[name] = _describe(name, problem)
        datasets[name] = _cells(folds, name if data[name]["published_share"] else None)
    document: Json = jsonable(
        {
            **formats.stamp(formats.PAPER),
            "settings": {
                "folds": design.folds,
                "repeats": design.repeats,
                "seed": design.seed,
                "disjunct": __version__,
            },
            "notes": notes,
            "data": data,
            "datasets": datasets,
            "agreement": agreement(datasets),
            "conclusions": judge_claims(datasets),
            "friedman": {way: friedman_ranks(datasets, way) for way in WAYS[:2]},
        }
    )
    return document


def _load(name: str, entry: Entry) -> Problem:
    try:
        return entry.load()[1]
    except DisjunctError as error:
        raise DisjunctError(f"Data set {name!r}: {error}") from error


def _describe(name: str, problem: Problem) -> Json:
    table = problem.table
    positives = int(table.labels.sum())
    return {
        "rows": table.n_rows,
        "numeric": int((table.n_levels == 0).sum()),
        "nominal": int((table.n_levels > 0).sum()),
        "positive": problem.target.positive,
        "negative": problem.target.negative,
        "positives": positives,
        "published_share": SETS[name].share
        if is_paper_set(name, table.n_rows, positives)
        else None,
    }


def _cells(folds: list[FoldResult], published_as: str | None) -> Json:
    cells: Json = {}
    for name in PAPER:
        summary = summarise(name, folds)
        optimistic = [score_on_test_fold(fold.outcomes[name], fold.positive) for fold in folds]
        cells[name] = {
            "held_out": {key: summary[key] for key in ("auc", "ec", "ec_real", "leaves")},
            "test_fold": {
                key: mean_and_sd(fold[key] for fold in optimistic) for key in optimistic[0]
            },
            "published": published_figures(published_as, name),
            "curves": {key: summary["curves"][key] for key in ("roc", "ec")},
        }
    for way in WAYS:
        for measure in ("auc", "ec"):
            figures = {name: cell[way][measure] for name, cell in cells.items()}
            ranks = paper_ranks(
                {name: each["mean"] for name, each in figures.items()}, measure == "auc"
            )
            for name, each in figures.items():
                each["rank"] = ranks.get(name)
    return cells
