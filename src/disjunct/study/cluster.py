"""Spread work over a Dask cluster, sending what the tasks share to each worker once."""

import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from typing import Any, TypeVar

from disjunct.errors import DisjunctError

Shared = TypeVar("Shared")
Result = TypeVar("Result")
CONNECT_SECONDS, WORKER_SECONDS = 4, 30


def connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise DisjunctError("A scheduler needs Dask: pip install 'disjunct[dask]'.") from error
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise DisjunctError(
            f"Cannot reach the Dask scheduler at {address} ({error}). Check that it is running, "
            "and that the address looks like tcp://host:8786."
        ) from error


def run_on(
    client: Any, task: Callable[[Shared, Any], Result], shared: Shared, jobs: list[Any]
) -> Iterator[Result]:
    """Yield `task(shared, job)` for each job, as they finish."""
    from distributed import KilledWorker, as_completed

    try:
        client.wait_for_workers(1, timeout=WORKER_SECONDS)
    except TimeoutError as error:
        raise DisjunctError(
            "The Dask scheduler has no workers. Start one with `dask worker`."
        ) from error
    # Scattered data dies with its worker. The result of a task can be made again, and Dask copies
    # it once to each worker that needs it.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        copy = client.submit(_Parcel(shared).open, pure=False)
    futures = [client.submit(task, copy, job, pure=False) for job in jobs]
    try:
        for future in as_completed(futures, loop=client.loop):
            yield future.result()
    except KilledWorker as error:
        raise DisjunctError(
            "A fold killed every Dask worker that tried it. Each fold must fit in one worker's "
            "memory: give the workers more, or fewer threads."
        ) from error
    except ModuleNotFoundError as error:
        raise DisjunctError(
            f"A Dask worker lacks {error.name}. Install it on every worker."
        ) from error
    except CancelledError as error:
        raise DisjunctError(f"Lost the Dask scheduler ({error}). Run again to resume.") from error
    finally:
        if client.status == "running":
            client.cancel(futures)


class _Parcel:
    """Hides its content from Dask, which would otherwise search it for nested tasks."""

    def __init__(self, content: Any) -> None:
        self.content = content

    def open(self) -> Any:
        return self.content
