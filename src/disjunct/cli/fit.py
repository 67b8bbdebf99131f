"""`disjunct fit`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from disjunct.cli import options
from disjunct.io.options import ReadOptions
from disjunct.model.treatments import TREATMENTS, treatment_named


@options.reads_tables
def fit(
    data: options.Data,
    *,
    out: Annotated[Path, Option(metavar="MODEL.json", help="Where to save the model.")],
    target: options.Target = None,
    positive: options.Positive = None,
    treatment: Annotated[
        str, Option(metavar="NAME", help=f"One of: {', '.join(TREATMENTS)}.")
    ] = "pruned",
    test: options.TestFile = None,
    group: options.Group = None,
    time: options.Time = None,
    cost_ratio: options.CostRatio = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
    reading: ReadOptions,
) -> None:
    """Fit one treatment on all rows, audit its rules, and save the model."""
    from disjunct._files import refuse_to_overwrite, require_writable
    from disjunct._threads import thread_count
    from disjunct.cli import inputs, terminal
    from disjunct.io.loading import NamedRoles
    from disjunct.model.storage import write_model
    from disjunct.model.training import TrainingOptions
    from disjunct.rules.text import trust_sentence, trust_summary
    from disjunct.study.final import TREES_PER_FIT, fit_model, with_test_audit
    from disjunct.study.forecast import search_forecast

    chosen = treatment_named(treatment)
    training = TrainingOptions(cost_ratio=cost_ratio, jobs=thread_count(jobs))
    refuse_to_overwrite([out], inputs.input_files(data, test))
    require_writable(out)
    problem = inputs.read_problem(data, reading, NamedRoles(target, positive, group, time))[1]
    if forecast := search_forecast(
        problem.table, TREES_PER_FIT * chosen.search_passes, training.jobs
    ):
        terminal.note(forecast)
    model, notes = fit_model(
        problem.table, problem.target, problem.splitter, chosen, seed, training
    )
    terminal.tell(notes)
    if test:
        model = with_test_audit(model, inputs.read_test_rows(test, reading, model))
    write_model(model, out)
    terminal.say(f"Fitted {treatment}, with {trust_sentence(trust_summary(model.rules.records()))}")
    terminal.say(
        f"It predicts {model.target.positive!r} above a probability of {model.threshold:.1%}."
    )
    terminal.note(f"Wrote {out}. Next: disjunct rules, predict or evaluate.")
