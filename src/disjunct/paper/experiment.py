"""Run the paper's experiment: six treatments, 10-fold cross-validation, SMOTE without rounding."""

from dataclasses import asdict, replace
from itertools import product
from pathlib import Path

import joblib

from disjunct._version import __version__
from disjunct.datasets.catalogue import Entry, read_catalogue
from disjunct.errors import DisjunctError, Note, Wording, unknown
from disjunct.models.registry import Treatment, make_treatment
from disjunct.models.spec import FitSpec
from disjunct.models.treatments import PAPER
from disjunct.paper.conclusions import agreement, friedman_ranks, judge_claims
from disjunct.paper.flag import flag_entry
from disjunct.paper.optimistic import score_on_test_fold
from disjunct.paper.published import SETS, is_paper_set, published_figures
from disjunct.paper.results import WAYS, Cell, PaperResults, SetFacts
from disjunct.sampling.over import Smote
from disjunct.study.outcome import FoldResult
from disjunct.study.plan import Design, make_plan
from disjunct.study.runner import Execution, run_plan
from disjunct.study.summary import mean_and_sd, rank_as_the_paper, summarise
from disjunct.table.problem import Problem


def choose_sets(
    folder: Path | None, names: list[str], offline: bool
) -> tuple[dict[str, Entry], list[Note]]:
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
            advice = "To add it, run again with a network connection, or give {data} with a folder"
            text = f"The flag data set is left out: {error}."
            notes.append(Note(text, f"{advice} whose datasets.json lists flag.csv."))
    chosen = {name: catalogue[name] for name in names or known if name in catalogue}
    if not chosen:
        raise DisjunctError(" ".join(["There is no data set to run.", *(n.text for n in notes)]))
    return chosen, notes


def replicate(
    entries: dict[str, Entry],
    design: Design,
    execution: Execution,
    notes: list[Note],
    wording: Wording,
) -> PaperResults:
    problems = {name: _load(name, entry) for name, entry in entries.items()}
    spec = FitSpec(seed=design.seed)
    datasets, data, texts = {}, {}, [note.worded(wording) for note in notes]
    for done, (name, problem) in enumerate(problems.items()):

        def on_progress(folds: int, of: int, done: int = done) -> None:
            execution.on_progress(100 * done + 100 * folds // of, 100 * len(problems))

        treatments = [_unrounded(make_treatment(each, spec, problem)) for each in PAPER]
        plan = replace(make_plan(problem, treatments, design, spec), decides=False)
        folder = execution.folder and execution.folder / joblib.hash(name)[:8]
        folds = run_plan(plan, replace(execution, folder=folder, on_progress=on_progress))
        told = [note for note in (*problem.notes, *plan.notes) if note.kind in ("format", "note")]
        texts += [f"{name}: {note.text}" for note in told]  # their advice is for a study's flags
        data[name] = _describe(name, problem)
        datasets[name] = _cells(treatments, folds, name if data[name].published_share else None)
    return PaperResults(
        asdict(design) | {"disjunct": __version__},
        texts,
        data,
        datasets,
        agreement(datasets),
        judge_claims(datasets),
        {way: friedman_ranks(datasets, way) for way in WAYS[:2]},
    )


def _unrounded(treatment: Treatment) -> Treatment:
    steps = (Smote(round_integers=False) if step == Smote() else step for step in treatment.chain)
    return replace(treatment, chain=tuple(steps))


def _load(name: str, entry: Entry) -> Problem:
    try:
        _, problem, _ = entry.load()
    except DisjunctError as error:
        raise DisjunctError(f"Data set {name!r}: {error.note.text}", error.note.advice) from error
    # The paper dealt rows into folds whether or not they had equals.
    return replace(problem, splitter=replace(problem.splitter, together=None, copies=None))


def _describe(name: str, problem: Problem) -> SetFacts:
    table, target, positives = problem.table, problem.target, int(problem.table.labels.sum())
    share = SETS[name].share if is_paper_set(name, table.n_rows, positives) else None
    kinds = int((table.n_levels == 0).sum()), int((table.n_levels > 0).sum())
    return SetFacts(table.n_rows, *kinds, target.positive, target.negative, positives, share)


def _cells(
    treatments: list[Treatment], folds: list[FoldResult], paper_set: str | None
) -> dict[str, Cell]:
    cells = {}
    for treatment in treatments:
        name, summary = treatment.name, summarise(treatment, folds)
        optimistic = [score_on_test_fold(fold.outcomes[name], fold.positive) for fold in folds]
        cells[name] = Cell(
            {key: getattr(summary, key) for key in ("auc", "ec", "ec_real", "leaves")},
            {key: mean_and_sd(fold[key] for fold in optimistic) for key in optimistic[0]},
            published_figures(paper_set, name),
            {key: summary.curves[key] for key in ("roc", "ec")},
        )
    for way, measure in product(WAYS, ("auc", "ec")):
        rank_as_the_paper(
            {name: cell.figure(way, measure) for name, cell in cells.items()}, measure
        )
    return cells
