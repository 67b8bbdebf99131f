"""Run a plan's folds: on threads, on joblib's active back end, or on a Dask cluster."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass
from pathlib import Path

import joblib
from threadpoolctl import threadpool_limits

from disjunct.errors import Note
from disjunct.study import cluster
from disjunct.study.checkpoints import Checkpoints
from disjunct.study.outcome import FoldResult
from disjunct.study.plan import Plan, run_fold


def _say_nothing(*_: object) -> None:
    pass


@dataclass(frozen=True)
class Execution:
    """Where the work runs and who hears of it. None of this changes a result."""

    jobs: int = 1
    scheduler: str | None = None
    folder: Path | None = None  # where finished folds are kept
    tell: Callable[[list[Note]], None] = _say_nothing
    on_progress: Callable[[int, int], None] = _say_nothing


def run_plan(plan: Plan, execution: Execution) -> list[FoldResult]:
    checkpoints = Checkpoints(execution.folder, plan) if execution.folder else None
    results = checkpoints.load() if checkpoints else {}
    if results:
        execution.tell(
            [Note(f"Resuming: {len(results)} of {len(plan.folds)} folds are already done.")]
        )
    execution.on_progress(len(results), len(plan.folds))
    pending = [index for index in range(len(plan.folds)) if index not in results]
    for index, result in _run(plan, pending, execution):
        results[index] = result
        if checkpoints:
            checkpoints.save(index, result)
        execution.on_progress(len(results), len(plan.folds))
    if checkpoints:
        checkpoints.remove_stale()
    return [results[index] for index in range(len(plan.folds))]


def _run(plan: Plan, pending: list[int], execution: Execution) -> Iterator[tuple[int, FoldResult]]:
    with ExitStack() as stack:
        if execution.scheduler:
            client = stack.enter_context(cluster.connect(execution.scheduler))
        else:
            client = getattr(joblib.parallel.get_active_backend()[0], "client", None)
        if client is not None:
            yield from cluster.run_on(client, _numbered_fold, plan, pending)
            return
        # scikit-learn holds the GIL, and changes global warning filters as it works.
        prefer = "processes" if plan.has_estimators else "threads"
        parallel = joblib.Parallel(
            execution.jobs, prefer=prefer, max_nbytes=None, return_as="generator"
        )
        yield from parallel(joblib.delayed(_numbered_fold)(plan, index) for index in pending)


def _numbered_fold(plan: Plan, index: int) -> tuple[int, FoldResult]:
    # The folds already fill the cores, so no library may start threads of its own.
    with threadpool_limits(1) if plan.has_estimators else nullcontext():
        return index, run_fold(plan, index)
