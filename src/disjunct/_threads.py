"""Share work among threads: slices of a range, or the items of a list."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import TypeVar

from disjunct.errors import DisjunctError

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count(jobs: int | None) -> int:
    """Read `jobs` as scikit-learn does: None is one, -1 is every core, -2 all but one."""
    if jobs is None:
        return 1
    if jobs == 0:
        raise DisjunctError("The number of jobs cannot be 0. Use 1 or more, or -1 for every core.")
    if jobs > 0:
        return jobs
    from joblib import cpu_count

    return max(1, int(cpu_count()) + 1 + jobs)


class Threads:
    """A pool that lasts for one `with` block, so that none outlives a fork."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._pool = ThreadPoolExecutor(self.count - 1) if self.count > 1 else None

    def __enter__(self) -> "Threads":
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown()

    def share(self, work: Callable[[int, int], object], total: int) -> None:
        """Call `work(start, stop)` on one slice of range(total) per thread, and wait."""
        if self._pool is None:
            work(0, total)
            return
        edges = [total * part // self.count for part in range(self.count + 1)]
        own, *others = pairwise(edges)
        running = [self._pool.submit(work, *bounds) for bounds in others]
        work(*own)
        for future in running:
            future.result()


def map_on_threads(
    work: Callable[[Item], Result], items: Iterable[Item], jobs: int
) -> list[Result]:
    if jobs == 1:
        return list(map(work, items))
    with ThreadPoolExecutor(jobs) as pool:
        return list(pool.map(work, items))


def read_ahead(items: Iterator[Item]) -> Iterator[Item]:
    """Make each item on another thread while the one before it is being used."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item
