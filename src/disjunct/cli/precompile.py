"""On a first run, a second process compiles the kernels that a study needs after a tree has grown.

Numba compiles on one core, and growing takes half of that time. The two meet in Numba's cache.
"""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np

from disjunct import _jit
from disjunct.cli.problems import read_problem
from disjunct.io.loading import NamedRoles
from disjunct.io.read_options import ReadOptions
from disjunct.models.contributions import column_contributions
from disjunct.sampling.resamplers import RESAMPLERS
from disjunct.sampling.steps import Resampling
from disjunct.table.table import Table
from disjunct.tree.prune import DEFAULT_CONFIDENCE, prune
from disjunct.tree.route import route
from disjunct.tree.structure import NONE, Draft, Tree, assemble


@contextmanager
def helped_to_compile(jobs: int) -> Iterator[None]:
    """Start the second process when the first kernel has to be compiled, if any has."""
    with ExitStack() as stack:

        def start() -> None:
            if jobs > 1 and not _jit.uncached:
                command, quiet = [sys.executable, "-P", "-m", __name__], subprocess.DEVNULL
                helper = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet)
                stack.callback(stack.enter_context(helper).terminate)

        _jit.before_compiling.append(start)
        try:
            yield
        finally:
            if start in _jit.before_compiling:
                _jit.before_compiling.remove(start)


def compile_later_kernels() -> None:
    problem = read_problem("pima", ReadOptions(), NamedRoles())[1]
    table = problem.table
    leaf = prune(_one_leaf(table), table, table.row_weights(), DEFAULT_CONFIDENCE)
    route(leaf, table.values, leaf.weights)
    column_contributions(problem)
    resampling = Resampling(table, lambda _: np.random.default_rng(0))
    resampling.rows(RESAMPLERS["smote_enn"])


def _one_leaf(table: Table) -> Tree:
    none, zero, weights = np.array([NONE]), np.array([0]), 1.0 * table.class_counts()[None]
    routes = np.empty((0, 3), np.int64)
    draft = Draft(none, zero, none, np.array([np.nan]), zero, weights, routes, zero)
    return assemble(draft, table.n_levels, False)


if __name__ == "__main__":
    compile_later_kernels()
