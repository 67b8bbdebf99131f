"""Run a plan's folds: on threads or processes, on joblib's active back end, or on Dask."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from threading import Thread

import joblib
from threadpoolctl import threadpool_limits

from disjunct._text import in_words
from disjunct.errors import Note
from disjunct.study import cluster
from disjunct.study.checkpoints import Checkpoints
from disjunct.study.outcome import FoldResult
from disjunct.study.plan import Plan, run_fold

MANY_FOLDS = 20  # from which running one by itself costs under a twentieth of the time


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


Job = tuple[int, frozenset[str]]  # a fold, and the treatments that it has already


def run_plan(plan: Plan, execution: Execution) -> list[FoldResult]:
    checkpoints = Checkpoints(execution.folder, plan) if execution.folder else None
    results, total = checkpoints.start() if checkpoints else {}, len(plan.folds)
    jobs = [
        (index, frozenset(results[index].outcomes if index in results else ()))
        for index in range(total)
    ]
    pending = [
        (index, done) for index, done in jobs if not {t.name for t in plan.wanted(index)} <= done
    ]
    if finished := total - len(pending):
        execution.tell([Note(f"Resuming: {finished} of {total} folds are already done.")])
    elif kept := [each.name for each in plan.treatments if each.name in jobs[0][1]]:
        execution.tell([Note(f"Resuming: {in_words(kept)} need not be run again.")])
    execution.on_progress(finished, total)
    for count, (index, result) in enumerate(_run(plan, pending, execution), start=finished + 1):
        results[index] = result.joined(results.get(index))
        if checkpoints:
            checkpoints.save(index, results[index])
        execution.on_progress(count, total)
    if checkpoints:
        checkpoints.finish()
    return [results[index] for index in range(total)]


def _run(plan: Plan, pending: list[Job], execution: Execution) -> Iterator[tuple[int, FoldResult]]:
    backend = joblib.parallel.get_active_backend()[0]
    with ExitStack() as stack:
        if execution.scheduler:
            client = stack.enter_context(cluster.connect(execution.scheduler))
        else:
            client = getattr(backend, "client", None)
        if client is not None:
            yield from cluster.run_on(client, _numbered_fold, plan, pending)
            return
        stack.enter_context(threadpool_limits(1, "blas"))
        if plan.needs_processes and len(pending) >= MANY_FOLDS:
            # One fold is run here first, so that the processes find the kernels compiled.
            yield _numbered_fold(plan, pending[0])
            pending = pending[1:]
        prefer = "processes" if plan.needs_processes else "threads"
        form = "generator" if backend.supports_return_generator else "list"
        parallel = joblib.Parallel(execution.jobs, prefer=prefer, max_nbytes=None, return_as=form)
        yield from parallel(joblib.delayed(_local_fold)(plan, job, os.getpid()) for job in pending)


def _local_fold(plan: Plan, job: Job, study: int) -> tuple[int, FoldResult]:
    if os.getppid() == study:
        _end_with_parent()
    return _numbered_fold(plan, job)


@cache
def _end_with_parent() -> None:
    """joblib's workers would otherwise outlive a killed study by minutes, holding its pipes."""

    def watch(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    Thread(target=watch, args=[os.getppid()], daemon=True).start()


def _numbered_fold(plan: Plan, job: Job) -> tuple[int, FoldResult]:
    # The folds already fill the cores, so no library may start threads of its own.
    with threadpool_limits(1) if plan.needs_processes else nullcontext():
        return job[0], run_fold(plan, *job)
