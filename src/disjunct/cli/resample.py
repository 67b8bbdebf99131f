"""`disjunct resample`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from disjunct.cli import options
from disjunct.errors import unknown
from disjunct.io.read_options import ReadOptions
from disjunct.models.treatments import SAMPLERS

_METHODS = [name for name in SAMPLERS if name != "weighted"]  # a file has no weights


@options.reads_tables
def resample(
    data: options.Data,
    *,
    method: Annotated[str, Option(metavar="NAME", help=f"One of: {', '.join(_METHODS)}.")],
    out: Annotated[Path, Option(metavar="FILE", help="A .csv, .parquet or .arff file.")],
    target: options.Target = None,
    positive: options.Positive = None,
    negative: options.Negative = None,
    origin: Annotated[
        bool, Option("--origin", help="Add columns that say where each row came from.")
    ] = False,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
    reading: ReadOptions,
) -> None:
    """Write a rebalanced or cleaned copy of a training table. Never resample test rows."""
    from disjunct._files import require_writable
    from disjunct._threads import thread_count
    from disjunct.cli import inputs, problems, terminal
    from disjunct.io.loading import NamedRoles
    from disjunct.report.tables import TextTable, number
    from disjunct.sampling import resamplers
    from disjunct.sampling.forecast import search_forecast
    from disjunct.storage.resampled_file import ResampledFile

    if method not in _METHODS:
        raise unknown("method", method, _METHODS)
    chain = resamplers.RESAMPLERS[method]
    inputs.protect_inputs([out], [], data)
    require_writable(out)
    named = NamedRoles(target, tuple(positive or ()), negative=tuple(negative or ()))
    threads = thread_count(jobs)
    loaded, problem, place = problems.read_problem(data, reading, named)
    terminal.tell(search_forecast(problem.table, sum(step.search for step in chain), threads))
    rows = resamplers.resample(problem.table, chain, seed, threads)
    terminal.tell([*rows.notes, *ResampledFile(loaded, problem, place, rows).write(out, origin)])
    counts = [[stage, number(each[1]), number(each[0])] for stage, each in rows.stages]
    header = ["after", problem.target.positive, problem.target.negative]
    terminal.show(
        TextTable("Rows per class", header, counts, f"Input rows removed: {len(rows.removed()):,}.")
    )
    terminal.note(f"Wrote {out}.")
